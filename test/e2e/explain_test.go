package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

var explained = cutthrough.RunOptions{Explain: true}

func TestBlockingHasTheHotspotsInItsHeader(t *testing.T) {
	for _, set := range [][]string{{"network=packet"}, {"network=byte"}} {
		r := e2e.RunWith(t, cutthrough.RunOptions{Explain: true, Utilisation: true}, set, testkit.Data("models/blocking.yaml"))
		if len(r.Hotspots) != 2 || r.Hotspots[0].Port != "s1:1" || r.Hotspots[1].Port != "s0:3" {
			t.Fatalf("%v: %+v", set, r.Hotspots)
		}
		first, second := r.Hotspots[0], r.Hotspots[1]
		testkit.Near(t, first.Delay, 770e-6, 0.002, "s1:1")
		testkit.Near(t, first.VictimDelay, 380e-6, 0.002, "its victim")
		testkit.Near(t, second.Delay, 400e-6, 0.002, "s0:3")
		if first.Flows[0].String() != "e -> c" || first.Victims[0].String() != "b -> d" || second.Flows[0].String() != "a -> c" || len(second.Victims) != 0 {
			t.Errorf("%v: %+v", set, r.Hotspots)
		}
		if busiest := r.Utilisation.Links[0]; busiest.Port != "s0:3" || busiest.Bytes != 128000 || len(r.Utilisation.Links) != 12 {
			t.Errorf("%v: %+v", set, r.Utilisation.Links)
		}
	}
}

func TestEveryWorkloadIsExplainedWholeAndUnchanged(t *testing.T) {
	trace := testkit.Files(t, "t", "0 compute 5e4\n0 isend 1 0 99999\n0 alltoall 9000 9000\n0 waitall\n1 sleep 1e-5\n1 recv 0 0 1\n1 alltoall 9000 9000\n2 alltoall 9000 9000")
	for _, c := range []struct{ inputs, set []string }{
		{inputs: []string{"blocking"}},
		{inputs: []string{"hpsc"}, set: []string{"workload.blocks=6", "period=2ms", "workload.stages.detect.rate=5MB/s"}},
		{inputs: []string{"hpsc"}, set: []string{"workload.blocks=4", "machine.nic.reliable={}", "machine.faults.bit_error_rate=1e-7"}},
		{inputs: []string{"myrinet-faults"}, set: []string{"workload.measure=80ms"}},
		{inputs: []string{"myrinet-faults"}, set: []string{"workload.measure=80ms", "machine.nic.reliable=null", "machine.switch.virtual_channels=2", "workload.size=300B", "workload.load=0.005"}},
		{inputs: []string{"atomic"}, set: []string{"workload.both_ways=true"}},
		{inputs: []string{"deadlock"}, set: []string{"machine.switch.reset_after=1ms", "machine.nic.reliable={}"}},
		{inputs: []string{"deadlock"}, set: []string{"machine.switch.reset_after=1ms", "network=byte"}},
		{inputs: []string{"mesh-traffic"}, set: []string{"load=0.9", "workload.warmup=0", "workload.measure=2us", "machine.switch.virtual_channels=2"}},
		{inputs: []string{"hpvm", trace}},
		{inputs: []string{"merrimac", "water"}, set: []string{"nodes=6"}},
		{inputs: []string{"fat-tree", "halo"}, set: []string{"network=loggp", "hosts=64"}},
		{inputs: []string{"dahu", "hpl"}, set: []string{"workload.n=3000", "workload.p=6", "workload.q=8"}},
		{inputs: []string{"hpvm", trace}, set: []string{"network=flow"}},
		{inputs: []string{"hpsc"}, set: []string{"network=flow", "workload.blocks=5", "period=2ms", "machine.switch.bandwidth=200MB/s"}},
		{inputs: []string{"myrinet-faults"}, set: []string{"network=flow", "workload.measure=5ms", "workload.load=0.4"}},
		{inputs: []string{"fat-tree", "halo"}, set: []string{"network=flow", "hosts=64", "taper=3"}},
		{inputs: []string{"fat-tree", trace}, set: []string{"hosts=2", "machine.ranks_per_host=2", "machine.mpi.receive_overhead=1us"}},
	} {
		plain, r := e2e.Run(t, c.set, c.inputs...), e2e.RunWith(t, cutthrough.RunOptions{Report: io.Discard, Trace: io.Discard}, c.set, c.inputs...)
		if !slices.Equal(plain.RankFinish, r.RankFinish) || !reflect.DeepEqual(plain.Metrics, r.Metrics) || plain.Engine != r.Engine {
			t.Errorf("%v: tracing changes %+v to %+v", c, plain, r)
		}
		var sum, delays float64
		for name, seconds := range r.CriticalPath.All {
			sum += seconds
			if seconds < 0 {
				t.Errorf("%v: %s is %g", c, name, seconds)
			}
		}
		for _, h := range r.Hotspots {
			delays += h.Delay
		}
		testkit.Near(t, sum, r.Seconds, 1e-12, "%v: the five parts", c)
		testkit.Near(t, delays, *r.Waiting, 1e-9, "%v: the hotspots", c)
	}
}

