package sysmem

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/KimMachineGun/automemlimit/memlimit"
	system "github.com/pbnjay/memory"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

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

// sharedLimits returns those that are known, of the limits that this process shares with others.
func sharedLimits() (limits []Limit) {
	if total := system.TotalMemory(); total > 0 {
		limits = append(limits, Limit{total, total, "that this machine has", "use a machine with more"})
	}
	if allowed, err := memlimit.FromCgroup(); err == nil && allowed > 0 {
		limits = append(limits, Limit{allowed, allowed, "that its control group allows", "give the job or the container more"})
	}
	return limits
}

const useLess = "try fewer hosts or ranks, or a cheaper --network level"

// Exhausted returns the line that tells a user that the limit has been reached.
func (l Limit) Exhausted() string {
	return fmt.Sprintf("out of memory: this needs more than the %s %s; %s, or %s", units.Format(float64(l.Bytes), "B"), l.What, l.Remedy, useLess)
}

// Killed returns the line for a process that was killed. The kernel does that when a limit that it shares is reached.
func Killed() string {
	l := tightest(sharedLimits())
	return fmt.Sprintf("killed, most likely for lack of memory, in the %s %s; %s, or %s", units.Format(float64(l.Bytes), "B"), l.What, l.Remedy, useLess)
}
