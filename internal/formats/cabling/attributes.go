package cabling

import (
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// attributes holds values by their names in lower case. Edges share them, so none is changed once it is made.
type attributes map[string]string

// attributesRead lists those that matter, by the kind of their owner.
var attributesRead = map[string][]string{
	"node": {"kind"},
	"edge": slices.Concat(linkKeys, []string{"tailport", "headport", "taillabel", "headlabel", "key", "style"}),
}

func (a attributes) with(later attributes) attributes {
	if len(a) == 0 {
		return later
	}
	if len(later) == 0 {
		return a
	}
	both := maps.Clone(a)
	maps.Copy(both, later)
	return both
}

// reversed returns the attributes of an edge as seen from its other end.
func (a attributes) reversed() attributes {
	turned := attributes{}
	for name, value := range a {
		if rest, isTail := strings.CutPrefix(name, "tail"); isTail {
			name = "head" + rest
		} else if rest, isHead := strings.CutPrefix(name, "head"); isHead {
			name = "tail" + rest
		}
		turned[name] = value
	}
	return turned
}

// conflict returns a key of a link to which two edges give different values, or "".
func (a attributes) conflict(b attributes) string {
	for _, key := range linkKeys {
		if a[key] == "" || b[key] == "" || a[key] == b[key] {
			continue
		}
		x, errA := units.Parse(a[key])
		y, errB := units.Parse(b[key])
		if errA != nil || errB != nil || x != y {
			return key
		}
	}
	return ""
}

// forDrawing lists Graphviz's own attributes of nodes and edges, in lower case.
var forDrawing = strings.Fields(`area arrowhead arrowsize arrowtail class color colorscheme comment constraint decorate dir
	distortion edgehref edgetarget edgetooltip edgeurl fillcolor fixedsize fontcolor fontname fontsize gradientangle group
	head_lp headclip headhref headlabel headport headtarget headtooltip headurl height href id image imagepos imagescale key
	label labelangle labeldistance labelfloat labelfontcolor labelfontname labelfontsize labelhref labelloc labeltarget
	labeltooltip labelurl layer len lhead lp ltail margin minlen nojustify ordering orientation penwidth peripheries pin pos
	radius rects regular root samehead sametail samplepoints shape shapefile showboxes sides skew sortv style tail_lp
	tailclip tailhref taillabel tailport tailtarget tailtooltip tailurl target tooltip url vertices weight width xlabel xlp z
	_draw_ _ldraw_ _hdraw_ _tdraw_ _hldraw_ _tldraw_`)

// unknownAttributes holds the first place of each attribute that nothing reads, by the kind of its owner and then by its name.
type unknownAttributes map[string]map[string]diag.Pos

const mostUnknownAttributes = 1000

// note passes over what is for drawing. A graph has many such attributes, so there it notes only ours.
func (s unknownAttributes) note(owner, name string, at diag.Pos) error {
	lower := strings.ToLower(name)
	_, isNoted := s[owner][name]
	if isNoted || slices.Contains(forDrawing, lower) || owner == "graph" && !slices.Contains(linkKeys, lower) {
		return nil
	}
	if len(s[owner]) == mostUnknownAttributes {
		return at.Errorf("the unknown attributes pass the limit of %d names", mostUnknownAttributes).Hint("remove those that do not describe cables")
	}
	if s[owner] == nil {
		s[owner] = map[string]diag.Pos{}
	}
	s[owner][name] = at
	return nil
}

// report refuses slips for a link's keys. DOT allows any attribute, so the others get a warning.
func (s unknownAttributes) report(warnings *diag.Warnings) error {
	for _, owner := range []string{"edge", "node", "graph", "subgraph"} {
		for _, name := range slices.Sorted(maps.Keys(s[owner])) {
			at := s[owner][name]
			switch nearest, isSlip := diag.Nearest(name, linkKeys); {
			case owner == "edge" && isSlip:
				return at.Errorf("unknown attribute %q of an edge", name).Hint("did you mean %q?", nearest)
			case owner == "edge":
				warnings.Ignore(at, name, "an edge describes its cable by "+strings.Join(linkKeys, ", "))
			case owner == "node":
				warnings.Ignore(at, name, "of a node, only kind is read")
			case owner == "graph":
				warnings.Ignore(at, name, "it stands on a graph; for all its edges, write edge ["+name+"=...]")
			default:
				warnings.Ignore(at, name, "Graphviz applies a list after } to nothing; begin the subgraph with node [...] or edge [...]")
			}
		}
	}
	return nil
}
