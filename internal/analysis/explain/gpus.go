package explain

import (
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

// gpuOf returns the id of the GPU that a resource stands for, if it is one.
func (r Run) gpuOf(resource *sched.Resource) (id int32, isGPU bool) {
	id, isGPU = r.Fabric.GPUOf(resource.Host, resource.Number)
	return id, isGPU && resource.IsAccelerator
}

// placeOf names a resource's host or, if it is a GPU, itself.
func (r Run) placeOf(resource *sched.Resource) string {
	if id, isGPU := r.gpuOf(resource); isGPU {
		return r.Fabric.GPUName(id)
	}
	return r.Fabric.Name(resource.Host)
}

// GPUSeconds returns the time for which each GPU has worked, by its id.
func (r Run) GPUSeconds() []float64 {
	seconds := make([]float64, len(r.Fabric.GPUs))
	for _, resource := range r.Resources {
		if id, isGPU := r.gpuOf(resource); isGPU {
			seconds[id] += resource.Busy.Seconds()
		}
	}
	return seconds
}

// describeGPUs compares the GPUs that have worked, of which there must be some.
func (r Run) describeGPUs() string {
	seconds := r.GPUSeconds()
	working := slices.DeleteFunc(slices.Clone(seconds), func(busy float64) bool { return busy == 0 })
	most, least := slices.Max(working), slices.Min(working)
	share := func(busy float64) string { return Percent(r.shareOfRun(busy)) }
	if share(most) == share(least) {
		return fmt.Sprintf("Each GPU in use computes for %s of the run.", share(most))
	}
	name := func(busy float64) string { return r.Fabric.GPUName(int32(slices.Index(seconds, busy))) }
	return fmt.Sprintf("The busiest GPU is %s, which computes for %s of the run; the least busy in use is %s, at %s.", name(most), share(most), name(least), share(least))
}

// carried returns the bytes that have left a port. Only the meter has those of the flows that a collective among GPUs
// counts without sending them.
func (r Run) carried(port int32) int64 {
	if len(r.Fabric.GPUs) > 0 {
		return r.Meter[port].Bytes
	}
	return r.Blame.Bytes[port]
}

// IsThinned reports whether some of a traced run's flows have stood for others, which were counted but never sent.
func (r Run) IsThinned() bool {
	for port, sent := range r.Blame.Bytes {
		if sent == 0 && r.carried(int32(port)) > 0 {
			return true
		}
	}
	return false
}
