// Package mpi matches sends with receives, carries them by an eager or a rendezvous protocol, and runs collectives.
package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/collective"
	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// Any is a receive's wildcard for a source or a tag. As a send's tag, it matches every receive's.
const Any = -1

// Mode says when a send may end.
type Mode uint8

const (
	// Standard leaves it to the eager limit.
	Standard Mode = iota
	// Synchronous waits for the receive, whatever the size.
	Synchronous
	// Buffered ends at once, whatever the size.
	Buffered
)

// A World is the ranks of one MPI program.
type World struct {
	// Messages and Bytes count what programs and collectives have sent.
	Messages, Bytes int64

	runtime  *exec.Runtime
	network  network.Network
	rules    *model.MPI
	ranks    []*exec.Rank
	inboxes  []inbox
	messages sim.Pool[message]
	receives sim.Pool[receive]
	// latest holds, for each pair of ranks, the last message whose envelope the receiver has not yet seen.
	latest map[pair]*message

	// called counts each rank's collectives; unfinished holds those that some rank has not yet called.
	called     []int
	unfinished map[int]*firstCall
	round      collective.Round
}

type pair struct{ from, to int32 }

func NewWorld(runtime *exec.Runtime, net network.Network, rules *model.MPI) *World {
	return &World{runtime: runtime, network: net, rules: rules, latest: map[pair]*message{}, unfinished: map[int]*firstCall{}}
}

// Launch adds the next rank. All must be added before the kernel runs.
func (w *World) Launch(host int32, program exec.Program) {
	w.ranks = append(w.ranks, w.runtime.Launch(int32(len(w.ranks)), host, program))
	w.inboxes, w.called = append(w.inboxes, inbox{}), append(w.called, 0)
}

// Count adds a message to the totals.
func (w *World) Count(bytes int64) {
	if w.Messages, w.Bytes = w.Messages+1, w.Bytes+bytes; w.Bytes < 0 {
		w.runtime.Fail(diag.Errorf("the program sends over 8 EiB, which is the limit").Hint("check its counts and datatypes"))
	}
}

// Send posts a send. A blocking one is a send whose program waits for its token.
func (w *World) Send(t *exec.Task, token, to, tag int, bytes int64, mode Mode) {
	w.send(t, token, int32(to), envelope{source: t.ID, tag: tag}, bytes, mode)
}

// Receive posts a receive.
func (w *World) Receive(t *exec.Task, token, from, tag int) {
	w.receive(t, token, envelope{source: int32(from), tag: tag})
}

// Probe reports the size of the message that a receive would take now, if there is one.
func (w *World) Probe(t *exec.Task, from, tag int) (bytes int64, found bool) {
	for m := w.inboxes[t.ID].unexpected.first; m != nil; m = m.next {
		if (envelope{source: int32(from), tag: tag}).matches(m.envelope) {
			return m.owner.payload, true
		}
	}
	return 0, false
}
