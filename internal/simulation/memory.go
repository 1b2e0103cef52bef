package simulation

import (
	"context"
	"fmt"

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
		s.Findings = append(s.Findings, s.outOfMemory(s.Fabric.Name(need.Host), need.What, need.Bytes))
		s.Warnings.Addf("%s", s.Findings[len(s.Findings)-1].Text)
	}
	return nil
}

// checkLargestMessage finds the least that any MPI program needs: room for one message.
func (s *Simulation) checkLargestMessage(result *Result, env *workload.Env) {
	_, isSized := s.Workload.(workload.Sized)
	env.Usage.MarkIf(isSized || env.LargestMessage > 0, usage.Capacity)
	if has := int64(s.Model.Machine.Node.Memory); has != 0 && env.LargestMessage > has && s.Findings == nil {
		finding := s.outOfMemory("a host", "the largest message", float64(env.LargestMessage))
		result.Findings = append(result.Findings, finding)
		result.Warnings.Addf("%s", finding.Text)
	}
}

func (s *Simulation) outOfMemory(host, what string, bytes float64) workload.Finding {
	return workload.Finding{Kind: workload.OutOfMemory, Where: host, Text: fmt.Sprintf("the job does not fit in memory: %s needs %s for %s, and has %s, so the real run would swap or fail",
		host, units.Format(bytes, "B"), what, units.Format(float64(s.Model.Machine.Node.Memory), "B"))}
}
