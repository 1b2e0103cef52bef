// Package record runs a real MPI program under the recorder in pmpi/, and gathers its ranks' files into one trace.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/recording"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
)

type Options struct {
	Command []string
	Output  string
	// Compiler and Folder may be empty. Folder is where the ranks' own files go.
	Compiler, Folder string
	Stdin            io.Reader
	Stdout, Stderr   io.Writer
}

type Result struct {
	// Status is the command's, as a shell would give it. It is set even if there is an error.
	Status int
	// Path is not the Output if that holds a file which a failed run may not replace.
	Path        string
	Size, Calls int64
	Ranks       int
	Warnings    []string
}

// Run records a command. If ctx ends, the command is stopped, and what it recorded is kept.
func Run(ctx context.Context, o Options) (result Result, err error) {
	if runtime.GOOS != "linux" {
		return result, diag.Errorf("recording needs Linux").Hint("record there: the trace replays on any system")
	}
	c, err := inspect(o.Command, o.Output)
	if err != nil {
		return result, err
	}
	cc, err := chooseCompiler(ctx, o.Compiler, c)
	if err != nil {
		return result, err
	}
	// A long run must not end by finding that its trace cannot be written.
	if _, err := os.Stat(o.Output); err != nil {
		draft, err := os.CreateTemp(filepath.Dir(o.Output), ".cutthrough-*")
		if err != nil {
			return result, fmt.Errorf("cannot write %s: %w", o.Output, textfile.Reason(err))
		}
		draft.Close()
		os.Remove(draft.Name())
	}
	// A lost terminal is like Ctrl-C, except under nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	folder, err := makeFolder(cmp.Or(o.Folder, filepath.Dir(o.Output)))
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(folder)
	library, err := cc.install(ctx, folder, o.Stderr)
	if err != nil {
		return result, err
	}
	if result.Status, err = c.launch(ctx, o, cc.family, library, folder); err != nil {
		return result, err
	}
	if err := findTrouble(folder, c, cc); err != nil {
		if errors.Is(err, diag.ErrInput) {
			result.Status = 0 // It may be the recorder that stopped the program.
		}
		return result, err
	}
	g, err := gather(folder)
	switch {
	case err != nil:
		return result, fmt.Errorf("cannot read what the ranks recorded: %w", err)
	case g == nil:
		return result, c.whyNothing(result.Status)
	}
	g.header.Command = o.Command
	return result, result.save(context.WithoutCancel(ctx), g, o.Output)
}

func makeFolder(parent string) (string, error) {
	folder, err := os.MkdirTemp(parent, ".cutthrough-record-*")
	if err != nil {
		return "", fmt.Errorf("cannot make a folder for the ranks' files in %s: %w\n   name another with --dir", parent, textfile.Reason(err))
	}
	return filepath.Abs(folder)
}

func (r *Result) save(ctx context.Context, g *gathering, output string) error {
	h, warnings := g.header, new(diag.Warnings)
	if h.Incomplete != "" && r.Status != 0 {
		h.Incomplete += fmt.Sprintf(", and the command ended with status %d", r.Status)
	}
	if r.Path = output; h.Incomplete != "" || r.Status != 0 {
		r.Path = unusedName(output)
	}
	var tally recording.Tally
	if err := textfile.Write(ctx, r.Path, func(w io.Writer) error { return g.write(w, &tally) }); err != nil {
		return err
	}
	tally.Warn(h, warnings)
	if g.absent > 0 {
		warnings.Addf("ranks on other nodes leave nothing unless they share the folder (see --dir), and the launcher passes on %s and %s", preloadVariable, folderVariable)
	}
	if r.Path != output {
		warnings.Addf("the run failed, so %s stays as it was", output)
	}
	if info, err := os.Stat(r.Path); err == nil {
		r.Size = info.Size()
	}
	r.Ranks, r.Calls, r.Warnings = h.Ranks, tally.Calls, warnings.Texts
	return nil
}

// unusedName returns the path itself, unless a file has it.
func unusedName(path string) string {
	for n, name := 1, path; ; n++ {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			return name
		}
		name = fmt.Sprintf("%s.failed-%d", path, n)
	}
}
