package sweep_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

const (
	released        = "testdata/release-13e472e"
	releasedCommand = "ring.yaml --vary size=8B,16B,4KiB,16"
)

// checkHasReleasedFiles fails unless a folder has every file that the release wrote.
func (w *workspace) checkHasReleasedFiles(dir string) {
	w.Helper()
	files := os.DirFS(released + "/out")
	w.must(fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == "sweep.lock" {
			return err
		}
		want, err := fs.ReadFile(files, path)
		if w.read(filepath.Join(dir, path)) != string(want) {
			w.Errorf("%s has changed", path)
		}
		return err
	}))
}

func TestResumingAnEarlierReleaseNeitherMixesNorLosesResults(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.must(os.CopyFS(w.dir, os.DirFS(released)))
	if s := w.finish(w.begin(releasedCommand+",32B"), "Another build", filepath.Join("out", "earlier", "1")); s.Kept != 0 || s.Statuses["ok"] != 3 {
		t.Errorf("the first sweep gives %+v", s)
	}
	if s := w.sweep(releasedCommand); s.Kept != 4 {
		t.Errorf("the second sweep gives %+v", s)
	}
	w.checkHasReleasedFiles("out/earlier/1")
	w.checkTable(releasedCommand)
}

func TestAMoveThatWasCutShortIsFinished(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "out/earlier/1/results.csv", "of a build before that")
	w.must(os.CopyFS(w.dir, os.DirFS(released)))
	w.must(os.Mkdir(filepath.Join(w.dir, "out/earlier/moving"), 0o777))
	for _, name := range []string{"results.csv", "report.html", "points", "records"} {
		w.must(os.Rename(filepath.Join(w.dir, "out", name), filepath.Join(w.dir, "out/earlier/moving", name)))
	}
	w.sweep(releasedCommand)
	w.checkHasReleasedFiles("out/earlier/2")
}

// Every point of these sweeps would take hours.
func TestAMisspeltGoalIsRefusedBeforeAnyPointRuns(t *testing.T) {
	t.Parallel()
	const slow = "fat-tree ping-pong --set hosts=2 --set machine.nic.mtu=1KiB --vary workload.size=1000TB,999TB "
	const script = "def main(rank, ranks):\n  send(1 - rank, 1000000 * GB)\n  metric('halo_s', 1)\n"
	for command, want := range map[string]string{
		slow + "--minimise tiem_s":                                `did you mean "time_s"`,
		slow + "--maximise byte_per_s":                            `did you mean "bytes_per_s"`,
		slow + "--maximise gflops":                                `no point gives "gflops"`,
		slow + "--minimise time_s --limit price_us<=5":            `did you mean "price_usd"`,
		slow + "--vary network=packet,byte --minimise one_way":    `did you mean "one_way_s"`,
		"fat-tree --vary workload=s.star,halo --minimise hallo_s": `did you mean "halo_s"`,
		"hpsc --vary seed=1,2 --minimise rnage.utilisation":       `did you mean "range.utilisation"`,
	} {
		w := newWorkspace(t, "s.star", script)
		w.end(w.begin(command), 2, want)
		if _, err := os.Stat(filepath.Join(w.dir, "out")); err == nil {
			t.Errorf("%s has made its folder", command)
		}
	}
}

func TestAGoalThatOnlySomePointsGiveIsNotRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "s.star", "def main(rank, ranks):\n  sleep(us)\n  metric('phase%d_s' % rank, 1)\n")
	for _, command := range []string{"--vary workload=halo,ping-pong --minimise one_way_s", "s.star --vary seed=1 --minimise phase1_s"} {
		if s := w.sweep("fat-tree --set hosts=2 " + command); s.Best.Value == 0 {
			t.Errorf("%s gives %+v", command, s)
		}
	}
}
