package script_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// A message of no bytes takes 1 us on this machine.
const machine = `cutthrough: 1
machine: {link: {bandwidth: 1 TB/s, latency: 0.5 us}, node: {speed: 1 Gflop/s}, topology: {kind: star, hosts: 2}}`

func run(ctx context.Context, t *testing.T, script string, set ...string) (*cutthrough.Result, error) {
	model, err := cutthrough.Load(ctx, []string{testkit.Files(t, "m.yaml", machine), script}, cutthrough.LoadOptions{Set: set})
	if err != nil {
		return nil, err
	}
	return cutthrough.Run(ctx, model, cutthrough.RunOptions{})
}

func TestWaitanyFindsWhatASearchFromTheFirstDoes(t *testing.T) {
	for seed := range 200 {
		if _, err := run(t.Context(), t, "testdata/random-waitany.star", fmt.Sprint("seed=", seed)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestManyTagsInReverse(t *testing.T) {
	for _, script := range []string{"testdata/reversed-tags.star", "testdata/wait-any.star"} {
		if result, err := run(t.Context(), t, script, "workload.params.n=50000"); err != nil || result.Messages != 50_000 {
			t.Errorf("%s: %v", script, err)
		}
	}
}

// Going through the list at each call would take memory for its square.
func TestALoopOfWaitanyGoesThroughItsListOnce(t *testing.T) {
	const count, script = 5000, `def main(rank, ranks):
    if rank == 0:
        for i in range(%[1]d):
            send(1, 0, tag=%[1]d - 1 - i)
            sleep(us)
        return
    requests = [irecv(ANY, tag=i) for i in range(%[1]d)]
    for left in range(%[1]d, 0, -1):
        i = waitany(requests)
        if i != left - 1:
            fail(i, left)
        %[2]s
`
	for _, change := range []string{"pass", "requests.pop(i)", "requests[i] = requests[-1]", "requests.append(requests[i])"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := run(t.Context(), t, testkit.Files(t, "loop.star", fmt.Sprintf(script, count, change)))
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / count; err != nil || each > 10_000 {
			t.Errorf("with %s, a call takes %d bytes: %v", change, each, err)
		}
	}
}

func TestABuiltInCountsTowardTheStepLimit(t *testing.T) {
	_, err := run(t.Context(), t, "testdata/endless-builtin.star")
	testkit.ErrorHas(t, err, "endless-builtin.star:2:", "passes its limit of 100040000 steps", "workload.step_limit")
}

// Each of these would run for hours if it went on.
func TestTheEndOfItsContextStopsStarlark(t *testing.T) {
	const slowLoop = "[-1 in big for big in [[0] * 200000] for _ in range(50000)]"
	model := func(keys string) string { return testkit.Files(t, "m.yaml", "cutthrough: 1\n"+keys) }
	file := func(name, text string) string {
		return testkit.Files(t, name, strings.ReplaceAll(text, "SLOW", strings.Replace(slowLoop, "50000", "2000000", 1)))
	}
	for name, inputs := range map[string][]string{
		"a rank":           {"fat-tree", "testdata/endless-loop.star", model("params: {hosts: 2}\nworkload: {step_limit: 100000000000}")},
		"a top level":      {"fat-tree", file("top.star", "SLOW\ndef main(rank, ranks): pass")},
		"a stream program": {"merrimac", file("stream.star", "def program():\n  SLOW")},
		"a kernel":         {"grape-dr", "nbody", model("workload: {particles: 16, kernel: {file: " + file("k.star", "def pair(target, source):\n  SLOW") + "}}")},
		"an expression":    {"blocking", model("params: {x: [" + strings.Repeat("'${len("+slowLoop+")}', ", 100) + "]}")},
	} {
		ctx, stop := context.WithTimeout(t.Context(), 200*time.Millisecond)
		loaded, err := cutthrough.Load(ctx, inputs, cutthrough.LoadOptions{})
		if err == nil {
			_, err = cutthrough.Run(ctx, loaded, cutthrough.RunOptions{})
		}
		stop()
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, cutthrough.ErrInput) {
			t.Errorf("%s ends with %v", name, err)
		}
	}
}

func TestAHugeValueIsRefusedWhereverStarlarkRuns(t *testing.T) {
	const huge = "[0] * 1000000000"
	for name, inputs := range map[string][]string{
		"rank.star:2:":   {"fat-tree", testkit.Files(t, "rank.star", "def main(rank, ranks):\n  x = "+huge)},
		"top.star:1:":    {"fat-tree", testkit.Files(t, "top.star", "x = "+huge+"\ndef main(rank, ranks): pass")},
		"stream.star:2:": {"merrimac", testkit.Files(t, "stream.star", "def program():\n  x = "+huge)},
		"apply.star:2:":  {"merrimac", testkit.Files(t, "apply.star", "def f(a):\n  return "+huge+"\ndef program():\n  apply(f, read(zeros(1)))")},
		"k.star:2:": {"grape-dr", "nbody", testkit.Files(t, "m.yaml", "cutthrough: 1\nworkload: {particles: 16, kernel: {file: k.star}}",
			"k.star", "def pair(target, source):\n  return "+huge)},
		"m.yaml:2:": {"blocking", testkit.Files(t, "m.yaml", "cutthrough: 1\nseed: ${len("+huge+")}")},
	} {
		model, err := cutthrough.Load(t.Context(), inputs, cutthrough.LoadOptions{})
		if err == nil {
			_, err = cutthrough.Run(t.Context(), model, cutthrough.RunOptions{})
		}
		testkit.ErrorHas(t, err, name, "limit of 16777216 items")
	}
}
