package mpi

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
)

// A stage is what a message has in the network.
type stage uint8

const (
	waiting stage = iota
	requestToSend
	clearToSend
	data
	delivered
)

type message struct {
	entry[message]
	world   *World
	to      int32
	payload int64
	// line is that of the send in its rank's input.
	line  int
	mode  Mode
	stage stage
	wire  network.Message
	// send is nil once it has ended, and receive is until the match.
	send, receive *exec.Op

	// With a handshake, envelopes are presented in order of sending.
	follower            *message
	announced, heldBack bool
}

func (w *World) send(t *exec.Task, token int, to int32, e envelope, bytes int64, mode Mode) {
	w.Count(bytes)
	if limit := w.rules.EagerLimit; mode == Standard && limit != nil {
		if mode = Synchronous; bytes <= int64(*limit) {
			mode = Buffered
		}
	}
	m := w.messages.Get()
	*m = message{entry: entry[message]{envelope: e, owner: m}, world: w, to: to, payload: bytes, line: t.Where().Line, mode: mode, send: t.Open(token)}
	m.send.Start()
	if w.rules.SendOverhead > 0 {
		w.runtime.Use(t.Core, w.rules.SendOverhead, exec.Activity{Part: timeline.Overhead, Label: "MPI send"}, m)
	} else {
		m.Continue()
	}
}

// Continue begins the protocol, once the sender has paid its overhead.
func (m *message) Continue() {
	w := m.world
	if m.mode == Buffered {
		m.endSend()
	}
	switch {
	case w.rules.Rendezvous == model.SimGrid:
		if m.mode != Synchronous && m.payload < int64(w.rules.AsyncBelow) {
			m.transmit(data)
		}
		w.present(m)
	case m.mode == Synchronous:
		w.lineUp(m)
		m.transmit(requestToSend)
	default:
		w.lineUp(m)
		m.transmit(data)
	}
}

func (m *message) match(receive *exec.Op) {
	m.receive = receive
	switch {
	case m.stage == delivered:
		m.finish()
	case m.stage == data:
	case m.world.rules.Rendezvous == model.SimGrid:
		m.transmit(data)
	default:
		m.transmit(clearToSend)
	}
}

func (m *message) transmit(next stage) {
	w := m.world
	m.stage = next
	m.wire = network.Message{Src: w.ranks[m.source].Host, Dst: w.ranks[m.to].Host, Bytes: int64(w.rules.Envelope), Listener: m}
	switch next {
	case clearToSend:
		m.wire.Src, m.wire.Dst = m.wire.Dst, m.wire.Src
	case data:
		m.wire.Bytes += m.payload
		// SimGrid shares a link among all messages, and ends a send only on arrival.
		if w.rules.Rendezvous == model.Handshake {
			m.wire.Stream = int64(m.source)<<32 | int64(m.to+1)
			if m.send != nil {
				m.wire.Wants = network.Departed
			}
		}
	}
	w.network.Send(&m.wire)
}

func (m *message) Notify(notice network.Notice) {
	switch {
	case notice == network.Departed:
		m.endSend()
	case m.wire.Fate.IsLoss():
		m.world.runtime.Fail(fmt.Errorf("a message from rank %d to rank %d is lost to %s at %s, and MPI cannot do without it\n"+
			"   have the interfaces resend: --set 'machine.nic.reliable={}'", m.source, m.to, m.wire.Fate, m.world.runtime.Now()))
	case m.stage == requestToSend:
		m.stage = waiting
		m.world.announce(m)
	case m.stage == clearToSend:
		m.transmit(data)
	default:
		m.stage = delivered
		m.endSend()
		if m.receive != nil {
			m.finish()
		} else if m.world.rules.Rendezvous == model.Handshake {
			m.world.announce(m)
		}
	}
}

func (m *message) endSend() {
	if m.send != nil {
		m.send.Continue()
		m.send = nil
	}
}

// finish ends the receive of a message that is both delivered and matched.
func (m *message) finish() {
	w := m.world
	if w.rules.ReceiveOverhead > 0 {
		w.runtime.Use(w.ranks[m.to].Core, w.rules.ReceiveOverhead, exec.Activity{Part: timeline.Overhead, Label: "MPI receive"}, m.receive)
	} else {
		m.receive.Continue()
	}
	w.messages.Put(m)
}
