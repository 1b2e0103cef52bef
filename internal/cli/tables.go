package cli

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

func newTables() *cobra.Command {
	var input inputFlags
	var output string
	command := &cobra.Command{
		Use:   "tables INPUT... -o FILE",
		Short: "Export a pipeline's transmit and receive tables",
		Long: "Export the transmit and receive tables of a pipeline or tables workload. FILE's extension picks the format:\n" +
			".yaml for a tables workload, .csv for a spreadsheet, .h for a C header. The first two run as the\n" +
			"pipeline does, and can be edited and run again.\n\n" + inputHelp,
		Example: `  cutthrough tables hpsc -o tables.csv
  cutthrough run hpsc tables.csv`,
		Args: needsInput,
		RunE: func(command *cobra.Command, args []string) error {
			export := tables.Exporters[strings.ToLower(filepath.Ext(output))]
			if export == nil {
				return diag.Errorf("cannot tell what to write from -o %q", output).Hint("name a file that ends in .yaml, .csv or .h")
			}
			if err := guardOutputs(command, "output"); err != nil {
				return err
			}
			s, err := input.loadSimulation(command, args)
			if err != nil {
				return err
			}
			holder, ok := s.Workload.(tables.Provider)
			if !ok {
				return s.Model.At("workload").Errorf("only a pipeline or tables workload has tables").Hint("see: cutthrough examples hpsc")
			}
			printWarnings(command, s.Warnings.Texts)
			if err := fileio.Write(command.Context(), output, func(w io.Writer) error { return export(holder.Tables(), w) }); err != nil {
				return err
			}
			command.PrintErrf("Wrote %s: %s.\n", diag.Printable(output), holder.Tables().Describe())
			return nil
		},
	}
	input.addTo(command)
	command.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write")
	return command
}
