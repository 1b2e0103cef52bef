package simulation

import (
	"context"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// checkMemory finds whether the workload's data fit in its hosts.
func (s *Simulation) checkMemory(context.Context) error {
	sized, ok := s.Workload.(workload.Sized)
	if !ok || s.Model.Machine.Node.Memory == 0 {
		return nil
	}
	if need := sized.Footprint(); need.Bytes > float64(s.Model.Machine.Node.Memory) {
		s.Findings = append(s.Findings, s.outOfMemory(s.Warnings, s.Fabric.Name(need.Host), need.What, need.Bytes))
	}
	return nil
}

// checkLargestMessage finds the least that any MPI program needs: room for one message.
func (s *Simulation) checkLargestMessage(result *Result, env *workload.Env) {
	_, isSized := s.Workload.(workload.Sized)
	env.Usage.MarkIf(isSized || env.LargestMessage > 0, usage.Capacity)
	if has := int64(s.Model.Machine.Node.Memory); has != 0 && env.LargestMessage > has && s.Findings == nil {
		result.Findings = append(result.Findings, s.outOfMemory(result.Warnings, "a host", "the largest message", float64(env.LargestMessage)))
	}
}

// outOfMemory returns a finding, and warns of it.
func (s *Simulation) outOfMemory(warnings *diag.Warnings, host, what string, bytes float64) workload.Finding {
	text := fmt.Sprintf("the job does not fit in memory: %s needs %s for %s, and has %s, so the real run would swap or fail",
		host, units.Format(bytes, "B"), what, units.Format(float64(s.Model.Machine.Node.Memory), "B"))
	warnings.Addf("%s", text)
	return workload.Finding{Kind: workload.OutOfMemory, Where: host, Text: text, Remedy: "more memory, or more hosts"}
}
