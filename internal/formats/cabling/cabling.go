// Package cabling reads a site's own description of its network: the output of ibnetdiscover, Slurm's topology.conf, or
// a graph in Graphviz's DOT. Each becomes a wired topology.
package cabling

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A plan collects hosts, switches and cables, with the places that name them.
type plan struct {
	top    diag.Pos
	parts  []*part
	cables []*document.Node
	taken  map[string]bool
}

type part struct {
	name   string
	at     diag.Pos
	isHost bool
	// ports is one more than the highest number in use.
	ports int
}

func newPlan(file string) *plan {
	return &plan{top: diag.Pos{File: file, Line: 1}, taken: map[string]bool{}}
}

// unsafeInName matches what would read as a range, a port, a cable or an expression.
var unsafeInName = regexp.MustCompile(`[\s\[\],:${}]+|--+`)

// add gives a part a name that is like the one wanted, and is its own.
func (p *plan) add(wanted string, at diag.Pos, isHost bool) *part {
	wanted = unsafeInName.ReplaceAllString(wanted, "_")
	name := wanted
	for i := 2; p.taken[name] || name == ""; i++ {
		name = fmt.Sprint(wanted, "~", i)
	}
	p.taken[name], p.parts = true, append(p.parts, &part{name: name, at: at, isHost: isHost})
	return p.parts[len(p.parts)-1]
}

// An end is a part's port by its number, or with nextFree the one after all in use.
type end struct {
	*part
	number int
}

const nextFree = -1

func (e end) take() string {
	if e.number == nextFree {
		e.number = e.ports
	}
	e.ports = max(e.ports, e.number+1)
	return e.name + ":" + strconv.Itoa(e.number)
}

// linkKeys are those of a [model.Link].
var linkKeys = []string{"bandwidth", "latency", "length", "medium", "sharing", "removed"}

// join adds a cable, with those of the keys that a link has.
func (p *plan) join(a, b end, at diag.Pos, keys map[string]string) {
	cable := document.NewMapping(at).With(document.NewScalar(a.take()+" -- "+b.take(), at), "ends")
	for _, key := range linkKeys {
		if keys[key] != "" {
			cable = cable.With(document.NewScalar(keys[key], at), key)
		}
	}
	p.cables = append(p.cables, cable)
}

func (p *plan) tree() *document.Node {
	hosts, switches := document.NewList(p.top), document.NewMapping(p.top)
	for _, part := range p.parts {
		if name := document.NewScalar(part.name, part.at); part.isHost {
			hosts.Items = append(hosts.Items, name)
		} else {
			switches.Fields = append(switches.Fields, document.Field{Key: name, Value: document.NewScalar(strconv.Itoa(max(part.ports, 1)), part.at)})
		}
	}
	topology := document.NewMapping(p.top).With(document.NewScalar("wired", p.top), "kind").
		With(hosts, "hosts").With(switches, "switches").With(document.NewList(p.top, p.cables...), "cables")
	return document.NewMapping(p.top).With(document.NewScalar(strconv.Itoa(model.Version), p.top), "cutthrough").With(topology, "machine", "topology")
}
