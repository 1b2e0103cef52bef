package folder

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

// A Record says how a point ended, and under what conditions.
type Record struct {
	Command string `json:"command"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Error   string `json:"error,omitempty"`
	Build   string `json:"build"`
	// Sources names the list of the files that it read, and Result is the digest of its JSON.
	Sources string `json:"sources"`
	Result  string `json:"result,omitempty"`
	// Limits is set if the point exceeded one of them.
	Limits worker.Limits `json:"limits,omitzero"`
	worker.Setup
}

// ResultName returns where in a folder a point's JSON is.
func ResultName(id string) string { return points + "/" + id + ".json" }

// Find returns a point's record, and its JSON if it has one, unless it must be run.
func (f *Folder) Find(run space.Run) (r Record, result []byte, found bool) {
	id := run.ID()
	if ReadJSON(f.Path(records, id+".json"), &r) != nil || r.Build != f.Pool.Program.Build || r.Command != run.Command() {
		return r, nil, false
	}
	switch now := f.Pool.Limits; r.Status {
	case worker.Timeout:
		found = now.Time != 0 && now.Time <= r.Limits.Time
	case worker.Memory:
		found = now.Memory <= r.Limits.Memory
	case worker.OK:
		result, _ = os.ReadFile(f.Path(ResultName(id)))
		found = digest(result) == r.Result
	default:
		found = true
	}
	return r, result, found && f.isCurrent(r.Sources)
}

func (f *Folder) Has(run space.Run) bool {
	_, _, found := f.Find(run)
	return found
}

func (f *Folder) isCurrent(name string) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if _, known := f.current[name]; known || f.stale[name] {
		return known
	}
	var read fileio.Contents
	if ReadJSON(f.Path(sources, name+".json"), &read) != nil {
		return false
	}
	if f.deps.Changed(read) != "" {
		f.stale[name] = true
		return false
	}
	f.current[name] = read
	return true
}

// CheckSources fails if a file has changed since a point that was found or saved read it. A thorough check reads every
// file again, whatever its size and time.
func (f *Folder) CheckSources(thorough bool) error {
	deps := &f.deps
	if thorough {
		deps = new(fileio.DepTracker)
	}
	for _, read := range f.current {
		if path := deps.Changed(read); path != "" {
			return fmt.Errorf("%s changed while the sweep ran, so its points do not belong in one table\n   run the same command again", diag.Printable(path))
		}
	}
	return nil
}

// SourcePaths returns every path at which the points that were found or saved have looked.
func (f *Folder) SourcePaths() (paths []string) {
	for _, read := range f.current {
		paths = slices.AppendSeq(paths, maps.Keys(read))
	}
	return paths
}

// RecordedIDs returns the IDs that have a record, current or not.
func (f *Folder) RecordedIDs() (map[string]bool, error) {
	// Opening a folder makes NFS forget the names that it found missing there.
	for _, name := range []string{points, sources} {
		if dir, err := os.Open(f.Path(name)); err == nil {
			dir.Close()
		}
	}
	entries, err := os.ReadDir(f.Path(records))
	ids := map[string]bool{}
	for _, entry := range entries {
		ids[strings.TrimSuffix(entry.Name(), ".json")] = true
	}
	return ids, err
}

// RemoveOutdated removes the outdated records and results of runs that are about to be made.
func (f *Folder) RemoveOutdated(runs []space.Run) error {
	recorded, err := f.RecordedIDs()
	for i := 0; i < len(runs) && err == nil && len(recorded) > 0; i++ {
		if id := runs[i].ID(); recorded[id] {
			err = cmp.Or(remove(f.Path(ResultName(id))), remove(f.Path(records, id+".json")))
		}
	}
	return err
}

// RunPoints makes runs on this host, and saves all that are not lost. It calls ended after each, from several goroutines.
func (f *Folder) RunPoints(ctx context.Context, runs []space.Run, ended func()) error {
	jobs := make([]worker.Job, len(runs))
	for i, run := range runs {
		jobs[i].Run = run
	}
	return f.Pool.Each(ctx, jobs, func(i int, outcome worker.Outcome) error {
		defer ended()
		if outcome.Status == worker.Lost {
			return nil
		}
		return f.save(context.WithoutCancel(ctx), runs[i], outcome)
	})
}

// save writes the JSON last, so a point whose JSON is there is finished.
func (f *Folder) save(ctx context.Context, run space.Run, outcome worker.Outcome) (err error) {
	r := Record{Command: run.Command(), Status: outcome.Status, Reason: outcome.Reason, Error: outcome.Error, Build: f.Pool.Program.Build, Setup: outcome.Setup}
	switch r.Status {
	case worker.OK:
		r.Result = digest(outcome.Output)
	case worker.Timeout, worker.Memory:
		r.Limits = worker.Limits{Time: f.Pool.Time, Memory: f.Pool.Budget()}
	}
	if r.Sources, err = f.saveSources(ctx, outcome.Read); err != nil {
		return err
	}
	id := run.ID()
	if err := remove(f.Path(ResultName(id))); err != nil { // It may be there from other inputs.
		return err
	}
	if err := WriteJSON(ctx, f.Path(records, id+".json"), r); err != nil || r.Status != worker.OK {
		return err
	}
	return fileio.WriteString(ctx, f.Path(ResultName(id)), string(outcome.Output))
}

// saveSources stores each list once, since a trace may have thousands of files.
func (f *Folder) saveSources(ctx context.Context, read fileio.Contents) (name string, err error) {
	text, err := json.Marshal(read)
	if err != nil {
		return "", err
	}
	name = digest(text)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if _, known := f.current[name]; known {
		return name, nil
	}
	f.current[name] = read
	return name, WriteJSON(ctx, f.Path(sources, name+".json"), read)
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
