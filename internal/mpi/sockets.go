package mpi

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/usage"
)

// A machine with a send buffer runs MPI over sockets. That changes a handshake in two ways:
//
//   - One socket carries all that a rank sends to another, so a request or a reply waits behind earlier data.
//   - Only the library reads it. A request or a reply that comes while its rank computes lies there until the rank next
//     waits or polls. One that shares a segment with data is read along with that data.
//
// In an exchange both ways, a rank that has already read its peer's request replies before it sends its own. The peer's
// reply is then behind the peer's data, and the two messages go one after the other instead of together.

func (m *message) isOnSocket() bool {
	return m.world.rules.SendBuffer != nil && m.world.rules.Rendezvous == model.Handshake && !m.isLocal()
}

// A reader is a rank's end of its sockets.
type reader struct {
	runtime *exec.Runtime
	core    *exec.Resource
	// written counts the requests and replies that have been sent to it. Those in unread have arrived.
	written int32
	unread  []*message
	// tookData is set if the rank was waiting when data last came.
	tookData bool
	// isDue is set while Continue is yet to be called.
	isDue, isPolling bool
}

func (w *World) reader(rank int32) *reader {
	if w.readers[rank] == nil {
		w.readers[rank] = &reader{runtime: w.runtime, core: w.Core(rank, 0)}
	}
	return w.readers[rank]
}

// reader returns that of the rank to which the message's present stage goes.
func (m *message) reader() *reader {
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
	if r.isPolling = isPolling; isPolling {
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
	m.wire.Stream, m.wire.Wants = m.stream(), network.Departed
	m.written, m.departure = r.written, m.world.runtime.Now()
	m.world.Mark(usage.SendBuffer)
}

// segmentBytes is about what a segment of TCP takes on Ethernet.
const segmentBytes = 1500

// controlDeparts finds whether a request or a reply shares a segment with earlier data. It does if it waited for longer
// than a segment takes, since then not all of that data had been cut into segments.
func (m *message) controlDeparts() {
	waited := m.world.runtime.Now() - m.departure
	m.followsData = waited.Seconds()*float64(m.world.runtime.HostBandwidth()) > segmentBytes
}

func (r *reader) dataArrives() { r.tookData = !r.runtime.IsInUse(r.core) }

// controlArrives reads nothing yet, since the network may deliver the messages of one instant in any order.
func (r *reader) controlArrives(m *message) {
	r.unread = append(r.unread, m)
	r.runtime.AfterActs(r.core.Host, (*arrival)(r))
}

// An arrival is a reader to which something has just come.
type arrival reader

func (a *arrival) Continue() {
	r := (*reader)(a)
	switch {
	case r.isPolling, r.tookData && slices.ContainsFunc(r.unread, func(m *message) bool { return m.followsData }), !r.runtime.IsInUse(r.core):
		r.readAll()
	case !r.isDue:
		r.Continue()
	}
}

// Continue reads if the rank waits, and otherwise looks again when its core has done what it now has to do.
func (r *reader) Continue() {
	if r.isDue = len(r.unread) > 0 && r.runtime.IsInUse(r.core); r.isDue {
		r.runtime.AfterUses(r.core, r)
	} else {
		r.readAll()
	}
}

func (r *reader) readAll() {
	unread := r.unread
	r.unread = nil
	slices.SortFunc(unread, func(a, b *message) int { return int(a.written - b.written) })
	for _, m := range unread {
		m.goOnWithHandshake()
	}
}
