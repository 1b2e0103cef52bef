// Package memory says how much of it this process has and uses.
package memory

import (
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
	system "github.com/pbnjay/memory"
)

// Total returns what the machine has, or what its control group allows. It is 0 where that is not known.
func Total() uint64 {
	total := system.TotalMemory()
	if allowed, err := memlimit.FromCgroup(); err == nil && allowed > 0 {
		total = min(total, allowed)
	}
	return total
}

func InUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64()
}
