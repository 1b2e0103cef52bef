package e2e

import (
	"errors"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestAtomicIsHeldBackByBothItsStackAndItsLackOfDMA(t *testing.T) {
	shareOfLink := func(set ...string) float64 { return e2e.Run(t, set, "atomic").Metrics["bytes_per_s"] / 50e6 }
	asBuilt, direct, dma, both := shareOfLink(), shareOfLink("stack=direct"), shareOfLink("transfer=dma"), shareOfLink("stack=direct", "transfer=dma")
	if asBuilt >= min(direct, dma) || max(direct, dma) > 0.25 || both < 0.9 {
		t.Errorf("shares of the link: %.2f as built, %.2f direct, %.2f with DMA, %.2f with both", asBuilt, direct, dma, both)
	}
}

func TestAtomicBurstsAt400Megabits(t *testing.T) {
	// 64 KiB at 50 MB/s, over three cables of 28 ns and two chips of 200 ns.
	burst := e2e.Run(t, nil, "atomic-mesh")
	testkit.Near(t, burst.Metrics["one_way_s"], 1310.72e-6+3*28e-9+2*200e-9, 1e-9, "one way")
	testkit.Near(t, 8*burst.Metrics["bytes_per_s"], 400e6, 1e-3, "bits a second")
}

func TestAtomicDeadlocksUnlessItsRoutesKeepDimensionOrder(t *testing.T) {
	for _, level := range []string{"network=packet", "network=byte"} {
		_, err := e2e.Try(t, []string{level}, "atomic-deadlock")
		if !errors.Is(err, cutthrough.ErrDeadlock) {
			t.Fatalf("%s: got %v", level, err)
		}
		testkit.ErrorHas(t, err, "s0:1, s1:3, s5:2, s4:4")
		// Each end takes 80 + 130 + 150 us in the stack and 154 us on the bus. 1,540 B take 30.8 us, over four cables and three chips.
		cured := e2e.Run(t, []string{level, "order=x-first"}, "atomic-deadlock")
		testkit.Near(t, cured.Seconds, 2*(360e-6+154e-6)+30.8e-6+4*28e-9+3*200e-9, 1e-4, "%s", level)
	}
	for order, isFree := range map[string]bool{"y-first": false, "x-first": true} {
		if d := cutthrough.Check(e2e.Load(t, []string{"order=" + order}, "atomic-deadlock")); d.DeadlockFree != isFree {
			t.Errorf("%s: %+v", order, d)
		}
	}
}

func TestTheMapperCarriesTrafficRoundAFailure(t *testing.T) {
	sound := e2e.Run(t, []string{"machine.faults={}"}, "myrinet-faults")
	if *sound.Faults != (cutthrough.Faults{}) || len(sound.Mapper.Remaps) != 0 || sound.Mapper.Explorations < 10 {
		t.Errorf("with no fault: %+v, %+v", sound.Faults, sound.Mapper)
	}
	for outage, remaps := range map[string]int{
		`{link: "s0:4", at: 50 ms}`: 1, `{link: "s2:4", at: 50 ms, until: 200 ms}`: 2, "{switch: s2, at: 50 ms, until: 200 ms}": 2,
	} {
		r := e2e.Run(t, []string{"machine.faults={outages: [" + outage + "]}"}, "myrinet-faults")
		if r.Messages != sound.Messages || r.Faults.MessagesLost != 0 || r.Faults.Severed == 0 || len(r.Mapper.Remaps) != remaps {
			t.Errorf("%s: %d of %d messages, %+v, %+v", outage, r.Messages, sound.Messages, r.Faults, r.Mapper)
		}
	}
}

func TestAMapperThatIsCutOffLeavesTheRoutesAlone(t *testing.T) {
	for _, outage := range []string{"{link: n0, at: 20 ms}", "{link: n0, at: 20 ms, until: 100 ms}", `{link: "n[0-1]", at: 20 ms}`, `{switch: "s[0-3]", at: 20 ms}`} {
		r, err := e2e.Try(t, []string{"machine.faults={outages: [" + outage + "]}", "machine.nic.reliable=null"}, "myrinet-faults")
		if r == nil {
			t.Fatal(err)
		}
		if len(r.Mapper.Remaps) != 0 || r.Mapper.Explorations < 5 || r.Faults.Severed == 0 {
			t.Errorf("%s: %+v, %+v", outage, r.Mapper, r.Faults)
		}
	}
}

func TestRunsThatLoseWhatTheyNeedSayWhy(t *testing.T) {
	const cutTwice, cutOnce = `machine.faults={outages: [{link: "s0:[4-5]", at: 1 ms}]}`, `machine.faults={outages: [{link: "s0:4", at: 1 ms}]}`
	for want, set := range map[string][]string{
		"no path is left":                       {cutTwice, "machine.nic.reliable.give_up=200ms"},
		"routes do not change without a mapper": {cutOnce, "machine.nic.reliable.give_up=200ms", "machine.routing=up-down"},
		"is lost to a dead link":                {"machine.faults={outages: [{link: n1, at: 1 ms}]}", "machine.nic.reliable=null", "workload={kind: ping-pong, size: 1 MB}"},
	} {
		_, err := e2e.Try(t, set, "myrinet-faults")
		testkit.ErrorHas(t, err, want)
		if errors.Is(err, cutthrough.ErrDeadlock) {
			t.Errorf("%v is no deadlock", err)
		}
	}
}

func TestAResetBreaksADeadlock(t *testing.T) {
	for _, level := range []string{"packet", "byte"} {
		set := []string{"network=" + level, "machine.switch.reset_after=50ms"}
		lossy, reliable := e2e.Run(t, set, "deadlock"), e2e.Run(t, append(set, "machine.nic.reliable={}"), "deadlock")
		if lossy.Faults.MessagesLost != 4 || len(lossy.Warnings) != 1 || reliable.Faults.Reset != 4 || reliable.Faults.MessagesLost != 0 {
			t.Errorf("%s level: %+v, then %+v", level, lossy.Faults, reliable.Faults)
		}
		testkit.Near(t, lossy.Seconds, 0.05, 0.001, "time of the resets")
	}
}

func TestUpDownRoutesAreFreeOfDeadlockWhereShortestOnesAreNot(t *testing.T) {
	ring := []string{"machine.topology={kind: torus, shape: [7]}", "machine.switch.virtual_channels=1"}
	for routing, free := range map[string]bool{"minimal": false, "up-down": true, "mapper": true} {
		if d := cutthrough.Check(e2e.Load(t, append(ring, "machine.routing="+routing), "myrinet-2000")); d.DeadlockFree != free {
			t.Errorf("%s: %+v", routing, d)
		}
	}
}
