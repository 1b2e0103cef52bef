package sched

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
)

// PreemptibleWork is a loop that computes one of several equal blocks and then polls for a message, as HPL's update does.
// Simulating that loop would cost an event for each block. Instead the program calls BeginPreemptible, waits for the message, and
// calls Preempt, which books all the blocks that have begun by then. In between, the core looks idle although it is not.
type PreemptibleWork struct {
	began, block sim.Time
	blocks       int
	cause        *timeline.PathStep
	limiter      timeline.Limiter
}

// CanPreempt reports whether nothing else can use or delay the rank's core while it looks idle. Whatever takes a core without
// being asked by the rank's program needs a condition here: see TestCanPreemptKnowsWhoBorrowsCores.
func (t *Task) CanPreempt() bool {
	r, m := t.runtime, t.runtime.machine
	networkUsesCores := r.Arbiter != nil || m.Stack != "" || m.NIC.Bus != nil // LogGP's overheads, a protocol stack, programmed I/O
	ranksShareCores := r.host(t.Host).taken > m.Node.Cores
	return !networkUsesCores && !ranksShareCores && m.Noise == nil && !r.IsInUse(t.Core)
}

// BeginPreemptible begins work of several equal blocks. It issues no operation, so the program must be waiting for something else.
func (t *Task) BeginPreemptible(work cpu.Work, blocks int) PreemptibleWork {
	r := t.runtime
	whole, h := r.price(work, t.Core), r.host(t.Host)
	h.computes = max(h.computes, r.Now()+whole.Time)
	return PreemptibleWork{r.Now(), max(whole.Time/sim.Time(blocks), 1), blocks, r.Tracer.Current(), whole.Limiter()}
}

// Preempt stops the work after its present block, and returns how many blocks are done by then. If that block is still running,
// Preempt is an operation that ends with it.
func (t *Task) Preempt(token int, w PreemptibleWork) (done int) {
	r, core, now := t.runtime, t.Core, t.runtime.Now()
	done = int(min(units.CeilDiv(now-w.began, w.block), sim.Time(w.blocks)))
	duration, what := sim.Time(done)*w.block, Computing.LimitedBy(w.limiter)
	core.free = w.began + duration
	r.book(core, duration, what)
	if r.Tracer != nil {
		core.last = w.cause
		r.extend(core, w.began, duration, what)
	}
	if core.free > now {
		r.At(core.free, r.timing, t.Host, r.timers.Put(timer{op: t.Open(token), cause: core.last}))
	}
	return done
}
