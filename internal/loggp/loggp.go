// Package loggp is the level of detail at which the network is six numbers, and messages compete only at their ends.
//
// A send needs its core and its interface's way out, and an arrival its core and the way in. Whatever has waited longest
// for a core, and can go, gets it next. That order is kept by tickets, which are drawn as LogGOPSim numbers its events:
// an arrival's when its send begins, and those of an operation's successors when that operation begins.
package loggp

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
)

// A Network is a network.Level, an mpi.CoreCarrier and an exec.Arbiter.
type Network struct {
	*network.Courier
	runtime *exec.Runtime
	fabric  *network.Fabric
	// Messages between hosts take far, and those inside one take near, unless that is nil. Only far needs an interface.
	far, near *model.LogGP

	cores []core
	// gates holds the way out and the way in of each end. Further interfaces that a program names are in spares.
	gates  []gate
	spares map[[2]int32]*[2]gate
	ticket uint64
	due    []turn

	waking, deciding sim.Kind
}

// A gate is one direction of an interface.
type gate struct {
	free  sim.Time
	cause *timeline.Cause
}

type core struct {
	*exec.Resource
	// waiting holds its jobs in one line for each gate.
	waiting []line
	current *job
	spare   *job
	// It is busy until free, and next looks at its lines at wakes.
	free, wakes sim.Time
	// heir is the ticket of what its last job releases.
	heir  uint64
	isDue bool
}

type line struct {
	gate        *gate
	first, last *job
}

// A job is a computation, or else a message: first on the core from, and then on the core to.
type job struct {
	next     *job
	ticket   uint64
	ready    sim.Time
	cause    *timeline.Cause
	op       exec.Op
	duration sim.Time
	message  *network.Message
	from, to int32
	// sent is when an arrival's message was handed over.
	sent      sim.Time
	isArrival bool
}

type turn struct {
	ticket uint64
	core   int32
}

var (
	sending   = exec.Activity{Part: timeline.Overhead, Label: "sending"}
	receiving = exec.Activity{Part: timeline.Overhead, Label: "receiving"}
	draining  = exec.Activity{Part: timeline.Transfer, Label: "receiving bytes"}
)

// New makes itself the runtime's arbiter.
func New(runtime *exec.Runtime, f *network.Fabric, courier *network.Courier, far, near *model.LogGP) *Network {
	n := &Network{Courier: courier, runtime: runtime, fabric: f, far: far, near: near, gates: make([]gate, 2*f.Ends), spares: map[[2]int32]*[2]gate{}}
	n.waking = runtime.OnAct(func(id, _ int32) { n.wake(id) })
	n.deciding = runtime.OnDecision(func(_, _ int32) { n.decide() })
	runtime.Arbiter = n
	return n
}

func (n *Network) Hops() int64           { return 0 }
func (n *Network) Deadlock() error       { return nil }
func (n *Network) Release(int32, int64)  {}
func (n *Network) Reset(*network.Packet) {}

func (n *Network) Send(m *network.Message) {
	n.Carry(m, n.runtime.IdlestCore(m.Src), n.runtime.IdlestCore(m.Dst))
}

func (n *Network) Carry(m *network.Message, from, to *exec.Resource) {
	m.Fate = network.Intact
	n.submit(job{message: m, from: from.ID, to: to.ID}, n.gateOf(m, m.Src, 0))
}

func (n *Network) Queue(on *exec.Resource, duration sim.Time, op exec.Op) {
	n.submit(job{op: op, duration: duration, from: on.ID}, nil)
}

func (n *Network) parameters(m *network.Message) *model.LogGP {
	if m.Src == m.Dst && n.near != nil {
		return n.near
	}
	return n.far
}

func (n *Network) gateOf(m *network.Message, host int32, direction int32) *gate {
	switch rails := n.fabric.Rails; {
	case n.parameters(m) == n.near:
		return nil
	case rails != nil:
		host = rails[host][int(m.Rail)%len(rails[host])]
	case m.Rail != 0 && n.near == nil: // With no topology, a host has as many as its program names.
		key := [2]int32{host, int32(m.Rail)}
		if n.spares[key] == nil {
			n.spares[key] = new([2]gate)
		}
		return &n.spares[key][direction]
	}
	return &n.gates[2*host+direction]
}

