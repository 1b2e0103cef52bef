package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/weigh"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

func newWeigh() *cobra.Command {
	var input inputFlags
	var asJSON bool
	var goal float64
	command := &cobra.Command{
		Use:   "weigh WORKLOAD MACHINE MACHINE...",
		Short: "Find which machine gives the most performance per dollar, at each production volume",
		Long: "Run a workload on each machine, and show each machine's performance per dollar relative to the first machine's.\n" +
			"Initial costs are shared among the machines built, so the table also shows the production volumes at which each\n" +
			"machine is the best, and at which it meets --goal. --set applies to every machine.",
		Example:           "  cutthrough weigh gravity pc pc-gpu pc-fpga pc-structured-asic pc-asic",
		ValidArgsFunction: completeInput,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 3 {
				return errors.New("weigh needs a workload and at least two machines, as in: cutthrough weigh gravity pc pc-gpu")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if !(goal > 0) || math.IsInf(goal, 0) {
				return diag.Errorf("--goal %g is not a number above zero", goal).Hint("try --goal 10")
			}
			bar := newProgressBar()
			result, err := weigh.Run(command.Context(), args[0], args[1:], input.options(command), goal, func(done float64) { bar.show("of the machines", done) })
			bar.clear()
			if err != nil {
				return err
			}
			return present(command, result, result.Warnings, asJSON, result.String)
		},
	}
	input.addTo(command)
	command.Flags().Float64Var(&goal, "goal", 100, "the target performance per dollar, as a `MULTIPLE` of the first machine's")
	command.Flags().BoolVar(&asJSON, "json", false, "print as JSON")
	return command
}
