package cutthrough_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestBlockingGivesTheTimesInItsHeader(t *testing.T) {
	const c, d = 2, 3
	for _, level := range []string{"packet", "byte"} {
		whole := e2e.Run(t, []string{"network=" + level}, testkit.Data("models/blocking.yaml"))
		testkit.Near(t, whole.RankFinish[c], 805.25e-6, 1e-9, "c's second packet at the %s level", level)
		testkit.Near(t, whole.RankFinish[d], 1205e-6, 0.001, "d's packet at the %s level", level)
		testkit.Near(t, whole.Seconds, whole.RankFinish[d], 0, "time_s")
		withoutA := e2e.Run(t, []string{"network=" + level, "workload.hosts.a=null"}, testkit.Data("models/blocking.yaml"))
		testkit.Near(t, withoutA.RankFinish[c], 405.25e-6, 1e-9, "c's first packet at the %s level", level)
	}
}

func TestDeadlockBehavesAsItsHeaderSays(t *testing.T) {
	path := testkit.Data("models/deadlock.yaml")
	for _, level := range []string{"packet", "byte"} {
		_, err := e2e.Try(t, []string{"network=" + level}, path)
		testkit.ErrorHas(t, err, "s0:1, s1:1, s2:1, s3:1")
		if !errors.Is(err, cutthrough.ErrDeadlock) {
			t.Errorf("%v is no deadlock", err)
		}
		e2e.Run(t, []string{"network=" + level, "size=16B"}, path)
	}
	if d := cutthrough.Check(e2e.Load(t, []string{"size=16B"}, path)); d.DeadlockFree || !slices.Equal(d.Cycle, []string{"s0:1", "s1:1", "s2:1", "s3:1"}) {
		t.Errorf("got %+v", d)
	}
}

func TestTrafficPatternsReachTheirKnownLimits(t *testing.T) {
	star := []string{"machine.topology={kind: star, hosts: 16}", "machine.switch.gap=0", "workload.include_self=false", "load=1"}
	for _, c := range []struct {
		set  []string
		load float64
	}{
		{[]string{"workload.pattern=neighbour"}, 1},
		{[]string{"workload.pattern=permutation"}, 1},
		{[]string{"workload.pattern=bit-complement"}, 1},
		{[]string{"workload.pattern=transpose"}, 12.0 / 16},
		{[]string{"workload.pattern=uniform"}, 0.6}, // The limit that head-of-line blocking sets.
		// Fifteen hosts share the hotspot's link, and the hotspot itself sends freely.
		{[]string{"workload.pattern=hotspot", "workload.hotspot=n5", "workload.hotspot_share=1"}, 2.0 / 16},
	} {
		testkit.Near(t, e2e.Run(t, append(star, c.set...), "mesh-traffic").Metrics["accepted_load"], c.load, 0.03, "%v", c.set)
	}
}

func TestPingPongBothWays(t *testing.T) {
	set := []string{"machine.mpi={}", "workload.size=125kB", "workload.iterations=3"}
	oneWay, bothWays := e2e.Run(t, set, "fat-tree", "ping-pong"), e2e.Run(t, append(set, "workload.both_ways=true"), "fat-tree", "ping-pong")
	testkit.Near(t, oneWay.Metrics["one_way_s"], 10.2e-6, 1e-9, "one way")
	testkit.Near(t, bothWays.Metrics["bytes_per_s"], 2*125e3/10.2e-6, 1e-9, "both ways")
}

func TestRunsOfOneModelAgreeSideBySideAndDifferBySeed(t *testing.T) {
	set := []string{"machine.routing=random", "machine.topology={kind: mesh, shape: [8, 2]}", "machine.switch.buffer=1kB"}
	model := e2e.Load(t, set, "mesh-traffic")
	results := make([]*cutthrough.Result, 3)
	var all sync.WaitGroup
	for i := range results {
		all.Go(func() { results[i], _ = cutthrough.Run(t.Context(), model, cutthrough.RunOptions{}) })
	}
	all.Wait()
	if results[0] == nil || !reflect.DeepEqual(results[0], results[1]) || !reflect.DeepEqual(results[0], results[2]) {
		t.Fatalf("got %v", results)
	}
	if other := e2e.Run(t, append(set, "seed=2"), "mesh-traffic"); reflect.DeepEqual(other.Metrics, results[0].Metrics) {
		t.Error("another seed changes nothing")
	}
}

func TestAnInterruptedRunSaysHowFarItGot(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := cutthrough.Run(ctx, e2e.Load(t, []string{"workload.measure=1ms"}, "mesh-traffic"), cutthrough.RunOptions{
		Progress: func(_, done float64) {
			if done > 0.1 {
				cancel()
			}
		},
	})
	testkit.ErrorHas(t, err, "interrupted at 1", "us of simulated time, about 1")
	if !errors.Is(err, context.Canceled) {
		t.Errorf("%v does not wrap the context's error", err)
	}
}
