package whatif

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// scalesTag is the tag by which a key names the remedy that scales it.
const scalesTag = "scales"

// scale multiplies the keys of a remedy by a factor, and divides those that go by its inverse. It changes only quantities
// that are written and are not 0.
func (p *proposer) scale(remedy string, factor float64) []string {
	return append(p.scaleTagged(remedy, factor), p.scaleTagged("1/"+remedy, 1/factor)...)
}

func (p *proposer) scaleTagged(remedy string, factor float64) (settings []string) {
	paths := slices.Concat(
		config.TaggedPaths(p.Model.Machine, "machine", scalesTag, remedy),
		config.TaggedPaths(p.Model.Machine.Topology.Spec, "machine.topology", scalesTag, remedy),
		config.TaggedPaths(model.Module{}, "machine.modules.*", scalesTag, remedy),
		config.TaggedPaths(p.Workload, "workload", scalesTag, remedy),
	)
	for _, path := range paths {
		for _, c := range scaleBelow(p.Model.Resolved, strings.Split(path, "."), factor) {
			settings = append(settings, c.path[1:]+"="+c.value)
		}
	}
	return settings
}

// A change is a new value at a path, each of whose steps follows a dot.
type change struct{ path, value string }

// scaleBelow returns changes whose paths begin at a node.
func scaleBelow(n *config.Node, steps []string, factor float64) (changes []change) {
	if len(steps) == 0 {
		if value, ok := scaled(n.Text, factor); ok && n.Kind == config.Scalar {
			return []change{{"", value}}
		}
		return nil
	}
	// values holds the children's new values, by the path within a child.
	values := map[string][]string{}
	var steppedTo []string
	follow := func(step string, child *config.Node) {
		if steps[0] == "*" || steps[0] == step {
			for _, c := range scaleBelow(child, steps[1:], factor) {
				changes, steppedTo = append(changes, c), append(steppedTo, step)
				values[c.path] = append(values[c.path], c.value)
			}
		}
	}
	for _, field := range n.Fields {
		follow(field.Key.Text, field.Value)
	}
	for i, item := range n.Items {
		follow(strconv.Itoa(i), item)
	}
	// Where every child changes, one setting with * gives the commonest value, and the exceptions follow it.
	var short []change
	usual := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(values)) {
		if value, count := commonest(values[path]); count > mostListed && len(values[path]) == len(n.Fields)+len(n.Items) {
			short = append(short, change{".*" + path, value})
			usual[path] = value
		}
	}
	for i, c := range changes {
		if c.value != usual[c.path] {
			short = append(short, change{"." + config.Step(steppedTo[i]) + c.path, c.value})
		}
	}
	return short
}

// mostListed is how many like changes are written out one by one.
const mostListed = 3

func commonest(values []string) (best string, count int) {
	counts := map[string]int{}
	for _, value := range values {
		counts[value]++
		if counts[value] > count {
			best, count = value, counts[value]
		}
	}
	return best, count
}

// scaled multiplies a quantity, or the one expression that a module holds in its place.
func scaled(text string, factor float64) (string, bool) {
	if inside, ok := strings.CutPrefix(text, "${"); ok && strings.Index(inside, "}") == len(inside)-1 {
		return strconv.Quote(fmt.Sprintf("${(%s) * %g}", strings.TrimSuffix(inside, "}"), factor)), true
	}
	q, err := units.Parse(text)
	q.Value *= factor
	return config.FormatSetting(q), err == nil && q.Value != 0
}
