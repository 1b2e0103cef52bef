package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/models"
)

// eightCores has four hosts. Two of a host's cores can take half of its memory's bandwidth, and four all of it.
func eightCores(t *testing.T) string {
	return testkit.Files(t, "m.yaml", `cutthrough: 1
network: flow
machine:
  node: {cores: 8, speed: 1 Gflop/s, core_memory_bandwidth: 1 GB/s, memory_bandwidth: 4 GB/s, idle_power: 0 W, power: 80 W}
  link: {bandwidth: 1 GB/s, latency: 0}
  loopback: {bandwidth: unlimited}
  topology: {kind: star, hosts: 4}
`)
}

func threadedScript(keys, body string) string {
	return fmt.Sprintf(`workload={kind: script, %s, source: "def main(rank, ranks): %s"}`, keys, body)
}

func TestThreadsShareARanksComputing(t *testing.T) {
	for _, c := range []struct {
		keys, body   string
		ranks, hosts int
		seconds      float64
	}{
		{"threads: 1", "compute(12e9)", 32, 4, 12},
		{"threads: 4", "compute(12e9)", 8, 4, 3},
		{"threads: 3", "compute(12e9)", 8, 4, 4},
		{"threads: 4, ranks: 3", "compute(12e9)", 3, 2, 3},
		{"threads: 4, ranks_per_host: 1", "compute(12e9)", 4, 4, 3},
		{"threads: 4, ranks_per_host: 8, ranks: 2", "compute(12e9)", 2, 1, 3},
		{"threads: 2, ranks: 1", "compute(0, bytes = 12e9)", 1, 1, 6},
		{"threads: 8, ranks: 1", "compute(0, bytes = 12e9)", 1, 1, 3},
		{"threads: 4, ranks: 2", "compute(0, bytes = 12e9)", 2, 1, 6},
		{"threads: 4, ranks: 2", "compute('12 s')", 2, 1, 12},
	} {
		r := e2e.Run(t, []string{threadedScript(c.keys, c.body)}, eightCores(t))
		if r.Ranks != c.ranks || r.Hosts != c.hosts {
			t.Errorf("%v: %d ranks on %d hosts", c, r.Ranks, r.Hosts)
		}
		testkit.Near(t, r.Seconds, c.seconds, 1e-9, "%v", c)
		if isWarned := strings.Contains(fmt.Sprint(r.Warnings), "given as a time"); isWarned != strings.Contains(c.body, "12 s") {
			t.Errorf("%v: the warnings are %v", c, r.Warnings)
		}
	}
}

func TestMPIRunsOnOneThread(t *testing.T) {
	run := func(threads int, body string) *cutthrough.Result {
		set := []string{"machine.mpi.send_overhead=1s", threadedScript(fmt.Sprint("ranks: 2, ranks_per_host: 1, threads: ", threads), body)}
		return e2e.RunWith(t, cutthrough.RunOptions{Utilisation: true}, set, eightCores(t))
	}
	const reduce = "allreduce(80000000)"
	one, four := run(1, reduce), run(4, reduce)
	testkit.Near(t, four.Seconds, one.Seconds, 1e-9, "a reduction's time")
	testkit.Near(t, four.Utilisation.Nodes[0].Busy, one.Utilisation.Nodes[0].Busy, 1e-9, "its cores' busy time")
	both := run(4, "compute(8e9); "+reduce)
	testkit.Near(t, both.Utilisation.Nodes[0].Busy, 8+one.Utilisation.Nodes[0].Busy, 1e-9, "the busy time with computing")
	testkit.Near(t, *both.Energy, 2*8*10+*one.Energy, 1e-9, "the energy")
}

func TestNoiseOnAnyThreadDelaysItsRank(t *testing.T) {
	run := func(keys string, flops int) float64 {
		return e2e.Run(t, []string{"machine.noise={every: 1 ms, takes: 300 us}", threadedScript(keys, fmt.Sprintf("compute(%d)", flops))}, eightCores(t)).Seconds
	}
	for _, flops := range []int{1e5, 1e6, 2e6} {
		testkit.Near(t, run("threads: 8, ranks: 1", 8*flops), run("ranks: 8", flops), 1e-9, "eight threads against eight ranks on their cores")
	}
}

