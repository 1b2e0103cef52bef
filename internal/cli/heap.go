package cli

import (
	"os"
	"runtime/debug"

	"github.com/cutthrough-sim/cutthrough/internal/core/sysmem"
)

const (
	// gcPercent trades memory for time: collecting while a large machine is built frees little.
	gcPercent = 400
	// readingGCPercent is for a command that only reads its inputs, which leaves much garbage.
	readingGCPercent = 100
	// Garbage alone may fill softLimitPercent of the memory, since the collector works harder only from there.
	softLimitPercent = 85
)

// tuneCollector sets how rare collections are, unless the user has set GOGC. A memory limit still brings them forward.
func tuneCollector(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// watchMemory has the collector keep within the tightest limit if it can. Otherwise it ends the process just short of the
// limit, before the system begins to swap or kills the whole job. A user's own GOMEMLIMIT takes the place of both.
func watchMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	limit := sysmem.Tightest()
	debug.SetMemoryLimit(int64(limit.Room / 100 * softLimitPercent))
	go func() {
		sysmem.AwaitUse(limit.Room / 100 * 95)
		exitNow(limit.Exhausted())
	}()
}
