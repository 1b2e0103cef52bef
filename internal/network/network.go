// Package network defines what every level of detail offers, and the messages and packets that the levels carry.
package network

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A Network carries messages between hosts.
type Network interface {
	// Send takes a message now. The message must stay untouched until it has arrived.
	Send(m *Message)
	// Deadlock is for when no event is left. It says why messages are still inside, or returns nil.
	Deadlock() error
	// Hops returns how often a packet has crossed a switch.
	Hops() int64
	// Underway returns the bytes that have left their senders in messages that have yet to arrive, if the level counts them.
	Underway() int64
}

// A Buffered network moves packets through buffers, of which an interface's memory may be one.
type Buffered interface {
	Network
	// Release frees bytes in the memory of a host's interface, if that is finite.
	Release(host int32, bytes int64)
}

// A Notice is a moment in a message's life. Notices combine as a set.
type Notice uint8

const (
	// Departed is when the last byte has left the sender.
	Departed Notice = 1 << iota
	// FirstByte is when the message's first packet begins to reach the receiver.
	FirstByte
	// Arrived is when the receiver has every byte, or when the message is found to be lost: see its Status. It comes last.
	Arrived
	// Begun is when the sender's core turns to it. Only the loggp level, which has the cores in its hands, tells of that.
	Begun
)

type Listener interface {
	Notify(Notice)
}

// A AdmissionControl is a Listener that knows whether its receiver has room for a message that it Keeps. A reliable protocol
// asks it, and turns packets away rather than let them block the network and the resends behind them.
type AdmissionControl interface {
	HasRoom() bool
}

type Message struct {
	Src, Dst int32
	Bytes    int64
	// Route, if set, takes the place of the machine's routing.
	Route []routing.Hop
	// The messages of one of a host's streams leave in order, while streams take turns packet by packet.
	// A message with Stream 0 is a stream by itself.
	Connection int64
	// Listener hears of the arrival, and of the other notices in Wants.
	Listener Listener
	Wants    Notice
	// Rail chooses among a host's ports, counted round.
	Rail uint8
	// Whole sends it as one packet, whatever the MTU.
	Whole bool
	// IsControl marks a protocol's short message, which a level that sends whole messages in turn must not queue behind them,
	// unless it has a Stream.
	IsControl bool
	// Keep leaves it in the receiving interface's memory. Kept is then how many bytes its receiver must release.
	Keep   bool
	Status Status
	Kept   int64

	Transit
}

// A ConnectionID tells one of a host's streams from all others.
type ConnectionID struct {
	Host       int32
	Connection int64
}

func (m *Message) ConnectionID() ConnectionID { return ConnectionID{m.Src, m.Connection} }

// Connections holds, for each host, the last message of each stream that has some left to send.
type Connections []sim.SmallMap[int64, Message]

// Join puts a message at the end of its stream, and reports whether its turn has come.
func (s Connections) Join(m *Message) bool {
	m.behind = nil
	if m.Connection == 0 {
		return true
	}
	ahead := s[m.Src].Swap(m.Connection, m)
	if ahead != nil {
		ahead.behind = m
	}
	return ahead == nil
}

// Leave ends a message's turn, and returns the one whose turn follows, or nil.
func (s Connections) Leave(m *Message) *Message {
	if m.Connection != 0 && m.behind == nil {
		s[m.Src].Swap(m.Connection, nil)
	}
	return m.behind
}

// Transit is the state of a message inside the network.
type Transit struct {
	// next is the message whose turn follows; behind is the following one of this stream.
	Next, behind *Message
	Cut          int64
	// open counts the packets on their way, and one more until the message has departed.
	Open int64
	End  sim.Time
	// story is nil unless the run is recorded.
	Delays *Delays
}
