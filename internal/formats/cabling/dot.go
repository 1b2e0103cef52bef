package cabling

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
)

var (
	dotOpening = regexp.MustCompile(`(?im)^\s*(strict\s+)?(di)?graph(\s+("[^"]*"|[\pL\w.]+))?\s*\{`)
	dotStart   = regexp.MustCompile(`(?i)^\s*(/\*|strict\s*$|(strict\s+)?(di)?graph(\s+("[^"]*"|[\pL\w.]+))?\s*($|[{/]))|\{\s*$`)
	dotFault   = regexp.MustCompile(`(?:line=|^)(\d+)(?:, column=|:)(\d+)`)
)

// IsDOT reports whether a file that begins with head is a graph for Graphviz.
func IsDOT(head []byte) bool { return dotOpening.Match(head) }

func unquote(id string) string {
	if len(id) >= 2 && id[0] == '"' {
		return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(id[1 : len(id)-1])
	}
	return id
}

// A drawing is a graph with its subgraphs laid flat.
type drawing struct {
	names []string
	nodes map[string]attributes
	edges []edge
	// hasTooMany is set once the edges pass their limit.
	hasTooMany bool
	// These are the attributes as written, wherever they stand.
	onGraphs, onNodes, onEdges []*ast.Attr
}

type edge struct {
	ends [2]*ast.Node
	attributes
}

// ReadDOT reads a graph. A node's kind says whether it is a host or a switch; without one, it is a host if it has one edge.
func ReadDOT(text []byte, file string, warnings *diag.Warnings) (*document.Node, error) {
	text = textfile.SkipTitle(text, file, dotStart.Match, warnings)
	lines := textfile.Split(text)
	if err := checkText(lines, file); err != nil {
		return nil, err
	}
	parsed, err := dot.ParseString(strings.Join(lines, "\n") + "\n")
	if err != nil {
		at := diag.Pos{File: file, Line: 1}
		if found := dotFault.FindStringSubmatch(err.Error()); found != nil {
			at.Line, _ = strconv.Atoi(found[1])
			at.Column, _ = strconv.Atoi(found[2])
			at.Line = min(max(at.Line, 1), len(lines))
			at.Text = lines[at.Line-1]
		}
		return nil, at.Errorf("not valid DOT").Hint(`put quotes around names and values such as "n-1" and "100 Gb/s"; edges are a -- b in a graph, a -> b in a digraph`)
	}
	p, d := newPlan(file), &drawing{nodes: map[string]attributes{}}
	if len(parsed.Graphs) > 1 {
		return nil, p.top.Errorf("the file holds %d graphs", len(parsed.Graphs)).Hint("keep one")
	}
	if d.read(parsed.Graphs[0].Stmts, nil, nil); d.hasTooMany {
		return nil, p.top.Errorf("the graph passes the limit of %d edges", mostEdges).Hint("look for an edge between two large subgraphs, which joins all their nodes")
	}
	places := firstMentions(lines, file)
	if err := cmp.Or(d.checkAttributes(places, warnings), d.mergeRepeats(parsed.Graphs[0], places)); err != nil {
		return nil, err
	}
	parts, err := d.addParts(p, places)
	if err != nil {
		return nil, err
	}
	var cables [][2]end
	for _, e := range d.edges {
		tail, head := end{parts[unquote(e.ends[0].ID)], portOf(e.ends[0], e.attributes["taillabel"])}, end{parts[unquote(e.ends[1].ID)], portOf(e.ends[1], e.attributes["headlabel"])}
		if tail.part == head.part && min(tail.number, head.number) == nextFree {
			return nil, tail.at.Errorf("an edge joins %s to itself", tail.name).Hint("remove it; or if there is such a cable, number both its ports")
		}
		// Ports without a number come after all that have one.
		tail.ports, head.ports, cables = max(tail.ports, tail.number+1), max(head.ports, head.number+1), append(cables, [2]end{tail, head})
	}
	for i, ends := range cables {
		p.join(ends[0], ends[1], laterOf(ends[0].at, ends[1].at), d.edges[i].attributes)
	}
	return p.tree(), nil
}

const (
	deepestSubgraph = 100
	mostEdges       = 1 << 21
)

// checkText finds what the parser would not explain, or would take long over.
func checkText(lines []string, file string) error {
	depth := 0
	for i, line := range lines {
		at := diag.Pos{File: file, Line: i + 1, Text: line}
		if !utf8.ValidString(line) {
			return at.Errorf("not valid DOT").Hint("DOT is in UTF-8")
		}
		isQuoted := false
		for _, c := range line {
			switch {
			case c == '"':
				isQuoted = !isQuoted
			case c == '{' && !isQuoted:
				depth++
			case c == '}' && !isQuoted:
				depth--
			}
			if depth > deepestSubgraph {
				return at.Errorf("subgraphs nest past the limit of %d deep", deepestSubgraph).Hint("look for a brace that is not closed")
			}
		}
	}
	return nil
}

func laterOf(a, b diag.Pos) diag.Pos {
	return slices.MaxFunc([]diag.Pos{a, b}, func(a, b diag.Pos) int { return a.Line - b.Line })
}

