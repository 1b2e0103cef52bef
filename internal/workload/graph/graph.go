// Package graph plays a program that is a graph of dependencies: a GOAL schedule, a GPU trace or a training step.
package graph

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

// An Issuer says what a graph's operations do.
type Issuer interface {
	// Issue starts operations that became ready together, each with its number as its token. It may reorder the list.
	// The cause is the operation that they waited for last, or None.
	Issue(t *sched.Task, ready []int32, cause int32)
}

// None is the cause of the operations that wait for nothing.
const None = -1

// A Session holds what the players of one run share.
type Session struct {
	// met has room for the players that are still to be made.
	met        []int32
	ready      []int32
	ended, all int
}

// NewSession is for players that have so many operations in all.
func NewSession(operations int) *Session {
	return &Session{met: make([]int32, operations), all: operations}
}

// Progress returns the share of the operations that have ended.
func (s *Session) Progress() float64 { return float64(s.ended) / float64(max(s.all, 1)) }

// A Player is a sched.Program that issues each operation of a graph once all that it waits for has happened.
type Player struct {
	session *Session
	graph   *dag.Graph
	issuer  Issuer
	// met counts, for each operation, the edges that no longer hold it back.
	met []int32
}

func (s *Session) NewPlayer(g *dag.Graph, issuer Issuer) Player {
	p := Player{s, g, issuer, s.met[:g.Len()]}
	s.met = s.met[g.Len():]
	return p
}

func (p *Player) Begin(t *sched.Task) {
	p.session.ready = append(p.session.ready[:0], p.graph.First...)
	p.issuer.Issue(t, p.session.ready, None)
}

func (p *Player) Ended(t *sched.Task, op int) {
	p.session.ended++
	p.release(t, int32(op), false)
}

// ReleaseAtStart is for a program whose graph has edges from starts. It must be a sched.StartWatcher that calls this.
func (p *Player) ReleaseAtStart(t *sched.Task, op int) { p.release(t, int32(op), true) }

func (p *Player) release(t *sched.Task, op int32, atStart bool) {
	ready := p.session.ready[:0]
	for _, e := range p.graph.EdgesFrom(op) {
		if to := e.To(); e.FromStart() == atStart {
			p.met[to]++
			if p.met[to] == p.graph.Waits(to) {
				ready = append(ready, to)
			}
		}
	}
	p.session.ready = ready
	if len(ready) > 0 {
		p.issuer.Issue(t, ready, op)
	}
}
