// Package exec runs programs on the resources of their hosts.
package exec

import (
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/node"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// A Continuation is what happens after a wait.
type Continuation interface {
	Continue()
}

// Func is a Continuation for code that can afford a closure.
type Func func()

func (f Func) Continue() { f() }

// A Resource does one thing at a time, in order of request.
type Resource struct {
	// Entity orders the resource's events among others at one instant.
	Entity int32
	// Busy is all the time that has been reserved on it.
	Busy sim.Time
	free sim.Time
}

// A Runtime holds the ranks of one run and their hosts' resources.
type Runtime struct {
	*sim.Kernel
	node  node.Node
	cores int
	hosts map[int32]*host

	timing  sim.Kind
	timers  sim.Slots[Continuation]
	telling sim.Kind
	notices sim.FIFO[delivery]
	ops     sim.Pool[Op]
}

type host struct {
	cores []*Resource
	taken int
}

func NewRuntime(k *sim.Kernel, spec model.Node) *Runtime {
	r := &Runtime{Kernel: k, node: node.New(spec), cores: spec.Cores, hosts: map[int32]*host{}}
	r.timing = k.OnAct(func(_, slot int32) { r.timers.Take(slot).Continue() })
	r.telling = k.OnAct(func(_, _ int32) { r.deliverNotices() })
	return r
}

// TakeCore returns a host's next core. When all are taken, they are shared out again in turn.
func (r *Runtime) TakeCore(hostID int32) *Resource {
	h := r.hosts[hostID]
	if h == nil {
		h = &host{}
		r.hosts[hostID] = h
	}
	if len(h.cores) < r.cores {
		h.cores = append(h.cores, &Resource{Entity: hostID})
	}
	h.taken++
	return h.cores[(h.taken-1)%r.cores]
}

// ContinueAt continues at a time, which must not be past.
func (r *Runtime) ContinueAt(t sim.Time, entity int32, then Continuation) {
	r.At(t, r.timing, entity, r.timers.Put(then))
}

// Use occupies a resource as soon as it is free, and continues afterwards. It returns when the use starts.
func (r *Runtime) Use(resource *Resource, duration sim.Time, then Continuation) sim.Time {
	start := max(r.Now(), resource.free)
	resource.free = min(start+duration, sim.Horizon+1)
	resource.Busy += duration
	r.ContinueAt(resource.free, resource.Entity, then)
	return start
}

// Price returns how long work occupies a core.
func (r *Runtime) Price(work node.Work) sim.Time { return r.node.Price(work) }
