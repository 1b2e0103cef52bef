package findings

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// placement suspects any placement of GPUs' ranks but block, which keeps neighbouring ranks on the fastest links. Only a second run can tell.
func (f *finder) placement() *suspect {
	written := f.simulation.Model.Resolved.Get("workload", "placement")
	if !f.Used.Has(usage.NCCLScaleOut) || written == nil || written.Text == workload.Block {
		return nil
	}
	evidence := "the listed hosts are worse for this job than the machine's first, in order"
	switch written.Text {
	case workload.Cyclic:
		evidence = "cyclic deals the hosts out in turn, which parts neighbours that block keeps together"
	case workload.Random:
		evidence = "random scatters the job's hosts over the network"
	}
	s := f.suspect(workload.PoorPlacement, "workload.placement", "the placement costs time: %s", evidence)
	s.Set = []string{"workload.placement=" + workload.Block}
	s.Remedy = "setting " + s.Set[0]
	s.needsProof, s.isWorthARun = true, true
	return s
}
