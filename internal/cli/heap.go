package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/cutthrough-sim/cutthrough/internal/core/sysmem"
)

// firstPercent puts the first collection at 384 MiB, since Go makes it at 4 MiB for each 100 percent.
const firstPercent = 9600

// delayFirstCollection spares the collections while a large machine is built, which find nothing and take a third of a
// short run's time. A limit on memory brings the first one forward. It leaves a user's own settings alone.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, debug.SetGCPercent(firstPercent))
}

// watchMemory has the collector keep within the tightest limit if it can. Otherwise it ends the process just short of the
// limit, before the system begins to swap or kills the whole job. A user's own GOMEMLIMIT takes the place of both.
func watchMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	limit := sysmem.Tightest()
	debug.SetMemoryLimit(int64(limit.Room / 100 * 85))
	go func() {
		sysmem.AwaitUse(limit.Room / 100 * 95)
		exitNow(limit.Exhausted())
	}()
}
