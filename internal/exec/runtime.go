// Package exec runs programs on the resources of their hosts.
package exec

import (
	"strconv"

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
	Host int32
	// Name says which of the host's it is, as in "core 0".
	Name string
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
	// Resources lists all that have been made, in order.
	Resources []*Resource

	timing  sim.Kind
	timers  sim.Slots[Continuation]
	telling sim.Kind
	notices sim.FIFO[delivery]
	ops     sim.Pool[Op]
}

type host struct {
	id    int32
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
	h := r.host(hostID)
	h.taken++
	return r.core(h, (h.taken-1)%r.cores)
}

// IdlestCore returns the core of a host that is free soonest, for work that belongs to no rank.
func (r *Runtime) IdlestCore(hostID int32) *Resource {
	h := r.host(hostID)
	idlest := r.core(h, 0)
	for i := 1; i < r.cores && idlest.free > r.Now(); i++ {
		if core := r.core(h, i); core.free < idlest.free {
			idlest = core
		}
	}
	return idlest
}

func (r *Runtime) host(id int32) *host {
	if r.hosts[id] == nil {
		r.hosts[id] = &host{id: id}
	}
	return r.hosts[id]
}

func (r *Runtime) NewResource(host int32, name string) *Resource {
	r.Resources = append(r.Resources, &Resource{Host: host, Name: name})
	return r.Resources[len(r.Resources)-1]
}

func (r *Runtime) core(h *host, i int) *Resource {
	if i == len(h.cores) {
		h.cores = append(h.cores, r.NewResource(h.id, "core "+strconv.Itoa(i)))
	}
	return h.cores[i]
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
	r.ContinueAt(resource.free, resource.Host, then)
	return start
}

// Price returns how long work occupies a core.
func (r *Runtime) Price(work node.Work) sim.Time { return r.node.Price(work) }
