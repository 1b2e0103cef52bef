package fileio

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestAFailedOrInterruptedWriteLeavesTheEarlierFileWhole(t *testing.T) {
	path := testkit.Files(t, "report.html", "earlier")
	ctx, interrupt := context.WithCancel(t.Context())
	for _, c := range []struct {
		after func() error
		want  string
	}{
		{func() error { return errors.New("disk full") }, "earlier"},
		{func() error { return nil }, strings.Repeat("x", 1e5)},
		{func() error { interrupt(); return nil }, strings.Repeat("x", 1e5)},
	} {
		before, _ := os.ReadFile(path)
		err := Write(ctx, path, func(w io.Writer) error {
			io.WriteString(w, strings.Repeat("x", 1e5+len(before)/1e5))
			return c.after()
		})
		got, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(filepath.Dir(path)); string(got) != c.want || len(files) != 1 || (err == nil) == (len(got) == len(before)) {
			t.Errorf("%d bytes in one of %d files, and %v", len(got), len(files), err)
		}
	}
}

func TestAbandonedDraftsAreRemoved(t *testing.T) {
	dir, set := t.TempDir(), draftSet{open: map[*os.File]bool{}}
	if _, err := set.create(dir); err != nil {
		t.Fatal(err)
	}
	set.abandon()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
