//go:build !linux

package cli

// supervise leaves the command to this process. Other systems swap rather than refuse memory, so watchMemory is enough.
func supervise() (status int, hasRun bool) { return 0, false }
