package model

import (
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// The rules by which a send meets its receive.
const (
	Handshake = "handshake"
	SimGrid   = "simgrid"
)

type MPI struct {
	document.Origin
	Rendezvous      string         `key:"rendezvous" default:"handshake" oneof:"handshake simgrid" help:"how a message waits for its receive: by a request and a reply, or at no cost as in SimGrid"`
	EagerLimit      *units.Bytes   `key:"eager_limit" help:"a send up to this size ends at once, and a larger one waits for its receive; without it no send waits, and each ends when its last byte has left"`
	SendBuffer      *SendBuffer    `key:"send_buffer" help:"a socket's: once its data may travel, a send to another host only copies it there"`
	AsyncBelow      units.Bytes    `key:"async_below" default:"0" help:"with SimGrid's rule, only messages below this size travel before their receive is posted"`
	Envelope        units.Bytes    `key:"envelope" default:"0" max:"1 MiB" help:"added to every message"`
	SendOverhead    sim.Time       `key:"send_overhead" default:"0" help:"time on the sender's core for each message"`
	ReceiveOverhead sim.Time       `key:"receive_overhead" default:"0" help:"time on the receiver's core for each message"`
	BetweenHosts    Pieces         `key:"between_hosts" help:"further costs of a message, in pieces by its size"`
	WithinHost      Pieces         `key:"within_host" help:"the same, for ranks on one host"`
	BesideCompute   *BesideCompute `key:"beside_compute" help:"slows a message between hosts that leaves while a core of either computes"`
	Burst           *Burst         `key:"burst" help:"for a host whose rate is limited in software, by a token bucket"`
	Collectives     Collectives    `key:"collectives"`
}

// Pieces are in order of size. Each holds from its own until the next one's.
type Pieces []Piece

type Piece struct {
	document.Origin
	From           units.Bytes    `key:"from" default:"0" help:"the least size that it is for"`
	Latency        sim.Time       `key:"latency" default:"0" max:"1 h" help:"added to the message's way; it holds neither a core nor a link"`
	PerByte        units.ByteCost `key:"per_byte" default:"0" help:"likewise, for each byte"`
	Efficiency     float64        `key:"efficiency,positive" default:"1" max:"100" help:"the share of its bandwidth that moves payload"`
	Send           sim.Time       `key:"send" default:"0" max:"1 h" help:"on the sender's core"`
	SendPerByte    units.ByteCost `key:"send_per_byte" default:"0" help:"likewise, for each byte"`
	Receive        sim.Time       `key:"receive" default:"0" max:"1 h" help:"on the receiver's core"`
	ReceivePerByte units.ByteCost `key:"receive_per_byte" default:"0" help:"likewise, for each byte"`
}

// For returns the piece for a size, or nil.
func (p Pieces) For(bytes int64) *Piece {
	for i := len(p) - 1; i >= 0; i-- {
		if bytes >= int64(p[i].From) {
			return &p[i]
		}
	}
	return nil
}

func (m *MPI) Validate() error {
	for _, pieces := range []Pieces{m.BetweenHosts, m.WithinHost} {
		for i := 1; i < len(pieces); i++ {
			if pieces[i].From <= pieces[i-1].From {
				return pieces[i].At("from").Errorf("this piece is from %s, after one from %s", pieces[i].From, pieces[i-1].From).Hint("list them from small to large")
			}
		}
	}
	return nil
}

type SendBuffer struct {
	Size    units.Bytes    `key:"size,required,positive" help:"the largest send that it takes"`
	Call    sim.Time       `key:"call" default:"0" max:"1 h" help:"on the sender's core, while the data travels"`
	PerByte units.ByteCost `key:"per_byte" default:"0" help:"likewise, for each byte"`
}

type Burst struct {
	Size units.Bytes     `key:"size,required,positive" help:"after a pause, so many bytes leave a host in no time, and are not counted on its links"`
	Rate units.Bandwidth `key:"rate,required,positive" help:"at which the bucket fills again; that of the host's link"`
}

type BesideCompute struct {
	document.Origin
	From     units.Bytes `key:"from" default:"0" help:"the least size that is slowed"`
	Slowdown float64     `key:"slowdown,positive" default:"1" max:"1000" help:"its bytes take so many times as long"`
}
