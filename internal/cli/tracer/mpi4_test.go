//go:build linux

package tracer_test

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func checkPart(t *testing.T, m mpi, program, part string, messages int64) *cutthrough.Result {
	t.Helper()
	r, _ := trace(t, m.run(t, 3, program, part))
	result := replay(t, r, "packet", "machine.mpi.eager_limit=0")
	if result.Messages != messages || result.Bytes != 400*messages || r.Warnings != nil || len(result.Warnings) > 0 {
		t.Errorf("%s: got %d messages of %d B, and the warnings %q and %q", part, result.Messages, result.Bytes, r.Warnings, result.Warnings)
	}
	return result
}

func TestPersistentCollectives(t *testing.T) {
	underBoth(t, func(t *testing.T, m mpi) { checkPart(t, m, m.build(t, "mpi4.c"), "persistent", 10) })
}

// MPICH sets no status for it.
func TestIsendrecvWithWildcards(t *testing.T) {
	checkPart(t, mpich, mpich.build(t, "mpi4.c"), "isendrecv", 9)
}

func TestSessions(t *testing.T) {
	program := mpich.build(t, "mpi4.c")
	for _, part := range []string{"only_session", "session"} {
		testkit.Near(t, checkPart(t, mpich, program, part, 3).Seconds, 0.02, 0.25, "%s: the time", part)
	}
}

func TestWaitingForABufferIsNotComputing(t *testing.T) {
	underBoth(t, func(t *testing.T, m mpi) {
		r, _ := trace(t, m.run(t, 3, m.build(t, "mpi4.c"), "flush"))
		testkit.Near(t, cutthrough.Check(load(t, r, "flow")).Trace.Compute, 0.05, 0.2, "the computing")
		checkWarns(t, r, "MPI_Buffer_detach (1 call")
	})
}
