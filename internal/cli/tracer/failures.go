package tracer

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// findRankError returns the error that a rank has reported by leaving a file, if any has.
func findRankError(folder string, c *command, cc *compiler) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		switch kind, isTrouble := strings.CutSuffix(entry.Name(), ".trouble"); {
		case !isTrouble:
		case kind == "mismatch":
			library, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
			return mismatchError("the program", strings.Join(strings.Fields(string(library)), " "), cc)
		case kind == "twice" && c.launcher.family != "" && c.launcher.family != cc.family:
			return diag.Errorf("%s belongs to %s and the program to %s, so each process ran as a job of its own", c.launcher.word, c.launcher.family, cc.family).
				Hint("use the launcher of the program's MPI")
		case kind == "twice":
			return diag.Errorf("the command ran more than one MPI job, and a trace holds one").
				Hint("record each job separately. If it should be one job, the launcher does not suit the program's MPI: srun may need --mpi=pmix or --mpi=pmi2")
		default:
			number, _ := strconv.Atoi(strings.TrimPrefix(kind, "errno-"))
			return fmt.Errorf("no trace was written: a rank could not record in %s: %w\n   make room there, or name another folder with --dir",
				filepath.Dir(folder), syscall.Errno(number))
		}
	}
	return err
}

func mismatchError(program, library string, cc *compiler) error {
	return diag.Errorf("%s uses %s, but %s belongs to %s", program, library, cc.path, cc.family).Hint("name the compiler of the program's MPI with --mpicc")
}