func TestCriticalPathsByHand(t *testing.T) {
	for ranks, microseconds := range map[string][5]float64{
		// The path passes from rank 0's computing, through its message, to rank 1's, and leaves out rank 2.
		"0 compute 4000\n0 send 1 0 3000\n1 compute 1000\n1 recv 0 0 1\n1 compute 5000\n2 compute 9000": {9, 2, 5, 0, 0},
		// A rendezvous adds two crossings, and the receiver's sleep is idle.
		"0 send 1 0 20000\n1 sleep 9e-6\n1 recv 0 0 1": {0, 1, 24, 0, 9},
		// Two messages of one packet meet at rank 2's link, and the later waits for the earlier.
		"0 send 2 0 1000\n1 send 2 0 1000\n2 recv 1 0 1\n2 compute 5000\n2 recv 0 0 1": {5, 3, 3, 1, 0},
	} {
		set := []string{"machine.mpi.send_overhead=1us", "machine.mpi.receive_overhead=1us"}
		p := e2e.RunWith(t, explained, set, testkit.Files(t, "m", plainMachine), testkit.Files(t, "t", ranks)).CriticalPath
		got := [5]float64{p.Compute, p.Overhead, p.Transfer, p.Contention, p.Idle}
		for part, want := range microseconds {
			testkit.Near(t, got[part]*1e6, want, 1e-9, "%q: part %d", ranks, part)
		}
	}
}

func TestOneMessageOnAnIdleNetworkMeetsNoContention(t *testing.T) {
	for _, set := range [][]string{
		{}, {"network=byte"}, {"machine.switch.virtual_channels=3"}, {"machine.switch.gap=1us", "machine.nic.mtu=500B"},
		{"machine.links={c: {bandwidth: 7 MB/s}}", "machine.nic.mtu=1kB"}, {"machine.nic={mtu: 1 kB, bus: {bandwidth: 50 MB/s}}"},
		{"machine.links={c: {bandwidth: 7 MB/s}}", "machine.nic.mtu=100B", "network=byte"}, {"network=flow", "machine.nic.mtu=1kB"},
		{"machine.links={c: {bandwidth: 7 MB/s}}", "machine.nic.mtu=100B", "machine.switch={buffer: 10 kB}"},
	} {
		r := e2e.RunWith(t, explained, append(set, "size=9kB", "workload.hosts={a: {source: {}, transmit: [{size: 9 kB, to: c}]}}"), "blocking")
		if p := r.CriticalPath; p.Contention != 0 || p.Idle != 0 {
			t.Errorf("%v: %+v", set, p)
		}
	}
}

