package cabling

import (
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

type attributes map[string]string

func (a attributes) with(list []*ast.Attr) attributes {
	changed := attributes{}
	maps.Copy(changed, a)
	for _, attribute := range list {
		changed[strings.ToLower(unquote(attribute.Key))] = unquote(attribute.Val)
	}
	return changed
}

// conflict returns a key of a link to which two edges give different values, or "".
func (a attributes) conflict(b attributes) string {
	for _, key := range linkKeys {
		x, errA := units.Parse(a[key])
		y, errB := units.Parse(b[key])
		if a[key] != "" && b[key] != "" && a[key] != b[key] && (errA != nil || errB != nil || x != y) {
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
	tailclip tailhref taillabel tailport tailtarget tailtooltip tailurl target tooltip url vertices weight width xlabel xlp z`)

// checkAttributes refuses slips for a link's keys. DOT allows any attribute, so others that nothing reads get a warning.
func (d *drawing) checkAttributes(places map[string]diag.Pos, warnings *diag.Warnings) error {
	cables := "an edge describes its cable by " + strings.Join(linkKeys, ", ")
	for _, name := range namesBeyond(d.onEdges, linkKeys) {
		if nearest, ok := diag.Nearest(name, linkKeys); ok {
			return places[name].Errorf("unknown attribute %q of an edge", name).Hint("did you mean %q?", nearest)
		}
		warnings.Ignore(places[name], name, cables)
	}
	for _, name := range namesBeyond(d.onNodes, []string{"kind"}) {
		warnings.Ignore(places[name], name, "of a node, only kind is read")
	}
	for _, name := range namesBeyond(d.onGraphs, nil) {
		if slices.Contains(linkKeys, strings.ToLower(name)) {
			warnings.Ignore(places[name], name, "it stands on a graph; for all its edges, write edge ["+name+"=...]")
		}
	}
	return nil
}

// namesBeyond returns the names of attributes that are neither ours nor for drawing, each once.
func namesBeyond(list []*ast.Attr, ours []string) (names []string) {
	for _, attribute := range list {
		name := unquote(attribute.Key)
		if lower := strings.ToLower(name); !slices.Contains(ours, lower) && !slices.Contains(forDrawing, lower) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
