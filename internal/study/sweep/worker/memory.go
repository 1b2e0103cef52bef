package worker

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

const (
	// LeastMemory is the smallest share that a worker gets.
	LeastMemory = 64 << 20
	// exitMemory is the status of a worker that has passed its share. Go's own for a crash is 2.
	exitMemory = 9
	// The collector holds the heap to this part of a share if it can, so garbage does not count against a point.
	softTenths = 9
)

// UsualMemory returns three quarters of what the machine has, or of what its control group allows.
func UsualMemory() int64 {
	total := memory.TotalMemory()
	if allowed, err := memlimit.FromCgroup(); err == nil && allowed > 0 {
		total = min(total, allowed)
	}
	return max(int64(total/4*3), LeastMemory)
}

// share returns the memory that this worker may use, which the pool has told by GOMEMLIMIT.
func share() uint64 { return uint64(debug.SetMemoryLimit(-1)) / softTenths * 10 }

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64()
}

// watchMemory ends the process once it passes its share.
func watchMemory(share uint64) {
	for range time.Tick(10 * time.Millisecond) {
		if memoryInUse() > share {
			os.Exit(exitMemory)
		}
	}
}

// clearAway keeps what a large point has left from counting against the next.
func clearAway(share uint64) {
	if memoryInUse() > max(share/10, LeastMemory/2) {
		debug.FreeOSMemory()
	}
}
