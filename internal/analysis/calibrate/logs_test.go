package calibrate

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func fitted(r *Result, key string) float64 {
	i := slices.IndexFunc(r.Values, func(v Value) bool { return v.Key == key })
	if i < 0 {
		return 0
	}
	quantity, _ := units.Parse(r.Values[i].Value)
	return quantity.Value
}

func checkWarnings(t *testing.T, r *Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(r.Warnings, "\n"), part) {
			t.Errorf("want a warning with %q, got %q", part, r.Warnings)
		}
	}
}

func seriesOf(r *Result) (all []string) {
	for _, series := range r.Residuals {
		all = append(all, series.What)
	}
	return all
}

func TestMessyLogsGiveWhatTheirUsableTablesDo(t *testing.T) {
	for _, c := range []struct {
		file, key string
		want      float64
		warning   string
	}{
		{"hpl-nvidia.out", "node.speed", 16e12, "each GPU is fitted as one core"},
		{"hpl-zero-order.out", "node.speed", 10e9, ":10: passed over: a run of order 0"},
		{"imb-idle-ranks.out", "loopback.bandwidth", 35e9, "the two ranks probably share a node"},
		{"imb-idle-ranks.out", "link.bandwidth", 0, ""},
		{"imb-timeout.out", "link.bandwidth", 10e9, ":35: passed over: IMB reached its time limit"},
		{"osu-fail.out", "link.bandwidth", 10e9, ":25: passed over: OSU's validation of the data failed, in 3 rows from here to line 27"},
		{"osu-job.log", "link.bandwidth", 10e9, ":33: passed over: OSU's MPI Bi-Directional Bandwidth test"},
		{"osu-tagged.out", "link.bandwidth", 10e9, ""},
		{"osu-tagged.out", "link.latency", 1e-6, ""},
		{"osu-then-nccl.out", "link.bandwidth", 10e9, ":32: passed over: the file does not say how many ranks ran all_reduce"},
	} {
		_, result := fitTo(t, Request{Inputs: []string{"testdata/" + c.file}})
		// A speed is a little above HPL's own rate, which includes the time of its swaps.
		testkit.Near(t, fitted(result, c.key), c.want, 0.01, "%s of %s", c.key, c.file)
		checkWarnings(t, result, c.warning)
	}
}

func TestAFileWithNothingUsableIsRefusedWithItsCause(t *testing.T) {
	_, err := Run(t.Context(), Request{Inputs: []string{"testdata/osu-tagged.out", testkit.Files(t, "mixed.out", "# OSU MPI-CUDA Latency Test\n# Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)\n8 4.00\n")}})
	testkit.ErrorHas(t, err, "mixed.out:1", "on GPUs")
	_, err = Run(t.Context(), Request{Inputs: []string{"testdata/imb-allgatherv.out"}})
	testkit.ErrorHas(t, err, "imb-allgatherv.out:10", "add --nodes")
}

func TestAVectorCollectiveStandsForThePlainOne(t *testing.T) {
	const path = "testdata/imb-allgatherv.out"
	model, result := fitTo(t, Request{Inputs: []string{path}, Nodes: []string{"2"}})
	checkWarnings(t, result, "allgatherv is fitted as allgather")
	got := metrics(t, []string{"workload={kind: collective, op: allgather, size: 1 MiB, ranks: 4}"}, model)["mean_s"]
	testkit.Near(t, got, 353.53e-6, 0.01, "the allgather")

	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, result = fitTo(t, Request{Inputs: []string{testkit.Files(t, "both.out", string(text)+intelTable("Allgather", 4, 0, 9))}, Nodes: []string{"2"}})
	checkWarnings(t, result, ":10: passed over: allgatherv has no model apart from allgather")
}

// intelTable has messages that take so many microseconds, and then 10 GB/s.
func intelTable(name string, ranks, idle int, latency float64) string {
	text := fmt.Sprintf("# Benchmarking %s\n# #processes = %d\n", name, ranks)
	if idle > 0 {
		text += fmt.Sprintf("# ( %d additional processes waiting in MPI_Barrier)\n", idle)
	}
	text += "#bytes #repetitions t_avg[usec]\n"
	for _, size := range []int{8, 1024, 65536, 1 << 20} {
		text += fmt.Sprintf("%d 1000 %.2f\n", size, latency+float64(size)/1e4)
	}
	return text
}

