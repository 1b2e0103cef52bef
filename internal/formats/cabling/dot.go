package cabling

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
)

var (
	dotOpening = regexp.MustCompile(`(?im)^\s*(strict\s+)?(di)?graph(\s+("[^"]*"|[\pL\w.]+))?\s*\{`)
	dotFault   = regexp.MustCompile(`(?:line=|^)(\d+)(?:, column=|:)(\d+)`)
)

// IsDOT reports whether a file that begins with head is a graph for Graphviz.
func IsDOT(head []byte) bool { return dotOpening.Match(head) }

type attributes map[string]string

func (a attributes) with(list []*ast.Attr) attributes {
	changed := attributes{}
	maps.Copy(changed, a)
	for _, attribute := range list {
		changed[strings.ToLower(unquote(attribute.Key))] = unquote(attribute.Val)
	}
	return changed
}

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
}

type edge struct {
	ends [2]*ast.Node
	attributes
}

// ReadDOT reads a graph. A node's kind says whether it is a host or a switch; without one, it is a host if it has one edge.
func ReadDOT(text []byte, file string, _ *diag.Warnings) (*document.Node, error) {
	lines := textfile.Split(text)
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
	d.read(parsed.Graphs[0].Stmts, nil, nil)
	d.dropRepeats(parsed.Graphs[0])
	places := firstMentions(lines, file)
	parts, err := d.addParts(p, places)
	if err != nil {
		return nil, err
	}
	var cables [][2]end
	for _, e := range d.edges {
		tail, head := end{parts[unquote(e.ends[0].ID)], portOf(e.ends[0], e.attributes["taillabel"])}, end{parts[unquote(e.ends[1].ID)], portOf(e.ends[1], e.attributes["headlabel"])}
		// Ports without a number come after all that have one.
		tail.ports, head.ports, cables = max(tail.ports, tail.number+1), max(head.ports, head.number+1), append(cables, [2]end{tail, head})
	}
	for i, ends := range cables {
		p.join(ends[0], ends[1], laterOf(ends[0].at, ends[1].at), d.edges[i].attributes)
	}
	return p.tree(), nil
}

func laterOf(a, b diag.Pos) diag.Pos {
	return slices.MaxFunc([]diag.Pos{a, b}, func(a, b diag.Pos) int { return a.Line - b.Line })
}

// portOf finds a number in a node's port, as in s0:3 or s0:p3, or else in the label at that end of the edge.
func portOf(node *ast.Node, label string) int {
	if node.Port != nil {
		label = strings.TrimPrefix(unquote(node.Port.ID), "p")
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
			visit(s.Node, s.Attrs)
		case *ast.Subgraph:
			visit(s, nil)
		case *ast.AttrStmt:
			if s.Kind == ast.NodeKind {
				ofNodes = ofNodes.with(s.Attrs)
			} else if s.Kind == ast.EdgeKind {
				ofEdges = ofEdges.with(s.Attrs)
			}
		case *ast.EdgeStmt:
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
	for _, one := range from {
		for _, other := range to {
			d.edges = append(d.edges, edge{[2]*ast.Node{one, other}, a})
		}
	}
}

// dropRepeats makes one cable of the two directions of a digraph, and of the repeated edges of a strict graph.
func (d *drawing) dropRepeats(g *ast.Graph) {
	unpaired, seen := map[[2]string]int{}, map[[2]string]bool{}
	d.edges = slices.DeleteFunc(d.edges, func(e edge) bool {
		from, to := unquote(e.ends[0].ID), unquote(e.ends[1].ID)
		pair := [2]string{min(from, to), max(from, to)}
		if g.Strict && seen[pair] {
			return true
		}
		if seen[pair] = true; g.Directed && unpaired[[2]string{to, from}] > 0 {
			unpaired[[2]string{to, from}]--
			return true
		}
		unpaired[[2]string{from, to}]++
		return false
	})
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
