package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/summary"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type mapFlags struct {
	inputFlags
	output string
	asJSON bool
}

func newMap() *cobra.Command {
	var f mapFlags
	command := &cobra.Command{
		Use:   "map INPUT... -o FILE",
		Short: "Choose the cheapest hosts for a pipeline's stages",
		Long: "Choose hosts for each stage whose own are auto: the cheapest that keep up for ever and meet the deadline. FILE gets the mapping,\n" +
			"to be given after the same inputs. If there is none, the exit status is 1 and nothing is written.\n\n" + inputHelp,
		Example: `  cutthrough map stap -o mapped.yaml
  cutthrough run stap mapped.yaml`,
		Args: needsInput,
		RunE: f.run,
	}
	f.addTo(command)
	command.Flags().StringVarP(&f.output, "output", "o", "", "write the mapping to `FILE`")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print the mapping and its margins as JSON")
	return command
}

func (f *mapFlags) run(command *cobra.Command, args []string) error {
	if err := guardOutputs(command, "output"); err != nil {
		return err
	}
	s, err := f.loadSimulation(command, args)
	if err != nil {
		return err
	}
	if s.Mapping == nil {
		return cmp.Or(s.CheckHasWorkload(), error(s.Model.At("workload").Errorf("the workload leaves nothing to choose").
			Hint("give a pipeline's stage hosts: auto, and leave out any earlier mapping; see: cutthrough examples stap")))
	}
	if f.output != "" {
		text, err := formatMapping(s.Mapping)
		if err == nil {
			err = fileio.WriteString(command.Context(), f.output, text)
		}
		if err != nil {
			return err
		}
	}
	warnings := s.Warnings.Clone().Texts
	found := struct {
		Format int `json:"format"`
		*workload.Mapping
		Warnings []string `json:"warnings"`
	}{result.Format, s.Mapping, warnings}
	return present(command, found, warnings, f.asJSON, func() string {
		text := render(summary.OfMapping(s.Mapping))
		if f.output != "" {
			text += "\nWrote " + diag.Printable(f.output) + ".\n"
		}
		return text
	})
}

func formatMapping(m *workload.Mapping) (string, error) {
	at := m.Keys.Pos
	text, err := config.Format(config.NewMapping(at).With(config.NewScalar(strconv.Itoa(model.Version), at), "cutthrough").With(m.Keys, "workload"))
	return "# Hosts for a pipeline's stages, chosen by cutthrough map. Give this file after the inputs that it was made for.\n" + text, err
}
