package fileio

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestADepTrackerTiesNotesToContent(t *testing.T) {
	path := testkit.Files(t, "read", "one")
	missing := filepath.Join(filepath.Dir(path), "sought")
	write := func(path, text string) {
		if err := WriteString(t.Context(), path, text); err != nil {
			t.Fatal(err)
		}
	}
	var l DepTracker
	use := func() {
		if _, err := Read(l.Watch(t.Context()), path, diag.Pos{}, 10); err != nil {
			t.Fatal(err)
		}
		if _, err := Stat(l.Watch(t.Context()), missing); !os.IsNotExist(err) {
			t.Fatal(err)
		}
	}
	want := func(notes Contents, changed, after string) {
		t.Helper()
		if got := l.Changed(notes); got != changed {
			t.Errorf("after %s, %q has changed, want %q", after, got, changed)
		}
	}
	use()
	notes := l.Take()
	write(path, "one")
	want(notes, "", "saving the same text")
	write(path, "two")
	want(notes, path, "an edit")
	use()
	write(path, "one")
	torn := l.Take()
	want(torn, path, "an edit during use")
	write(missing, "")
	want(notes, missing, "making a file that was sought")
	if left := l.Take(); len(left) != 0 {
		t.Errorf("notes outlast Take: %v", left)
	}
}
