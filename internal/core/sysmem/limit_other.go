//go:build !linux

package sysmem

// processLimits returns none, since other systems do not hold a process to its ulimit on memory.
func processLimits() []Limit { return nil }
