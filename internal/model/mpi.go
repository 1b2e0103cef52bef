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

// The libraries, beside SimGrid's.
const (
	OpenMPI = "open-mpi"
	MPICH   = "mpich"
)

// The ways to deploy ranks, beside filling one host after another.
const (
	InTurn = "in-turn"
	ByName = "by-name"
)

type MPI struct {
	config.Origin
	Library         string          `key:"library" needs:"library-choice" default:"open-mpi" oneof:"open-mpi mpich simgrid" help:"whose rules choose a collective's algorithm by its size and ranks, where collectives names none"`
	Deployment      string          `key:"deployment" needs:"deployment" default:"block" oneof:"block in-turn by-name" help:"where neither ranks_per_host nor a placement is given, ranks fill one host after another; or are dealt to all hosts in turn, in declared order or, as by smpirun, in that of their names"`
	Rendezvous      string          `key:"rendezvous" needs:"fabric mpi" default:"handshake" oneof:"handshake simgrid" help:"how a message waits for its receive: by a request and a reply, or at no cost as in SimGrid"`
	EagerLimit      *units.Bytes    `key:"eager_limit" needs:"eager-limit mpi" help:"a send up to this size ends at once, and a larger one waits for its receive; without it no send waits, and each ends when its last byte has left"`
	SendBuffer      *SendBuffer     `key:"send_buffer" needs:"fabric send-buffer" help:"makes MPI run over sockets: once its data may travel, a send to another host only copies it to this buffer; and handshakes wait behind data, and for their rank to stop computing"`
	AsyncBelow      units.Bytes     `key:"async_below" needs:"fabric simgrid-rendezvous mpi async" default:"0" help:"with SimGrid's rule, only messages below this size travel before their receive is posted"`
	Envelope        units.Bytes     `key:"envelope" needs:"fabric mpi" default:"0" max:"1 MiB" help:"added to every message"`
	SendOverhead    sim.Time        `key:"send_overhead" scales:"overhead" needs:"mpi-overheads mpi" default:"0" help:"time on the sender's core for each message"`
	ReceiveOverhead sim.Time        `key:"receive_overhead" scales:"overhead" needs:"mpi-overheads mpi" default:"0" help:"time on the receiver's core for each message"`
	BetweenHosts    Pieces          `key:"between_hosts" needs:"fabric pieces-between-hosts" help:"further costs of a message, in pieces by its size"`
	WithinHost      Pieces          `key:"within_host" needs:"fabric pieces-within-host" help:"the same, for ranks on one host"`
	BesideCompute   *BesideCompute  `key:"beside_compute" needs:"fabric beside-compute" help:"slows a message between hosts that leaves while a core of either computes"`
	Burst           *Burst          `key:"burst" needs:"fabric mpi-between-hosts" help:"for a host whose rate is limited in software, by a token bucket"`
	ReductionRate   units.Bandwidth `key:"reduction_rate,positive,unlimited" needs:"reductions" help:"the bytes a second that a core combines with its own in a reduction; by default a flop and three words of memory traffic for each 8 B"`
	Collectives     Collectives     `key:"collectives"`

	// IsCalibrated is set if a table of algorithms that has costs of its own was fitted to timings. Those costs then hold
	// the arithmetic of its reductions.
	IsCalibrated bool
}

// DealsRanks reports whether ranks go to all hosts in turn, unless a workload says otherwise.
func (m *Machine) DealsRanks() bool {
	return (m.MPI.Deployment == InTurn || m.MPI.Deployment == ByName) && !m.Has("ranks_per_host")
}

func (m *Machine) settleReductions() {
	m.MPI.IsCalibrated = m.Has("calibrated")
	if m.KeepsPeersRules() {
		m.MPI.ReductionRate = cmp.Or(m.MPI.ReductionRate, units.Bandwidth(Unlimited))
	}
}

// Pieces are in order of size. Each holds from its own until the next one's.
type Pieces []Piece

type Piece struct {
	config.Origin
	From           units.Bytes    `key:"from" default:"0" help:"the least size that it is for"`
	Latency        sim.Time       `key:"latency" scales:"overhead" default:"0" max:"1 h" help:"added to the message's way; it holds neither a core nor a link"`
	PerByte        units.ByteCost `key:"per_byte" scales:"overhead" default:"0" help:"likewise, for each byte"`
	Efficiency     float64        `key:"efficiency,positive" default:"1" max:"100" help:"the share of its bandwidth that moves payload; only with library: simgrid may it pass 1"`
	Send           sim.Time       `key:"send,signed" scales:"overhead" default:"0" max:"1 h" help:"on the sender's core"`
	SendPerByte    units.ByteCost `key:"send_per_byte,signed" scales:"overhead" default:"0" help:"likewise, for each byte; either may be negative, and a negative sum counts as 0"`
	Isend          *Isend         `key:"isend" needs:"isend" help:"in place of those two, for the non-blocking sends and exchanges of traces, recordings and collectives"`
	Receive        sim.Time       `key:"receive,signed" scales:"overhead" default:"0" max:"1 h" help:"on the receiver's core"`
	ReceivePerByte units.ByteCost `key:"receive_per_byte,signed" scales:"overhead" default:"0" help:"likewise, for each byte"`
}

type Isend struct {
	Call    sim.Time       `key:"call,signed" default:"0" max:"1 h" help:"on the sender's core"`
	PerByte units.ByteCost `key:"per_byte,signed" default:"0" help:"likewise, for each byte"`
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
				return piece.At("from").Errorf("this piece is from %s, after one from %s", piece.From, pieces[i-1].From).Hint("list them from small to large")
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
	Size    units.Bytes    `key:"size,required,positive" help:"the largest send that it takes"`
	Call    sim.Time       `key:"call" default:"0" max:"1 h" help:"on the sender's core, while the data travels"`
	PerByte units.ByteCost `key:"per_byte" default:"0" help:"likewise, for each byte"`
}

type Burst struct {
	Size units.Bytes     `key:"size,required,positive" help:"after a pause, so many bytes leave a host in no time, and are not counted on its links"`
	Rate units.Bandwidth `key:"rate,required,positive" help:"at which the bucket fills again; that of the host's link"`
}

type BesideCompute struct {
	config.Origin
	From     units.Bytes `key:"from" default:"0" help:"the least size that is slowed"`
	Slowdown float64     `key:"slowdown,positive" default:"1" max:"1000" help:"its bytes take so many times as long"`
}
