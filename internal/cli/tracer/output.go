package tracer

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

// An existingFile is what a path holds before a trace is written there.
type existingFile int

const (
	// nothing includes an empty file, a pipe and a device such as /dev/null.
	nothing existingFile = iota
	earlierTrace
	otherFile
)

func existingFileAt(ctx context.Context, path string) existingFile {
	switch info, err := os.Stat(path); {
	case err != nil, isPipeOrDevice(info), info.Mode().IsRegular() && info.Size() == 0:
		return nothing
	case mpitrace.IsFile(ctx, path):
		return earlierTrace
	}
	return otherFile
}

func isPipeOrDevice(info fs.FileInfo) bool {
	return info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0
}

// checkOutput comes before the program runs, since a long run must not end by finding that its trace cannot be written.
func checkOutput(ctx context.Context, path string) error {
	if err := fileio.CheckWritable(path); err != nil || existingFileAt(ctx, path) != otherFile {
		return err
	}
	return diag.Errorf("writing %s would destroy a file that is not a trace", path).Hint("choose another name")
}

func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// writeTrace replaces no file. It returns where the trace is, and says if that is not the path or if an earlier trace has moved.
func writeTrace(ctx context.Context, path string, hasFailed bool, write func(io.Writer) error) (written, notice string, err error) {
	switch found := existingFileAt(ctx, path); {
	case found == nothing:
		written = path
	case hasFailed:
		written, notice = unusedName(path, "failed"), fmt.Sprintf("the run failed, so %s stays as it was", path)
	case found == otherFile:
		written, notice = unusedName(path, "new"), fmt.Sprintf("something else wrote %s during the run, so that file stays", path)
	default:
		kept, err := supersede(ctx, followLinks(path), write)
		return path, fmt.Sprintf("the trace that was in %s is now in %s", path, kept), err
	}
	return written, notice, fileio.Write(ctx, written, write)
}

// supersede writes a trace in the place of an earlier one, which moves aside once the new one is whole.
func supersede(ctx context.Context, path string, write func(io.Writer) error) (kept string, err error) {
	fresh, kept := unusedName(path, "new"), unusedName(path, "earlier")
	if err := fileio.Write(ctx, fresh, write); err != nil {
		return "", err
	}
	if err := os.Rename(path, kept); err != nil {
		return "", fmt.Errorf("the trace is in %s, since the earlier one cannot be moved: %w", fresh, err)
	}
	return kept, os.Rename(fresh, path)
}

// unusedName returns a name such as PATH.failed-1.
func unusedName(path, suffix string) string {
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s.%s-%d", path, suffix, n)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}
