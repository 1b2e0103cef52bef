package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// schedule writes one whose ranks are separated by "|", and their lines by ";".
func schedule(t *testing.T, ranks string) string {
	text := fmt.Sprintf("num_ranks %d\n", strings.Count(ranks, "|")+1)
	for rank, lines := range strings.Split(ranks, "|") {
		text += fmt.Sprintf("rank %d {\n%s\n}\n", rank, strings.ReplaceAll(lines, ";", "\n"))
	}
	return testkit.Files(t, "s.goal", text)
}

func TestTimesOfSmallSchedules(t *testing.T) {
	for ranks, nanoseconds := range map[string][]float64{
		"send 1024b to 1 | recv 1024 b from -1 tag -1":                             {1500, 11638},
		"send 100000b to 1 | recv 1b from 0":                                       {4000, 605494},
		"send 100000b to 1 | a: calc 700000; b: recv 1b from 0; b requires a":      {700000, 1301494},
		"send 0b to 1 // none | /* a; note */ recv 0b from 0":                      {1500, 5500},
		"a: calc 1000 cpu 0; b: calc 10 cpu 1; b requires a":                       {1010},
		"a: calc 1000; long_label: calc 10 cpu 1; long_label irequires a":          {1000},
		"send 1001b to 1; send 1001b to 2 | recv 1b from 0 | recv 1b from 0":       {8500, 11500, 18500},
		"send 1001b to 1; send 1001b to 2 nic 1 | recv 1b from 0 | recv 1b from 0": {3000, 11500, 13000},
	} {
		for rank, got := range e2e.Run(t, nil, "loggops", schedule(t, ranks)).RankFinish {
			testkit.Near(t, got*1e9, nanoseconds[rank], 1e-12, "%s: rank %d", ranks, rank)
		}
	}
}

// LogGOPSim gives this time. Here sends and arrivals keep meeting at one core, so their order matters.
func TestSendsAndArrivalsTakeTurnsAsInLogGOPSim(t *testing.T) {
	ends := e2e.Run(t, []string{"workload={kind: collective, op: alltoall, algorithm: linear, size: 100 B, ranks: 8}"}, "loggops").RankFinish
	if slices.Min(ends) != 25346e-9 || slices.Max(ends) != 25346e-9 {
		t.Errorf("got %v", ends)
	}
}

func TestAScheduleRunsAtEveryLevel(t *testing.T) {
	path := schedule(t, "a: calc 4000; b: send 1000b to 1; b requires a | recv 1000b from 0")
	for _, level := range []string{"byte", "packet", "flow", "loggp"} {
		testkit.Near(t, e2e.Run(t, []string{"network=" + level}, testkit.Files(t, "m", plainMachine), path).Seconds, 7e-6, 2e-4, "%s", level)
	}
}

func TestExplainingAScheduleChangesNoResult(t *testing.T) {
	testkit.Property(t, 300, func(r *rapid.T) {
		draw := func(name string, most int) int { return rapid.IntRange(0, most).Draw(r, name) }
		blocks := make([][]string, 1+draw("ranks", 4))
		add := func(rank int, format string, args ...any) {
			label := len(blocks[rank])
			text := fmt.Sprintf("l%d: "+format+"\n", append([]any{label}, args...)...)
			for range min(draw("edges", 2), label) {
				text += fmt.Sprintf("l%d %s l%d\n", label, []string{"requires", "irequires"}[draw("edge", 1)], label-1-draw("back", min(label-1, 3)))
			}
			blocks[rank] = append(blocks[rank], text)
		}
		for range 1 + draw("messages", 3)*draw("times", 50) {
			from, to, tag, size := draw("from", len(blocks)-1), draw("to", len(blocks)-1), draw("tag", 1), 5*draw("size", 3)
			add(from, "send %db to %d tag %d", size, to, tag)
			if draw("wildcard", 30) == 30 {
				from, tag = -1, -1
			}
			add(to, "recv %db from %d tag %d", size, from, tag)
			if draw("calc", 2) == 0 {
				add(to, "calc %d", draw("time", 4))
			}
		}
		text := fmt.Sprintf("num_ranks %d\n", len(blocks))
		for rank, block := range blocks {
			text += fmt.Sprintf("rank %d {\n%s}\n", rank, strings.Join(block, ""))
		}
		values := fmt.Sprintf("machine.loggp={L: %d ns, o: %d ns, g: %d ns, G: %d ns/B, O: %d ns/B, S: 8 B}", draw("L", 9), draw("o", 2), draw("g", 3), draw("G", 1), draw("O", 1))
		model := e2e.Load(t, []string{values}, "loggops", testkit.Files(t, "s.goal", text))
		outcome := func(options cutthrough.RunOptions) string {
			result, err := cutthrough.Run(t.Context(), model, options)
			if err != nil {
				return err.Error()
			}
			return fmt.Sprint(result.RankFinish, result.Messages, result.Bytes, result.Engine)
		}
		if plain, explained := outcome(cutthrough.RunOptions{}), outcome(cutthrough.RunOptions{Explain: true}); plain != explained {
			r.Fatalf("%s\n%s\ngives %s, but with an explanation %s", values, text, plain, explained)
		}
	})
}

func TestBadSchedules(t *testing.T) {
	for ranks, want := range map[string]string{
		"a: calc 1; b: calc 1; c: calc 1; a requires b; b irequires a; c requires a": "rank 0 has a dependency cycle: the operations in lines",
		"a: calc 1; a requires a":             "s.goal:4: rank 0 has a dependency cycle",
		"calc 1; send 8b to 1 tag 3 | calc 1": "s.goal:4: rank 1 ends without receiving the message of 8 B from rank 0 (tag 3)",
		"calc 1; recv 8b from 1 | calc 1":     "to receive from rank 1 (which has ended) (tag 0) in line 4",
		"a: calc 1; a requires b":             `s.goal:4:13: rank 0 has no operation labelled "b"`,
		"send 8b to 2 | calc 1":               `s.goal:3:12: "2" stands where a rank belongs`,
		"calc 1.5":                            "in digits alone",
		"send 8 to 0":                         "a size is in bytes",
		"sned 8b to 0":                        `"sned" stands where a statement belongs`,
		"# note":                              "use //",
		"calc 1 nic 0":                        "the end of the line",
		"calc 1; /*":                          "ends inside a comment",
		"calc 1; }; rank 0 {":                 "has a block already",
		"":                                    "the workload is empty",
	} {
		_, err := e2e.Try(t, nil, "loggops", schedule(t, ranks))
		testkit.ErrorHas(t, err, want)
	}
	_, err := e2e.Try(t, nil, "loggops", testkit.Files(t, "s", "num_ranks 2\nrank 1 {\ncalc 1\n}"))
	testkit.ErrorHas(t, err, "rank 0 has no block")
}
