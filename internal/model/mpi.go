package model

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// The rules by which a send meets its receive.
const (
	Handshake = "handshake"
	SimGrid   = "simgrid"
)

// The MPI libraries, besides SimGrid.
const (
	OpenMPI = "open-mpi"
	MPICH   = "mpich"
)

// The ways to deploy ranks, besides filling one host after another.
const (
	InTurn = "in-turn"
	ByName = "by-name"
)

type MPI struct {
	config.Origin
	Library         string          `key:"library" needs:"library-choice" default:"open-mpi" oneof:"open-mpi mpich simgrid" help:"the MPI library whose rules choose a collective's algorithm by size and ranks, where mpi.collectives names none"`
	Deployment      string          `key:"deployment" needs:"deployment" default:"block" oneof:"block in-turn by-name" help:"how ranks are placed without ranks_per_host or a placement: block fills one host after another; in-turn goes round-robin over the hosts in declared order, and by-name in the order of their names, as smpirun does"`
	Rendezvous      string          `key:"rendezvous" needs:"fabric mpi" default:"handshake" oneof:"handshake simgrid" help:"the protocol by which a message waits for its receive: a handshake of request and reply, or one that costs nothing, as in SimGrid"`
	EagerLimit      *units.Bytes    `key:"eager_limit" needs:"eager-limit mpi" help:"the largest send that completes at once; a larger one waits for its receive; without a limit no send waits, and each completes when its last byte has left"`
	SendBuffer      *SendBuffer     `key:"send_buffer" needs:"fabric send-buffer" help:"makes MPI run over sockets: a send to another host only copies its data to this buffer once the data may leave; handshakes wait behind data, and for their rank to stop computing"`
	AsyncBelow      units.Bytes     `key:"async_below" needs:"fabric simgrid-rendezvous mpi async" default:"0" help:"with rendezvous: simgrid, only messages below this size travel before their receive is posted"`
	Envelope        units.Bytes     `key:"envelope" needs:"fabric mpi" default:"0" max:"1 MiB" help:"the bytes that MPI adds to every message"`
	SendOverhead    sim.Time        `key:"send_overhead" scales:"overhead" needs:"mpi-overheads mpi" default:"0" help:"the time on the sender's core for each message"`
	ReceiveOverhead sim.Time        `key:"receive_overhead" scales:"overhead" needs:"mpi-overheads mpi" default:"0" help:"the time on the receiver's core for each message"`
	BetweenHosts    Pieces          `key:"between_hosts" needs:"fabric pieces-between-hosts" help:"further costs of a message between hosts, as a list of pieces that each cover a range of sizes"`
	WithinHost      Pieces          `key:"within_host" needs:"fabric pieces-within-host" help:"further costs of a message between ranks on one host, as a list of pieces that each cover a range of sizes"`
	BesideCompute   *BesideCompute  `key:"beside_compute" needs:"fabric beside-compute" help:"slows a message between hosts that leaves while a core of either host is computing"`
	Burst           *Burst          `key:"burst" needs:"fabric mpi-between-hosts" help:"a token bucket, for a host whose sending rate is limited in software"`
	ReductionRate   units.Bandwidth `key:"reduction_rate,positive,unlimited" needs:"reductions" help:"the rate at which a core combines received data with its own in a reduction; by default each 8 B costs a flop and three words of memory traffic"`
	Collectives     Collectives     `key:"collectives"`

	// IsCalibrated is set if a table of algorithms that has costs of its own was fitted to timings. Those costs then hold
	// the arithmetic of its reductions.
	IsCalibrated bool
	// Expansion is the model's choice of Collectives, or Expanded where nothing else can be simulated.
	Expansion string
}

// PlacesRoundRobin reports whether ranks go to all hosts in turn, unless a workload says otherwise.
func (m *Machine) PlacesRoundRobin() bool {
	return (m.MPI.Deployment == InTurn || m.MPI.Deployment == ByName) && !m.Has("ranks_per_host")
}

