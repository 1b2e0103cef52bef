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

// Collectives names the algorithm of each collective.
type Collectives struct {
	Barrier       string `key:"barrier" default:"dissemination" oneof:"dissemination recursive-doubling linear" help:"the algorithm"`
	Bcast         string `key:"bcast" default:"binomial" oneof:"binomial linear" help:"the algorithm"`
	Reduce        string `key:"reduce" default:"binomial" oneof:"binomial linear" help:"the algorithm"`
	Allreduce     string `key:"allreduce" default:"recursive-doubling" oneof:"recursive-doubling ring reduce-bcast" help:"the algorithm"`
	ReduceScatter string `key:"reduce-scatter" default:"pairwise" oneof:"pairwise ring reduce-scatterv" help:"the algorithm"`
	Scan          string `key:"scan" default:"recursive-doubling" oneof:"recursive-doubling linear" help:"the algorithm, for exscan too"`
	Gather        string `key:"gather" default:"binomial" oneof:"binomial linear" help:"the algorithm; gatherv is linear"`
	Scatter       string `key:"scatter" default:"binomial" oneof:"binomial linear" help:"the algorithm; scatterv is linear"`
	Allgather     string `key:"allgather" default:"ring" oneof:"ring pairwise linear" help:"the algorithm"`
	Allgatherv    string `key:"allgatherv" oneof:"ring pairwise linear" help:"the algorithm; by default allgather's"`
	Alltoall      string `key:"alltoall" default:"pairwise" oneof:"pairwise ring linear" help:"the algorithm; ring is another name for pairwise"`
	Alltoallv     string `key:"alltoallv" oneof:"pairwise ring linear" help:"the algorithm; by default alltoall's"`
}
