package e2e

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const (
	starOfEight = `{cutthrough: 1, network: loggp, machine: {link: {bandwidth: 1 GB/s, latency: 1 us}, topology: {kind: star, hosts: 8}},
		workload: {kind: ping-pong, size: 1 MB}}`
	// No route joins b and c, and only that from a to b is shared by both directions.
	zoneOfThree = `<platform version="4.1"><zone id="z" routing="Full">
		<host id="a" speed="1Gf"/><host id="b" speed="1Gf"/><host id="c" speed="1Gf"/>
		<link id="ab" bandwidth="1GBps" latency="1us"/><link id="ac" bandwidth="1GBps" latency="1us" sharing_policy="SPLITDUPLEX"/>
		<route src="a" dst="b"><link_ctn id="ab"/></route><route src="a" dst="c"><link_ctn id="ac" direction="UP"/></route>
		</zone></platform>`
)

func TestLogGPAgreesWithFlows(t *testing.T) {
	const (
		slowN1       = "machine.links={n1: {bandwidth: 100 MB/s}}"
		onOneHost    = "workload={kind: collective, op: allreduce, algorithm: recursive-doubling, size: 1 MB, ranks: 8, ranks_per_host: 8}"
		noArithmetic = "machine.mpi.reduction_rate=unlimited"
		memory       = "machine.node.memory_bandwidth=1GB/s"
	)
	for _, c := range []struct {
		milliseconds float64
		set          []string
	}{
		{2.004, []string{slowN1, "workload.placement=[n6,n7]"}},
		{20.004, []string{slowN1, "workload.placement=[n7,n1]"}},
		{2.004, []string{slowN1, "workload={kind: jobs, jobs: {a: {kind: ping-pong, size: 1 MB, placement: [n6, n7]}, b: {kind: ping-pong, size: 1 MB, placement: [n2, n3]}}}"}},
		{1.002, []string{slowN1, "workload={kind: pipeline, blocks: 1, stages: [{name: a, hosts: [n6], source: {every: 1 s, size: 1 MB}}, {name: b, hosts: [n7], from: a}]}"}},
		{24, []string{onOneHost, memory, noArithmetic}},
		{24, []string{onOneHost, memory, noArithmetic, "machine.node.cores=8"}},
		{30, []string{onOneHost, memory, noArithmetic, "machine.node.cores=8", "machine.loopback.bandwidth=1GB/s", "workload.algorithm=[{algorithm: recursive-doubling, copies: 1.25}]"}},
		{14.042, []string{"workload={kind: collective, op: allreduce, size: 8 kB}", "machine.mpi.collectives.allreduce=[{algorithm: ring, overhead: 1 ms}]"}},
		{2, []string{"workload={kind: ping-pong, size: 0, ranks_per_host: 2}", "machine.mpi.within_host=[{latency: 1 ms}]", "machine.mpi.between_hosts=[{send: 1 s}]"}},
	} {
		for _, level := range []string{"loggp", "flow"} {
			model := e2e.Load(t, append(c.set, "network="+level), testkit.Files(t, "m", starOfEight))
			result, err := cutthrough.Run(t.Context(), model, cutthrough.RunOptions{Report: new(strings.Builder)})
			if err != nil {
				t.Fatal(err)
			}
			testkit.Near(t, result.Seconds*1e3, c.milliseconds, 1e-3, "%v at the %s level", c.set, level)
		}
	}
}

func TestLogGPOnZones(t *testing.T) {
	between := func(hosts string) (*cutthrough.Result, error) {
		return e2e.Try(t, []string{"network=loggp", "workload={kind: ping-pong, size: 1 MB, placement: " + hosts + "}"}, testkit.Files(t, "p.xml", zoneOfThree))
	}
	_, err := between("[b, c]")
	testkit.ErrorHas(t, err, "no route leads from")
	result, err := between("[a, c]")
	if err != nil || !slices.Contains(result.NotHonoured, "sharing of links") {
		t.Fatalf("got %+v, %v", result, err)
	}
	testkit.Near(t, result.Metrics["one_way_s"], 1.001016e-3, 1e-9, "1 MB and its envelope")
}

func TestUnlimitedBytesInAHostGiveNoBandwidth(t *testing.T) {
	for _, level := range []string{"loggp", "flow"} {
		result := e2e.Run(t, []string{"network=" + level, "workload.ranks_per_host=2", "machine.loopback.bandwidth=unlimited"}, testkit.Files(t, "m", starOfEight))
		if _, has := result.Metrics["bytes_per_s"]; has || result.Seconds != 0 {
			t.Errorf("%s: got %v and %q", level, result.Metrics, result.Warnings)
		}
	}
}

