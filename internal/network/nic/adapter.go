// Package nic models what lies between a program and the wire: its protocol stack, the bus, the interface's
// memory, and the protocol that resends lost packets.
//
// A message goes packet by packet through a pipeline: stack, bus, network, bus, stack.
package nic

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// sendBuffers is how many packets an interface holds for sending: one is fetched while the other leaves.
const sendBuffers = 2

// IsNeeded reports whether a machine has anything for an Adapter to model.
func IsNeeded(m *model.Machine) bool {
	return m.NIC.Bus != nil || m.NIC.Memory != 0 || m.Stack != "" || CanLose(m)
}

// CanLose reports whether a machine has a way to lose a packet, or to resend one.
func CanLose(m *model.Machine) bool {
	return m.NIC.Reliable != nil || m.Switch.ResetAfter != 0 || m.Faults.BitErrorRate != 0 || len(m.Faults.Outages) > 0 || m.Mapper != nil
}

// Counts says what happened to the packets of programs, acknowledgements included.
type Counts struct {
	Damaged, Severed, Reset int64
	// Corrupt packets were delivered with damage that the CRC missed.
	Corrupt             int64
	Resends, Duplicates int64
	MessagesLost        int64
}

// A Rerouter may replace the routes that a run began with.
type Rerouter interface {
	// Reroute is called for each packet. It returns nil if the old route stands.
	Reroute(src, dst int32) []routing.Hop
}

// An Adapter is a network with its hosts' sides added.
type Adapter struct {
	network.Network
	Counts Counts

	runtime     *sched.Runtime
	fabric      *fabric.Fabric
	nic         *model.NIC
	rerouter    Rerouter
	hosts       []host
	connections map[network.ConnectionID]*connection
}

type host struct {
	bus *sched.Resource
	// turns lists the streams that have a packet to send.
	turns  sim.FIFO[*connection]
	staged int
	// kept is the payload in the interface's memory.
	kept   int64
	jitter sim.Random
}

type connection struct {
	host    int32
	parcels sim.FIFO[*txMessage]
	resends sim.FIFO[*segment]
	unacked int
	listed  bool
}

// A txMessage is a message on its way. Its owner may reuse the message once it has arrived, while copies of its packets
// can still be sent; so those read their addresses here.
type txMessage struct {
	message  *network.Message
	src, dst int32
	route    []routing.Hop
	cut      int64
	// unsent and unsettled count its packets that have not yet left, and those neither received nor lost.
	unsent, unsettled int64
	heard             bool
	// doorkeeper is set for a message that waits in the sender's memory until the receiver has taken it.
	admission network.AdmissionControl
}

// A segment is one packet's worth of a txMessage, however often it is sent.
type segment struct {
	*txMessage
	connection       *connection
	bytes            int64
	first            bool
	tries            int
	firstLeft        sim.Time
	delivered, acked bool
	// lastStatus is that of its latest attempt or acknowledgement; doublings is how far its timeout has grown.
	lastStatus network.Status
	doublings  int
}

// New wraps a level. The rerouter may be nil.
func New(level network.Network, runtime *sched.Runtime, f *fabric.Fabric, nic *model.NIC, rerouter Rerouter, seed uint64) *Adapter {
	a := &Adapter{
		Network: level, runtime: runtime, fabric: f, nic: nic, rerouter: rerouter,
		hosts: make([]host, f.Ends), connections: map[network.ConnectionID]*connection{},
	}
	for id := range f.Ends {
		a.hosts[id].jitter = sim.NewRandom(seed, "resends").For(uint64(id))
		if nic.Bus != nil {
			a.hosts[id].bus = runtime.NewResource(id, "bus")
		}
	}
	return a
}

func (a *Adapter) Send(m *network.Message) {
	id := m.ConnectionID()
	s := a.connections[id]
	if s == nil {
		s = (&connection{host: m.Src})
		if m.Connection != 0 {
			a.connections[id] = s
		}
	}
	packets := a.fabric.Packets(m.Bytes)
	m.Status = network.Intact
	p := &txMessage{message: m, src: m.Src, dst: m.Dst, route: m.Route, unsent: packets, unsettled: packets}
	if m.Keep && a.nic.Reliable != nil && a.nic.Memory != 0 && a.nic.Bus == nil {
		p.admission, _ = m.Listener.(network.AdmissionControl)
	}
	s.parcels.Push(p)
	a.offer(s)
}

