package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

func TestNoSettingMakesAMessageFasterThanItsLink(t *testing.T) {
	_, err := e2e.Try(t, []string{"hosts=2", "machine.mpi.between_hosts=[{efficiency: 90}]"}, "fat-tree", "ping-pong")
	testkit.ErrorHas(t, err, "an efficiency of 90", "90%")
	const overlapped = `workload={kind: script, source: "def main(rank, ranks): wait([isend(1 - rank, 10 * MB), irecv(1 - rank), compute(us)][:2])"}`
	r := e2e.Run(t, []string{"hosts=2", overlapped, "machine.mpi.beside_compute={slowdown: 0.1}"}, "fat-tree")
	testkit.Near(t, r.Seconds, 10e6/12.5e9, 0.01, "beside computing")
}

func TestSlowNodesSlowEveryKindOfWork(t *testing.T) {
	// A doppler host takes 125 kB at 16 MB/s.
	slow := e2e.Run(t, []string{`machine.nodes={"r1/b0/n0": {slowdown: 4}}`}, "hpsc")
	testkit.Near(t, slow.Metrics["blocks_per_s"], 128.0/4, 1e-3, "a stage's rate")
	testkit.Near(t, slow.Metrics["max_blocks_per_s"], 128.0/4, 1e-3, "its bound")
	even := e2e.Run(t, nil, "hpsc").Metrics["mean_latency_s"]
	for _, chance := range []string{"machine.node.spread=10%", "machine.node.variation=10%"} {
		if got := e2e.Run(t, []string{chance}, "hpsc").Metrics["mean_latency_s"]; got <= even {
			t.Errorf("%s: a latency of %g s, and without it %g s", chance, got, even)
		}
	}
	// Threads share their work equally, so all four go at the pace of the slow socket's.
	sockets := []string{"machine.node.sockets=2", "machine.nodes={n0: {slowdown: [1, 10]}}"}
	for _, workload := range []string{"dgemm", "lu", "gravity"} {
		testkit.Near(t, e2e.Run(t, sockets, "pc", workload).Seconds, 10*e2e.Run(t, nil, "pc", workload).Seconds, 1e-6, "%s", workload)
	}
}

func TestFastNodesRaiseThePeak(t *testing.T) {
	hpl := []string{"hosts=4", "workload.n=4000"}
	usual, fast := e2e.Run(t, hpl, "fat-tree", "hpl"), e2e.Run(t, append(hpl, `machine.nodes={"n[0-3]": {slowdown: 0.5}}`), "fat-tree", "hpl")
	testkit.Near(t, fast.Metrics["efficiency"], fast.Metrics["gflops"]/(4*100), 1e-6, "efficiency")
	testkit.Near(t, fast.Metrics["gflops"], 2*usual.Metrics["gflops"], 0.15, "rate")
}

func TestPipelinesCountAnInteractionOnce(t *testing.T) {
	for machine, flops := range map[string]float64{"grape-6": 57, "pc-asic": 38} {
		for _, workload := range []string{"gravity", "nbody"} {
			r := e2e.Run(t, []string{"workload.timing_only=true"}, machine, workload)
			testkit.Near(t, r.Metrics["gflops"]*1e9/r.Metrics["interactions_per_s"], flops, 1e-9, "%s %s", machine, workload)
		}
	}
}