func (m *Machine) resolveReductions() {
	m.MPI.IsCalibrated = m.Has("calibrated")
	if m.FollowsPeerSimulator() {
		m.MPI.ReductionRate = cmp.Or(m.MPI.ReductionRate, units.Bandwidth(Unlimited))
	}
}

// Pieces are in order of size. Each applies from its own size up to the next piece's.
type Pieces []Piece

type Piece struct {
	config.Origin
	From           units.Bytes    `key:"from" default:"0" help:"the smallest message size to which this piece applies"`
	Latency        sim.Time       `key:"latency" scales:"overhead" default:"0" max:"1 h" help:"extra latency for each message, which occupies neither a core nor a link"`
	PerByte        units.ByteCost `key:"per_byte" scales:"overhead" default:"0" help:"extra latency for each byte, which occupies neither a core nor a link"`
	Efficiency     float64        `key:"efficiency,positive" default:"1" max:"100" help:"the share of the bandwidth that moves payload; it may exceed 1 only with library: simgrid"`
	Send           sim.Time       `key:"send,signed" scales:"overhead" default:"0" max:"1 h" help:"the time on the sender's core for each message"`
	SendPerByte    units.ByteCost `key:"send_per_byte,signed" scales:"overhead" default:"0" help:"the time on the sender's core for each byte; this or send may be negative, and a negative sum counts as 0"`
	Isend          *Isend         `key:"isend" needs:"isend" help:"replaces send and send_per_byte for the non-blocking sends and exchanges of traces, recordings and collectives"`
	Receive        sim.Time       `key:"receive,signed" scales:"overhead" default:"0" max:"1 h" help:"the time on the receiver's core for each message"`
	ReceivePerByte units.ByteCost `key:"receive_per_byte,signed" scales:"overhead" default:"0" help:"the time on the receiver's core for each byte"`
}

type Isend struct {
	Call    sim.Time       `key:"call,signed" default:"0" max:"1 h" help:"the time on the sender's core for each non-blocking send"`
	PerByte units.ByteCost `key:"per_byte,signed" default:"0" help:"the time on the sender's core for each byte of a non-blocking send"`
}

func (p Piece) pricesBytes() bool { return max(p.PerByte, p.SendPerByte, p.ReceivePerByte) > 0 }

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
		for i, piece := range pieces {
			if i > 0 && piece.From <= pieces[i-1].From {
				return piece.At("from").Errorf("this piece is from %s, after one from %s", piece.From, pieces[i-1].From).Hint("list the pieces from small to large")
			}
			// SimGrid's own fits have factors a little over 1.
			if piece.Efficiency > 1 && m.Library != SimGrid {
				return piece.At("efficiency").Errorf("an efficiency of %g would move messages faster than their links", piece.Efficiency).
					Hint("give a share of at most 1, such as 0.9 or 90%%")
			}
		}
	}
	return nil
}

type SendBuffer struct {
	Size    units.Bytes    `key:"size,required,positive" help:"the size of the largest send that the socket's buffer takes"`
	Call    sim.Time       `key:"call" default:"0" max:"1 h" help:"the time on the sender's core for each buffered send, spent while the data travels"`
	PerByte units.ByteCost `key:"per_byte" default:"0" help:"the time on the sender's core for each byte of a buffered send"`
}

type Burst struct {
	Size units.Bytes     `key:"size,required,positive" help:"the size of the token bucket: after a pause, this many bytes leave a host in no time, and are not counted on its links"`
	Rate units.Bandwidth `key:"rate,required,positive" help:"the rate at which the token bucket refills, which is that of the host's link"`
}

type BesideCompute struct {
	config.Origin
	From     units.Bytes `key:"from" default:"0" help:"the smallest message size that is slowed"`
	Slowdown float64     `key:"slowdown,positive" default:"1" max:"1000" help:"the factor by which the bytes of a slowed message take longer"`
}