// offer gives a connection its turns, if it has a packet that may go.
func (a *Adapter) offer(s *connection) {
	h := &a.hosts[s.host]
	a.list(s)
	for h.staged < sendBuffers && h.turns.Len() > 0 {
		next := h.turns.Pop()
		f := a.take(next)
		next.listed = false
		a.list(next)
		h.staged++
		a.fetch(f)
	}
}

func (a *Adapter) list(s *connection) {
	windowOpen := a.nic.Reliable == nil || s.unacked < a.nic.Reliable.Window
	if !s.listed && (s.resends.Len() > 0 || s.parcels.Len() > 0 && windowOpen) {
		s.listed = true
		a.hosts[s.host].turns.Push(s)
	}
}

func (a *Adapter) take(s *connection) *segment {
	if s.resends.Len() > 0 {
		return s.resends.Pop()
	}
	p := *s.parcels.At(0)
	f := &segment{txMessage: p, connection: s, bytes: min(p.message.Bytes-p.cut, a.fabric.MTU), first: p.cut == 0}
	p.cut += f.bytes
	if p.cut == p.message.Bytes {
		s.parcels.Pop()
	}
	s.unacked++
	return f
}

// An attempt is one journey of a segment, or of the reply to it.
type attempt struct {
	network.Message
	adapter *Adapter
	segment *segment
	// A reply is an acknowledgement, unless it is a refusal.
	isReply, isRefusal bool
}

func (a *Adapter) transmit(f *segment) {
	t := &attempt{adapter: a, segment: f}
	t.Message = network.Message{
		Src: f.src, Dst: f.dst, Bytes: f.bytes + int64(a.fabric.Stack.Header), Route: a.route(f.src, f.dst, f.route),
		Whole: true, Keep: true, Listener: t, Wants: network.Departed,
	}
	a.Network.Send(&t.Message)
}

func (a *Adapter) route(src, dst int32, old []routing.Hop) []routing.Hop {
	if a.rerouter != nil {
		if route := a.rerouter.Reroute(src, dst); route != nil {
			return route
		}
	}
	return old
}

func (t *attempt) Notify(notice network.Notice) {
	a, f := t.adapter, t.segment
	if notice == network.Departed {
		a.left(f)
		return
	}
	a.count(t.Status)
	f.lastStatus = t.Status
	switch {
	case t.isReply && t.Status.IsLoss():
	case t.isRefusal:
		f.firstLeft, f.doublings = a.runtime.Now(), 0
	case t.isReply:
		a.acknowledged(f)
	case !t.Status.IsLoss():
		a.received(f)
	case a.nic.Reliable == nil:
		f.message.Status = t.Status
		a.settle(f)
	}
}

func (a *Adapter) count(fate network.Status) {
	switch fate {
	case network.Corrupt:
		a.Counts.Corrupt++
	case network.Damaged:
		a.Counts.Damaged++
	case network.LinkDown, network.NoRoute:
		a.Counts.Severed++
	case network.Reset:
		a.Counts.Reset++
	}
}

func (a *Adapter) left(f *segment) {
	a.hosts[f.src].staged--
	f.tries++
	if a.nic.Reliable != nil {
		a.awaitAck(f)
	}
	a.offer(f.connection)
	if f.tries == 1 && f.admission == nil {
		f.unsent--
		if f.unsent == 0 {
			f.tell(network.Departed)
		}
	}
}

func (a *Adapter) received(f *segment) {
	a.releaseInLevel(f.dst, int64(a.fabric.Stack.Header))
	a.hosts[f.dst].kept += f.bytes
	isRefused := !f.delivered && f.admission != nil && !f.admission.HasRoom()
	if a.nic.Reliable != nil {
		a.reply(f, isRefused)
	}
	if f.delivered {
		a.Counts.Duplicates++
	}
	if f.delivered || isRefused {
		a.Release(f.dst, f.bytes)
		return
	}
	f.delivered = true
	a.store(f)
}

// settle notes that a segment is with its program or is lost. The last one of a message ends that.
func (a *Adapter) settle(f *segment) {
	m := f.message
	if f.delivered && !f.heard {
		f.heard = true
		f.tell(network.FirstByte)
	}
	f.unsettled--
	if f.unsettled > 0 {
		return
	}
	if f.admission != nil {
		f.tell(network.Departed)
	}
	if m.Status.IsLoss() {
		a.Counts.MessagesLost++
		a.Release(f.dst, m.Kept)
		m.Kept = 0
	}
	m.Listener.Notify(network.Arrived)
}

func (p *txMessage) tell(notice network.Notice) {
	if p.message.Wants&notice != 0 {
		p.message.Listener.Notify(notice)
	}
}
