package e2e

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// script runs the lines of main, which are separated by ";", on four ranks.
func script(t *testing.T, body string) (*cutthrough.Result, error) {
	path := testkit.Files(t, "mine.star", "def main(rank, ranks):\n  "+strings.ReplaceAll(body, "; ", "\n  ")+"\n")
	return e2e.Try(t, []string{"workload.ranks=4", "workload.step_limit=100000"}, testkit.Files(t, "m", plainMachine), path)
}

func TestAHaloInStarlarkGivesTheBuiltInsTimes(t *testing.T) {
	for _, level := range []string{"flow", "packet", "loggp"} {
		set := []string{"network=" + level, "hosts=24", "machine.topology.radix=6"}
		if got, want := e2e.Run(t, set, "fat-tree", "script"), e2e.Run(t, set, "fat-tree", "halo"); !slices.Equal(got.RankFinish, want.RankFinish) {
			t.Errorf("%s: got %v, want %v", level, got.RankFinish, want.RankFinish)
		}
	}
}

func TestTimesOfSmallScripts(t *testing.T) {
	for body, microseconds := range map[string][]float64{
		`compute(rank * kflop); compute(2 * us); sleep("1 us")`:                                                                   {3, 4, 5, 6},
		"if rank == 3: send(0, 1 * kB, tag = 9); if rank == 0: compute(recv().source * 1000)":                                     {6, 0, 0, 0},
		"pair = split(rank % 2, -rank); bcast(1000, root = 0, comm = pair); compute(pair.rank * 10 * us)":                         {17.024, 17.024, 4.024, 4.024},
		"r = iallreduce(1000); compute(4 * us); wait(r)":                                                                          {6.25, 6.25, 6.25, 6.25},
		"scatterv([0, 1000, 0, 0], root = 0)":                                                                                     {0, 3, 0, 0},
		"if rank: compute(rank * us); if rank: send(0, 0); if not rank: sleep(us * waitany([irecv(3), irecv(2), irecv(1)]) * 10)": {23, 1, 2, 3},
		"sleep(rank * us); compute(now())":                                                                                        {0, 2, 4, 6},
		"sleep(rank * us); if now() < 2 * us: sleep(5 * us - now())":                                                              {5, 5, 2, 3},
		"r = [iallreduce(1000)] * 2; waitany(r); if waitany(r) != None or waitany([]) != None: fail()":                            {6.25, 6.25, 6.25, 6.25},
		"r = [iallreduce(1000)]; wait(r); if waitany(r) != None: fail()":                                                          {6.25, 6.25, 6.25, 6.25},
		"r = [] if rank else [irecv(3), irecv(2), irecv(1)]; sleep(rank * us); if rank: send(0, 0); if r and [(waitany(r), now() > (i + 2.5) * us) for i in range(3)] != [(2, True), (1, True), (0, True)]: fail()": {5, 1, 2, 3},
	} {
		result, err := script(t, body)
		if err != nil {
			t.Fatal(err)
		}
		for rank, want := range microseconds {
			testkit.Near(t, result.RankFinish[rank]*1e6, want, 1e-9, "%s: rank %d", body, rank)
		}
	}
}

func TestBadScriptsPointIntoThemselvesAndLeaveNothingRunning(t *testing.T) {
	before := runtime.NumGoroutine()
	for body, want := range map[string]string{
		"barrier(); send(ranks, 8)":             "mine.star:3:7: rank 0: send: 4 is not one of the ranks",
		"compute(4 * KiB)":                      "is not an amount in flop",
		"allreduse(8)":                          `did you mean "allreduce"`,
		"compute(4 KiB)":                        "write 4 KiB as 4 * KiB",
		"while True: compute(1)":                "passes its limit of 100000 steps",
		"while True: pass":                      "raise workload.step_limit",
		"barrier(); while True: pass":           "mine.star:3:3:",
		"barrier(); while 1: x = 1; barrier()":  "mine.star:3:3:",
		"metric('x', None)":                     "None is not a finite number",
		"recv()":                                "rank 3, at ",
		"bcast(8, root = rank % 2)":             "mine.star:2: rank 1 calls bcast of 8 B with root 1 where rank 0",
		"allreduce(8 + rank)":                   "rank 1 calls allreduce of 9 B where",
		"allgatherv([rank, 1, 1, 1])":           "rank 1 calls allgatherv of the parts [1 1 1 1] B where",
		"alltoallv([1, 2])":                     "2 parts for 4 ranks",
		"wait([1])":                             "1 is not a request",
		"barrier(comm = 3)":                     "comm",
		"if rank: split(0); else: allgather(8)": "only 3 of 4 ranks",
	} {
		_, err := script(t, body)
		testkit.ErrorHas(t, err, want)
	}
	if after := runtime.NumGoroutine(); after > before {
		t.Errorf("%d coroutines are left", after-before)
	}
}

func TestAMetricIsTheLargestOfAnySign(t *testing.T) {
	result, err := script(t, `metric("x", -3 - rank); sleep(rank * ms); metric("t", now())`)
	if err != nil || result.Metrics["x"] != -3 || result.Metrics["t"] != 3e-3 {
		t.Errorf("got %+v and %v", result, err)
	}
}

func TestParamsThatAScriptNeverReadsAreNamed(t *testing.T) {
	for use, want := range map[string]string{
		`1`:                                "params.w params.ww",
		`params["w"]`:                      "params.ww",
		`params.get("x", params.get("w"))`: "params.ww",
		`"ww" not in params`:               "params.w",
		`params["w" * ranks]`:              "",
		`params.values()`:                  "",
	} {
		path := testkit.Files(t, "mine.star", "def main(rank, ranks):\n  while rank: x = "+use+"\n")
		model := e2e.Load(t, []string{"workload.ranks=2", "workload.params={w: 1 ms, ww: 2 ms}"}, testkit.Files(t, "m", plainMachine), path)
		if got := strings.Join(cutthrough.Check(model).NotHonoured, " "); got != want {
			t.Errorf("%s: got %q, want %q", use, got, want)
		}
	}
}