func TestCostsBesideLogGPAloneAreNamed(t *testing.T) {
	for key, value := range map[string]string{"mpi.send_overhead": "1ms", "mpi.eager_limit": "1B", "link.latency": "1ms", "nic.startup": "1ms", "loopback": "{latency: 1ms}"} {
		if got := e2e.Run(t, []string{"machine." + key + "=" + value}, "loggops", "ping-pong").NotHonoured; !slices.Equal(got, []string{key}) {
			t.Errorf("%s: got %q", key, got)
		}
	}
}

func TestAStandInKeepsWhatTheMachineLeavesOut(t *testing.T) {
	for set, microseconds := range map[string]float64{
		"machine.mpi.collectives.bcast=linear": 11, "machine.link.bandwidth=1GB/s": 11, "machine.link.latency=5us": 26, "machine.mpi.send_overhead=0": 8,
	} {
		result := e2e.Run(t, []string{"network=flow", "workload={kind: ping-pong, size: 0}", set}, "loggops")
		testkit.Near(t, result.Seconds*1e6, microseconds, 1e-9, "%s", set)
	}
}

func TestAJobOfRandomPlacementLeavesTheFirstHosts(t *testing.T) {
	// A job is slow only on the first four hosts, which block placement would share between the two.
	result := e2e.Run(t, []string{"network=flow", "machine.topology.hosts=64", `machine.links={"n[0-3]": {bandwidth: 100 MB/s}}`,
		"workload={kind: jobs, jobs: {a: {kind: ping-pong, size: 1 MB, placement: random}, b: {kind: ping-pong, size: 1 MB}}}"}, testkit.Files(t, "m", starOfEight))
	testkit.Near(t, result.Metrics["a.time_s"], 2.004e-3, 1e-3, "the random job")
	testkit.Near(t, result.Metrics["b.time_s"], 20.004e-3, 1e-3, "the other")
}

func TestCompareGivesOnlyReasonsThatApply(t *testing.T) {
	model := e2e.Load(t, []string{"workload={kind: collective, op: alltoall, algorithm: linear, size: 1 KiB, ranks: 16}"}, "loggops")
	result, err := cutthrough.Run(t.Context(), model, cutthrough.RunOptions{Compare: true})
	if err != nil {
		t.Fatal(err)
	}
	misses := result.Compare.Levels[0].Misses
	for text, applies := range map[string]bool{"g and O": true, "core busy": true, "evenly": false, "mean latency": false, "one port": false} {
		if strings.Contains(misses, text) != applies {
			t.Errorf("%q in: %s", text, misses)
		}
	}
	if !strings.Contains(strings.Join(result.Warnings, ""), "a star stands in") {
		t.Errorf("got %q", result.Warnings)
	}
}

func TestCompareOutlivesADeadlock(t *testing.T) {
	result, err := cutthrough.Run(t.Context(), e2e.Load(t, nil, "deadlock"), cutthrough.RunOptions{Compare: true})
	if !errors.Is(err, cutthrough.ErrDeadlock) || result == nil || !strings.Contains(result.Compare.Levels[1].Misses, "misses the deadlock") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestLogGPCountsBytesOnTheRailThatTheyTake(t *testing.T) {
	r := e2e.RunWith(t, cutthrough.RunOptions{Utilisation: true}, nil, testkit.Files(t, "m.yaml", `{cutthrough: 1, network: loggp,
  machine: {topology: {kind: star, hosts: 2, rails: 2}, link: {bandwidth: 1 GB/s}, node: {cores: 2}},
  workload: {kind: collective, op: alltoall, size: 1000 B}}`))
	for _, link := range r.Utilisation.Links {
		if link.Bytes != 2000 {
			t.Errorf("%s carries %d B, want the 2000 B of one rank", link.Port, link.Bytes)
		}
	}
}

func TestLogGPsCriticalPathSkipsWorkThatAStageHasOnlyBooked(t *testing.T) {
	r := e2e.RunWith(t, cutthrough.RunOptions{Explain: true}, nil, testkit.Files(t, "m.yaml", `{cutthrough: 1, network: loggp,
  machine: {topology: {kind: star, hosts: 2}, link: {bandwidth: 1 GB/s}, mpi: {send_overhead: 300 ns}},
  workload: {kind: pipeline, blocks: 5, stages: [{name: in, hosts: n0, source: {every: 100 us, size: 20 kB}},
    {name: work, from: in, hosts: n1, rate: 100 MB/s}, {name: out, from: work, hosts: n0}]}}`))
	if path := r.CriticalPath; path.Idle < 0 {
		t.Errorf("the path has negative idle time: %+v", path.Parts)
	}
}
