package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/summary"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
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
		Short: "Choose a pipeline's hosts, or a layout for training",
		Long: "Choose what the workload leaves auto. A pipeline's stages get the cheapest hosts that keep up for ever and meet the deadline.\n" +
			"A training step gets the fastest layout that fits in memory, and the next best are listed. FILE gets the choice, to be given\n" +
			"after the same inputs. If there is none, the exit status is 1 and nothing is written.\n\n" + inputHelp,
		Example: `  cutthrough map stap -o mapped.yaml
  cutthrough run stap mapped.yaml
  cutthrough map dgx-h100 llama3-70b --set nodes=128 -o layout.yaml`,
		Args: needsInput,
		RunE: f.run,
	}
	f.addTo(command)
	command.Flags().StringVarP(&f.output, "output", "o", "", "write the choice to `FILE`")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print the mapping and its margins, or the ranked layouts, as JSON")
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
	warnings := s.Warnings.Clone().Texts
	switch m, l := s.Mapping, s.Layouts; {
	case m != nil:
		return f.present(command, "Hosts for a pipeline's stages", m.Keys, summary.OfMapping(m), warnings, struct {
			Format int `json:"format"`
			*workload.Mapping
			Warnings []string `json:"warnings"`
		}{result.Format, m, warnings})
	case l != nil && l.Fitting == 0:
		return fmt.Errorf("none of the %s for %s fits in memory: the smallest, %s, needs %s on a GPU\n  add nodes, or leave more of the layout auto",
			units.Count(l.Candidates, "layout"), units.Count(l.GPUs, "GPU"), l.Ranked[0].Text, units.Format(l.Ranked[0].PeakMemory, "B"))
	case l != nil:
		return f.present(command, "A layout for "+units.Count(l.GPUs, "GPU"), l.Keys, summary.OfLayouts(l), warnings, struct {
			Format int `json:"format"`
			*workload.Layouts
			Warnings []string `json:"warnings"`
		}{result.Format, l, warnings})
	}
	return cmp.Or(s.CheckHasWorkload(), error(s.Model.At("workload").Errorf("the workload leaves nothing to choose").
		Hint("give a pipeline's stage hosts: auto, or a training step tp: auto and the like, and leave out any earlier choice; see: cutthrough examples stap, or llama3-70b")))
}

// present writes the workload's chosen keys to the output, and prints the document or the JSON.
func (f *mapFlags) present(command *cobra.Command, title string, keys *config.Node, document summary.Document, warnings []string, asJSON any) error {
	if f.output != "" {
		text, err := config.Format(config.NewMapping(keys.Pos).With(config.NewScalar(strconv.Itoa(model.Version), keys.Pos), "cutthrough").With(keys, "workload"))
		if err == nil {
			err = fileio.WriteString(command.Context(), f.output, "# "+title+", chosen by cutthrough map. Give this file after the inputs that it was made for.\n"+text)
		}
		if err != nil {
			return err
		}
	}
	return present(command, asJSON, warnings, f.asJSON, func() string {
		text := render(document)
		if f.output != "" {
			text += "\nWrote " + diag.Printable(f.output) + ".\n"
		}
		return text
	})
}
