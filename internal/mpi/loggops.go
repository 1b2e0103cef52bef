package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// A carried message follows the rule of the LogGOPS model. Its data always travels at once, and is matched when its receiver's core
// turns to it. A rendezvous only keeps the send from ending before that.
type carried message

func (m *message) sendByCarrier() {
	w, wire := m.world, m.address(data)
	wire.Bytes = m.payload * int64(m.times)
	wire.Listener, wire.Wants = (*carried)(m), network.Begun|network.Departed|network.FirstByte
	var extra sim.Time
	if m.tuning != nil {
		extra, wire.Bytes = m.tuning.Overhead, int64(min(float64(wire.Bytes)*m.tunedLoad(), 1<<60))
	}
	w.carrier.Carry(wire, w.coreID(m.source, m.cpu), w.coreID(m.to, m.cpu), extra)
}

func (c *carried) Notify(notice network.Notice) {
	switch m := (*message)(c); notice {
	case network.Begun:
		m.send.Start()
	case network.Departed:
		m.hasLeft = true
		if m.mode != Synchronous || m.receive.IsOpen() {
			m.endSend()
		}
	case network.FirstByte:
		m.world.present(m)
	case network.Arrived:
		m.stage = delivered
		m.countArrival()
		if m.receive.IsOpen() {
			m.finish()
		}
	}
}
