package mpi

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A steadyFlow is the part of a message that stands for those of a span. The network repeats its bytes, and MPI its latencies.
type steadyFlow struct {
	sender *steadyMember
	span   int
	// handed is when its present stage went to the network. Its handshake and the leaving of its data have taken these times.
	handed, handshake, transfer sim.Time
}

func (m *message) makeSteady(sender *steadyMember) {
	m.steady = &steadyFlow{sender: sender, span: sender.begun - 1}
	if m.mode == Synchronous || m.mode == Standard && m.world.rules.Rendezvous == model.SimGrid {
		sender.goesBothWays = true
	}
}

// repeatControl has a request or a reply that has crossed the network once wait out its other crossings.
func (m *message) repeatControl() {
	flight := m.world.runtime.Now() - m.steady.handed
	m.steady.handshake += m.repeated(flight)
	if m.times == 1 {
		m.continueHandshake()
		return
	}
	m.world.runtime.Delay(m.repeated(flight)-flight, m.wire.Dst, crossingAgain, (*repeatedControl)(m))
}

type repeatedControl message

func (c *repeatedControl) Continue() { (*message)(c).continueHandshake() }

// timeTransfer is for a flow whose data has just left.
func (m *message) timeTransfer() {
	f, sender := m.steady, m.steady.sender
	f.transfer, sender.departure = m.departure-max(f.handed, sender.departure), m.departure
	each, earlier := f.transfer.Seconds()/float64(m.times), &sender.transfers[f.span%2]
	sender.isUneven = sender.isUneven || f.span >= 2 && math.Abs(each-*earlier) > tolerance*each
	*earlier = each
}

// timeHop is for a flow whose data has just been delivered.
func (m *message) timeHop() {
	f, span := m.steady, m.steady.sender.spans[m.steady.span]
	latency := (m.world.runtime.Now() - m.departure).Seconds()
	span.hops += latency + (m.sendCost() + f.handshake + f.transfer + m.receiveCost()).Seconds()
	span.latencies, span.longestLatency = span.latencies+latency, max(span.longestLatency, latency)
	span.flows++
}
