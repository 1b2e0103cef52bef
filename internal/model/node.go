package model

import (
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

type Node struct {
	document.Origin
	Cores           int             `key:"cores,positive" default:"1" max:"1048576" help:"cores in a host; ranks beyond them take turns"`
	Speed           units.FlopRate  `key:"speed,positive" help:"the speed of one core; without it computing takes no time, with a warning"`
	MemoryBandwidth units.Bandwidth `key:"memory_bandwidth,positive" help:"shared by a host's cores, and by the messages inside it; unlimited by default"`
	Cost
}

// A NodeChange is what differs on some hosts.
type NodeChange struct {
	document.Origin
	Speed    units.FlopRate `key:"speed,positive" help:"in place of node.speed"`
	Slowdown float64        `key:"slowdown,positive" default:"1" max:"1e6" help:"all computing takes so many times as long"`
}

// Noise is the operating system's. It takes each core away once in every interval, at a moment drawn from the seed.
type Noise struct {
	document.Origin
	Every sim.Time `key:"every,required,positive" help:"each core is interrupted once in every such interval, at a random moment"`
	Takes sim.Time `key:"takes,required,positive" help:"how long an interruption lasts, such as 25 us"`
}

func (n *Noise) Validate() error {
	if n.Takes >= n.Every {
		return n.At("takes").Errorf("noise of %s in every %s leaves no time to work", n.Takes, n.Every).Hint("try {every: 1 ms, takes: 25 us}")
	}
	return nil
}
