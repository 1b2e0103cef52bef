package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// UseGPUs makes messages go from GPU to GPU, as a GPU-aware library's do. It takes each rank's own GPU, and the network that joins ends.
func (w *World) UseGPUs(gpus []topology.GPU, ofEnds network.Network) {
	w.gpus, w.network = gpus, ofEnds
}

// addressGPUs sends a message over the scale-up network inside a domain, and else between the GPUs' own NICs.
func (m *message) addressGPUs() {
	from, to := m.world.gpus[m.source], m.world.gpus[m.to]
	if m.stage == clearToSend {
		from, to = to, from
	}
	m.wire.Src, m.wire.Dst = from.NIC, to.NIC
	if from.Domain == to.Domain {
		m.wire.Src, m.wire.Dst = from.End, to.End
	}
}

// nextHost returns the host at which the message's present stage arrives.
func (m *message) nextHost() int32 {
	if m.stage == clearToSend {
		return m.world.locations[m.source].host
	}
	return m.world.locations[m.to].host
}
