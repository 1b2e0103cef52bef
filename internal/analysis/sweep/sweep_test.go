package sweep_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestEachRowIsTheSingleRun(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "priced.yaml", "cutthrough: 1\ninclude: fat-tree\nmachine: {node: {power: 400 W, price: 8000 USD}}")
	const fixed = "halo --set hosts=8 --set workload.placement=random"
	w.sweep(fixed + " --vary machine=priced.yaml,fat-tree --vary workload.face=1KiB..8KiB:x8 --vary network=flow,packet --vary seed=0,7")
	rows := w.rows()
	if len(rows) != 16 || rows[0]["energy_j"] == "" || rows[1]["seed"] != "7" || rows[8]["machine"] != "fat-tree" {
		t.Fatalf("the rows are %v", rows)
	}
	for _, row := range rows {
		single := w.end(w.start("cutthrough", strings.Fields(fmt.Sprintf("run %s %s --set workload.face=%s --network %s --seed %s --json",
			row["machine"], fixed, row["workload.face"], row["network"], row["seed"]))...), 0)
		if point := w.read("out/" + row["json"]); point != single {
			t.Errorf("%v has the JSON\n%s\nwant\n%s", row, point, single)
		}
		var result map[string]any
		w.must(json.Unmarshal([]byte(single), &result))
		maps.Copy(result, result["metrics"].(map[string]any))
		for _, name := range strings.Fields("time_s step_s energy_j mean_power_w price_usd total_cost_usd flops_per_w flops_per_usd") {
			cell, hasColumn := row[name]
			if want, has := result[name].(float64); !hasColumn || has != (cell != "") || number(cell) != want {
				t.Errorf("%s is %q, want %v", name, cell, result[name])
			}
		}
	}
}

func TestResumesAfterTwentyKills(t *testing.T) {
	t.Parallel()
	const points, command = 300, "fat-tree halo --set hosts=12 --vary workload.face=1KiB..100KiB:1KiB --vary seed=1..3 --network flow --jobs=2"
	w, random, counts := newWorkspace(t), sim.NewRandom(1, "kills"), map[int]bool{}
	before := w.finished()
	for kill := range 20 {
		c := w.begin(command)
		// Some come while it starts, most among the points, and the last as it writes the table.
		switch {
		case kill == 19:
			w.awaitPoints(points)
		case kill%5 == 0:
			time.Sleep(time.Duration(random.Below(100)) * time.Millisecond)
		default:
			w.awaitPoints(min(len(before)+1+random.Below(12), points))
		}
		time.Sleep(time.Duration(random.Below(3000)) * time.Microsecond)
		_ = c.Process.Kill() // It may have ended.
		_ = c.Wait()
		w.checkNotRunAgain(before)
		before = w.finished()
		counts[len(before)] = true
	}
	if s := w.sweep(command); s.Kept != len(before) || s.Statuses["ok"] != points || len(counts) < 5 {
		t.Errorf("%+v, after kills at %v", s, counts)
	}
	w.checkNotRunAgain(before)
	w.checkTable(command)
}

