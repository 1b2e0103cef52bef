package worker

import (
	"os"
	"runtime/debug"

	"github.com/cutthrough-sim/cutthrough/internal/core/sysmem"
)

const (
	// LeastMemory is the smallest share that a worker gets.
	LeastMemory = 64 << 20
	// exitMemory is the status of a worker that has passed its share. Go's own for a crash is 2.
	exitMemory = 9
	// The collector holds the heap to this part of a share if it can, so garbage does not count against a point.
	softTenths = 9
)

// usualMemory returns three quarters of the room that the tightest limit leaves.
func usualMemory() int64 { return max(int64(sysmem.Tightest().Room/4*3), LeastMemory) }

// share returns the memory that this worker may use, which the pool has told by GOMEMLIMIT.
func share() uint64 { return uint64(debug.SetMemoryLimit(-1)) / softTenths * 10 }

// watchMemory ends the process once it passes its share.
func watchMemory(share uint64) {
	sysmem.AwaitUse(share)
	os.Exit(exitMemory)
}

// clearAway keeps what a large point has left from counting against the next.
func clearAway(share uint64) {
	if sysmem.InUse() > max(share/10, LeastMemory/2) {
		debug.FreeOSMemory()
	}
}
