package fileio

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// An Output is a file that a command is going to write, and the flag that names it.
type Output struct{ Flag, Path string }

// A guard knows the files that outputs would replace.
type guard struct {
	replaced map[Output]fs.FileInfo
	refuse   context.CancelCauseFunc
}

type guardKey struct{}

// Guard refuses two outputs that are one file. The context that it returns ends as soon as Open or Stat is given the file
// of an output, by whatever name, and then has that refusal for its cause. Write replaces nothing once it has ended.
func Guard(ctx context.Context, outputs []Output) (context.Context, error) {
	g := &guard{replaced: map[Output]fs.FileInfo{}}
	for i, output := range outputs {
		for _, earlier := range outputs[:i] {
			if isOneFile(earlier.Path, output.Path) {
				return nil, diag.Errorf("%s and %s both name %s", earlier.Flag, output.Flag, earlier.Path).Hint("give each its own file")
			}
		}
		if info, err := os.Stat(output.Path); err == nil && info.Mode().IsRegular() {
			g.replaced[output] = info
		}
	}
	ctx, g.refuse = context.WithCancelCause(ctx)
	return context.WithValue(ctx, guardKey{}, g), nil
}

func (g *guard) note(path string, input fs.FileInfo) {
	for output, replaced := range g.replaced {
		if os.SameFile(input, replaced) {
			g.refuse(diag.Errorf("writing %s would destroy an input, which is read as %s", output.Path, path).Hint("give %s another name", output.Flag))
		}
	}
}

// isOneFile compares two paths at which there may be no file yet.
func isOneFile(a, b string) bool {
	if areSame(a, b) {
		return true
	}
	a, aErr := resolve(a)
	b, bErr := resolve(b)
	aName, bName := filepath.Base(a), filepath.Base(b)
	ignoresCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	return aErr == nil && bErr == nil && areSame(filepath.Dir(a), filepath.Dir(b)) && (aName == bName || ignoresCase && strings.EqualFold(aName, bName))
}

func areSame(a, b string) bool {
	aInfo, aErr := os.Stat(a)
	bInfo, bErr := os.Stat(b)
	return aErr == nil && bErr == nil && os.SameFile(aInfo, bInfo)
}

// CheckWritable refuses a path at which Write would fail, or at which there is a file that its owner has protected.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return diag.Errorf("cannot write %s: it is a folder", path).Hint("name a file in it")
	case err == nil && !info.Mode().IsRegular(): // Opening a pipe would wait for its reader.
		return nil
	case err == nil:
		err = tryOpening(path)
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err == nil {
		err = tryDraft(path)
	}
	if folder, noFolder := os.Stat(filepath.Dir(path)); err != nil && (errors.Is(noFolder, fs.ErrNotExist) || noFolder == nil && !folder.IsDir()) {
		return diag.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path)).Hint("make the folder first")
	}
	if err != nil {
		return diag.Errorf("cannot write %s: %v", path, Reason(err)).Hint("choose a file that you may write, in a folder that you may write")
	}
	return nil
}

func tryOpening(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func tryDraft(path string) error {
	path, err := resolve(path)
	if err != nil {
		return err
	}
	draft, err := drafts.create(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer drafts.remove(draft)
	return draft.Close()
}