// portOf finds a number in a node's port, as in s0:3 or s0:p3, or else in the label at that end of the edge.
func portOf(node *ast.Node, label string) int {
	if node.Port != nil {
		label = strings.TrimLeft(unquote(node.Port.ID), "pP")
	}
	if number, err := strconv.ParseUint(label, 10, 21); err == nil {
		return int(number)
	}
	return nextFree
}

var dotName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\pL\w.]+`)

// firstMentions stands in for the places that the parser does not keep.
func firstMentions(lines []string, file string) map[string]diag.Pos {
	places := map[string]diag.Pos{}
	for i, line := range slices.Backward(lines) {
		for _, name := range dotName.FindAllString(line, -1) {
			places[unquote(name)] = diag.Pos{File: file, Line: i + 1, Text: line}
		}
	}
	return places
}

// read takes the defaults for nodes and edges, and returns the nodes that the statements mention.
func (d *drawing) read(statements []ast.Stmt, ofNodes, ofEdges attributes) (mentioned []*ast.Node) {
	visit := func(v ast.Vertex, own []*ast.Attr) []*ast.Node {
		node, isNode := v.(*ast.Node)
		if !isNode {
			inner := d.read(v.(*ast.Subgraph).Stmts, ofNodes, ofEdges)
			mentioned = append(mentioned, inner...)
			return inner
		}
		name := unquote(node.ID)
		if _, known := d.nodes[name]; !known {
			d.names, d.nodes[name] = append(d.names, name), ofNodes
		}
		d.nodes[name], mentioned = d.nodes[name].with(own), append(mentioned, node)
		return []*ast.Node{node}
	}
	for _, statement := range statements {
		switch s := statement.(type) {
		case *ast.NodeStmt:
			d.onNodes = append(d.onNodes, s.Attrs...)
			visit(s.Node, s.Attrs)
		case *ast.Attr:
			d.onGraphs = append(d.onGraphs, s)
		case *ast.Subgraph:
			visit(s, nil)
		case *ast.AttrStmt:
			switch s.Kind {
			case ast.NodeKind:
				ofNodes, d.onNodes = ofNodes.with(s.Attrs), append(d.onNodes, s.Attrs...)
			case ast.EdgeKind:
				ofEdges, d.onEdges = ofEdges.with(s.Attrs), append(d.onEdges, s.Attrs...)
			default:
				d.onGraphs = append(d.onGraphs, s.Attrs...)
			}
		case *ast.EdgeStmt:
			d.onEdges = append(d.onEdges, s.Attrs...)
			for from, next := visit(s.From, nil), s.To; next != nil; next = next.To {
				to := visit(next.Vertex, nil)
				d.joinAll(from, to, ofEdges.with(s.Attrs))
				from = to
			}
		}
	}
	return mentioned
}

func (d *drawing) joinAll(from, to []*ast.Node, a attributes) {
	if d.hasTooMany = d.hasTooMany || len(d.edges)+len(from)*len(to) > mostEdges; d.hasTooMany {
		return
	}
	for _, one := range from {
		for _, other := range to {
			d.edges = append(d.edges, edge{[2]*ast.Node{one, other}, maps.Clone(a)})
		}
	}
}

// mergeRepeats makes one cable of the two directions of a digraph, and of the repeated edges of a strict graph.
func (d *drawing) mergeRepeats(g *ast.Graph, places map[string]diag.Pos) error {
	var cables []edge
	// awaited holds the cables that an edge from one node to another would repeat.
	awaited := map[[2]string][]edge{}
	for _, e := range d.edges {
		from, to := unquote(e.ends[0].ID), unquote(e.ends[1].ID)
		there, back := [2]string{from, to}, [2]string{to, from}
		earlier := awaited[there]
		if len(earlier) == 0 {
			if cables = append(cables, e); g.Strict {
				awaited[there], awaited[back] = []edge{e}, []edge{e}
			} else if g.Directed {
				awaited[back] = append(awaited[back], e)
			}
			continue
		}
		i := slices.IndexFunc(earlier, func(cable edge) bool { return cable.conflict(e.attributes) == "" })
		if i < 0 {
			key := earlier[0].conflict(e.attributes)
			return cmp.Or(places[e.attributes[key]], places[from]).
				Errorf("the cable between %s and %s has the %s %q and also %q", from, to, key, earlier[0].attributes[key], e.attributes[key]).
				Hint("give it one; a cable is the same in both directions")
		}
		for _, key := range linkKeys {
			earlier[i].attributes[key] = cmp.Or(earlier[i].attributes[key], e.attributes[key])
		}
		if !g.Strict {
			awaited[there] = slices.Delete(earlier, i, i+1)
		}
	}
	d.edges = cables
	return nil
}

func (d *drawing) addParts(p *plan, places map[string]diag.Pos) (map[string]*part, error) {
	degrees, parts := map[string]int{}, map[string]*part{}
	for _, e := range d.edges {
		degrees[unquote(e.ends[0].ID)]++
		degrees[unquote(e.ends[1].ID)]++
	}
	for _, name := range d.names {
		at, kind := cmp.Or(places[name], p.top), strings.ToLower(d.nodes[name]["kind"])
		if kind != "" && kind != "host" && kind != "switch" {
			return nil, at.Errorf("node %s is of the unknown kind %q", name, kind).Hint("choose from host, switch")
		}
		parts[name] = p.add(name, at, kind == "host" || kind == "" && degrees[name] <= 1)
	}
	return parts, nil
}
