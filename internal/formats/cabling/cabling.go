// Package cabling reads a site's own description of its network: the output of ibnetdiscover, Slurm's topology, or a
// graph in Graphviz's DOT. Each becomes a wired topology.
package cabling

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// assumedMTU is InfiniBand's largest and usual one. It is assumed for the files that name no technology too.
const assumedMTU = "4 KiB"

// A plan collects hosts, switches and cables, with the places that name them.
type plan struct {
	top    diag.Pos
	parts  []*part
	cables []cable
	// uses counts the parts that have wanted each name.
	uses map[string]int
}

type part struct {
	name   string
	at     diag.Pos
	isHost bool
	// ports is one more than the highest number in use.
	ports int
}

type cable struct {
	ends [2]end
	at   diag.Pos
	// link holds values by linkKeys, and may hold others.
	link map[string]string
}

// linkKeys are those of a [model.Link].
var linkKeys = []string{"bandwidth", "latency", "length", "medium", "sharing", "removed"}

func newPlan(file string) *plan {
	return &plan{top: diag.Pos{File: file, Line: 1}, uses: map[string]int{}}
}

// unsafeInName matches what would read as a range, a port, a cable or an expression.
var unsafeInName = regexp.MustCompile(`[\s\[\],:${}]+|--+`)

// add gives a part a name that is like the one wanted, and is its own.
func (p *plan) add(wanted string, at diag.Pos, isHost bool) *part {
	wanted = unsafeInName.ReplaceAllString(wanted, "_")
	name := wanted
	for p.uses[name] > 0 || name == "" {
		p.uses[wanted]++
		name = fmt.Sprint(wanted, "~", p.uses[wanted])
	}
	p.uses[name]++
	added := &part{name: name, at: at, isHost: isHost}
	p.parts = append(p.parts, added)
	return added
}

// An end is a part's port by its number, or with nextFree the one after all in use.
type end struct {
	*part
	number int
}

const nextFree = -1

func (e end) take() end {
	if e.number == nextFree {
		e.number = e.ports
	}
	e.ports = max(e.ports, e.number+1)
	return e
}

func (p *plan) join(a, b end, at diag.Pos, link map[string]string) {
	p.cables = append(p.cables, cable{[2]end{a.take(), b.take()}, at, link})
}

// finish returns the model of the plan's main network.
func (p *plan) finish(warnings *diag.Warnings) *config.Node {
	p.leaveOutIslands(warnings)
	hosts, switches, cables := config.NewList(p.top), config.NewMapping(p.top), config.NewList(p.top)
	for _, part := range p.parts {
		if name := config.NewScalar(part.name, part.at); part.isHost {
			hosts.Items = append(hosts.Items, name)
		} else {
			switches.Fields = append(switches.Fields, config.Field{Key: name, Value: config.NewScalar(strconv.Itoa(max(part.ports, 1)), part.at)})
		}
	}
	for _, c := range p.cables {
		cables.Items = append(cables.Items, c.tree())
	}
	topology := config.NewMapping(p.top).With(config.NewScalar("wired", p.top), "kind").With(config.NewScalar(assumedMTU, p.top), "assumed_mtu").
		With(hosts, "hosts").With(switches, "switches").With(cables, "cables")
	return config.NewMapping(p.top).With(config.NewScalar(strconv.Itoa(model.Version), p.top), "cutthrough").With(topology, "machine", "topology")
}

func (c cable) tree() *config.Node {
	ends := fmt.Sprintf("%s:%d -- %s:%d", c.ends[0].name, c.ends[0].number, c.ends[1].name, c.ends[1].number)
	tree := config.NewMapping(c.at).With(config.NewScalar(ends, c.at), "ends")
	for _, key := range linkKeys {
		if c.link[key] != "" {
			tree = tree.With(config.NewScalar(c.link[key], c.at), key)
		}
	}
	return tree
}