func TestIdleRanksTellWhichNodesATableSpans(t *testing.T) {
	for _, c := range []struct {
		latency float64
		nodes   string
		want    [4]int
	}{{0.3, "2", [4]int{1, 1, 1, 2}}, {1.5, "2", [4]int{2, 2, 2, 2}}, {0.3, "8", [4]int{2, 2, 4, 8}}, {1.5, "1", [4]int{1, 1, 1, 1}}} {
		text := intelTable("PingPong", 2, 6, c.latency) + intelTable("Bcast", 2, 6, 2) + intelTable("Bcast", 4, 4, 4) + intelTable("Bcast", 8, 0, 6)
		_, result := fitTo(t, Request{Inputs: []string{testkit.Files(t, "imb.out", text)}, Nodes: []string{c.nodes}})
		for i, what := range []string{"one way", "bcast of 2 ranks", "bcast of 4 ranks", "bcast of 8 ranks"} {
			if !slices.Contains(seriesOf(result), what+" on "+units.Count(c.want[i], "node")) {
				t.Errorf("%v: got %q", c, seriesOf(result))
			}
		}
	}
}

func TestAPartThatCannotBeFittedLeavesTheOthers(t *testing.T) {
	const small = "# OSU MPI Latency Test\n1 1.50\n2 1.50\n4 1.50\n8 1.51\n"
	const onGPU = "T/V N NB P Q Time Gflops ( per GPU)\nWC0 60000 1024 1 1 9.00 1.600e+04 ( 1.600e+04)\n"
	for warning, part := range map[string]string{
		"the timings stop at 8 B":        small,
		"too few and too small":          "# OSU MPI Bandwidth Test\n1 5.00\n",
		"add --ranks N --nodes N":        "# OSU MPI Allreduce Latency Test\n8 5.00\n",
		"a collective of one rank":       intelTable("Bcast", 1, 0, 1),
		"others were on the hosts' core": onGPU,
	} {
		_, result := fitTo(t, Request{Inputs: []string{testkit.Files(t, "job.log", samples.HPLOutput+part)}})
		testkit.Near(t, fitted(result, "node.speed"), 10e9, 0.005, "the speed beside %q", part)
		checkWarnings(t, result, warning)
	}
}

func TestALogOfTuningIsFittedToItsGoodRuns(t *testing.T) {
	text, err := os.ReadFile("testdata/hpl-zero-order.out")
	if err != nil {
		t.Fatal(err)
	}
	good := strings.Join(strings.SplitAfter(string(text), "\n")[:6], "")
	untuned := strings.NewReplacer(" 120 ", "   8 ", "14.40", "57.60", "1.0004e+01", "2.5010e+00").Replace(good)
	_, result := fitTo(t, Request{Inputs: []string{testkit.Files(t, "HPL.out", untuned+untuned+good)}})
	testkit.Near(t, fitted(result, "node.speed"), 10e9, 0.01, "the speed")
	checkWarnings(t, result, "under 70% of the best rate")
}

func TestPingPongsInsideAndBetweenHostsInOneLogAreKeptApart(t *testing.T) {
	table := func(microseconds, bytesPerMicrosecond float64) string {
		text := "# OSU MPI Latency Test v5.9\n# Size          Latency (us)\n"
		for size := 1; size <= 1<<22; size *= 2 {
			text += fmt.Sprintf("%d %.3f\n", size, microseconds+float64(size)/bytesPerMicrosecond)
		}
		return text
	}
	_, result := fitTo(t, Request{Inputs: []string{testkit.Files(t, "job.log", table(0.25, 20e3)+table(2, 5e3))}})
	testkit.Near(t, fitted(result, "link.bandwidth"), 5e9, 0.01, "the link")
	testkit.Near(t, fitted(result, "loopback.bandwidth"), 20e9, 0.01, "the loopback")
}
