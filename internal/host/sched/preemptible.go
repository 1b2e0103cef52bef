package sched

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
)

// A PreemptibleWork is work in equal blocks, which a program will break off between two blocks for something that it awaits. It
// costs no event for each block, since it is booked only when that has come.
type PreemptibleWork struct {
	began, block sim.Time
	blocks       int
	cause        *timeline.PathStep
}

// CanPreempt reports whether the rank has its core to itself, as a stint needs.
func (t *Task) CanPreempt() bool {
	r := t.runtime
	return r.Arbiter == nil && r.machine.Noise == nil && r.machine.Stack == "" && r.machine.NIC.Bus == nil &&
		r.host(t.Host).taken <= r.machine.Node.Cores && t.Core.free <= r.Now()
}

// BeginPreemptible begins work that has so many blocks.
func (t *Task) BeginPreemptible(work cpu.Work, blocks int) PreemptibleWork {
	r := t.runtime
	whole, h := r.Price(work, t.Core), r.host(t.Host)
	h.computes = max(h.computes, r.Now()+whole)
	return PreemptibleWork{r.Now(), max(whole/sim.Time(blocks), 1), blocks, r.Tracer.Current()}
}

// Preempt is an operation that ends with the present block, unless all are done. It returns how many will be.
func (t *Task) Preempt(token int, s PreemptibleWork) (done int) {
	r, core, now := t.runtime, t.Core, t.runtime.Now()
	done = int(min(units.CeilDiv(now-s.began, s.block), sim.Time(s.blocks)))
	duration := sim.Time(done) * s.block
	core.free, core.Busy = s.began+duration, core.Busy+duration
	if r.Tracer != nil {
		core.last = s.cause
		r.extend(core, s.began, duration, Computing)
	}
	if core.free > now {
		r.At(core.free, r.timing, t.Host, r.timers.Put(timer{op: t.Open(token), cause: core.last}))
	}
	return done
}
