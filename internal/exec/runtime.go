// Package exec runs programs on the resources of their hosts.
package exec

import (
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/node"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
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
	Name   string
	IsCore bool
	// Busy is all the time that has been reserved on it.
	Busy sim.Time
	free sim.Time
	lane int32
	// last is the cause that ends when it is free.
	last *timeline.Cause
}

// An Activity is what a resource is used for.
type Activity struct {
	Part  timeline.Part
	Label string
}

var kindOfPart = [...]timeline.Kind{timeline.Compute: timeline.Processing, timeline.Overhead: timeline.Starting, timeline.Transfer: timeline.Moving}

type timer struct {
	then  Continuation
	cause *timeline.Cause
}

// A Runtime holds the ranks of one run and their hosts' resources.
type Runtime struct {
	*sim.Kernel
	// Recorder is nil unless the run is recorded.
	Recorder *timeline.Recorder
	node     node.Node
	cores    int
	hosts    map[int32]*host
	// Resources lists all that have been made, in order.
	Resources []*Resource

	timing  sim.Kind
	timers  sim.Slots[timer]
	telling sim.Kind
	notices sim.FIFO[delivery]
	ops     sim.Pool[Op]
}

type host struct {
	id    int32
	cores []*Resource
	taken int
}

func NewRuntime(k *sim.Kernel, spec model.Node, recorder *timeline.Recorder) *Runtime {
	r := &Runtime{Kernel: k, Recorder: recorder, node: node.New(spec), cores: spec.Cores, hosts: map[int32]*host{}}
	r.timing = k.OnAct(func(_, slot int32) {
		t := r.timers.Take(slot)
		recorder.Resume(t.cause)
		t.then.Continue()
	})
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
	r.Resources = append(r.Resources, &Resource{Host: host, Name: name, lane: r.Recorder.AddLane(timeline.Lane{Node: host, Name: name})})
	return r.Resources[len(r.Resources)-1]
}

func (r *Runtime) core(h *host, i int) *Resource {
	if i == len(h.cores) {
		h.cores = append(h.cores, r.NewResource(h.id, "core "+strconv.Itoa(i)))
		h.cores[i].IsCore = true
	}
	return h.cores[i]
}

// ContinueAt continues at a time, which must not be past.
func (r *Runtime) ContinueAt(t sim.Time, entity int32, then Continuation) {
	r.At(t, r.timing, entity, r.timers.Put(timer{then, r.Recorder.Current()}))
}

// Use occupies a resource as soon as it is free, and continues afterwards. It returns when the use starts.
func (r *Runtime) Use(resource *Resource, duration sim.Time, what Activity, then Continuation) sim.Time {
	start := max(r.Now(), resource.free)
	resource.free = min(start+duration, sim.Horizon+1)
	resource.Busy += duration
	if r.Recorder != nil {
		r.record(resource, start, what)
	}
	r.At(resource.free, r.timing, resource.Host, r.timers.Put(timer{then, resource.last}))
	return start
}

// record makes a use the resource's last cause. One that had to wait is caused by the use before it.
func (r *Runtime) record(resource *Resource, start sim.Time, what Activity) {
	if start == r.Now() {
		resource.last = r.Recorder.Current()
	}
	var parts timeline.Split
	parts[what.Part] = resource.free - start
	subject := timeline.Subject{Label: what.Label, Flow: timeline.NoFlow}
	resource.last = resource.last.Then(resource.lane, start, parts, subject)
	if chart := r.Recorder.Chart; chart != nil {
		chart.Add(timeline.Span{Lane: resource.lane, Kind: kindOfPart[what.Part], Start: start, End: resource.free, Cause: resource.lane, Subject: subject})
	}
}

// Price returns how long work occupies a core.
func (r *Runtime) Price(work node.Work) sim.Time { return r.node.Price(work) }
