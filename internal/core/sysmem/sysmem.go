// Package sysmem says how much of it this process has and uses, and tells when it has run out.
package sysmem

import (
	"regexp"
	"runtime/metrics"
	"time"
)

// Total returns what the machine has, or what its control group allows. It is 0 where that is not known.
func Total() uint64 { return tightest(sharedLimits()).Bytes }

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
