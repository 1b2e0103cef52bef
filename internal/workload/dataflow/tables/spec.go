// Package tables moves blocks of data as HPSC's interfaces do: a transmit table cuts a block into pieces, and a receive table puts
// one together. Binding turns the tables into a dataflow graph of actors and edges.
package tables

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Common
	Deadline sim.Time           `key:"deadline,positive" help:"the time allowed from a block's scheduled emission until its last host has finished with it"`
	Hosts    config.Map[[]Role] `key:"hosts,required" help:"what each host or range of hosts does; a list gives a host several roles"`

	fabric          *fabric.Fabric
	actors, sources []*actor
	edges           []*edge
}

// A Role gets blocks from its source or its receive table, may process them, and passes them to its transmit table.
type Role struct {
	config.Origin
	Name     string          `key:"name" help:"the role's name; roles of one name are reported together, as a stage"`
	Source   *Source         `key:"source" help:"makes the role emit blocks; anything that such a role receives is not passed on"`
	Receive  []Slot          `key:"receive" help:"the receive table: a block is whole when all its senders' pieces are in"`
	Rate     units.Bandwidth `key:"rate,positive" help:"input bytes that the role processes a second"`
	Time     sim.Time        `key:"time" help:"a fixed time that is added to the processing of each block"`
	Work     units.Flops     `key:"work" help:"the flops that the role computes for each block, at the speed of its host"`
	Queue    *int            `key:"queue" help:"how many blocks may wait; any more are dropped; unbounded by default"`
	Transmit []Entry         `key:"transmit" help:"the transmit table, sent in order for every block"`
}

func (r *Role) Validate() error {
	if r.Source != nil && len(r.Receive) == 0 && r.computes() {
		return r.At().Errorf("a source processes nothing, so its rate, time or work has no effect").Hint("pace it with source.every")
	}
	return nil
}

func (r *Role) computes() bool { return r.Rate != 0 || r.Time != 0 || r.Work != 0 }

type Source struct {
	Start  sim.Time `key:"start" default:"0" help:"the time of the first block"`
	Every  sim.Time `key:"every" default:"0" help:"the time between blocks"`
	Blocks int      `key:"blocks,positive" default:"1" max:"10000000" help:"how many blocks the source emits"`
}

// A Slot is an entry of a receive table.
type Slot struct {
	config.Origin
	Address *int64      `key:"address" help:"the address at which the received piece is put"`
	Size    units.Bytes `key:"size,required" help:"the size of the received piece"`
	Takes   int         `key:"takes,positive" default:"1" max:"4096" help:"how many of the sender's blocks go into one block of the receiver"`
	Delay   int         `key:"delay" default:"0" max:"4096" help:"the receiver takes the sender's block from so many earlier, and its first blocks wait for nothing"`
	Buffering
}

// Buffering lets a host work on one block while the interface moves another.
type Buffering struct {
	Buffers int         `key:"buffers,positive" default:"1" max:"16384" help:"how many buffers the entry uses in turn, for the blocks that its role sends or the pieces that it receives: the nth lies at address + (n mod buffers) * stride"`
	Stride  units.Bytes `key:"stride" default:"0" help:"the distance from one buffer of the piece to the next"`
}

// An Entry is an entry of a transmit table.
type Entry struct {
	config.Origin
	Address   *int64      `key:"address" help:"the address from which the piece is sent"`
	Size      units.Bytes `key:"size,required" help:"the size of the piece to send; it is cut into packets at the MTU"`
	Route     []int       `key:"route" help:"route words: the port to take at each switch"`
	To        config.Text `key:"to" help:"the receiving host; without a route, the machine's routing finds one"`
	DestIndex *int        `key:"dest_index" help:"the entry of the receiver's receive table that takes the piece; 0 by default"`
	Turns     int         `key:"turns,positive" default:"1" help:"the piece is sent only once in this many blocks"`
	Turn      int         `key:"turn" default:"0" help:"the piece is sent for the blocks whose number, modulo turns, is this; both count from 0"`
	Buffering
}

func (e *Entry) Validate() error {
	if !e.Has("route") && !e.Has("to") {
		return e.At().Errorf(`a transmit entry needs "route" or "to"`).Hint("add route: [3, 1], with a port for each switch")
	}
	if e.Turn >= e.Turns {
		return e.At("turn").Errorf("turn %d is out of range for %s", e.Turn, units.Count(e.Turns, "turn")).Hint("count turns from 0")
	}
	return nil
}

func (*Spec) MetricNames() []string {
	return []string{
		"max_latency_s", "mean_latency_s", "blocks_per_s", "max_blocks_per_s", "blocks", "dropped_blocks", "missed_deadlines", "hosts_used", "hosts_used_usd",
		"*.drops", "*.max_queue", "*.utilisation",
	}
}

func (*Spec) HasWrittenRoutes() {}
