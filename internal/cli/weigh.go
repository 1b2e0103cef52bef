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
		Short: "Find which machine gives the most performance for its money, at each volume",
		Long: "Run a workload on each machine. Give its performance for a dollar, in times the first machine's, against the number\n" +
			"of machines built; the volumes at which it wins; and those at which it meets the goal. --set applies to all of them.",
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
			result, err := weigh.Run(command.Context(), args[0], args[1:], input.options(command), goal, func(done float64) { bar.showWith("of the machines", done) })
			bar.clear()
			if err != nil {
				return err
			}
			return present(command, result, result.Warnings, asJSON, result.String)
		},
	}
	input.addTo(command)
	command.Flags().Float64Var(&goal, "goal", 100, "how many `TIMES` the first machine's performance for a dollar the others should give")
	command.Flags().BoolVar(&asJSON, "json", false, "print as JSON")
	return command
}
