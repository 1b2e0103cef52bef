package textfile

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const draftPrefix = ".cutthrough-"

// Write replaces a file whole or not at all. If ctx ends first, an earlier file stays as it was.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	if err := replace(ctx, path, write); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Reason(err))
	}
	return nil
}

// WriteString is Write for a text that is at hand.
func WriteString(ctx context.Context, path, text string) error {
	return Write(ctx, path, func(w io.Writer) error { _, err := io.WriteString(w, text); return err })
}

func replace(ctx context.Context, path string, write func(io.Writer) error) error {
	mode := os.FileMode(0o644)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return fill(device, write)
	} else if err == nil {
		mode = info.Mode()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(path), draftPrefix+"*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := cmp.Or(fill(draft, write), os.Chmod(draft.Name(), mode), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriter(file)
	return cmp.Or(write(buffered), buffered.Flush(), file.Close())
}

// RemoveDrafts clears a folder, as far as it can, of what Write leaves when its process is killed.
func RemoveDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