func TestEveryProgramTakesThreads(t *testing.T) {
	// The times of GOAL schedules and recordings stay as they are, and a collective computes nothing of its own.
	for kind, isFaster := range map[string]bool{"cg": true, "dgemm": true, "fft": true, "halo": true, "hpl": true, "monte-carlo": true, "nbody": true,
		"script": true, "stream": true, "stream-md": true, "trace": true, "goal": false, "recording": false, "collective": false} {
		sample, err := models.Sample(t.TempDir(), kind)
		if err != nil {
			t.Fatal(err)
		}
		run := func(set ...string) *cutthrough.Result {
			return e2e.Run(t, append(set, "machine.topology.hosts=8", "machine.node.speed=1 Mflop/s"), eightCores(t), sample)
		}
		one, eight := run("workload.threads=1", "workload.ranks_per_host=1"), run("workload.threads=8")
		if eight.Hosts != eight.Ranks || (eight.Seconds < one.Seconds) != isFaster || eight.Seconds > one.Seconds {
			t.Errorf("%s: %d ranks on %d hosts take %g s, and %g s with one thread", kind, eight.Ranks, eight.Hosts, eight.Seconds, one.Seconds)
		}
		if kind == "recording" {
			testkit.Near(t, run("workload.threads=8", "workload.recorded_speed=1 Mflop/s").Seconds, one.Seconds, 1e-9, "a recording that is scaled by speed")
		}
	}
}

func TestImpossibleThreadsAreRefused(t *testing.T) {
	const halo = "workload={kind: halo, face: 1 kB, %s}"
	for _, c := range []struct{ set, want []string }{
		{[]string{fmt.Sprintf(halo, "threads: 9")}, []string{"9 threads are more than a host's 8 cores", "lower threads to 8"}},
		{[]string{fmt.Sprintf(halo, "threads: 4, ranks: 9")}, []string{"9 ranks need 5 hosts", "holds at most 2 ranks"}},
		{[]string{fmt.Sprintf(halo, "threads: 4, ranks_per_host: 3")}, []string{"more than a rank's 2 cores", "workload.ranks_per_host=2"}},
		{[]string{fmt.Sprintf(halo, "threads: 4"), "machine.ranks_per_host=8"}, []string{"with 8 ranks on a host", "workload.ranks_per_host=2"}},
		{[]string{fmt.Sprintf(halo, "threads: 4, placement: [n0, n0]")}, []string{"list each host only once"}},
		{[]string{fmt.Sprintf(halo, "threads: 4, ranks: 9"), "machine.mpi.deployment=in-turn"}, []string{"give the machine 5 hosts"}},
		{[]string{"workload={kind: ping-pong, size: 1 kB, threads: 2}"}, []string{"computes nothing"}},
		{[]string{"workload={kind: stream-md, molecules: 27, threads: 2}", "machine.node.stream={}"}, []string{"the stream processor does all"}},
	} {
		_, err := e2e.Try(t, c.set, eightCores(t))
		testkit.ErrorHas(t, err, c.want...)
	}
}

func TestHPLMakesDoWithARanksShareOfThreads(t *testing.T) {
	run := func(threads int) *cutthrough.Result {
		return e2e.Run(t, []string{fmt.Sprintf("workload={kind: hpl, n: 200, nb: 20, ranks_per_host: 4, threads: %d}", threads)}, eightCores(t))
	}
	if two, four := run(2), run(4); two.Seconds != four.Seconds || !strings.Contains(fmt.Sprint(four.Warnings), "each rank uses only 2") {
		t.Errorf("%g s against %g s, with the warnings %v", four.Seconds, two.Seconds, four.Warnings)
	}
}

func TestWaitingForMemoryIsNotUnevenWork(t *testing.T) {
	r := e2e.RunWith(t, cutthrough.RunOptions{Explain: true}, []string{threadedScript("threads: 4", "compute(0, bytes = 1e9)")}, eightCores(t))
	if len(r.Findings) > 0 {
		t.Error(r.Findings)
	}
}
