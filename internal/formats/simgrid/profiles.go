package simgrid

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// readProfiles applies each <trace> that is constant to the host or link that a <trace_connect> names, and names the others.
func (p *platform) readProfiles(elements []element) {
	profiles := map[string]element{}
	for _, e := range elements {
		if e.name == "trace" {
			profiles[e.attribute("id").Value] = e
		}
	}
	for _, e := range elements {
		if e.name != "trace_connect" {
			continue
		}
		p.need(e, "trace", "element")
		name := e.attribute("trace")
		if profile, known := profiles[name.Value]; known {
			p.connect(profile, e)
		} else {
			p.fail(name.Pos.Errorf("there is no profile %q", name.Value).Hint(`declare it as <trace id="%s" periodicity="-1">`, name.Value))
		}
	}
}

func (p *platform) connect(profile, connection element) {
	kind, target := strings.ToUpper(cmp.Or(connection.attribute("kind").Value, "HOST_AVAIL")), connection.attribute("element")
	ignore := func(why string) {
		p.warnings.Ignore(connection.pos, "the "+kind+" profile of "+target.Value, why+", so "+target.Value+" stays as it is declared")
	}
	set := func(value string, path ...string) {
		p.tree = p.tree.With(config.NewScalar(value, target.Pos), path...)
	}
	value, isConstant := constantOf(profile.text)
	switch {
	case profile.attribute("file").Value != "":
		ignore("a profile's file is not read")
	case !isConstant:
		ignore("only a profile with one value from time 0 on is applied")
	case value <= 0 && kind != "LATENCY":
		ignore("nothing can be switched off")
	case kind == "HOST_AVAIL" || kind == "LINK_AVAIL":
	case kind == "SPEED" || kind == "POWER":
		set(units.FormatExact(1/value), "machine", "nodes", target.Value, "slowdown")
	case p.tree.Get("machine", "topology", "links", target.Value) == nil:
		ignore("no link has that name")
	case kind == "BANDWIDTH":
		set(units.FormatExact(value)+" B/s", "machine", "topology", "links", target.Value, "bandwidth")
	default:
		set(units.FormatExact(value)+" s", "machine", "topology", "links", target.Value, "latency")
	}
}

// constantOf returns the value of a profile whose lines, each a time and a value, begin at time 0 and never change it.
func constantOf(text string) (constant float64, isConstant bool) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.ContainsAny(words[0][:1], "#%") || words[0] == "PERIODICITY" || words[0] == "LOOPAFTER" {
			continue
		}
		if len(words) != 2 {
			return 0, false
		}
		time, errTime := strconv.ParseFloat(words[0], 64)
		value, errValue := strconv.ParseFloat(words[1], 64)
		if errTime != nil || errValue != nil || !isConstant && time != 0 || isConstant && value != constant {
			return 0, false
		}
		constant, isConstant = value, true
	}
	return constant, isConstant
}
