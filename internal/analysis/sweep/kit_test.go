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

// A desk is a working directory, in which sweeps write the folder "out".
type desk struct {
	testing.TB
	dir string
	env []string
}

func newDesk(t testing.TB, namesAndContents ...string) *desk {
	d := &desk{TB: t, dir: t.TempDir()}
	for pair := range slices.Chunk(namesAndContents, 2) {
		d.write(pair[0], pair[1])
	}
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) write(name, text string) {
	path := filepath.Join(d.dir, name)
	d.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)))
}

func (d *desk) read(name string) string {
	d.Helper()
	text, err := os.ReadFile(filepath.Join(d.dir, name))
	d.must(err)
	return string(text)
}

// A child is a command that has been started.
type child struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (d *desk) start(name string, args ...string) *child {
	c := &child{Cmd: exec.CommandContext(d.Context(), name, args...)}
	c.Dir, c.Stdout, c.Stderr = d.dir, &c.stdout, &c.stderr
	c.Env = append(c.Environ(), d.env...)
	d.must(c.Start())
	return c
}

// end waits for a child, which must have a status and have said some things on stderr, and returns its stdout.
func (d *desk) end(c *child, status int, said ...string) string {
	d.Helper()
	_ = c.Wait()
	if got := c.ProcessState.ExitCode(); got != status {
		d.Fatalf("%q ended with %d, want %d:\n%s%s", c.Args, got, status, &c.stdout, &c.stderr)
	}
	testkit.ErrorHas(d, errors.New(c.stderr.String()), said...)
	return c.stdout.String()
}

// begin starts a sweep, whose arguments are some words and then any that hold spaces.
func (d *desk) begin(words string, more ...string) *child {
	return d.start("cutthrough", slices.Concat([]string{"sweep", "--json", "--out=out"}, strings.Fields(words), more)...)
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

func (d *desk) finish(c *child, said ...string) (s summary) {
	d.Helper()
	d.must(json.Unmarshal([]byte(d.end(c, 0, said...)), &s))
	return s
}

func (d *desk) sweep(words string, more ...string) summary {
	d.Helper()
	return d.finish(d.begin(words, more...))
}

// rows returns the table's cells by column.
func (d *desk) rows() (rows []map[string]string) {
	d.Helper()
	lines, err := csv.NewReader(strings.NewReader(d.read("out/results.csv"))).ReadAll()
	d.must(err)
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
func (d *desk) finished() map[string]os.FileInfo {
	dir, files := filepath.Join(d.dir, "out", "points"), map[string]os.FileInfo{}
	entries, _ := os.ReadDir(dir) // It may not be there yet.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".json") {
			files[entry.Name()] = info
		}
	}
	return files
}

// keeps fails if a point that was finished has been run again.
func (d *desk) keeps(before map[string]os.FileInfo) {
	d.Helper()
	now := d.finished()
	for name, info := range before {
		if now[name] == nil || !fileio.IsUntouched(info, now[name]) {
			d.Fatalf("%s was finished, and has been run again", name)
		}
	}
}

func (d *desk) await(what string, isSo func() bool) {
	d.Helper()
	for began := time.Now(); !isSo(); time.Sleep(3 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			d.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (d *desk) awaitPoints(count int) {
	d.Helper()
	d.await("points", func() bool { return len(d.finished()) >= count })
}

// hasTableOf compares the table with that of a sweep which is made on one core and left in peace.
func (d *desk) hasTableOf(words string, more ...string) {
	d.Helper()
	d.sweep(words+" --jobs=1 --out=calm", more...)
	if got, want := d.read("out/results.csv"), d.read("calm/results.csv"); got != want {
		d.Errorf("the table is\n%s\nwant\n%s", got, want)
	}
}

// endless is a sweep of a quick point, and then one that takes hours.
const endless = "fat-tree ping-pong --set hosts=2 --set machine.nic.mtu=1KiB --vary workload.size=1B,1000TB"
