package worker

import (
	"bytes"
	"context"
	"encoding/gob"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == Command {
		log.Fatal(Serve(misbehave))
	}
	m.Run()
}

// misbehave does what a job's first input says, to the file that its second names.
func misbehave(ctx context.Context, job Job) (Product, error) {
	path := job.Inputs[1]
	_, missing := fileio.Stat(ctx, path)
	hold := func(megabytes int) {
		block := make([]byte, megabytes<<20)
		time.Sleep(200 * time.Millisecond)
		runtime.KeepAlive(block)
	}
	switch job.Inputs[0] {
	case "panic":
		go panic("on purpose")
		select {}
	case "spin":
		spin()
	case "large":
		hold(150)
	case "huge":
		for {
			hold(400)
		}
	case "garbage":
		for range 100 {
			garbage = make([]byte, 4<<20)
		}
	case "killed once":
		if missing == nil {
			break
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			return Product{}, err
		}
		fallthrough
	case "killed":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	}
	return Product{Output: []byte(job.Inputs[0])}, nil
}

var garbage []byte

func spin() {
	for start := time.Now(); time.Since(start) < time.Hour; {
	}
}

func statuses(t *testing.T, limits Limits, want map[string]string) {
	t.Helper()
	program, err := Self()
	if err != nil {
		t.Fatal(err)
	}
	var jobs []Job
	for _, action := range slices.Sorted(maps.Keys(want)) {
		jobs = append(jobs, Job{Run: space.Run{Inputs: []string{action, filepath.Join(t.TempDir(), "file")}}})
	}
	got := make([]Outcome, len(jobs))
	err = Pool{program, 2, limits}.Each(t.Context(), jobs, func(i int, outcome Outcome) error {
		got[i] = outcome
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, job := range jobs {
		action, outcome := job.Inputs[0], got[i]
		if text := outcome.Status + ": " + outcome.Reason + string(outcome.Output); !strings.HasPrefix(text, want[action]) {
			t.Errorf("%s gives %q, want %q", action, text, want[action])
		}
		if outcome.Read[job.Inputs[1]] == "" {
			t.Errorf("%s does not say what it read", action)
		}
	}
}

func TestAPointEndsOnlyItsOwnProcess(t *testing.T) {
	t.Parallel()
	statuses(t, Limits{Memory: 250 << 20}, map[string]string{
		"panic":       "failed: the simulator crashed: panic: on purpose",
		"huge":        "memory: ",
		"large":       "ok: large", // Only once it has the whole budget.
		"garbage":     "ok: garbage",
		"killed":      "lost: ",
		"killed once": "ok: killed once",
		"well":        "ok: well",
	})
}

func TestASpinningPointIsEnded(t *testing.T) {
	t.Parallel()
	statuses(t, Limits{Time: 2 * time.Second}, map[string]string{"spin": "timeout: it passed the time limit of 2 s", "well": "ok: well"})
}

func TestAWorkerEndsWithItsPool(t *testing.T) {
	t.Parallel()
	command := exec.CommandContext(t.Context(), os.Args[0], Command)
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(Job{Run: space.Run{Inputs: []string{"spin", "file"}}}); err != nil {
		t.Fatal(err)
	}
	command.Stdin = &request
	if err := command.Run(); err != nil {
		t.Error(err)
	}
}
