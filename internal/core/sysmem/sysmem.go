// Package sysmem says how much memory this process has and uses, and tells when it has run out.
package sysmem

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	system "github.com/pbnjay/memory"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// Total returns what the machine has, or what its control group allows. It is 0 where that is not known.
func Total() uint64 { return tightest(sharedLimits()).Bytes }

// InUse returns the bytes that the Go runtime holds, less its free heap.
func InUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64()
}

// AwaitUse returns once more than so many bytes are in use. It looks every 10 ms.
func AwaitUse(bytes uint64) {
	for range time.Tick(10 * time.Millisecond) {
		if InUse() > bytes {
			return
		}
	}
}

// IsCauseOfCrash reports whether what Go printed as it ended a process says that the system refused it memory.
func IsCauseOfCrash(output []byte) bool {
	const refusals = `(?m)^fatal error: .*(out of memory|cannot allocate memory|failed to reserve)|^runtime/cgo: (pthread_create failed|out of memory)`
	return regexp.MustCompile(refusals).Match(output)
}

// A Limit is something that bounds the memory of this process.
type Limit struct {
	// Room is how much InUse may reach. Bytes is the limit itself, which may count other things too.
	Room, Bytes uint64
	// What says whose limit it is, and Remedy how to get more.
	What, Remedy string
}

// Tightest returns the limit that leaves the least room.
func Tightest() Limit {
	return tightest(append(sharedLimits(), processLimits()...))
}

func tightest(limits []Limit) Limit {
	if len(limits) == 0 {
		return Limit{Room: math.MaxInt64}
	}
	return slices.MinFunc(limits, func(a, b Limit) int { return cmp.Compare(a.Room, b.Room) })
}

// sharedLimits returns the known limits that this process shares with others.
func sharedLimits() (limits []Limit) {
	if total := system.TotalMemory(); total > 0 {
		limits = append(limits, Limit{total, total, "that this machine has", "use a machine with more memory"})
	}
	if allowed, err := memlimit.FromCgroup(); err == nil && allowed > 0 {
		limits = append(limits, Limit{allowed, allowed, "that its control group allows", "give the job or the container more memory"})
	}
	return limits
}

const useLess = "try fewer hosts or ranks, or a cheaper --network level"

// Exhausted returns the line that tells a user that the limit has been reached.
func (l Limit) Exhausted() string {
	return fmt.Sprintf("out of memory: this needs more than the %s %s; %s, or %s", units.Format(float64(l.Bytes), "B"), l.What, l.Remedy, useLess)
}

// Killed returns the line for a process that was killed. The system does that when a shared limit is reached.
func Killed() string {
	l := tightest(sharedLimits())
	return fmt.Sprintf("killed, most likely for lack of memory, within the %s %s; %s, or %s", units.Format(float64(l.Bytes), "B"), l.What, l.Remedy, useLess)
}
