package simgrid

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// IsPlatform reports whether a file that begins with head is XML.
func IsPlatform(head []byte) bool { return xmlOpening.Match(head) }

var (
	xmlOpening = regexp.MustCompile(`(?i)^\s*<|\n\s*<(\?xml|!doctype|platform)\b`)
	xmlStart   = regexp.MustCompile(`^\s*<[?!\pL]`)
)

// A platform turns XML into a model's tree. After a fault it keeps the first error.
type platform struct {
	tree     *config.Node
	warnings *diag.Warnings
	err      error
}

// ReadPlatform returns the model of a platform, under SimGrid's rules for MPI. One cluster alone becomes switches and
// cables, which every level can run; anything else becomes zones.
func ReadPlatform(text []byte, file string, warnings *diag.Warnings) (*config.Node, error) {
	elements, err := readElements(fileio.SkipTitle(text, file, xmlStart.Match, warnings), file)
	if err != nil {
		return nil, err
	}
	if len(elements) == 0 || elements[0].name != "platform" {
		return nil, diag.Pos{File: file, Line: 1}.Errorf("this XML is not a SimGrid platform").Hint("its root must be <platform>")
	}
	p := &platform{tree: config.NewMapping(elements[0].pos), warnings: warnings}
	var settings, profiles []element
	var lastPart element
	var parts int
	var racks []config.Text
	for e := range elements[0].all {
		if err := checkAttributes(e); err != nil {
			return nil, err
		}
		switch e.name {
		case "config":
			settings = append(settings, e.children...)
		case "trace", "trace_connect":
			profiles = append(profiles, e)
		case "platform", "zone", "AS", "prop":
		default:
			lastPart, parts = e, parts+1
			if e.attribute("radical").Value != "" {
				racks = append(racks, hostsOf(e))
			}
			p.nameOwnSettings(e)
		}
	}
	if _, err := model.CountNames(racks...); err != nil {
		return nil, err
	}
	p.set("cutthrough", strconv.Itoa(model.Version), elements[0].pos)
	p.set("network", model.FlowLevel, elements[0].pos)
	if parts == 1 && lastPart.name == "cluster" && (!isFlat(lastPart) || !p.hasLimits(lastPart)) {
		p.readCluster(lastPart)
	} else {
		p.readZones(elements[0])
	}
	p.readProfiles(profiles)
	p.readSettings(settings, elements[0].pos)
	return p.tree, p.err
}

func (p *platform) set(path, value string, at diag.Pos) {
	p.setNode(path, config.NewScalar(value, at))
}

func (p *platform) setNode(path string, value *config.Node) {
	p.tree = p.tree.With(value, strings.Split(path, ".")...)
}

func (p *platform) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *platform) need(e element, names ...string) {
	for _, name := range names {
		if e.attribute(name).Value == "" {
			p.fail(e.pos.Errorf("<%s> needs %q", e.name, name).Hint(`add it, as in %s="..."`, name))
		}
	}
}

func (p *platform) sharing(policy config.Text, usual string) string {
	sharing := map[string]string{"SPLITDUPLEX": "split", "FULLDUPLEX": "split", "SHARED": "shared", "FATPIPE": "none"}[strings.ToUpper(cmp.Or(policy.Value, usual))]
	if sharing == "" {
		p.fail(policy.Pos.Errorf("the sharing policy %s is not supported", policy.Value).Hint("choose from SHARED, SPLITDUPLEX, FATPIPE"))
	}
	return sharing
}

var commaInSpeed = regexp.MustCompile(`^\s*\d+,\d+\s*[^\s\d,.eE]`)

// speedOf picks a host's speed from those of its power states.
func (p *platform) speedOf(e element) config.Text {
	speed := e.attribute("speed")
	states, state := strings.Split(speed.Value, ","), p.count(e.attribute("pstate"), 0)
	if commaInSpeed.MatchString(speed.Value) {
		p.fail(speed.Pos.Errorf("%q has a comma, which may mean a decimal point or another power state", speed.Value).Hint("write decimals with a point, and give each state its unit"))
	}
	if state >= len(states) {
		p.fail(e.attribute("pstate").Pos.Errorf("there is no power state %d", state).Hint("they count from 0"))
		return speed
	}
	return config.Text{Value: states[state], Pos: speed.Pos}
}

// emptyFraction matches the end of a whole number that is written like SimGrid's default power state, 0.0.
var emptyFraction = regexp.MustCompile(`\b\.0*$`)

func (p *platform) count(text config.Text, usual int) int {
	digits := emptyFraction.ReplaceAllString(strings.TrimSpace(text.Value), "")
	count, err := strconv.Atoi(cmp.Or(digits, strconv.Itoa(usual)))
	if err != nil || count < 0 || units.IsAmbiguous(text.Value) {
		p.fail(text.Pos.Errorf("%q is not a whole number", text.Value).Hint("write it in digits"))
		return usual
	}
	return count
}
