package nccl

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestTheClosedFormEqualsTheSimulation(t *testing.T) {
	testkit.Property(t, 400, func(t *rapid.T) {
		l := drawLibrary(t)
		p := drawPlan(t, l)
		testkit.Near(t, newRig(l, nil).play(t, false, p)[0], p.Seconds(), 0.01, "%s of %d B by %s", p.Op, p.Size, p.Algorithm)
	})
}

func TestThinningKeepsTheTimeAndTheMeter(t *testing.T) {
	testkit.Property(t, 400, func(t *rapid.T) {
		l := drawLibrary(t)
		p, all, few := drawPlan(t, l), newRig(l, nil), newRig(l, nil)
		testkit.Near(t, few.play(t, true, p)[0], all.play(t, false, p)[0], 0.01, "%s of %d B by %s", p.Op, p.Size, p.Algorithm)
		for port := range all.meter {
			if all.meter[port] != few.meter[port] {
				t.Fatalf("%s carries %v, but %v when thinned", l.fabric.PortName(int32(port)), all.meter[port], few.meter[port])
			}
		}
	})
}

// Where the two trees have an edge in common, its flow is twice the size of the others at its NIC.
func TestFlowsOfUnequalSizesMoveInStep(t *testing.T) {
	for _, more := range []string{"", "routing: adaptive"} {
		for _, hosts := range []int{5, 16, 64} {
			l := newLibrary(t, dgx(hosts, "nccl: {algorithm: nvls}, "+more))
			p := l.Communicator(strided(8*hosts, 8*hosts, 1)).Plan(AllReduce, 1<<30)
			for _, thins := range []bool{false, true} {
				testkit.Near(t, newRig(l, nil).play(t, thins, p)[0], p.Seconds(), 0.01, "%d hosts with %q, thinned: %v", hosts, more, thins)
			}
		}
	}
}

func TestThinnedCallsStillCompete(t *testing.T) {
	for _, more := range []string{"", "routing: ecmp", "links: {n37: {bandwidth: 20 GB/s}}"} {
		l := newLibrary(t, dgx(64, more))
		gradients := l.Communicator(strided(512, 16, 8)).Plan(AllReduce, 512*mib)
		experts := l.Communicator(strided(512, 32, 1)).Plan(AllToAll, 512*mib)
		all, few := newRig(l, nil), newRig(l, nil)
		want, got := all.play(t, false, gradients, experts), few.play(t, true, gradients, experts)
		testkit.Near(t, slices.Max(got), slices.Max(want), 0.01, "the later end with %q", more)
		if got[0] < 1.2*gradients.Seconds() || few.sent*20 > all.sent {
			t.Errorf("with %q, %g s against %g s alone, in %d flows of %d", more, got[0], gradients.Seconds(), few.sent, all.sent)
		}
	}
}

func TestFlowsBetweenNICsAreAllSentWhereTheirCompetitorsAreUnknown(t *testing.T) {
	for _, c := range []struct {
		more     string
		isShared bool
		want     int
	}{{"", false, 1}, {"", true, 32}, {"routing: adaptive", false, 32}, {"routing: random", false, 32}, {"faults: {bit_error_rate: 1e-15}", false, 32}} {
		l := newLibrary(t, dgx(4, c.more))
		p, r := l.Communicator(strided(32, 4, 8)).Plan(AllGather, 256*mib), newRig(l, nil)
		transport := NewTransport(r.Runtime, r, r.meter, []*Plan{p}, true)
		transport.SendsAllBetweenNICs = c.isShared
		transport.Start(p, sched.Func(func() {}))
		if r.run(t); r.sent != c.want {
			t.Errorf("%+v sends %d flows", c, r.sent)
		}
	}
}

func TestAPlanMayBeInFlightTwice(t *testing.T) {
	l := newLibrary(t, dgx(2, ""))
	p := l.Communicator(strided(16, 2, 8)).Plan(Send, 1<<30)
	for _, end := range newRig(l, nil).play(t, true, p, p) {
		testkit.Near(t, end, 2*p.Seconds(), 0.01, "two sends through one NIC")
	}
}

func TestACallAllocatesNothing(t *testing.T) {
	l := newLibrary(t, dgx(4, ""))
	p, r := l.Communicator(strided(32, 32, 1)).Plan(AllReduce, 64*mib), newRig(l, nil)
	transport, left := NewTransport(r.Runtime, r, r.meter, []*Plan{p}, true), 0
	var next sched.Func
	next = func() {
		if left--; left >= 0 {
			transport.Start(p, next)
		}
	}
	if count := testing.AllocsPerRun(3, func() { left = 1000; next(); r.run(t) }); count > 20 {
		t.Errorf("1000 calls allocate %g times", count)
	}
}

func TestAGroupOfOneTakesNoTime(t *testing.T) {
	l := newLibrary(t, dgx(1, ""))
	p, r := l.Communicator(strided(8, 1, 1)).Plan(AllReduce, mib), newRig(l, nil)
	hasEnded := false
	NewTransport(r.Runtime, r, r.meter, []*Plan{p}, true).Start(p, sched.Func(func() { hasEnded = true }))
	if r.run(t); !hasEnded || r.Now() != 0 || p.Seconds() != 0 || p.GroupSeconds(7) != 0 {
		t.Errorf("ended %v at %s, planned for %g s", hasEnded, r.Now(), p.Seconds())
	}
}

// losing is a network that loses every message.
type losing struct{ *rig }

func (l losing) Send(m *network.Message) {
	l.rig.Send(m)
	m.Status = network.LinkDown
}

func TestALostMessageEndsItsCallAndIsReported(t *testing.T) {
	l := newLibrary(t, dgx(1, ""))
	p, r := l.Communicator([][]int32{{2, 5}}).Plan(Send, mib), newRig(l, nil)
	transport, hasEnded := NewTransport(r.Runtime, losing{r}, r.meter, []*Plan{p}, false), false
	transport.Start(p, sched.Func(func() { hasEnded = true }))
	r.run(t)
	err := transport.Finish()
	testkit.ErrorHas(t, err, "from n0/gpu2 to n0/gpu5 is lost to a dead link", "machine.nic.reliable")
	if !hasEnded || !errors.Is(err, diag.ErrPartial) {
		t.Errorf("ended %v, with %v", hasEnded, err)
	}
}

func TestTheCriticalPathPassesThroughTheLatencyAndWhatSetsThePace(t *testing.T) {
	for more, want := range map[string]timeline.Limiter{"": timeline.Links, "nccl: {channel_rate: 5 GB/s}": timeline.Channels} {
		l, tracer := newLibrary(t, dgx(2, more)), new(timeline.Tracer)
		p := l.Communicator(strided(16, 16, 1)).Plan(AllGather, 1<<30)
		end := newRig(l, tracer).play(t, true, p)[0]
		chain := tracer.Last.Chain()
		if len(chain) != 2 || chain[0].Limiter != timeline.Latency || chain[1].Limiter != want {
			t.Fatalf("with %q the path is %+v", more, chain)
		}
		testkit.Near(t, tracer.Last.Totals[timeline.Transfer].Seconds(), end, 1e-9, "the path's transfer")
	}
}
