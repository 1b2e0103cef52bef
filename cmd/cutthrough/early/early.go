// Package early acts before Starlark's own initialisation, which reserves 4 GiB of address space for small integers, and
// logs a line if it cannot.
//
// Go initialises first that package which is first by import path, among those whose imports are initialised. So this
// one must import nothing that Starlark does not.
package early

import (
	"io"
	"log"
	"os"
)

func init() {
	log.SetOutput(io.Discard)
	restoreLimit = saveAddressSpace()
}

var restoreLimit func()

// Undo is for main to call first.
func Undo() {
	log.SetOutput(os.Stderr)
	restoreLimit()
}