func TestWhatIfRanksRemediesThatItsSettingsReproduce(t *testing.T) {
	radar, comd := testkit.Data("models/radar.yaml"), testkit.Shared(t, "data/simgrid/traces/comd-64/index.txt")
	for _, c := range []struct {
		inputs, set []string
		first       string
	}{
		{[]string{radar}, []string{"period=2ms"}, "links twice as fast"},
		{[]string{testkit.Shared(t, "data/simgrid/platforms/flat64.xml"), comd}, nil, "nodes twice as fast"},
		{[]string{"blocking"}, nil, "links twice as fast"},
		{[]string{"hpsc"}, []string{"workload.blocks=3"}, "nodes twice as fast"},
		{[]string{"atomic"}, nil, "half the overhead"},
	} {
		study := e2e.RunWith(t, cutthrough.RunOptions{WhatIf: true}, c.set, c.inputs...).WhatIf
		if study.Remedies[0].Change != c.first {
			t.Errorf("%v: %+v", c.inputs, study.Remedies)
		}
		for _, remedy := range study.Remedies {
			testkit.Near(t, e2e.Run(t, slices.Concat(c.set, remedy.Set), c.inputs...).Seconds, remedy.Value, 0, "%v: %+v", c.inputs, remedy)
		}
	}
}

func TestWhatIfDoubtsGainsWithinTheSpreadBetweenSeeds(t *testing.T) {
	study := e2e.RunWith(t, cutthrough.RunOptions{WhatIf: true}, nil, "mesh-traffic").WhatIf
	for _, r := range study.Remedies {
		if isSmall := strings.Contains(r.Change, "buffers") || strings.Contains(r.Change, "hotspot"); r.WithinSpread != isSmall {
			t.Errorf("with a spread of %g: %+v", study.Spread, r)
		}
	}
}

func TestTheTraceHasAnArrowFromEachSendToItsReceive(t *testing.T) {
	var text strings.Builder
	e2e.RunWith(t, cutthrough.RunOptions{Trace: &text}, nil, "blocking")
	var trace struct {
		TraceEvents []struct {
			Name, Ph     string
			Ts, Dur      float64
			Pid, Tid, ID int
			Args         map[string]string
		}
	}
	if err := json.Unmarshal([]byte(text.String()), &trace); err != nil {
		t.Fatal(err)
	}
	hosts, arrows, busyUntil := map[int]string{}, map[int][]any{}, map[int]float64{}
	for _, e := range trace.TraceEvents {
		switch {
		case e.Name == "process_name":
			hosts[e.Pid] = e.Args["name"]
		case e.Ph == "s" || e.Ph == "f":
			arrows[e.ID] = append(arrows[e.ID], hosts[e.Pid], e.Ts)
		case e.Ph == "X":
			if e.Ts < busyUntil[e.Tid]-1e-9 {
				t.Errorf("%+v overlaps the slice before", e)
			}
			busyUntil[e.Tid] = e.Ts + e.Dur
		}
	}
	want := map[int][]any{1: {"e", 0.0, "c", 405.25}, 2: {"a", 10.0, "c", 805.25}, 3: {"b", 20.0, "d", 1205.25}}
	if !reflect.DeepEqual(arrows, want) {
		t.Errorf("arrows %v, want %v", arrows, want)
	}
}

// incasts has two on one switch. The one at n2 ends last, but the one at n7 has more waiting.
const incasts = `{cutthrough: 1, machine: {link: {bandwidth: 1 GB/s}, topology: {kind: star, hosts: 8}}, workload: {kind: tables, hosts: {
	"n[0-1]": {source: {start: 10 us}, transmit: {size: 1 kB, to: n2}}, "n[3-6]": {source: {}, transmit: {size: 1 kB, to: n7}}}}}`

func TestTheExplanationBlamesAPortOnTheCriticalPath(t *testing.T) {
	for _, set := range [][]string{{}, {"network=flow"}, {"machine.nic.mtu=100B", "machine.switch.buffer=10kB"}, {"machine.nic.mtu=100B"}} {
		r := e2e.RunWith(t, cutthrough.RunOptions{Explain: true, WhatIf: true}, set, testkit.Files(t, "m", incasts))
		testkit.Near(t, r.CriticalPath.Contention, 1e-6, 1e-6, "%v: contention", set)
		if r.Hotspots[0].Port != "s0:2" || r.Hotspots[1].Port != "s0:7" || r.Hotspots[1].Lost != 0 || !strings.Contains(r.Explanation[0], "port 2 of switch s0") || !strings.Contains(fmt.Sprint(r.WhatIf), "link s0:2") {
			t.Errorf("%v: %v, with %+v", set, r.Explanation, r.WhatIf)
		}
	}
}
