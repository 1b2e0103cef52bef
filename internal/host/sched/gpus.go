package sched

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
)

// LaunchOn is Launch for a rank that brings its own resources, and takes none of its host's cores.
func (r *Runtime) LaunchOn(id int32, main *Resource, program Program) *Rank {
	return r.launch(Rank{ID: id, Host: main.Host, Core: main, Program: program})
}

// NewStream returns a resource for a stream of a GPU, or for a thread that feeds it.
func (r *Runtime) NewStream(host int32, owner, stream string) *Resource {
	resource := r.NewAccount(host, owner+" "+stream)
	resource.Stream, resource.lane = stream, r.Tracer.AddLane(timeline.Lane{Node: host, Name: resource.Name, Stream: stream})
	return resource
}

// NewAccount returns a resource with no lane, for one that another stands for in the run.
func (r *Runtime) NewAccount(host int32, name string) *Resource {
	resource := &Resource{ID: int32(len(r.Resources)), Host: host, Name: name}
	r.Resources = append(r.Resources, resource)
	return resource
}

// BookGPU makes a resource the account of one of its host's GPUs. Its kernels took so long, and would have taken the
// standard time on a GPU that is not slowed.
func (r *Runtime) BookGPU(resource *Resource, number int32, busy, standard sim.Time, flops float64) {
	r.book(resource, busy-resource.Busy, Computing.LimitedBy(timeline.GPUKernels))
	resource.IsAccelerator, resource.Number, resource.Flops = true, number, flops
	resource.Priced, resource.Standard, resource.Common = busy, standard, standard
	if busy > 0 {
		h := r.host(resource.Host)
		h.hasWorked = true
		h.used.Mark(usage.GPUWork)
		r.Usage.Mark(usage.GPUWork)
	}
}

// BookThread makes a resource the account of a core that has spent so long on launching kernels.
func (r *Runtime) BookThread(resource *Resource, busy sim.Time) {
	resource.IsCore, resource.Number = true, -resource.ID
	r.book(resource, busy, Activity{Part: timeline.Overhead, Limiter: timeline.Launches})
}

// Draw shows something on a resource's lane from a time until now, without occupying the resource.
func (r *Runtime) Draw(resource *Resource, since sim.Time, kind timeline.Kind, label string) {
	if !r.Tracer.KeepsSpans() || resource.free > r.Now() {
		return
	}
	subject := timeline.Subject{Label: label, Flow: timeline.NoFlow}
	r.Tracer.Spans.Add(timeline.Span{Lane: resource.lane, Kind: kind, Start: max(since, resource.free), End: r.Now(), Cause: resource.lane, Subject: subject})
	resource.free = r.Now()
}