func TestChangedInputsAreNoticed(t *testing.T) {
	t.Parallel()
	const molecules = "6\ncell: 9 9 9\nO 0 0 0\nH 1 0 0\nH 0 1 0\nO 3 0 0\nH 4 0 0\nH 3 1 0\n"
	const small = "fat-tree --set hosts=2 "
	for _, c := range []struct {
		command, file, before, after string
		others                       []string
	}{
		{small + "top.yaml", "sub/inner.yaml", "cutthrough: 1\nworkload: {kind: ping-pong, size: 1 kB}", "cutthrough: 1\nworkload: {kind: ping-pong, size: 2 kB}",
			[]string{"top.yaml", "cutthrough: 1\ninclude: sub/inner.yaml"}},
		{small + "trace", "trace/1.txt", "1 compute 1e9", "1 compute 2e9", []string{"trace/index.txt", "0.txt\n1.txt", "trace/0.txt", "0 compute 1"}},
		{small + "w.yaml", "w.star", "def main(rank, ranks):\n  compute(1e9)", "def main(rank, ranks):\n  compute(2e9)",
			[]string{"w.yaml", "cutthrough: 1\nworkload: {kind: jobs, jobs: {a: {kind: script, ranks: 2, file: w.star}}}"}},
		{small + "w.goal", "w.goal", "num_ranks 1\nrank 0 {\nl1: calc 100\n}", "num_ranks 1\nrank 0 {\nl1: calc 200\n}", nil},
		{"merrimac water --set workload.molecules=box.xyz --set workload.cutoff=0.4nm", "box.xyz", molecules, "", nil},
		{"merrimac spmv --set workload.matrix=m.mtx", "m.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 1", "", nil},
		{small + "ping-pong", "ping-pong", "", "cutthrough: 1\nworkload: {kind: ping-pong, size: 2 kB}", nil},
	} {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			t.Parallel()
			w, command := newWorkspace(t, c.others...), c.command+" --vary seed=1"
			for round := range 2 { // Saving the same text again changes nothing.
				if c.before != "" {
					w.write(c.file, c.before)
				}
				if s := w.sweep(command); s.Kept != round || s.Statuses["ok"] != 1 {
					t.Fatalf("round %d: %+v, %v", round, s, w.rows())
				}
			}
			old := w.rows()[0]["time_s"]
			w.write(c.file, cmp.Or(c.after, c.before+"\n"))
			if s := w.sweep(command); s.Kept != 0 || c.after != "" && w.rows()[0]["time_s"] == old {
				t.Errorf("after a change: %+v, %v", s, w.rows())
			}
		})
	}
}

func TestOnlyWhatIsNewOrDamagedIsRun(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "a.yaml", "cutthrough: 1\ninclude: fat-tree", "b.yaml", "cutthrough: 1\ninclude: fat-tree")
	const command = "ping-pong --vary machine=a.yaml,b.yaml,c.yaml --vary hosts=2.."
	want := func(after string, s summary, kept, ok int) {
		t.Helper()
		if s.Kept != kept || s.Statuses["ok"] != ok {
			t.Errorf("after %s: %+v, want %d kept and %d ok", after, s, kept, ok)
		}
	}
	want("nothing", w.sweep(command+"3"), 0, 4)
	want("adding a value", w.sweep(command+"4"), 6, 6)
	w.write("c.yaml", w.read("a.yaml"))
	want("adding a missing machine", w.sweep(command+"4"), 6, 9)
	w.write("out/"+w.rows()[0]["json"], "{")
	want("cutting a file short", w.sweep(command+"4"), 8, 9)

	path, err := exec.LookPath("cutthrough")
	w.must(err)
	program, err := os.ReadFile(path)
	w.must(err)
	syscall.ForkLock.RLock() // A child that inherited the open file would keep it from being run.
	w.write("bin/"+filepath.Base(path), string(program)+"another build")
	syscall.ForkLock.RUnlock()
	want("a new build", w.finish(w.start(filepath.Join(w.dir, "bin", filepath.Base(path)), strings.Fields("sweep --json --out=out "+command+"4")...)), 0, 9)
}

func TestAnEditDuringTheSweepGivesNoTable(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "more.yaml", "cutthrough: 1")
	c := w.begin(endless + " more.yaml --timeout=2s")
	w.awaitPoints(1)
	w.write("more.yaml", "cutthrough: 1\nseed: 2")
	w.end(c, 1, "more.yaml changed while the sweep ran")
	if _, err := os.Stat(filepath.Join(w.dir, "out", "results.csv")); err == nil {
		t.Error("there is a table")
	}
}

func TestATimeoutStandsUntilTheLimitIsRaised(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for i, limit := range []string{"1s", "1s", "1.1s"} {
		s, row := w.sweep(endless+" --timeout="+limit), w.rows()[1]
		if s.Kept != []int{0, 2, 1}[i] || row["status"] != "timeout" || row["time_s"] != "" {
			t.Errorf("with %s: %+v, %v", limit, s, row)
		}
	}
}

