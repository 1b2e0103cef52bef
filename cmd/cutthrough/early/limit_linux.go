package early

import (
	"os"
	"syscall"
)

// saveAddressSpace keeps Starlark and the C library from taking much of a ulimit -v, or all that is left of it.
func saveAddressSpace() (restore func()) {
	const reservation = 4 << 30
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur >= 4*reservation {
		return func() {}
	}
	restartWithOneArena()
	// A process may always lower its soft limit, and raise it again. Meanwhile Starlark's reservation fails.
	_ = syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: min(limit.Cur, reservation), Max: limit.Max})
	return func() { _ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit) }
}

// restartWithOneArena is for a build that is linked with glibc, as go install makes it. Each thread would reserve 64 MiB
// that Go never uses, until there is no room to start another.
func restartWithOneArena() {
	// glibc reads this as 1. The odd spelling tells it from a user's own setting.
	const name, value = "MALLOC_ARENA_MAX", "0x01"
	switch os.Getenv(name) {
	case value:
		os.Unsetenv(name) // It is not for the programs that this one starts.
	case "":
		if program, err := os.Executable(); err == nil {
			os.Setenv(name, value)
			_ = syscall.Exec(program, os.Args, os.Environ()) // If that fails, this process goes on.
			os.Unsetenv(name)
		}
	}
}
