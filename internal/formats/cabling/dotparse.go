package cabling

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

const (
	deepestSubgraph = 100
	mostEdges       = 1 << 21
)

// A dotGraph is a graph with its subgraphs laid flat.
type dotGraph struct {
	isStrict, isDirected bool
	nodes                []*node
	edges                []edge
	unknown              unknownAttributes
}

type node struct {
	name string
	at   diag.Pos
	// index is the node's place in the order of first mentions.
	index int
	kind  string
}

// An edge is one that a statement gives. It may repeat an earlier one.
type edge struct {
	ends [2]*node
	at   diag.Pos
	// own holds what the statement says, with the ports under tailport and headport.
	defaults, own attributes
}

// A subgraph keeps its members and its own defaults, since it may be opened again.
type subgraph struct {
	parent   *subgraph
	depth    int
	children map[string]*subgraph
	members  map[*node]bool
	// mentions counts the names in it, with repeats.
	mentions int
	// own and inForce hold defaults by the keywords node and edge. Those in force include the parent's.
	own, inForce map[string]attributes
}

func newSubgraph(parent *subgraph, depth int) *subgraph {
	return &subgraph{parent, depth, map[string]*subgraph{}, map[*node]bool{}, 0, map[string]attributes{}, map[string]attributes{}}
}

// A side of an edge statement is a list of nodes, or a subgraph.
type side struct {
	line     int
	mentions []mention
	subgraph *subgraph
}

type mention struct {
	*node
	port string
}

// A parser follows the grammar of DOT, with a method for each of its rules.
type parser struct {
	*scanner
	dotGraph
	byName map[string]*node
}

func parseDOT(text, file string) (*dotGraph, error) {
	p := &parser{scanner: newScanner(text, file), dotGraph: dotGraph{unknown: unknownAttributes{}}, byName: map[string]*node{}}
	p.isStrict = p.accept("strict")
	p.isDirected = p.accept("digraph")
	if !p.isDirected {
		p.expect("graph")
	}
	if p.isAtID() {
		p.id()
	}
	p.body(newSubgraph(nil, 0))
	p.accept(";")
	switch p.next.kind {
	case endToken:
	case "strict", "graph", "digraph":
		p.stop(p.place(p.next.line).Errorf("a second graph begins here").Hint("keep one"))
	default:
		p.fail("the graph has ended before this", "look for a } too many")
	}
	return &p.dotGraph, p.err
}

func (p *parser) accept(kind string) bool {
	if p.next.kind != kind {
		return false
	}
	p.take()
	return true
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.failFor(kind)
	}
}

func (p *parser) failFor(wanted string) {
	remedy := quoteRemedy
	if p.next.kind == endToken {
		remedy = "look for a bracket that is not closed; was the file cut short?"
	}
	p.fail("expected "+wanted+", but found "+p.next.kind, remedy)
}

func (p *parser) isAtID() bool { return p.next.kind == nameToken || p.next.kind == quotedToken }

// id reads a name, or quoted texts that + joins.
func (p *parser) id() string {
	if p.next.kind == nameToken {
		return p.take().text
	}
	var whole strings.Builder
	for more := true; more; more = p.accept("+") {
		if p.next.kind != quotedToken {
			p.failFor("a name or a quoted text")
		}
		whole.WriteString(p.take().text)
	}
	return whole.String()
}

func (p *parser) body(g *subgraph) {
	p.expect("{")
	for p.next.kind != "}" && p.next.kind != endToken {
		p.statement(g)
		p.accept(";")
	}
	p.expect("}")
}

func (p *parser) statement(g *subgraph) {
	switch first := p.next; first.kind {
	case "graph", "node", "edge":
		p.take()
		if p.next.kind != "[" {
			p.failFor("[")
		}
		defaults := p.attributeLists(first.kind)
		delete(defaults, "key") // Graphviz takes a key only from an edge's own statement.
		g.own[first.kind] = g.own[first.kind].with(defaults)
		g.inForce[first.kind] = g.inForce[first.kind].with(defaults)
	case "subgraph", "{":
		p.nodesOrEdges(g, p.side(g))
	default:
		name := p.id()
		if p.accept("=") {
			p.id()
			p.keeps("graph", name, first.line)
			return
		}
		p.nodesOrEdges(g, p.nodeList(g, name, first.line))
	}
}

