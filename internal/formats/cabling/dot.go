package cabling

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

const (
	dotGap = `(?:\s|(?://|#).*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*`
	// dotName allows more than DOT does, so that a slip in a graph's name gets the parser's message.
	dotName = `(?:"(?:[^"\\]|\\(?s:.))*"|<[^{]*>|[\pL\w.-]+)`
)

var dotOpening = regexp.MustCompile(`(?im)^` + dotGap + `(?:strict\b` + dotGap + `)?(?:di)?graph\b` + dotGap +
	`(?:` + dotName + dotGap + `(?:\+` + dotGap + dotName + dotGap + `)*)?\{`)

// IsDOT reports whether a file that begins with head is a graph for Graphviz.
func IsDOT(head []byte) bool { return dotOpening.Match(head) }

// ReadDOT reads a graph. A node's kind says whether it is a host or a switch; without one, it is a host if it has one edge.
func ReadDOT(text []byte, file string, warnings *diag.Warnings) (*config.Node, error) {
	d, err := parseDOT(string(fromOpening(text, file, warnings)), file)
	if err != nil {
		return nil, err
	}
	if err := d.unknown.report(warnings); err != nil {
		return nil, err
	}
	edges, err := d.distinctEdges()
	if err != nil {
		return nil, err
	}
	edges = withoutInvisible(edges, warnings)
	if d.isDirected {
		if edges, err = pairDirections(edges); err != nil {
			return nil, err
		}
	}
	p := newPlan(file)
	parts, err := p.addNodes(d.nodes, edges)
	if err != nil {
		return nil, err
	}
	if err := p.addEdges(edges, parts); err != nil {
		return nil, err
	}
	return p.finish(warnings), nil
}

// fromOpening empties the lines above the graph and its comments.
func fromOpening(text []byte, file string, warnings *diag.Warnings) []byte {
	opening, passed := dotOpening.FindIndex(text), 0
	return fileio.SkipTitle(text, file, func(line []byte) bool {
		passed += len(line)
		return opening == nil || passed > opening[0]
	}, warnings)
}

func (e edge) attributes() attributes { return e.defaults.with(e.own) }

// ports returns the numbers at the tail and the head. Each is in a port, as in s0:3 or s0:p3, or else in the label at that end.
func (e edge) ports() [2]int {
	numbers, all := [2]int{nextFree, nextFree}, e.attributes()
	for i, which := range []string{"tail", "head"} {
		port, _, _ := strings.Cut(all[which+"port"], ":")
		for _, text := range []string{all[which+"label"], strings.TrimLeft(port, "pP")} {
			if number, err := strconv.ParseUint(text, 10, 21); err == nil {
				numbers[i] = int(number)
			}
		}
	}
	return numbers
}

func (e edge) reversed() edge {
	return edge{[2]*node{e.ends[1], e.ends[0]}, e.at, e.defaults.reversed(), e.own.reversed()}
}

// withoutInvisible drops the edges that are there only to steer the layout.
func withoutInvisible(edges []edge, warnings *diag.Warnings) []edge {
	isInvisible := func(e edge) bool { return strings.Contains(e.attributes()["style"], "invis") }
	first := slices.IndexFunc(edges, isInvisible)
	if first < 0 {
		return edges
	}
	at, all := edges[first].at, len(edges)
	edges = slices.DeleteFunc(edges, isInvisible)
	warnings.Addf("%s: an invisible edge is not a cable, so the machine leaves out %s", at, units.Count(all-len(edges), "edge"))
	return edges
}

func (p *plan) addNodes(nodes []*node, edges []edge) (map[*node]*part, error) {
	degrees, parts := map[*node]int{}, map[*node]*part{}
	for _, e := range edges {
		degrees[e.ends[0]]++
		degrees[e.ends[1]]++
	}
	for _, n := range nodes {
		kind := strings.ToLower(n.kind)
		if kind != "" && kind != "host" && kind != "switch" {
			return nil, n.at.Errorf("node %s is of the unknown kind %q", n.name, kind).Hint("choose from host, switch")
		}
		parts[n] = p.add(n.name, n.at, kind == "host" || kind == "" && degrees[n] <= 1)
	}
	if !slices.ContainsFunc(p.parts, func(part *part) bool { return part.isHost }) {
		return nil, p.top.Errorf("the graph has no hosts").Hint("a node with several edges is a switch unless it has kind=host; if all are hosts, begin with node [kind=host]")
	}
	return parts, nil
}

func (p *plan) addEdges(edges []edge, parts map[*node]*part) error {
	cables := make([][2]end, len(edges))
	for i, e := range edges {
		numbers := e.ports()
		tail, head := end{parts[e.ends[0]], numbers[0]}, end{parts[e.ends[1]], numbers[1]}
		if tail.part == head.part && min(tail.number, head.number) == nextFree {
			return e.at.Errorf("an edge joins %s to itself", tail.name).Hint("remove it; or if there is such a cable, number both its ports")
		}
		// Ports without a number come after all that have one.
		tail.ports = max(tail.ports, tail.number+1)
		head.ports = max(head.ports, head.number+1)
		cables[i] = [2]end{tail, head}
	}
	for i, e := range edges {
		p.join(cables[i][0], cables[i][1], e.at, e.attributes())
	}
	return nil
}
