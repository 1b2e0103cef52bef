package blas

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/gpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// GPUs works on matrices that stay in the memory of a rank's GPUs, which share each kernel evenly.
type GPUs struct {
	*offload.Driver
	device *gpu.Device
}

// Product returns the kernel of C += A B. The GPUs divide the longer side of C.
func (g *GPUs) Product(label string, p cpu.Product, precision model.Precision) offload.Kernel {
	longer := &p.N
	if p.M > p.N {
		longer = &p.M
	}
	*longer /= float64(g.Count())
	part := gpu.Product{Batch: 1, M: int(math.Ceil(p.M)), N: int(math.Ceil(p.N)), K: int(p.K), Precision: precision, Accumulates: true}
	kernel := offload.Kernel{Seconds: g.device.Product(part), Limiter: timeline.GPUKernels, Label: label}
	if g.device.IsMemoryBound(part) {
		kernel.Limiter = timeline.CardMemory
	}
	return kernel
}

// Move returns a kernel that only reads and writes so many bytes.
func (g *GPUs) Move(label string, bytes float64) offload.Kernel {
	return offload.Kernel{Seconds: g.device.Elementwise(bytes / float64(g.Count())), Limiter: timeline.CardMemory, Label: label}
}

// FootprintOnGPUs returns what the fullest GPU of each host holds, given the bytes of each rank, of which onHost are on a host.
func FootprintOnGPUs(p *workload.Placed, a *model.Accelerator, onHost int, what string, each func(rank int) float64) workload.Footprint {
	need, count := workload.Footprint{}, offload.PerRank(a, onHost)
	ranks, held := map[int32]int{}, map[[2]int]float64{}
	for rank, host := range p.Groups()[0] {
		first := [2]int{int(host), ranks[host] * count % a.Cards}
		ranks[host]++
		held[first] += each(rank) / float64(count)
		need[host] = workload.Held{Bytes: max(need[host].Bytes, held[first]), What: what, IsOnGPU: true}
	}
	return need
}
