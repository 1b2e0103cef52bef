package simulation

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// Schema returns the JSON Schema of model files.
func Schema() config.Schema {
	workload := config.Schema{"$ref": "#/definitions/workload"}
	known := config.Schemas{"jobs": {"additionalProperties": workload}, "workload": {"allOf": []config.Schema{workload}}}
	known["modules"] = config.Schema{"additionalProperties": known.Of(model.Module{})}
	known["topology"] = config.OfKinds(known, topology.Kinds())
	known["network"] = config.OneOf(LevelNames())
	s := known.Of(model.Model{})
	s["$schema"], s["title"], s["type"], s["required"] = "http://json-schema.org/draft-07/schema#", "A Cutthrough model", "object", []string{"cutthrough"}
	s["definitions"] = config.Schema{"workload": config.OfKinds(known, WorkloadKinds())}
	delete(s, "pattern")
	return s
}

// Settable lists what --set may name in a merged tree, which may be nil: its params, and the keys of its kinds.
func Settable(tree *config.Node) []string {
	of := config.Schemas{}.Of
	paths := slices.Concat(tree.Get("params").Keys(), of(model.Machine{}).Paths("machine."), []string{"workload"})
	if kind := tree.Get("machine", "topology", "kind"); kind != nil && topology.Kinds()[kind.Text] != nil {
		paths = append(paths, of(topology.Kinds()[kind.Text]).Paths("machine.topology.")...)
	}
	if kind := tree.Get("workload", "kind"); kind != nil && WorkloadKinds()[kind.Text] != nil {
		paths = append(paths, of(WorkloadKinds()[kind.Text]).Paths("workload.")...)
	}
	return paths
}