func (n *Network) submit(j job, through *gate) {
	if missing := len(n.runtime.Resources) - len(n.cores); missing > 0 {
		n.cores = slices.Grow(n.cores, missing)
		for _, resource := range n.runtime.Resources[len(n.cores):] {
			n.cores = append(n.cores, core{Resource: resource, wakes: sim.Never})
		}
	}
	c := &n.cores[j.from]
	if j.ready, j.cause, j.ticket = n.runtime.Now(), n.runtime.Recorder.Current(), c.heir; c.free != j.ready || c.heir == 0 {
		j.ticket = n.draw()
	}
	n.enqueue(j.from, j, through)
}

func (n *Network) draw() uint64 {
	n.ticket++
	return n.ticket
}

func (n *Network) enqueue(id int32, value job, through *gate) {
	c := &n.cores[id]
	j := c.spare
	if j == nil {
		j = new(job)
	}
	c.spare, *j = j.next, value
	i := slices.IndexFunc(c.waiting, func(l line) bool { return l.gate == through })
	if i < 0 {
		i, c.waiting = len(c.waiting), append(slices.Grow(c.waiting, 2), line{gate: through})
	}
	c.waiting[i].insert(j)
	n.wakeAt(id, max(j.ready, c.free))
}

// insert keeps a line in order of readiness. Only jobs that need no gate can come out of that order.
func (l *line) insert(j *job) {
	at := &l.first
	if l.first != nil && l.last.ready <= j.ready {
		at = &l.last.next
	}
	for *at != nil && (*at).ready <= j.ready {
		at = &(*at).next
	}
	if j.next, *at = *at, j; j.next == nil {
		l.last = j
	}
}

func (l *line) opens() sim.Time {
	switch {
	case l.first == nil:
		return sim.Never
	case l.gate == nil:
		return l.first.ready
	}
	return max(l.first.ready, l.gate.free)
}

// wakeAt leaves an earlier event in place, which will ask again.
func (n *Network) wakeAt(id int32, at sim.Time) {
	switch c := &n.cores[id]; {
	case c.current != nil || c.isDue || at >= c.wakes:
	case at <= n.runtime.Now():
		n.markDue(id)
	default:
		c.wakes = at
		n.runtime.At(at, n.waking, id, 0)
	}
}

func (n *Network) markDue(id int32) {
	if len(n.due) == 0 {
		n.runtime.At(n.runtime.Now(), n.deciding, 0, 0)
	}
	n.cores[id].isDue, n.due = true, append(n.due, turn{core: id})
}

func (n *Network) wake(id int32) {
	c := &n.cores[id]
	if c.wakes != n.runtime.Now() {
		return // It has found work since.
	}
	if c.wakes = sim.Never; c.current != nil {
		n.end(c)
	}
	if !c.isDue {
		n.markDue(id)
	}
}

// next returns the line whose first job goes now; or nil, and when one may.
func (c *core) next(now sim.Time) (best *line, opens sim.Time) {
	opens = sim.Never
	for i := range c.waiting {
		l := &c.waiting[i]
		if at := l.opens(); at > now {
			opens = min(opens, at)
		} else if best == nil || l.first.ticket < best.first.ticket || l.first.ticket == best.first.ticket && best.first.message == nil {
			best = l
		}
	}
	return best, opens
}

// decide serves the cores that are due in the order of their tickets, since they may share gates.
func (n *Network) decide() {
	now := n.runtime.Now()
	for i, t := range n.due {
		if l, _ := n.cores[t.core].next(now); l != nil {
			n.due[i].ticket = l.first.ticket
		}
	}
	slices.SortFunc(n.due, func(a, b turn) int { return cmp.Or(cmp.Compare(a.ticket, b.ticket), int(a.core-b.core)) })
	// With no latency and no overhead, more may become due meanwhile.
	for i := 0; i < len(n.due); i++ {
		id := n.due[i].core
		n.cores[id].isDue = false
		if l, opens := n.cores[id].next(now); l != nil {
			n.begin(id, l)
		} else {
			n.wakeAt(id, opens)
		}
	}
	n.due = n.due[:0]
}
