package nic

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

const mostDoublings = 5

// awaitAck resends a segment that has just left, unless it is acknowledged in time.
func (a *Adapter) awaitAck(f *segment) {
	now, rules := a.runtime.Now(), a.nic.Reliable
	if f.tries == 1 {
		f.firstLeft = now
	}
	wait := rules.Timeout << f.doublings
	f.doublings = min(f.doublings+1, mostDoublings)
	// Packets that were reset together would deadlock again if they were all resent together.
	wait += sim.Time(a.hosts[f.src].jitter.Fraction() * float64(wait) / 4)
	a.runtime.ContinueAt(now+wait, f.src, sched.Func(func() {
		switch {
		case f.acked:
		case a.runtime.Now()-f.firstLeft >= rules.GiveUp:
			a.runtime.Fail(a.giveUp(f))
		default:
			a.Counts.Resends++
			f.connection.resends.Push(f)
			a.offer(f.connection)
		}
	}))
}

func (a *Adapter) reply(f *segment, isRefusal bool) {
	t := &attempt{adapter: a, segment: f, isReply: true, isRefusal: isRefusal}
	t.Message = network.Message{Src: f.dst, Dst: f.src, Route: a.route(f.dst, f.src, nil), Listener: t}
	a.Network.Send(&t.Message)
}

func (a *Adapter) acknowledged(f *segment) {
	if !f.acked {
		f.acked = true
		f.connection.unacked--
		a.offer(f.connection)
	}
}

func (a *Adapter) giveUp(f *segment) error {
	now, c := a.runtime.Now(), a.Counts
	cause := "look at the error rate, switch.reset_after and nic.memory, or raise nic.reliable.give_up"
	switch {
	case !a.fabric.HasPath(f.src, f.dst, now):
		cause = "no path is left between them"
	case f.lastStatus == network.LinkDown && a.rerouter == nil:
		cause = "another path is left, but routes do not change without a mapper: try --set 'machine.mapper={}' --set machine.routing=mapper"
	}
	return fmt.Errorf("%s gives up on %s at %s, after sending a packet %s with no acknowledgement\n   %s\n"+
		"   so far, dead links took %s, bit errors %d and resets %d",
		diag.Printable(a.fabric.Name(f.src)), diag.Printable(a.fabric.Name(f.dst)), now, units.Count(f.tries, "time"), cause,
		units.Count(c.Severed, "packet"), c.Damaged, c.Reset)
}
