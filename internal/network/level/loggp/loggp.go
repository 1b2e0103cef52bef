// Package loggp is the level of detail at which the network is six numbers, and messages compete only at their ends.
// It has two engines. Routed takes those numbers from each message's route. Network follows LogGOPSim's rules.
//
// By those rules a send needs its core and its interface's way out, and an arrival its core and the way in. Whatever has waited longest
// for a core, and can go, gets it next. That order is kept by tickets, which are drawn as LogGOPSim numbers its events:
// an arrival's when its send begins, and those of an operation's successors when that operation begins.
package loggp

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
)

// A Network is a network.Network, an mpi.CoreCarrier and a sched.Arbiter.
type Network struct {
	*endpoint.MessageEndpoints
	runtime *sched.Runtime
	fabric  *fabric.Fabric
	// Messages between hosts take far, and those inside one take near, unless that is nil. Only far needs an interface.
	far, near *model.LogGP
	// An arrival from inside holds its host's memory for memoryGap a byte. Without that, memories is nil.
	memoryGap units.ByteCost
	memories  []gate

	cores []core
	// gates holds the way out and the way in of each end. Further interfaces that a program names are in spares.
	gates  []gate
	spares map[[2]int32]*[2]gate
	jobs   sim.Pool[job]
	Turns
	sharesGates bool

	waking, deciding sim.Kind
}

// A gate is one direction of an interface, or a host's memory.
type gate struct {
	free  sim.Time
	cause *timeline.PathStep
}

var (
	sending   = sched.Activity{Part: timeline.Overhead, Label: "sending"}
	receiving = sched.Activity{Part: timeline.Overhead, Label: "receiving"}
	perByte   = sched.Activity{Part: timeline.Overhead, Label: "overhead for each byte"}
	draining  = sched.Activity{Part: timeline.Transfer, Label: "receiving bytes"}
)

// New makes itself the runtime's arbiter.
func New(runtime *sched.Runtime, f *fabric.Fabric, endpoints *endpoint.MessageEndpoints, far, near *model.LogGP, memoryGap units.ByteCost) *Network {
	n := &Network{MessageEndpoints: endpoints, runtime: runtime, fabric: f, far: far, near: near, gates: make([]gate, 2*f.Ends), spares: map[[2]int32]*[2]gate{}}
	if near != nil && memoryGap > 0 {
		n.memoryGap, n.memories = memoryGap, make([]gate, f.Ends)
	}
	n.waking = runtime.OnAct(func(id, _ int32) { n.wake(id) })
	n.deciding = runtime.OnDecision(func(_, _ int32) { n.decide() })
	runtime.Arbiter = n
	return n
}

func (n *Network) Hops() int64     { return 0 }
func (n *Network) Deadlock() error { return nil }

func (n *Network) Send(m *network.Message) {
	n.Carry(m, n.runtime.IdlestCore(m.Src).ID, n.runtime.IdlestCore(m.Dst).ID, 0)
}

func (n *Network) Carry(m *network.Message, from, to int32, extra sim.Time) {
	m.Status = network.Intact
	n.Used.Mark(usage.CarriedByCores)
	if n.parameters(m) == n.near {
		n.Used.Mark(usage.InHost)
		n.Used.Mark(usage.Memory)
	} else {
		n.Used.Mark(usage.Network)
	}
	n.submit(job{message: m, core: from, to: to, duration: extra}, n.gateOf(m, m.Src, 0))
}

func (n *Network) Queue(on *sched.Resource, duration sim.Time, op sched.Op) {
	n.submit(job{op: op, duration: duration, core: on.ID}, nil)
}

func (n *Network) parameters(m *network.Message) *model.LogGP {
	if m.Src == m.Dst && n.near != nil {
		return n.near
	}
	return n.far
}

// endOf returns the port of a host that a message takes.
func (n *Network) endOf(m *network.Message, host int32) int32 {
	if rails := n.fabric.Rails; rails != nil {
		return rails[host][int(m.Rail)%len(rails[host])]
	}
	return host
}

func (n *Network) gateOf(m *network.Message, host int32, direction int32) *gate {
	switch {
	case n.parameters(m) == n.near:
		if direction == 0 || n.memories == nil {
			return nil
		}
		return &n.memories[host]
	case n.fabric.Rails != nil:
		host = n.endOf(m, host)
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
		n.addCores(missing)
	}
	c := &n.cores[j.core]
	j.ready, j.cause, j.ticket = n.runtime.Now(), n.runtime.Tracer.Current(), c.heir
	if c.free != j.ready || c.heir == 0 {
		j.ticket = n.Draw()
	}
	n.enqueue(j, through)
}

func (n *Network) addCores(count int) {
	n.cores = slices.Grow(n.cores, count)
	for _, resource := range n.runtime.Resources[len(n.cores):] {
		n.cores = append(n.cores, core{Resource: resource, wakes: sim.Never})
		n.sharesGates = n.sharesGates || resource.Number != 0
	}
}
