package hpl

import (
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// On GPUs the matrix stays in their memory, and only panels cross the bus, to be factored by the host while the GPUs update the rest.
// That is the design of AMD's rocHPL: Chalmers, Kurzak, McDougall and Bauman, arXiv 2304.10397.

// sectorBytes is the least that a GPU's memory moves for one word of a strided access. It is assumed.
const sectorBytes = 32

// ownGPUs returns each rank's GPU, or nil unless each has exactly one to itself.
func (s *Spec) ownGPUs(f *fabric.Fabric) (gpus []topology.GPU) {
	if !s.hasGPUs || f.GPUs == nil || offload.PerRank(s.node.Accelerator, s.onHost()) > 1 || s.MostOnAHost() > s.node.Accelerator.Cards {
		return nil
	}
	taken := map[int32]int32{}
	for _, host := range s.Groups()[0] {
		first, _ := f.GPUsOf(host)
		gpus = append(gpus, f.GPUs[first+taken[host]])
		taken[host]++
	}
	return gpus
}

// beginUpdateOnGPUs applies a panel to some columns, while the rank goes on.
func (p *process) beginUpdateOnGPUs(panel, from, to int) {
	columns, width := p.columnsIn(from, to), p.width(panel)
	if columns == 0 {
		return
	}
	p.planSwaps(panel, columns)
	update := cpu.Product{M: float64(p.rowsFrom(panel + 1)), N: float64(columns), K: float64(width), Calls: 1}
	solve := cpu.Product{M: update.K / 2, N: update.N, K: update.K, Calls: 1}
	if p.SolveAsDGEMM {
		solve.M = update.K
	}
	kernels := p.fork(gpuThread)
	// U is read from the messages' buffer, and written in the form that the update needs.
	kernels.add(step{kind: onGPUs, timer: swapping, bytes: p.swappedBytes(panel, columns, sectorBytes) + 2*cpu.DoubleBytes*int64(width)*int64(columns)})
	kernels.add(step{kind: onGPUs, timer: solving, product: solve})
	kernels.add(step{kind: onGPUs, timer: updatingDGEMM, product: update})
}

func (p *process) endUpdateOnGPUs() {
	p.steps.join(gpuThread)
	p.steps.join(columnThread)
}

// planCrossing copies the process's part of a panel over the bus, if the matrix is on GPUs.
func (p *process) planCrossing(way stepKind, panel int) {
	if p.hasGPUs {
		p.steps.add(step{kind: way, timer: crossing, bytes: cpu.DoubleBytes * int64(p.rowsFrom(panel)) * int64(p.width(panel))})
	}
}

// teams returns how many ranks' cores factor the process's part of a panel. With GPUs, the ranks of a host that are in other
// process columns have nothing for their cores to do meanwhile, and lend them.
func (p *process) teams() float64 {
	if !p.hasGPUs {
		return 1
	}
	hosts, factoring := p.Groups()[0], 0
	own := hosts[p.rank(p.row, p.column)]
	for row := range p.caseRun.P {
		if hosts[p.rank(row, p.column)] == own {
			factoring++
		}
	}
	return max(float64(min(p.onHost(), p.node.Cores))/float64(factoring), 1)
}

var kernelLabels = [timerCount]string{swapping: "swapping rows", solving: "solving for U", updatingDGEMM: "updating", substituting: "substituting"}

// launch takes a step on the GPUs. Their time is not the stopwatch's, since the rank may do other things meanwhile.
func (p *process) launch(t *sched.Task, s *step) {
	var kernel offload.Kernel
	switch gpus, flops := p.library.GPUs, 2*s.product.M*s.product.N*s.product.K; {
	case flops > 0:
		kernel = gpus.Product(kernelLabels[s.timer], s.product, model.FP64)
		p.timers.flops[s.timer] += flops
	case s.bytes > 0:
		kernel = gpus.Move(kernelLabels[s.timer], float64(s.bytes))
	default:
		return
	}
	p.timers.seconds[s.timer] += p.library.GPUs.Launch(t, 0, kernel)
}
