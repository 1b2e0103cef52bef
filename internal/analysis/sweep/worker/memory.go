package worker

import (
	"os"
	"runtime/debug"

	"github.com/cutthrough-sim/cutthrough/internal/core/sysmem"
)

const (
	// LeastMemory is the smallest share that a worker gets.
	LeastMemory = 64 << 20
	// exitMemory is the status of a worker that has exceeded its share. Go's own for a crash is 2.
	exitMemory = 9
	// The collector holds the heap to this many tenths of a share if it can, so garbage does not count against a point.
	softTenths = 9
)

// defaultBudget returns three quarters of the room that the tightest limit leaves.
func defaultBudget() int64 { return max(int64(sysmem.Tightest().Room/4*3), LeastMemory) }

// memoryShare returns the memory that this worker may use, which the pool passes in GOMEMLIMIT.
func memoryShare() uint64 { return uint64(debug.SetMemoryLimit(-1)) / softTenths * 10 }

// watchMemory ends the process once it exceeds its share.
func watchMemory(share uint64) {
	sysmem.AwaitUse(share)
	os.Exit(exitMemory)
}

// releaseMemory keeps what a large point has left from counting against the next.
func releaseMemory(share uint64) {
	if sysmem.InUse() > max(share/10, LeastMemory/2) {
		debug.FreeOSMemory()
	}
}
