//go:build !linux

package memory

// processLimits returns none, since other systems do not hold a process to its ulimit on memory.
func processLimits() []Limit { return nil }
