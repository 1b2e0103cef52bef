package cabling_test

import (
	"strings"
	"testing"
)

func TestDOTIsReadAsGraphvizReadsIt(t *testing.T) {
	const plain, slow = "a-s:0 b-s:1", `bandwidth="10 Gb/s"`
	for text, want := range map[string]string{
		`graph { "a" + "b" -- s; c -- s; ab }`:                                                      "ab-s:0 c-s:1",
		"graph { a, b -- s }":                                                                       plain,
		"graph { <a> -- s; b -- <s> [label=<<b>x</b>>]; a }":                                        plain,
		"graph { subgraph r { a } subgraph r { b } -- s }":                                          plain,
		"graph /* one */ lab // two\n# three\n{ a -- s # four\n b -- s }":                           plain,
		"/* graph old {\n} */ STRICT /**/ Graph \"x\" + <y> { a -- s -- b -- s }":                   plain,
		"graph { { a:7 b a } -- s }":                                                                plain,
		"graph { subgraph r { z [kind=switch] } { subgraph r { a b } -- s } }":                      plain,
		"graph { a -- s [key=k]; s -- a [key=k]; b -- s }":                                          plain,
		"graph { a -- s; b -- s; a -- b [style=invis] }":                                            plain,
		"graph { \"a\\\nb\", é, -1.5 -- s }":                                                        "ab-s:0 é-s:1 -1.5-s:2",
		"graph { a -- s:4:n; s -- b [tailport=2]; c -- s:w [headlabel=3] }":                         "a-s:4 b-s:2 c-s:3",
		"graph { a, b [kind=host]; a, b -- s, s }":                                                  "a-s:0 b-s:2 a:1-s:1 b:1-s:3",
		"graph { subgraph r { edge [" + slow + "] } a -- s; subgraph r { b -- s } }":                "a-s:0 b-s:1=10",
		"graph { subgraph r { a } edge [" + slow + "]; subgraph r { b -- s } a--s }":                "a-s:1=10 b-s:0=10",
		"graph { a -- s [color=red; " + slow + "][weight=2]; b -- s }":                              "a-s:0=10 b-s:1",
		`strict graph { edge [bandwidth="1 Gb/s"]; a -- s; s -- a [` + slow + "] s [kind=switch] }": "a-s:0=10",
		"digraph { a [kind=host]; a -> s:1; s:2 -> a; s:1 -> a; b -> s }":                           "a-s:1 b-s:3 a:1-s:2",
		"strict digraph { a -> s; a -> s; s:5 -> a; b -> s }":                                       "a-s:5 b-s:6",
	} {
		if got := cablesOf(t, text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	checkWarning(t, file(t, "graph { {a b} [kind=host]; a, b -- s }"), "Graphviz applies a list after } to nothing")
}

func TestMistakesInDOTHaveTheirPlace(t *testing.T) {
	checkRefusals(t, map[string]string{
		"graph {\n é -- n-1\n}":                      "f:2:7: not valid DOT: n-1 is neither a name nor a number",
		"graph {\n a -- s [bandwidth=100Gb]\n}":      "f:2:20: not valid DOT: 100Gb is neither",
		"graph {\n a -> s\n}":                        "f:2:4: not valid DOT: -> belongs in the other kind of graph",
		"graph {\n a -- \"s\n}":                      "f:2:7: not valid DOT: this quote is not closed",
		"graph {\n /* a\n}":                          "f:2:2: not valid DOT: this comment is not closed",
		"graph {\n a -- s\n":                         "expected }, but found the end of the file",
		"graph { a -- b }\ngraph { c -- d }":         "f:2: a second graph begins here",
		"graph {\n a; s\n\n a -- s [latency=fast] }": "f:4: latency",
		"graph { a -- b -- c -- a }":                 "begin with node [kind=host]",
		"graph " + strings.Repeat("{", 1000):         "subgraphs nest past the limit",
	})
}
