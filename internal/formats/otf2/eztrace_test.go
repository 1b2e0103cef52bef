package otf2_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// traced runs testdata/known.c under EZTrace, and returns the archive's folder.
func traced(t *testing.T, library string, arguments ...string) string {
	for _, tool := range []string{"eztrace", "otf2-print", "mpicc." + library, "mpirun." + library} {
		if _, err := exec.LookPath(tool); err != nil {
			testkit.Missing(t, tool)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	dir := t.TempDir()
	program := filepath.Join(dir, "known")
	for _, words := range [][]string{
		{"mpicc." + library, "testdata/known.c", "-o", program},
		append([]string{"mpirun." + library, "-n", "4", "eztrace", "-o", dir, "-t", library, program}, arguments...),
	} {
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Env = append(os.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", words, err, output)
		}
	}
	return program + "_trace"
}

func load(ctx context.Context, path string) (*cutthrough.Model, error) {
	return cutthrough.Load(ctx, []string{"fat-tree", path}, cutthrough.LoadOptions{})
}

func TestEZTraceGivesTheMessagesOfTheSource(t *testing.T) {
	for _, library := range []string{"openmpi", "mpich"} {
		t.Run(library, func(t *testing.T) {
			model, err := load(t.Context(), traced(t, library))
			if err != nil {
				t.Fatal(err)
			}
			s := cutthrough.Check(model).Trace
			if s.Ranks != 4 || s.Messages != 26 || s.Bytes != 12320 || !s.IsWallTime {
				t.Errorf("got %+v", s)
			}
			for _, cell := range s.Traffic {
				if want := [...]int64{1: 3000, 2: 100, 3: 30}[(cell.To+4-cell.From)%4]; cell.Bytes != want || want == 100 && cell.From < 2 {
					t.Errorf("got %+v", cell)
				}
			}
			result, err := cutthrough.Run(t.Context(), model, cutthrough.RunOptions{})
			if err != nil {
				t.Fatal(err)
			}
			if result.Messages != 26+2+3+24 || result.Bytes != 12320+128+90+120 {
				t.Errorf("the replay has %d messages of %d B", result.Messages, result.Bytes)
			}
			testkit.ErrorHas(t, errors.New(strings.Join(result.Warnings, "\n")),
				"wall time", "no source for 24 immediate receives", "which wait ended 48 requests", "MPI_Ibarrier (4 calls", "MPI_Comm_split (4 calls")
		})
	}
}

func TestEZTraceWithoutMessagesIsRefused(t *testing.T) {
	_, err := load(t.Context(), traced(t, "openmpi", "sendrecv"))
	testkit.ErrorHas(t, err, "no peer and no size for MPI_Sendrecv", "cutthrough record")
}

func TestTheFilesOfAnArchive(t *testing.T) {
	whole := traced(t, "openmpi")
	const anchor, events = "eztrace_log.otf2", "eztrace_log/0.evt"
	t.Run("every file is tracked", func(t *testing.T) {
		var tracker fileio.DepTracker
		if _, err := load(tracker.Watch(t.Context()), filepath.Join(whole, anchor)); err != nil {
			t.Fatal(err)
		}
		noted := tracker.Take()
		top, _ := filepath.Glob(filepath.Join(whole, "*.*"))
		below, _ := filepath.Glob(filepath.Join(whole, "*", "*"))
		if all := append(top, below...); len(all) != 10 || slices.ContainsFunc(all, func(path string) bool { return len(noted[path]) != 64 }) {
			t.Errorf("of %v it has %v", all, noted)
		}
	})
	t.Run("no otf2-print", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		_, err := load(t.Context(), whole)
		testkit.ErrorHas(t, err, "otf2-print, which is not on PATH", "otf2-tools")
	})
	cut := func(path string) error { return os.Truncate(path, 301) }
	for _, c := range []struct {
		file string
		harm func(string) error
		want string
	}{
		{events, cut, "0.evt: it is cut short"},
		{events, os.Remove, "0.evt"},
		{events, func(path string) error { return os.WriteFile(path, []byte("not events at all\x02\x01"), 0o644) }, "damaged"},
		{"eztrace_log/0.def", os.Remove, "0.def"},
		{"eztrace_log.def", cut, "eztrace_log.def: it is cut short"},
		{"eztrace_log", os.RemoveAll, "cannot read its folder"},
		{anchor, os.Remove, "it has no eztrace_log.otf2"},
		{anchor, func(path string) error { return os.Truncate(path, 0) }, "is not an anchor file"},
		{anchor, func(path string) error { return os.Link(path, path+"2.otf2") }, "several OTF2 archives"},
	} {
		dir := t.TempDir()
		if err := errors.Join(os.CopyFS(dir, os.DirFS(whole)), c.harm(filepath.Join(dir, c.file))); err != nil {
			t.Fatal(err)
		}
		_, err := load(t.Context(), dir)
		testkit.ErrorHas(t, err, c.want)
		if !errors.Is(err, cutthrough.ErrInput) {
			t.Errorf("%v is not an error of the input", err)
		}
	}
}

// The archive is in Score-P's form: a ring of two ranks, with recording off for 500 us before its three rounds, and after them.
func TestATraceOfTheMainLoopOnly(t *testing.T) {
	if _, err := exec.LookPath("otf2-print"); err != nil {
		testkit.Missing(t, "otf2-print")
	}
	model, err := load(t.Context(), "testdata/region-only")
	if err != nil {
		t.Fatal(err)
	}
	result, err := cutthrough.Run(t.Context(), model, cutthrough.RunOptions{})
	if err != nil || result.Messages != 6 || result.Bytes != 24576 {
		t.Fatalf("got %+v and %v", result, err)
	}
	testkit.Near(t, cutthrough.Check(model).Trace.Compute, 2*60.01e-6, 1e-9, "the computing of both ranks")
	testkit.ErrorHas(t, errors.New(strings.Join(result.Warnings, "\n")), "recording was off for a part")
}
