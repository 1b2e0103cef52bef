package sched_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// A core with preemptible work looks idle, so IdlestCore would lend it out, and Preempt would then overwrite that booking.
func TestCanPreemptKnowsWhoBorrowsCores(t *testing.T) {
	known := map[string]int{
		"network/nic": 2, // the protocol stack, and programmed I/O on a bus
		// Two are the arbiter's. The third is the overhead for each byte on a routed network, which CanPreempt does not rule out.
		"network/level/loggp": 3,
	}
	tree, found := os.DirFS(filepath.Join(testkit.Root(), "internal")), map[string]int{}
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		if calls := strings.Count(string(text), ".IdlestCore("); calls > 0 {
			found[path.Dir(name)] += calls
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(found, known) {
		t.Errorf("IdlestCore is called in %v, not %v: make CanPreempt false wherever a new call can happen, and then list the call here", found, known)
	}
}