func TestOneSweepAFolder(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	first := w.begin(endless)
	w.awaitPoints(1)
	w.end(w.begin("blocking --vary seed=1"), 1, "another sweep is writing out")
	if first.Process.Signal(os.Interrupt) != nil {
		t.Skip("this system sends no Ctrl-C")
	}
	w.end(first, 1, "interrupted with 1 of 2 points finished")
	w.sweep("blocking --vary seed=1")
}

// awkward holds values that a shell or a spreadsheet would act on, and the cells that they must have.
var awkward = [][2]string{
	{"two words", "two words"}, {`it's "so"`, `it's "so"`}, {`"a, b"`, `"a, b"`}, {"$(touch spoilt)", "$(touch spoilt)"}, {"x`touch spoilt`", "x`touch spoilt`"},
	{"a;touch spoilt", "a;touch spoilt"}, {"=1+1", "'=1+1"}, {"+A1", "'+A1"}, {"-1+A1", "'-1+A1"}, {"-1", "-1"},
}

func awkwardValues() string {
	var values []string
	for _, pair := range awkward {
		values = append(values, pair[0])
	}
	return "--vary=description=" + strings.Join(values, ",")
}

func (w *workspace) checkNoShellRan() {
	w.must(filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "spoilt" {
			w.Errorf("a shell has made %s", path)
		}
		return err
	}))
}

func TestValuesStayText(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		testkit.Missing(t, "sh")
	}
	w := newWorkspace(t)
	w.sweep("blocking", awkwardValues())
	for i, row := range w.rows() {
		if row["description"] != awkward[i][1] || row["status"] != "ok" {
			t.Fatalf("%s has the row %v", awkward[i][0], row)
		}
		var record struct{ Command string }
		w.must(json.Unmarshal([]byte(w.read("out/records/"+filepath.Base(row["json"]))), &record))
		words := w.end(w.start("sh", "-c", `printf '%s\n' `+record.Command), 0)
		if want := "cutthrough\nrun\nblocking\n--set\ndescription=" + awkward[i][0] + "\n"; words != want {
			t.Errorf("a shell reads %s as\n%s", record.Command, words)
		}
	}
	w.checkNoShellRan()
}

// BenchmarkTenThousandPoints gives the rate of small points, and of larger ones, on one core and on two.
func BenchmarkTenThousandPoints(b *testing.B) {
	binary := testkit.BuildCommand(b)
	for _, size := range []struct{ hosts, seeds int }{{8, 100}, {256, 3}} {
		var alone float64
		for _, cores := range []string{"0", "0,1"} {
			b.Run(fmt.Sprintf("hosts=%d/cores=%s", size.hosts, cores), func(b *testing.B) {
				for b.Loop() {
					words := fmt.Sprintf("sweep fat-tree halo --set hosts=%d --set workload.steps=2 --vary workload.face=1KiB..100KiB:1KiB --vary seed=1..%d", size.hosts, size.seeds)
					if out, err := exec.Command("taskset", slices.Concat([]string{"-c", cores, binary}, strings.Fields(words), []string{"--out", b.TempDir()})...).CombinedOutput(); err != nil {
						b.Fatalf("%v: %s", err, out)
					}
				}
				rate := float64(100*size.seeds*b.N) / b.Elapsed().Seconds()
				alone = cmp.Or(alone, rate)
				b.ReportMetric(rate, "points/s")
				b.ReportMetric(rate/alone, "speed-up")
			})
		}
	}
}

func TestAPointThatNowFailsLosesItsOldJSON(t *testing.T) {
	t.Parallel()
	const command = "m.yaml ping-pong --set hosts=8 --vary taper=1,7"
	w := newWorkspace(t, "m.yaml", "cutthrough: 1\ninclude: fat-tree")
	before := w.sweep(command)
	w.write("m.yaml", "cutthrough: 1\ninclude: fat-tree\nmachine: {topology: {kind: fat-tree, hosts: '${hosts}', radix: 4, taper: '${taper}'}}")
	if s := w.sweep(command); before.Statuses["ok"] != 2 || s.Statuses["ok"] != 1 || len(w.finished()) != 1 {
		t.Errorf("%+v, then %+v with the files %v", before, s, w.finished())
	}
}
