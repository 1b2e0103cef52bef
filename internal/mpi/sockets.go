package mpi

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// A machine with a send buffer runs MPI over sockets. That changes a handshake in two ways:
//
//   - One socket carries all that a rank sends to another, so a request or a reply waits behind earlier data.
//   - Only the library reads it. A request or a reply that comes while its rank computes lies there until the rank next
//     waits or polls. One that follows data closely may be read along with that data.
//
// In an exchange both ways, a rank that has already read its peer's request replies before it sends its own. The peer's
// reply is then behind the peer's data, and the two messages go one after the other instead of together.

func (m *message) isOnSocket() bool {
	return m.world.rules.SendBuffer != nil && m.world.rules.Rendezvous == model.Handshake && !m.isLocal()
}

// A socketReader is a rank's end of its sockets.
type socketReader struct {
	runtime *sched.Runtime
	core    *sched.Resource
	// written counts the requests and replies that have been sent to it. Those in unread have arrived.
	written int32
	unread  []*message
	// tookData is set if the rank was waiting when data last came.
	tookData bool
	// delayed counts the messages whose data have arrived, but have a delay left. What follows them in a socket waits too.
	delayed int32
	// races decides which of those that queued behind data arrive in time to be read with it.
	races sim.Random
	// isDue is set while Continue is yet to be called.
	isDue, isPolling bool
}

func (w *World) reader(rank int32) *socketReader {
	if w.readers[rank] == nil {
		w.readers[rank] = &socketReader{runtime: w.runtime, core: w.Core(rank, 0), races: sim.NewRandom(uint64(rank), "sockets")}
	}
	return w.readers[rank]
}

// reader returns the socketReader of the rank to which the message's present stage goes.
func (m *message) reader() *socketReader {
	if m.stage == clearToSend {
		return m.world.reader(m.source)
	}
	return m.world.reader(m.to)
}

// SetPolling says whether a rank tests its requests while it computes, and so reads its sockets all the time.
func (w *World) SetPolling(rank int32, isPolling bool) {
	if w.rules.SendBuffer == nil {
		return
	}
	r := w.reader(rank)
	r.isPolling = isPolling
	if isPolling {
		r.readAll()
	}
}

// poll has a rank read its sockets once.
func (w *World) poll(rank int32) {
	if r := w.readers[rank]; r != nil {
		r.readAll()
	}
}

// write puts a request or a reply into its socket.
func (m *message) write() {
	r := m.reader()
	r.written++
	m.wire.Connection, m.wire.Wants = m.connection(), network.Departed
	m.written, m.departure = r.written, m.world.runtime.Now()
	m.world.Mark(usage.SendBuffer)
}

const (
	// A full segment of TCP takes about segmentBytes on Ethernet, and one that holds only a request or a reply controlBytes.
	segmentBytes, controlBytes = 1500, 100
	// readSeconds is from the arrival of a message's last segment until its receiver reads the socket. It is fitted:
	// at 200 Mbit/s, tests read from 30% to 95% of such requests along with the data, which suggests 1.3 us to 4 us, and
	// the value was chosen within that range with LAMMPS's measured times in view.
	readSeconds = 2.5e-6
)

// controlDeparts finds whether a request or a reply is read along with earlier data. It must have queued behind that data,
// and must then arrive before the receiver reads. That is a race, which it wins more often on a faster link.
func (m *message) controlDeparts() {
	bandwidth, r := float64(m.world.runtime.HostBandwidth()), m.reader()
	waited := m.world.runtime.Now() - m.departure
	hasQueued := waited.Seconds()*bandwidth > segmentBytes
	m.followsData = hasQueued && r.races.Fraction() <= readSeconds*bandwidth/controlBytes
}

func (r *socketReader) dataArrives() { r.delayed++ }

func (r *socketReader) dataIsDelivered() {
	r.delayed--
	r.tookData = !r.runtime.IsInUse(r.core)
	if len(r.unread) > 0 {
		r.runtime.AfterActs(r.core.Host, (*arrival)(r))
	}
}

// controlArrives reads nothing yet, since the network may deliver the messages of one instant in any order.
func (r *socketReader) controlArrives(m *message) {
	r.unread = append(r.unread, m)
	r.runtime.AfterActs(r.core.Host, (*arrival)(r))
}

// An arrival is a reader to which something has just come.
type arrival socketReader

func (a *arrival) Continue() {
	r := (*socketReader)(a)
	switch {
	case r.delayed > 0:
	case r.isPolling, r.tookData && slices.ContainsFunc(r.unread, func(m *message) bool { return m.followsData }), !r.runtime.IsInUse(r.core):
		r.readAll()
	case !r.isDue:
		r.Continue()
	}
}

// Continue reads if the rank waits, and otherwise looks again when its core has done what it now has to do.
func (r *socketReader) Continue() {
	r.isDue = len(r.unread) > 0 && r.runtime.IsInUse(r.core)
	if r.isDue {
		r.runtime.AfterUses(r.core, r)
	} else {
		r.readAll()
	}
}

func (r *socketReader) readAll() {
	unread := r.unread
	r.unread = nil
	slices.SortFunc(unread, func(a, b *message) int { return int(a.written - b.written) })
	for _, m := range unread {
		m.continueHandshake()
	}
}
