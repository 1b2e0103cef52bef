package nic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

const mostBackoffs = 5

// awaitAck retransmits a segment that has just left unless it is acknowledged in time, with exponential backoff.
func (a *Adapter) awaitAck(seg *segment) {
	now, rules := a.runtime.Now(), a.nic.Reliable
	if seg.tries == 1 {
		seg.firstLeft = now
	}
	wait := rules.Timeout << seg.backoffs
	seg.backoffs = min(seg.backoffs+1, mostBackoffs)
	// Packets that were reset together would deadlock again if they were all resent together.
	wait += sim.Time(a.hosts[seg.src].jitter.Fraction() * float64(wait) / 4)
	a.runtime.ContinueAt(now+wait, seg.src, sched.Func(func() {
		switch {
		case seg.acked:
		case a.runtime.Now()-seg.firstLeft >= rules.GiveUp || a.unreachable[seg.flow()]:
			a.giveUp(seg)
		default:
			a.Counts.Resends++
			seg.connection.resends.Push(seg)
			a.offer(seg.connection)
		}
	}))
}

func (a *Adapter) reply(seg *segment, isRefusal bool) {
	t := &attempt{adapter: a, segment: seg, isReply: true, isRefusal: isRefusal}
	t.Message = network.Message{Src: seg.dst, Dst: seg.src, Route: a.route(seg.dst, seg.src, nil), Listener: t}
	a.Network.Send(&t.Message)
}

func (a *Adapter) acknowledged(seg *segment) {
	delete(a.unreachable, seg.flow())
	a.stopResending(seg)
}

func (a *Adapter) stopResending(seg *segment) {
	if !seg.acked {
		seg.acked = true
		seg.connection.unacked--
		a.offer(seg.connection)
	}
}

// giveUp loses a segment. Until its receiver answers again, each further packet for that host gets only one try.
func (a *Adapter) giveUp(seg *segment) {
	if a.gaveUp == nil {
		a.gaveUp = a.explainGivingUp(seg)
	}
	a.unreachable[seg.flow()] = true
	a.stopResending(seg)
	if !seg.delivered {
		seg.isAbandoned, seg.message.Status = true, network.Abandoned
		a.settle(seg)
	}
}

func (a *Adapter) explainGivingUp(seg *segment) *diag.Partial {
	now, c := a.runtime.Now(), a.Counts
	cause := "look at the error rate, switch.reset_after and nic.memory, or raise nic.reliable.give_up"
	switch island := a.fabric.Islands(now); {
	case island[seg.src] != island[seg.dst]:
		cause = "no path is left between them"
	case seg.lastStatus == network.LinkDown && a.fabric.HasScaleUp():
		cause = "another path is left, but routes do not change during a run: for a link that is gone from the start, set removed: true in machine.links"
	case seg.lastStatus == network.LinkDown && a.rerouter == nil:
		cause = "another path is left, but routes do not change without a mapper: try --set 'machine.mapper={}' --set machine.routing=mapper"
	}
	return &diag.Partial{
		Summary: fmt.Sprintf("%s gives up on %s, after sending a packet %s from %s on with no acknowledgement", a.fabric.Name(seg.src), a.fabric.Name(seg.dst), units.Count(seg.tries, "time"), seg.firstLeft),
		Details: []string{cause, fmt.Sprintf("lost so far: %s to dead links, %d to bit errors and %d to resets", units.Count(c.Severed, "packet"), c.Damaged, c.Reset)},
	}
}

// Loss is for when no event is left. It says which host or path the run has lost, or returns nil, as a nil adapter does.
func (a *Adapter) Loss() *diag.Partial {
	if a == nil {
		return nil
	}
	if a.gaveUp != nil || len(a.severed) == 0 {
		return a.gaveUp
	}
	island := a.fabric.Islands(a.runtime.Now())
	for _, flow := range slices.SortedFunc(maps.Keys(a.severed), func(x, y timeline.Flow) int { return cmp.Or(cmp.Compare(x.Src, y.Src), cmp.Compare(x.Dst, y.Dst)) }) {
		if island[flow.Src] != island[flow.Dst] {
			return &diag.Partial{Summary: fmt.Sprintf("no path is left from %s to %s, so its messages are lost", a.fabric.Name(flow.Src), a.fabric.Name(flow.Dst))}
		}
	}
	return nil
}
