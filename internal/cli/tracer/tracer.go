// Package tracer runs a real MPI program under the recorder in pmpi/, and gathers its ranks' files into one trace.
package tracer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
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
	// Path is where the trace is. It differs from Output if that holds a file which this run may not move aside.
	Path        string
	Size, Calls int64
	Ranks       int
	Warnings    []string
}

// After an interrupt, these are the times at which the command is told to stop, is no longer waited for, and the trace is given up.
const (
	stopAfter    = 200 * time.Millisecond
	abandonAfter = 400 * time.Millisecond
	giveUpAfter  = 800 * time.Millisecond
)

// Run records a command. If ctx ends, the command is stopped, what it recorded is kept, and Run returns within a second.
func Run(ctx context.Context, o Options) (result Result, err error) {
	if runtime.GOOS != "linux" {
		return result, diag.Errorf("recording needs Linux").Hint("record on a Linux system; the trace replays on any system")
	}
	c, err := inspect(o.Command, o.Output)
	if err != nil {
		return result, err
	}
	if err := checkOutput(ctx, o.Output); err != nil {
		return result, err
	}
	cc, err := chooseCompiler(ctx, o.Compiler, c)
	if err != nil {
		return result, err
	}
	// Losing the terminal stops the command as Ctrl-C does, but sets no deadline for saving. Under nohup it has no effect.
	running := ctx
	if !signal.Ignored(syscall.SIGHUP) {
		var stop func()
		running, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	saving, stop := withGracePeriod(ctx, giveUpAfter)
	defer stop()
	folder, err := makeFolder(cmp.Or(o.Folder, filepath.Dir(o.Output)))
	if err != nil {
		return result, err
	}
	defer func() {
		if !errors.As(err, new(unsavedError)) {
			os.RemoveAll(folder)
		}
	}()
	library, err := cc.install(running, folder, o.Stderr)
	if err != nil {
		return result, err
	}
	if result.Status, err = c.launch(running, o, cc.family, library, folder); err != nil {
		return result, err
	}
	if err := findRankError(folder, c, cc); err != nil {
		if errors.Is(err, diag.ErrInput) {
			result.Status = 0 // It may be the recorder that stopped the program.
		}
		return result, err
	}
	err = result.save(saving, folder, o.Output)
	if err == errNoRankFiles {
		err = c.explainNoTrace(result.Status)
	}
	return result, err
}

// Resume writes the trace from the folder that an earlier Run had to leave.
func Resume(ctx context.Context, folder, output string) (result Result, err error) {
	if err := checkOutput(ctx, output); err != nil {
		return result, err
	}
	err = errNoRankFiles
	if strings.HasPrefix(filepath.Base(folder), folderPrefix) {
		err = result.save(ctx, folder, output)
	}
	if err == errNoRankFiles {
		return result, diag.Errorf("%s is not a folder of ranks' files", folder).Hint("name the folder that `cutthrough record` said it had left")
	}
	if err == nil {
		os.RemoveAll(folder)
	}
	return result, err
}

// withGracePeriod returns a context that ends some time after another.
func withGracePeriod(ctx context.Context, delay time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() { time.AfterFunc(delay, cancel) })
	return later, func() {
		unhook()
		cancel()
	}
}

const folderPrefix = ".cutthrough-record-"

func makeFolder(parent string) (string, error) {
	folder, err := os.MkdirTemp(parent, folderPrefix+"*")
	if err != nil {
		return "", diag.Errorf("cannot make a folder for the ranks' files in %s: %v", parent, fileio.Reason(err)).Hint("name another folder with --dir")
	}
	return filepath.Abs(folder)
}

var errNoRankFiles = errors.New("no rank left any file")

// An unsavedError says that the trace could not be written, so the ranks' files have been kept.
type unsavedError struct {
	cause          error
	folder, output string
}

func (e unsavedError) Error() string {
	cause := e.cause.Error()
	if errors.Is(e.cause, context.Canceled) {
		cause = "interrupted before the trace was written"
	}
	resume := fileio.ShellWords([]string{"cutthrough", "record", "-o", e.output, "--resume", e.folder})
	return fmt.Sprintf("%s\n   the ranks' files are kept; write the trace with: %s", cause, resume)
}

func (r *Result) save(ctx context.Context, folder, output string) error {
	m, err := newMergerUntil(ctx, folder)
	if m == nil && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return errNoRankFiles
	}
	if err != nil {
		return unsavedError{fmt.Errorf("cannot read what the ranks recorded: %w", err), folder, output}
	}
	h := m.header
	if h.Incomplete != "" && r.Status != 0 {
		h.Incomplete += fmt.Sprintf(", and the command ended with status %d", r.Status)
	}
	var tally mpitrace.Tally
	var notice string
	r.Path, notice, err = writeTrace(ctx, output, h.Incomplete != "" || r.Status != 0, func(w io.Writer) error { return m.write(ctx, w, &tally) })
	if err != nil {
		return unsavedError{err, folder, output}
	}

	warnings := new(diag.Warnings)
	tally.Warn(h, warnings)
	if m.absent > 0 {
		warnings.Addf("ranks on other nodes leave nothing unless they share the folder (see --dir), and the launcher passes on %s and %s", preloadVariable, folderVariable)
	}
	if h.LacksBlocked {
		warnings.Addf("the trace lacks the time that ranks were blocked: that needs /proc/self/schedstat and System V shared memory, and this system lacks one of them")
	}
	if notice != "" {
		warnings.Addf("%s", notice)
	}
	if info, err := os.Stat(r.Path); err == nil {
		r.Size = info.Size()
	}
	r.Ranks, r.Calls, r.Warnings = h.Ranks, tally.Calls, warnings.Texts
	return nil
}

// newMergerUntil returns as soon as ctx ends, since a large program's debugging information takes seconds to read.
func newMergerUntil(ctx context.Context, folder string) (*merger, error) {
	var m *merger
	finished := make(chan error, 1)
	go func() {
		var err error
		m, err = newMerger(folder)
		finished <- err
	}()
	select {
	case err := <-finished:
		return m, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
