// Package nccl models the collectives of NCCL, the library through which GPUs communicate. It bypasses MPI.
//
// A call is its algorithm's latency, and then steady flows through the real network, no faster than its channels can copy.
// A [Communicator] holds groups of GPUs that make the same call at once. Its [Plan] for an operation and a size has the
// algorithm and protocol that NCCL would choose (tuning.go), the flows of that algorithm (patterns.go, routes.go), and
// its time on an idle network (timing.go). A [Transport] carries plans out in a run.
package nccl

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// An Op is a kind of call.
type Op uint8

const (
	AllReduce Op = iota
	AllGather
	ReduceScatter
	AllToAll
	// SendRecv has each member send to the next in its group.
	SendRecv
	// Broadcast and Reduce have a group's first member as their root.
	Broadcast
	Reduce
	// Send is for groups of two: the sender and the receiver.
	Send
)

// String returns the name that nccl-tests gives the operation.
func (op Op) String() string {
	return [...]string{"all_reduce", "all_gather", "reduce_scatter", "alltoall", "sendrecv", "broadcast", "reduce", "send"}[op]
}

// OpNamed undoes String.
func OpNamed(name string) (Op, bool) {
	for op := range Send + 1 {
		if op.String() == name {
			return op, true
		}
	}
	return 0, false
}

// BusFactor turns a call's size over its time into its bus bandwidth, as nccl-tests defines it.
func (op Op) BusFactor(ranks int) float64 {
	others := float64(ranks-1) / float64(ranks)
	switch op {
	case AllReduce:
		return 2 * others
	case AllGather, ReduceScatter, AllToAll:
		return others
	}
	return 1
}

// isExchange reports whether the operation is a batch of sends and receives, which has no choice of algorithm.
func (op Op) isExchange() bool { return op == AllToAll || op == SendRecv || op == Send }

// A Library plans calls on one machine. It has one user at a time, as do its communicators.
type Library struct {
	machine  *model.Machine
	settings *model.NCCL
	fabric   *fabric.Fabric
	// These are of the fastest GPU's links together, and of the fastest NIC. NCCL does not know that others are slow.
	gpuBandwidth, nicBandwidth float64
	// channelRate and exchangeRate are the settings, with auto resolved.
	channelRate, exchangeRate float64

	findRoute fabric.PathFinder
	// flowsAt counts the flows at each port for adaptive routing, and loads their bytes. Both are 0 between uses.
	flowsAt []int32
	loads   []float64
	rngs    []sim.Random
	rings   map[string][]ringEdge
}

func New(m *model.Machine, f *fabric.Fabric) *Library {
	l := &Library{machine: m, settings: &m.NCCL, fabric: f, rngs: f.NewRouteRNGs(m.Seed), loads: make([]float64, len(f.Peer)), rings: map[string][]ringEdge{}}
	l.findRoute, l.flowsAt = f.NewAdaptivePathFinder()
	for _, gpu := range f.GPUs {
		l.nicBandwidth = max(l.nicBandwidth, float64(f.Link[gpu.NIC].Bandwidth))
		if gpu.End != topology.Unused {
			l.gpuBandwidth = max(l.gpuBandwidth, float64(f.Link[gpu.End].Bandwidth))
		}
	}
	each := max(l.gpuBandwidth, leastGPUBandwidth) / usualChannels
	l.channelRate = cmp.Or(float64(m.NCCL.ChannelRate), channelHeadroom*each)
	l.exchangeRate = cmp.Or(float64(m.NCCL.ExchangeRate), exchangeHeadroom*each)
	return l
}

// ChannelRates returns the settings channel_rate and exchange_rate, with auto resolved.
func (l *Library) ChannelRates() (ofCollectives, ofExchanges float64) {
	return l.channelRate, l.exchangeRate
}
