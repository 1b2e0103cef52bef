package sysmem

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// processLimits returns the limits that ulimit has set.
func processLimits() (limits []Limit) {
	var addressPages, dataPages, other uint64
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &addressPages, &other, &other, &other, &other, &dataPages) // Without them the room is overstated.
	}
	for _, kind := range []struct {
		resource int
		pages    uint64
		what     string
	}{
		{syscall.RLIMIT_AS, addressPages, "of address space that ulimit -v allows"},
		{syscall.RLIMIT_DATA, dataPages, "that ulimit -d allows"},
	} {
		var set syscall.Rlimit
		if syscall.Getrlimit(kind.resource, &set) != nil || set.Cur > math.MaxInt64 {
			continue
		}
		// Go reserves much that it never uses, and that counts too. The heap has taken one arena, which it may fill.
		const arena = 64 << 20
		taken := min(kind.pages*uint64(os.Getpagesize()), set.Cur)
		limits = append(limits, Limit{set.Cur - taken + arena, set.Cur, kind.what, "raise that limit"})
	}
	return limits
}
