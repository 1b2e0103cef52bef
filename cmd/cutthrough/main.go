// Cutthrough predicts how fast a parallel program will run on a machine that nobody has built yet.
package main

import (
	"os"

	"github.com/cutthrough-sim/cutthrough/cmd/cutthrough/early"
	"github.com/cutthrough-sim/cutthrough/internal/cli"
)

func main() {
	early.Undo()
	os.Exit(cli.Main())
}