// nodesOrEdges reads the rest of a statement that begins with a side.
func (p *parser) nodesOrEdges(g *subgraph, first side) {
	sides := []side{first}
	for p.next.kind == "--" || p.next.kind == "->" {
		if p.isDirected != (p.next.kind == "->") {
			p.fail(p.next.kind+" belongs in the other kind of graph", "edges are a -- b in a graph, and a -> b in a digraph")
		}
		p.take()
		sides = append(sides, p.side(g))
	}
	switch {
	case len(sides) > 1:
		own := p.attributeLists("edge")
		for i := 1; i < len(sides); i++ {
			p.addEdges(sides[i-1], sides[i], g.inForce["edge"], own)
		}
	case first.subgraph != nil:
		p.attributeLists("subgraph")
	default:
		if kind, isGiven := p.attributeLists("node")["kind"]; isGiven {
			for _, m := range first.mentions {
				m.kind = kind
			}
		}
	}
}

func (p *parser) side(g *subgraph) side {
	line := p.next.line
	if p.next.kind == "subgraph" || p.next.kind == "{" {
		return side{line: line, subgraph: p.subgraph(g)}
	}
	return p.nodeList(g, p.id(), line)
}

// nodeList reads the rest of a list whose first name stood in a line.
func (p *parser) nodeList(g *subgraph, name string, line int) side {
	list := side{line: line}
	for {
		m := mention{node: p.addNode(g, name, line)}
		if p.accept(":") {
			m.port = p.id()
		}
		if p.accept(":") {
			p.id() // A compass point is for drawing.
		}
		list.mentions = append(list.mentions, m)
		if !p.accept(",") {
			return list
		}
		line = p.next.line
		name = p.id()
	}
}

func (p *parser) subgraph(parent *subgraph) *subgraph {
	g := newSubgraph(parent, parent.depth+1)
	if g.depth > deepestSubgraph {
		p.stop(p.place(p.next.line).Errorf("subgraphs nest past the limit of %d deep", deepestSubgraph).Hint("look for a brace that is not closed"))
	}
	if p.accept("subgraph") && p.isAtID() {
		name := p.id()
		g = cmp.Or(parent.children[name], g)
		parent.children[name] = g
	}
	for keyword, defaults := range parent.inForce {
		g.inForce[keyword] = defaults.with(g.own[keyword])
	}
	p.body(g)
	return g
}

// attributeLists reads any number of lists in brackets, and returns the attributes that matter on a kind of owner.
func (p *parser) attributeLists(owner string) attributes {
	kept := attributes{}
	for p.accept("[") {
		for p.isAtID() {
			line := p.next.line
			name := p.id()
			p.expect("=")
			value := p.id()
			if p.keeps(owner, name, line) {
				kept[strings.ToLower(name)] = value
			}
			if !p.accept(",") {
				p.accept(";")
			}
		}
		p.expect("]")
	}
	return kept
}

// keeps reports whether an attribute matters on a kind of owner. It notes those that may have been meant to.
func (p *parser) keeps(owner, name string, line int) bool {
	if slices.Contains(attributesRead[owner], strings.ToLower(name)) {
		return true
	}
	if err := p.unknown.note(owner, name, p.place(line)); err != nil {
		p.stop(err)
	}
	return false
}

// addNode makes a node a member of a subgraph and of all around that. Only a new node takes the defaults.
func (p *parser) addNode(g *subgraph, name string, line int) *node {
	n := p.byName[name]
	if n == nil {
		n = &node{name, p.place(line), len(p.nodes), g.inForce["node"]["kind"]}
		p.byName[name] = n
		p.nodes = append(p.nodes, n)
	}
	for ; g.parent != nil; g = g.parent {
		g.members[n] = true
		g.mentions++
	}
	return n
}

func (p *parser) addEdges(from, to side, defaults, own attributes) {
	at, count := p.place(to.line), int64(from.size())*int64(to.size())
	if count > int64(mostEdges-len(p.edges)) {
		p.stop(at.Errorf("the graph passes the limit of %d edges", mostEdges).Hint("look for an edge between two large subgraphs, which joins all their nodes"))
	}
	if count == 0 || p.err != nil {
		return
	}
	heads := to.all()
	for _, tail := range from.all() {
		for _, head := range heads {
			ports := attributes{"tailport": tail.port, "headport": head.port}
			maps.DeleteFunc(ports, func(_, port string) bool { return port == "" })
			p.edges = append(p.edges, edge{[2]*node{tail.node, head.node}, at, defaults, ports.with(own)})
		}
	}
}

// size counts mentions, as the limit of edges does.
func (s side) size() int {
	if s.subgraph != nil {
		return s.subgraph.mentions
	}
	return len(s.mentions)
}

// all gives each member of a subgraph once and without a port, as Graphviz does.
func (s side) all() []mention {
	if s.subgraph == nil {
		return s.mentions
	}
	var mentions []mention
	for n := range s.subgraph.members {
		mentions = append(mentions, mention{node: n})
	}
	slices.SortFunc(mentions, func(a, b mention) int { return a.index - b.index })
	return mentions
}
