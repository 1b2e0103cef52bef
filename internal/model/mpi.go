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
	Rendezvous      string       `key:"rendezvous" default:"handshake" oneof:"handshake simgrid" help:"how a message waits for its receive: by a request and a reply, or at no cost as in SimGrid"`
	EagerLimit      *units.Bytes `key:"eager_limit" help:"a send up to this size ends at once, and a larger one waits for its receive; without it no send waits, and each ends when its last byte has left"`
	AsyncBelow      units.Bytes  `key:"async_below" default:"0" help:"with SimGrid's rule, only messages below this size travel before their receive is posted"`
	Envelope        units.Bytes  `key:"envelope" default:"0" max:"1 MiB" help:"added to every message"`
	SendOverhead    sim.Time     `key:"send_overhead" default:"0" help:"time on the sender's core for each message"`
	ReceiveOverhead sim.Time     `key:"receive_overhead" default:"0" help:"time on the receiver's core for each message"`
	Collectives     Collectives  `key:"collectives"`
}
