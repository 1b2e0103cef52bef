package cutthrough_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// script runs the lines of main, which are separated by ";", on four ranks.
func script(t *testing.T, body string) (*cutthrough.Result, error) {
	path := testkit.Files(t, "mine.star", "def main(rank, ranks):\n  "+strings.ReplaceAll(body, "; ", "\n  ")+"\n")
	return tryRun(t, []string{"workload.ranks=4", "workload.step_limit=100000"}, testkit.Files(t, "m", plainMachine), path)
}

func TestAHaloInStarlarkGivesTheBuiltInsTimes(t *testing.T) {
	for _, level := range []string{"flow", "packet", "loggp"} {
		set := []string{"network=" + level, "hosts=24", "machine.topology.radix=6"}
		if got, want := run(t, set, "fat-tree", "script"), run(t, set, "fat-tree", "halo"); !slices.Equal(got.RankFinish, want.RankFinish) {
			t.Errorf("%s: got %v, want %v", level, got.RankFinish, want.RankFinish)
		}
	}
}

func TestTimesOfSmallScripts(t *testing.T) {
	for body, microseconds := range map[string][]float64{
		`compute(rank * kflop); compute(2 * us); sleep("1 us")`:                                                                   {3, 4, 5, 6},
		"if rank == 3: send(0, 1 * kB, tag = 9); if rank == 0: compute(recv().source * 1000)":                                     {6, 0, 0, 0},
		"pair = split(rank % 2, -rank); bcast(1000, root = 0, comm = pair); compute(pair.rank * 10 * us)":                         {19.024, 19.024, 6.024, 6.024},
		"r = iallreduce(1000); compute(4 * us); wait(r)":                                                                          {6, 6, 6, 6},
		"scatterv([0, 1000, 0, 0], root = 0)":                                                                                     {0, 3, 3, 3},
		"if rank: compute(rank * us); if rank: send(0, 0); if not rank: sleep(us * waitany([irecv(3), irecv(2), irecv(1)]) * 10)": {23, 1, 2, 3},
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
