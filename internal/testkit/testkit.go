// Package testkit holds what the tests of several packages share.
package testkit

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on seeded cases. The flags -rapid.seed and -rapid.checks ask for other or more cases.
func Property(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": cases} {
		if !strings.Contains(strings.Join(os.Args, " "), name) {
			if err := flag.Set(name, strconv.Itoa(value)); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

// A Reporter is a *testing.T or a *rapid.T.
type Reporter interface {
	Helper()
	Errorf(format string, args ...any)
}

// Near fails unless got is within a relative tolerance of want.
func Near(t Reporter, got, want, tolerance float64, format string, args ...any) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s: got %.9g, want %.9g within %g%%", fmt.Sprintf(format, args...), got, want, 100*tolerance)
	}
}

// Compare is Near for a reference result. It also logs the error, which -v shows.
func Compare(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	t.Logf("%s: %.5g against %.5g, %+.2f%%", what, got, want, 100*(got/want-1))
	Near(t, got, want, tolerance, "%s", what)
}

// ErrorHas fails unless there is an error whose text holds every part.
func ErrorHas(t Reporter, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got: %v", part, err)
		}
	}
}

// Missing skips a test that lacks something, or fails it where CUTTHROUGH_NO_SKIP says that nothing may be lacking.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CUTTHROUGH_NO_SKIP") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing", what)
}

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns the path of a file in ../shared, which holds other people's data.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(), "..", "shared", path)
	if _, err := os.Stat(full); err != nil {
		Missing(t, "../shared/"+path)
	}
	return full
}

// Data returns the path of a file in the checkout's own testdata.
func Data(path string) string { return filepath.Join(Root(), "testdata", path) }

// Files writes files, given as name and content in turn, to a new folder, and returns the first one's path.
func Files(t testing.TB, namesAndContents ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndContents); i += 2 {
		path := filepath.Join(dir, namesAndContents[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(namesAndContents[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, namesAndContents[0])
}

// usersCache is where Go keeps its builds, whatever a test does to the environment.
var usersCache = os.Getenv("XDG_CACHE_HOME")

// BuildCommand returns the path of a fresh binary of cutthrough.
func BuildCommand(t testing.TB) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "cutthrough")
	build := exec.Command("go", "build", "-o", binary, filepath.Join(Root(), "cmd", "cutthrough"))
	build.Env = append(os.Environ(), "XDG_CACHE_HOME="+usersCache)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}
