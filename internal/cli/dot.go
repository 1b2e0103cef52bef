package cli

import (
	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

func newDOT() *cobra.Command {
	var input inputFlags
	var output string
	command := &cobra.Command{
		Use:   "dot INPUT... [-o FILE]",
		Short: "Write a machine's cabling for Graphviz",
		Long:  "Write a machine's hosts, switches and cables in Graphviz's DOT. Cutthrough can read the file back as an INPUT.\n\n" + inputHelp,
		Example: `  cutthrough dot hpsc | dot -Tsvg > hpsc.svg
  cutthrough dot fabric.txt -o fabric.dot`,
		Args: needsInput,
		RunE: func(command *cobra.Command, args []string) error {
			if err := guardOutputs(command, "output"); err != nil {
				return err
			}
			s, err := input.loadSimulation(command, args)
			if err != nil {
				return err
			}
			if s.Fabric.HasZones() {
				return s.Model.Machine.At("topology").Errorf("a network of zones has routes, but no cabling to draw").Hint("see its links' loads in: cutthrough run --report")
			}
			printWarnings(command, s.Warnings.Texts)
			if output == "" {
				return s.Fabric.WriteDOT(command.OutOrStdout())
			}
			return fileio.Write(command.Context(), output, s.Fabric.WriteDOT)
		},
	}
	input.addTo(command)
	command.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write (default: stdout)")
	return command
}
