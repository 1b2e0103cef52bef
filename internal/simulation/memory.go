package simulation

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// checkMemory finds whether the workload's data fit in its hosts.
func (s *Simulation) checkMemory(context.Context) error {
	sized, ok := s.Workload.(workload.Sized)
	if !ok || !slices.ContainsFunc(s.Model.Machine.AllNodes(), func(n *model.Node) bool { return n.Memory != 0 || accel.HasGPUs(n.Accelerator) }) {
		return nil
	}
	need := sized.Footprint()
	fullest, fill := int32(0), 1.0
	for _, host := range slices.Sorted(maps.Keys(need)) {
		if share := workload.Ratio(need[host].Bytes, roomFor(need[host], s.Nodes.Of(host))); share > fill {
			fullest, fill = host, share
		}
	}
	if fill > 1 {
		s.Findings = append(s.Findings, outOfMemory(s.Warnings, s.Fabric.Name(fullest), s.Nodes.Of(fullest), need[fullest]))
	}
	return nil
}

// roomFor returns the capacity of the memory that some data lie in, or 0 if it is not stated.
func roomFor(held workload.Held, node *model.Node) float64 {
	if held.IsOnGPU {
		return float64(node.Accelerator.Memory)
	}
	return float64(node.Memory)
}

// checkLargestMessage finds the least that any MPI program needs: room for one message.
func (s *Simulation) checkLargestMessage(result *Result, env *workload.Env) {
	_, isSized := s.Workload.(workload.Sized)
	env.Usage.MarkIf(isSized || env.LargestMessage > 0, usage.Capacity)
	if over := env.Oversize; over.Node != nil && s.Findings == nil {
		host := "a host" + clause(over.Node.Kind != "", " of the kind %s", over.Node.Kind)
		result.Findings = append(result.Findings, outOfMemory(result.Warnings, host, over.Node, workload.Held{Bytes: float64(over.Bytes), What: "the largest message"}))
	}
}

// outOfMemory returns a finding, and warns of it.
func outOfMemory(warnings *diag.Warnings, host string, node *model.Node, held workload.Held) workload.Finding {
	text := fmt.Sprintf("the job does not fit in memory: %s needs %s for %s, and has %s, so the real run would swap or fail",
		clause(held.IsOnGPU, "a GPU of ")+host, units.Format(held.Bytes, "B"), held.What, units.Format(roomFor(held, node), "B"))
	warnings.Addf("%s", text)
	return workload.Finding{Kind: workload.OutOfMemory, Where: host, Text: text, Remedy: "more memory, or more hosts"}
}
