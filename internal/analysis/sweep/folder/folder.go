// Package folder keeps a sweep's points on disk, each tied to the build and the files that it came from.
// docs/guides/sweeps.md gives the format.
//
// Every file appears whole or not at all, and any number of processes on any number of hosts may add points.
package folder

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

// Format is the version of the folder and of all that is in it.
const Format = 1

// The names in a folder.
const (
	Table  = "results.csv"
	Report = "report.html"
	Slurm  = "slurm"

	markerFile = "sweep.json"
	lockFile   = "sweep.lock"
	ownerFile  = "sweep.owner"
	points     = "points"
	records    = "records"
	sources    = "sources"
)

var (
	stores   = []string{points, records, sources}
	contents = append([]string{Table, Report, Slurm}, stores...)
	// signatures tell a sweep's table and report from other files of the same names, by how they begin.
	signatures = map[string]*regexp.Regexp{Table: regexp.MustCompile(`status\W+time_s`), Report: regexp.MustCompile(`<title>Cutthrough`)}
)

// A Folder returns only those stored points that would come out the same if its pool ran them now.
type Folder struct {
	Dir  string
	Pool worker.Pool

	unlock     func() error
	lastWriter version
	deps       fileio.DepTracker
	mutex      sync.Mutex
	// current holds the sources of the points that have been found or saved, and stale names those that are out of date.
	current map[string]fileio.Contents
	stale   map[string]bool
}

type version struct {
	Format int `json:"format"`
	// Build is that of the last sweep. Early releases left it out.
	Build string `json:"build,omitempty"`
}

// Attach returns a folder that another process has opened, to add points to it.
func Attach(dir string, pool worker.Pool) *Folder {
	return &Folder{Dir: dir, Pool: pool, current: map[string]fileio.Contents{}, stale: map[string]bool{}}
}

// Open makes a folder if need be, and keeps other sweeps out until Close or the end of the process.
func Open(ctx context.Context, dir string, pool worker.Pool) (*Folder, error) {
	f := Attach(dir, pool)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, diag.Errorf("cannot make the folder %s: %v", dir, fileio.Reason(err)).Hint("give --out another name")
	}
	if err := cmp.Or(f.checkFormat(), f.checkOutputs()); err != nil {
		return nil, err
	}
	var err error
	if f.unlock, err = f.lock(ctx); err != nil {
		return nil, err
	}
	if ReadJSON(f.Path(markerFile), &f.lastWriter) != nil { // The folder is new.
		err = f.writeMarker(ctx)
	}
	if err = cmp.Or(err, f.makeStores()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) writeMarker(ctx context.Context) error {
	f.lastWriter = version{Format, f.Pool.Program.Build}
	return WriteJSON(ctx, f.Path(markerFile), f.lastWriter)
}

func (f *Folder) makeStores() (err error) {
	for _, name := range stores {
		err = cmp.Or(err, os.MkdirAll(f.Path(name), 0o777))
	}
	return err
}

func (f *Folder) Close() error { return f.unlock() }

func (f *Folder) Path(names ...string) string { return filepath.Join(f.Dir, filepath.Join(names...)) }

func (f *Folder) checkFormat() error {
	var found version
	switch err := ReadJSON(f.Path(markerFile), &found); {
	case err == nil && found.Format == Format:
		return nil
	case err == nil:
		return diag.Pos{File: f.Path(markerFile)}.Errorf("this program reads format %d of a sweep's folder, not %d", Format, found.Format).
			Hint("use the release that wrote it, or give --out another folder")
	case !errors.Is(err, fs.ErrNotExist):
		return diag.Pos{File: f.Path(markerFile)}.Errorf("this is not a sweep's file: %v", fileio.Reason(err)).Hint("give --out another folder")
	}
	for _, name := range contents {
		if exists(f.Path(name)) {
			return foreignFileError(f.Path(name))
		}
	}
	return nil
}

func foreignFileError(path string) error {
	return diag.Errorf("%s is in the way, and no sweep wrote it", path).Hint("move it, or give --out another folder")
}

// checkOutputs refuses to replace a file that no sweep wrote, since any of the points may need it as an input.
func (f *Folder) checkOutputs() error {
	for _, name := range []string{Table, Report} {
		path := f.Path(name)
		if err := fileio.CheckWritable(path); err != nil {
			return err
		}
		// The file is not an input, so the read must not be reported to the caller's context.
		if head := fileio.Head(context.Background(), path, 4<<10); len(head) > 0 && !signatures[name].Match(head) {
			return foreignFileError(path)
		}
	}
	return nil
}

// RemoveDrafts removes the drafts that killed processes have left. No other process may be adding points.
func (f *Folder) RemoveDrafts() {
	fileio.RemoveDrafts(f.Dir)
	for _, name := range stores {
		fileio.RemoveDrafts(f.Path(name))
	}
}

// RemoveOutputs removes the table and the report, so that old ones cannot be mistaken for this sweep's.
func (f *Folder) RemoveOutputs() error {
	return errors.Join(remove(f.Path(Table)), remove(f.Path(Report)))
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// ReadJSON and WriteJSON are for the folder's own files.
func ReadJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

func WriteJSON(ctx context.Context, path string, value any) error {
	return fileio.Write(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
}
