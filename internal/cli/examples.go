package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/library"
)

type example struct {
	Name string `json:"name"`
	// Kind is "example" for a machine with a workload, or else "machine" or "workload".
	Kind        string `json:"kind"`
	Description string `json:"description"`
	Text        string `json:"text,omitempty"`
}

func newExamples() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "examples [NAME]",
		Short: "List the built-in machines and examples, or print one to start from",
		Example: `  cutthrough examples
  cutthrough examples fat-tree > mine.yaml`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: library.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 {
				e, err := readExample(args[0])
				if err != nil {
					return err
				}
				return present(command, e, nil, asJSON, func() string { return e.Text })
			}
			var all []example
			for _, name := range library.Names() {
				e, err := readExample(name)
				if err != nil {
					return err
				}
				e.Text = ""
				all = append(all, e)
			}
			return present(command, all, nil, asJSON, func() string { return listExamples(all) })
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print as JSON")
	return command
}

func readExample(name string) (example, error) {
	text, found := library.Read(name)
	if !found {
		return example{}, diag.Errorf("there is no built-in %q", name).Hint("%s", diag.Suggest(name, library.Names()))
	}
	tree, err := config.Parse(text, name, "")
	if err != nil {
		return example{}, err
	}
	e := example{name, "example", tree.Get("description").Text, string(text)}
	switch {
	case isCard(tree):
		e.Kind = "card"
	case tree.Get("workload") == nil:
		e.Kind = "machine"
	case tree.Get("machine") == nil && tree.Get("include") == nil:
		e.Kind = "workload"
	}
	return e, nil
}

// isCard reports whether a model gives a GPU, and no machine to put it in.
func isCard(tree *config.Node) bool {
	return tree.Get("machine", "topology") == nil && tree.Get("machine", "node", "accelerator", "gpu") != nil
}

func listExamples(all []example) (text string) {
	for _, section := range [][]string{
		{"example", "Complete examples. Run one with: cutthrough run NAME"},
		{"machine", "Machines. Run a workload on one with: cutthrough run NAME WORKLOAD"},
		{"card", "GPUs. Put them in a machine, in place of any cards that it has, with: cutthrough run MACHINE NAME WORKLOAD"},
		{"workload", "Workloads. Run one on a machine with: cutthrough run MACHINE NAME"},
	} {
		var rows [][]string
		for _, e := range all {
			if e.Kind == section[0] {
				rows = append(rows, []string{e.Name, e.Description})
			}
		}
		text += fmt.Sprintf("%s\n%s\n", section[1], columns(rows))
	}
	return text + "To start a model of your own: cutthrough examples NAME > mine.yaml\n"
}
