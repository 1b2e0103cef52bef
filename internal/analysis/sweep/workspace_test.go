package sweep_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cutthrough-sim/cutthrough/internal/cli"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// These tests run the command itself, since a sweep's workers and tasks are copies of it.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cutthrough": func() { os.Exit(cli.Main()) }})
}

// A workspace is a working directory, in which sweeps write the folder "out".
type workspace struct {
	testing.TB
	dir string
	env []string
}

func newWorkspace(t testing.TB, namesAndContents ...string) *workspace {
	w := &workspace{TB: t, dir: t.TempDir()}
	for pair := range slices.Chunk(namesAndContents, 2) {
		w.write(pair[0], pair[1])
	}
	return w
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) write(name, text string) {
	path := filepath.Join(w.dir, name)
	w.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)))
}

func (w *workspace) read(name string) string {
	w.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	w.must(err)
	return string(text)
}

// A child is a command that has been started.
type child struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (w *workspace) start(name string, args ...string) *child {
	c := &child{Cmd: exec.CommandContext(w.Context(), name, args...)}
	c.Dir, c.Stdout, c.Stderr = w.dir, &c.stdout, &c.stderr
	c.Env = append(c.Environ(), w.env...)
	w.must(c.Start())
	return c
}

// end waits for a child, which must have a status and have said some things on stderr, and returns its stdout.
func (w *workspace) end(c *child, status int, said ...string) string {
	w.Helper()
	_ = c.Wait()
	if got := c.ProcessState.ExitCode(); got != status {
		w.Fatalf("%q ended with %d, want %d:\n%s%s", c.Args, got, status, &c.stdout, &c.stderr)
	}
	testkit.ErrorHas(w, errors.New(c.stderr.String()), said...)
	return c.stdout.String()
}

// begin starts a sweep, whose arguments are some words and then any that hold spaces.
func (w *workspace) begin(words string, more ...string) *child {
	return w.start("cutthrough", slices.Concat([]string{"sweep", "--json", "--out=out"}, strings.Fields(words), more)...)
}

type summary struct {
	Points, Kept int
	Statuses     map[string]int
	Detached     bool
	Best         struct {
		Values map[string]string
		Value  float64
	}
}

func (w *workspace) finish(c *child, said ...string) (s summary) {
	w.Helper()
	w.must(json.Unmarshal([]byte(w.end(c, 0, said...)), &s))
	return s
}

func (w *workspace) sweep(words string, more ...string) summary {
	w.Helper()
	return w.finish(w.begin(words, more...))
}

// rows returns the table's cells by column.
func (w *workspace) rows() (rows []map[string]string) {
	w.Helper()
	lines, err := csv.NewReader(strings.NewReader(w.read("out/results.csv"))).ReadAll()
	w.must(err)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func number(cell string) float64 {
	value, _ := strconv.ParseFloat(cell, 64)
	return value
}

// finished returns the files of the points that have their JSON.
func (w *workspace) finished() map[string]os.FileInfo {
	dir, files := filepath.Join(w.dir, "out", "points"), map[string]os.FileInfo{}
	entries, _ := os.ReadDir(dir) // It may not be there yet.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".json") {
			files[entry.Name()] = info
		}
	}
	return files
}

// checkNotRunAgain fails if a point that was finished has been run again.
func (w *workspace) checkNotRunAgain(before map[string]os.FileInfo) {
	w.Helper()
	now := w.finished()
	for name, info := range before {
		if now[name] == nil || !fileio.IsUntouched(info, now[name]) {
			w.Fatalf("%s was finished, and has been run again", name)
		}
	}
}

func (w *workspace) await(what string, isSo func() bool) {
	w.Helper()
	for began := time.Now(); !isSo(); time.Sleep(3 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (w *workspace) awaitPoints(count int) {
	w.Helper()
	w.await("points", func() bool { return len(w.finished()) >= count })
}

// checkTable compares the table with that of a sweep which is made on one core and left in peace.
func (w *workspace) checkTable(words string, more ...string) {
	w.Helper()
	w.sweep(words+" --jobs=1 --out=calm", more...)
	if got, want := w.read("out/results.csv"), w.read("calm/results.csv"); got != want {
		w.Errorf("the table is\n%s\nwant\n%s", got, want)
	}
}

// endless is a sweep of a quick point, and then one that takes hours.
const endless = "fat-tree ping-pong --set hosts=2 --set machine.nic.mtu=1KiB --vary workload.size=1B,1000TB"
