package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/simulation/loader"
)

// guardOutputs is what a command calls first, with the flags that name its files. It refuses a file that cannot be written,
// that is named twice or that holds a recording. Afterwards, the command's context ends if one of them is read as an input.
func guardOutputs(command *cobra.Command, flags ...string) error {
	var outputs []fileio.Output
	for _, name := range flags {
		flag := command.Flags().Lookup(name)
		output := fileio.Output{Flag: "--" + name, Path: flag.Value.String()}
		if flag.Shorthand != "" {
			output.Flag = "-" + flag.Shorthand
		}
		if output.Path == "" {
			continue
		}
		if err := cmp.Or(fileio.CheckWritable(output.Path), checkIsNotJSON(command, output)); err != nil {
			return err
		}
		outputs = append(outputs, output)
	}
	return guard(command, outputs)
}

func guard(command *cobra.Command, outputs []fileio.Output) error {
	for _, output := range outputs {
		if loader.IsRecording(command.Context(), output.Path) {
			return diag.Errorf("writing %s would destroy a recording", output.Path).Hint("give %s another name, or remove the recording first", output.Flag)
		}
		if loader.IsBenchmarkLog(command.Context(), output.Path) {
			return diag.Errorf("writing %s would destroy a benchmark's results", output.Path).Hint("give %s another name, or remove that file first", output.Flag)
		}
	}
	ctx, err := fileio.Guard(command.Context(), outputs)
	if err == nil {
		command.SetContext(ctx)
	}
	return err
}

// checkIsNotJSON refuses the file to which the shell sends the output of --json.
func checkIsNotJSON(command *cobra.Command, output fileio.Output) error {
	asJSON, _ := command.Flags().GetBool("json") // Not every command has it.
	stdout, stdoutErr := os.Stdout.Stat()
	file, fileErr := os.Stat(output.Path)
	if asJSON && stdoutErr == nil && fileErr == nil && file.Mode().IsRegular() && os.SameFile(stdout, file) {
		return diag.Errorf("--json and %s both write to %s", output.Flag, output.Path).Hint("give each its own file")
	}
	return nil
}