// kindsOf lists the kinds of the findings that disqualify a machine.
func kindsOf(r *cutthrough.Result) (kinds []string) {
	for _, f := range r.Findings {
		if f.Disqualifies() {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

func TestAJobThatDoesNotFitIsMarked(t *testing.T) {
	for workload, bytes := range map[string]string{
		"{kind: fft, ranks: 1, grid: [512, 512, 512]}":                                "2.147 GB",
		"{kind: cg, ranks: 2, ranks_per_host: 2, grid: [256, 256, 256]}":              "1.946 GB",
		"{kind: hpl, n: 20000, nb: 1000, p: 1, q: 2}":                                 "1.6 GB",
		"{kind: dgemm, m: 20000, n: 20000, k: 1}":                                     "3.2 GB",
		"{kind: collective, op: alltoall, ranks: 2, size: 1 GB}":                      "2 GB",
		"{kind: ping-pong, size: 3 GB}":                                               "3 GB",
		"{kind: jobs, jobs: {a: {kind: halo, ranks: 1, face: 100 MB}}}":               "1.2 GB",
		"{kind: tables, hosts: {n0: {source: {}, transmit: [{size: 2 GB, to: n1}]}}}": "2 GB",
	} {
		set := []string{"hosts=2", "network=flow", "workload=" + workload}
		r := e2e.Run(t, append(set, "machine.node.memory=1GB"), "fat-tree")
		if !slices.Equal(kindsOf(r), []string{"out-of-memory"}) || !strings.Contains(r.Findings[0].Text, "needs "+bytes) || !strings.Contains(fmt.Sprint(r.Warnings), "needs "+bytes) {
			t.Errorf("%s: got %+v", workload, r.Findings)
		}
		if r := e2e.Run(t, append(set, "machine.node.memory=4GB"), "fat-tree"); kindsOf(r) != nil {
			t.Errorf("%s fits in 4 GB, but has %+v", workload, r.Findings)
		}
	}
	if r := e2e.Run(t, []string{"workload.ranks=1", "network=flow"}, "hpvm", "fft"); !slices.Equal(kindsOf(r), []string{"out-of-memory"}) {
		t.Errorf("hpvm has %+v", r.Findings)
	}
}

func TestTheLogGPLevelFollowsTheMachine(t *testing.T) {
	for _, c := range []struct {
		inputs, set []string
		metric      string
		want        float64
	}{
		{[]string{"t3e"}, []string{"workload={kind: traffic, size: 64 B, load: 0.05, measure: 50 us}"}, "mean_latency_s", 0.54e-6},
		{[]string{"fat-tree", "ping-pong"}, []string{"machine.topology.rails=2"}, "one_way_s", 42.5e-6},
		{[]string{"fat-tree", "ping-pong"}, []string{"machine.mpi.envelope=1KiB"}, "one_way_s", 84.7e-6},
		{[]string{"fat-tree", "ping-pong"}, []string{"workload.both_ways=true", "machine.nic.bus={bandwidth: 1 GB/s}"}, "bytes_per_s", 1e9},
		// A stated value takes the place of the route's, and all else still holds.
		{[]string{"fat-tree", "ping-pong"}, []string{"machine.topology.rails=2", "machine.loggp={L: 10 us}"}, "one_way_s", 3*10e-6 + 41.9e-6},
		{[]string{"fat-tree", "ping-pong"}, []string{"machine.loggp={G: 1 ns/B, o: 50 us, S: 1 MiB}"}, "one_way_s", 1048.6e-6 + 100e-6},
	} {
		testkit.Near(t, e2e.Run(t, append(c.set, "network=loggp"), c.inputs...).Metrics[c.metric], c.want, 0.02, "%v", c.set)
	}
}

func TestARangeOfNamesGivesSeveralJobs(t *testing.T) {
	r := e2e.Run(t, nil, caseFile("four-jobs.yaml"))
	if r.Ranks != 16 || r.Metrics["a0.time_s"] == 0 || r.Metrics["a3.time_s"] == 0 {
		t.Errorf("got %+v", r)
	}
	_, err := e2e.Try(t, []string{"workload.jobs.a2={kind: ping-pong, size: 0}"}, caseFile("four-jobs.yaml"))
	testkit.ErrorHas(t, err, "job a2 is named twice")
}

func TestAProgramThatDoesNothingIsRefused(t *testing.T) {
	_, err := e2e.Try(t, []string{"hosts=4"}, "fat-tree", caseFile("nothing.star"))
	testkit.ErrorHas(t, err, "nothing.star", "the workload is empty")
	// A collective of one rank takes no time, but it is something.
	e2e.Run(t, []string{"hosts=1"}, "fat-tree", testkit.Files(t, "alone.star", "def main(rank, ranks):\n    barrier()\n"))
}

func TestASettingThatARunNeverNeedsIsNamed(t *testing.T) {
	mine := testkit.Files(t, "mine.yaml", "{cutthrough: 1, include: fat-tree, machine: {node: {spread: 3%}, mpi: {collectives: {bcast: linear}}, links: {n9: {latency: 1 us}, n1: {latency: 1 us}}}}")
	r := e2e.Run(t, []string{"hosts=16", "machine.loopback.latency=1us", "machine.mpi.send_overhead=1us"}, mine, "ping-pong")
	var keys []string
	for _, unused := range r.Unused {
		keys = append(keys, unused.Key)
	}
	// The built-in's own keys, such as node.speed, are not the user's.
	if want := strings.Fields("machine.node.spread machine.links.n9 machine.loopback.latency machine.mpi.collectives.bcast"); !slices.Equal(keys, want) {
		t.Errorf("got %q, want %q", keys, want)
	}
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "machine.loopback.latency has no effect in this run: the run has no intra-node messages") {
		t.Errorf("got %q", r.Warnings)
	}
}
