package testkit

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// Fuzz gives a reader texts that grow from some seeds. It must take each, or refuse it with a place and a remedy.
func Fuzz(f *testing.F, read func(t *testing.T, text []byte) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		err := read(t, text)
		if problem, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || problem.Pos.File == "" || problem.Remedy == "" || err.Error() == "") {
			t.Errorf("no place or no remedy in: %v", err)
		}
	})
}

// Scratch returns a function that puts a text in a file, the same one each time.
func Scratch(f *testing.F) func(t *testing.T, text []byte) (path string) {
	file, err := os.Create(filepath.Join(f.TempDir(), "input"))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { file.Close() })
	return func(t *testing.T, text []byte) string {
		// Emptying the file first would have some file systems write it to disk each time.
		if _, err := file.WriteAt(text, 0); err != nil || file.Truncate(int64(len(text))) != nil {
			t.Fatal("cannot write the input:", err)
		}
		return file.Name()
	}
}

var largeRange = regexp.MustCompile(`\d\s*-\s*\d{4,7}\b|\b\d{4,7}\s*-\s*\d|-\s*\d{3}\S*\[`)

// SkipLargeRanges keeps a fuzzer fast. Ranges that pass the limit are quick, and stay.
func SkipLargeRanges(t *testing.T, text []byte) {
	if largeRange.Match(text) {
		t.Skip("a range may stand for very many names")
	}
}
