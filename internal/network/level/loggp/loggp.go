// Package loggp is the level of detail at which messages compete only at their ends. It follows Alexandrov, Ionescu,
// Schauser and Scheiman, "LogGP: incorporating long messages into the LogP model", SPAA 1995: L is the latency, o and O are
// a core's overhead for each message and each byte, and g and G are an interface's gap for each message and each byte.
// It has two engines. Routed takes L and G from each message's route, and LogGOPS follows LogGOPSim's rules.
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

// LogGOPS is a network.Network, an mpi.CoreCarrier and a sched.Arbiter. It follows Hoefler, Schneider and Lumsdaine,
// "LogGOPSim: simulating large-scale applications in the LogGOPS model", HPDC 2010. For a message of b+1 bytes:
//
//	a send holds its core for o + bO and its interface for g + bG, and is ready at the receiver o + L after it begins
//	an arrival holds its core for o + b max(O, G) and its interface for g + bG
//
// Of the jobs that can begin, a core takes the one with the lowest sequence number. Numbers are issued as LogGOPSim orders
// its events: an arrival's when its send begins, and those of an operation's successors when that operation begins.
type LogGOPS struct {
	*endpoint.MessageEndpoints
	runtime *sched.Runtime
	fabric  *fabric.Fabric
	// Messages between hosts take far, and those inside one take near, unless that is nil. Only far needs an interface.
	remote, local *model.LogGP
	// An arrival from inside holds its host's memory.
	memories []device

	cores []core
	// nics holds the output and the input of each end. Further interfaces that a program names are in extraNICs.
	nics      []device
	extraNICs map[[2]int32]*[2]device
	jobs      sim.Pool[job]
	// issued is the latest sequence number.
	issued uint64
	// due lists the cores that can begin a job now. order indexes them by sequence number, and counts serves to sort them.
	due           []dueCore
	order, counts []int32
	sharesDevices bool

	waking, dispatching sim.Kind
}

// A device is what a job needs besides its core: one direction of an interface, or a host's memory.
type device struct {
	free  sim.Time
	cause *timeline.PathStep
}

var (
	sending   = sched.Activity{Part: timeline.Overhead, Limiter: timeline.MessageOverhead, Label: "sending"}
	receiving = sched.Activity{Part: timeline.Overhead, Limiter: timeline.MessageOverhead, Label: "receiving"}
	perByte   = sched.Activity{Part: timeline.Overhead, Limiter: timeline.MessageOverhead, Label: "overhead for each byte"}
	draining  = sched.Activity{Part: timeline.Transfer, Limiter: timeline.Links, Label: "receiving bytes"}
)

// New returns a LogGOPS, and makes it the runtime's arbiter.
func New(runtime *sched.Runtime, f *fabric.Fabric, endpoints *endpoint.MessageEndpoints, remote, local *model.LogGP) *LogGOPS {
	n := &LogGOPS{MessageEndpoints: endpoints, runtime: runtime, fabric: f, remote: remote, local: local, nics: make([]device, 2*f.Ends), extraNICs: map[[2]int32]*[2]device{}}
	if local != nil {
		n.memories = make([]device, f.Ends)
	}
	n.waking = runtime.OnAct(func(id, _ int32) { n.wake(id) })
	n.dispatching = runtime.OnDecision(func(_, _ int32) { n.dispatch() })
	runtime.Arbiter = n
	return n
}

func (n *LogGOPS) Hops() int64     { return 0 }
func (n *LogGOPS) Deadlock() error { return nil }

func (n *LogGOPS) Send(m *network.Message) {
	n.Carry(m, n.runtime.IdlestCore(m.Src).ID, n.runtime.IdlestCore(m.Dst).ID, 0)
}

func (n *LogGOPS) Carry(m *network.Message, from, to int32, extra sim.Time) {
	m.Status = network.Intact
	n.Used.Mark(usage.CarriedByCores)
	if n.parameters(m) == n.local {
		n.Used.Mark(usage.InHost)
		n.Used.Mark(usage.Memory)
	} else {
		n.Used.Mark(usage.Network)
	}
	n.submit(job{message: m, core: from, to: to, duration: extra}, n.deviceOf(m, m.Src, 0))
}

func (n *LogGOPS) Queue(on *sched.Resource, duration sim.Time, limiter timeline.Limiter, op sched.Op) {
	n.submit(job{op: op, duration: duration, limiter: limiter, core: on.ID}, nil)
}

func (n *LogGOPS) parameters(m *network.Message) *model.LogGP {
	if m.Src == m.Dst && n.local != nil {
		return n.local
	}
	return n.remote
}

// byteGap returns a message's G. Inside a host, that host's memory sets it.
func (n *LogGOPS) byteGap(m *network.Message) units.ByteCost {
	if n.parameters(m) == n.local {
		return units.ByteCost(1 / n.runtime.NodeOf(m.Src).Copying.Alone())
	}
	return n.remote.ByteGap
}

// memoryGap returns the time for which each byte of a message inside a host holds its memory.
func (n *LogGOPS) memoryGap(host int32) units.ByteCost {
	return units.ByteCost(1 / n.runtime.NodeOf(host).Copying.Total)
}

// endOf returns the port of a host that a message takes.
func (n *LogGOPS) endOf(m *network.Message, host int32) int32 {
	if rails := n.fabric.Rails; rails != nil {
		return rails[host][int(m.Rail)%len(rails[host])]
	}
	return host
}

func (n *LogGOPS) deviceOf(m *network.Message, host int32, direction int32) *device {
	switch {
	case n.parameters(m) == n.local:
		if direction == 0 || n.memoryGap(host) == 0 {
			return nil
		}
		return &n.memories[host]
	case n.fabric.Rails != nil:
		host = n.endOf(m, host)
	case m.Rail != 0 && n.local == nil: // With no topology, a host has as many as its program names.
		key := [2]int32{host, int32(m.Rail)}
		if n.extraNICs[key] == nil {
			n.extraNICs[key] = new([2]device)
		}
		return &n.extraNICs[key][direction]
	}
	return &n.nics[2*host+direction]
}

func (n *LogGOPS) submit(j job, dev *device) {
	if missing := len(n.runtime.Resources) - len(n.cores); missing > 0 {
		n.addCores(missing)
	}
	c := &n.cores[j.core]
	j.ready, j.cause, j.seq = n.runtime.Now(), n.runtime.Tracer.Current(), c.successorSeq
	if c.free != j.ready || c.successorSeq == 0 {
		n.issued++
		j.seq = n.issued
	}
	n.enqueue(j, dev)
}

func (n *LogGOPS) addCores(count int) {
	n.cores = slices.Grow(n.cores, count)
	for _, resource := range n.runtime.Resources[len(n.cores):] {
		n.cores = append(n.cores, core{Resource: resource, wakes: sim.Never})
		n.sharesDevices = n.sharesDevices || resource.Number != 0
	}
}
