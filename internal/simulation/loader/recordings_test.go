package loader

import (
	"path/filepath"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestEveryFileOfAnOTF2ArchiveIsARecording(t *testing.T) {
	dir := filepath.Dir(testkit.Files(t, "a.otf2", "\x03\x42OTF2\x00", "a.def", "\x03\x42", "a/0.evt", "\x03\x42", "a.html", "<html>", "b.def", "EXPORTS"))
	for name, want := range map[string]bool{"a.otf2": true, "a.def": true, "a/0.evt": true, "a.html": false, "b.def": false, "absent": false} {
		if IsRecording(t.Context(), filepath.Join(dir, name)) != want {
			t.Errorf("%s is a recording: want %v", name, want)
		}
	}
}
