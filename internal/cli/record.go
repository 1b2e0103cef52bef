package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/cli/tracer"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func newRecord() *cobra.Command {
	var options tracer.Options
	var resume string
	command := &cobra.Command{
		Use:   "record -o FILE -- COMMAND...",
		Short: "Record a trace of a real MPI program, to replay on any simulated machine",
		Long: `Run a command that starts an MPI program, and write a trace of its MPI calls and of the time between them.
The program needs no change, but must be linked dynamically. Its output and its exit status pass through.

No file is overwritten: an earlier trace in FILE moves to FILE.earlier-1, and a FILE that is not a trace is refused.
If the command fails, an earlier trace stays, and what was recorded goes to FILE.failed-1.`,
		Example: `  cutthrough record -o app.trace -- mpirun -n 64 ./app
  cutthrough run archer2 app.trace --explain`,
		Args: func(_ *cobra.Command, args []string) error {
			if resume != "" && len(args) > 0 {
				return errors.New("--resume writes the trace of an earlier run, and takes no command")
			}
			if len(args) == 0 && resume == "" || options.Output == "" {
				return errors.New("record needs a file and a command, as in: cutthrough record -o app.trace -- mpirun -n 4 ./app")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			options.Command, options.Compiler = args, cmp.Or(options.Compiler, os.Getenv("MPICC"))
			options.Stdin, options.Stdout, options.Stderr = command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr()
			var result tracer.Result
			var err error
			if resume != "" {
				result, err = tracer.Resume(command.Context(), resume, options.Output)
			} else {
				result, err = tracer.Run(command.Context(), options)
			}
			if err == nil {
				printWarnings(command, result.Warnings)
				command.PrintErrf("Recorded %s from %s, and wrote %s (%s).\n", units.Count(result.Calls, "MPI call"), units.Count(result.Ranks, "rank"),
					diag.Printable(result.Path), units.Format(float64(result.Size), "B"))
			}
			if result.Status == 0 {
				return err
			}
			if err != nil {
				command.PrintErrln(err)
			}
			return exitStatus(result.Status)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&options.Output, "output", "o", "", "write the trace to `FILE`")
	flags.StringVar(&options.Compiler, "mpicc", "", "the C `COMPILER` wrapper of the program's MPI library (default: $MPICC, else one that matches the command)")
	flags.StringVar(&options.Folder, "dir", "", "a `FOLDER` that every node can write to, for each rank's temporary file (default: the folder of FILE)")
	flags.StringVar(&resume, "resume", "", "run nothing, and write the trace from the `FOLDER` that an interrupted record has left")
	return command
}
