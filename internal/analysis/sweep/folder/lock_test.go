package folder

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestWithoutLocksAFolderHasOneOwnerAtATime(t *testing.T) {
	f := Attach(t.TempDir(), worker.Pool{})
	unlock, err := f.lockByOwnerFile()
	if err != nil {
		t.Fatal(err)
	}
	_, err = f.lockByOwnerFile()
	testkit.ErrorHas(t, err, "another sweep is writing", "remove "+f.Path(ownerFile))
	if err := unlock(); err != nil || exists(f.Path(ownerFile)) {
		t.Fatalf("the owner's file stays: %v", err)
	}

	ended := exec.Command(os.Args[0], "-test.run=^$")
	host, _ := os.Hostname()
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		owner
		silent time.Duration
		isDead bool
	}{
		"a process here that has ended":    {owner{host, ended.Process.Pid}, 0, true},
		"a process elsewhere":              {owner{"another " + host, ended.Process.Pid}, heartbeat, false},
		"a process elsewhere, long silent": {owner{"another " + host, 1}, 2 * ownerTimeout, true},
	} {
		touched := time.Now().Add(-c.silent)
		if WriteJSON(t.Context(), f.Path(ownerFile), c.owner) != nil || os.Chtimes(f.Path(ownerFile), touched, touched) != nil {
			t.Fatal("cannot write the owner's file")
		}
		unlock, err := f.lockByOwnerFile()
		if (err == nil) != c.isDead {
			t.Errorf("after %s: %v", name, err)
		}
		if err == nil {
			unlock()
		}
	}
}
