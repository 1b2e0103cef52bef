package node

import (
	"cmp"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// DoubleBytes is the size of a matrix's element in a host's memory.
const DoubleBytes = 8

// A cpu is a roofline: work takes as long as its flops or its bytes do, whichever is longer.
type cpu struct {
	*model.Node
	changes map[int32]*model.NodeChange
	sockets sim.Random
}

// New returns the nodes of a machine, of which some hosts differ.
func New(spec *model.Node, changes map[int32]*model.NodeChange, seed uint64) Node {
	return &cpu{spec, changes, sim.NewRandom(seed, "sockets")}
}

func (c *cpu) Peak(host int32) float64 {
	if c.DGEMM.Speed > c.Speed {
		return c.speed(host) * float64(c.DGEMM.Speed/c.Speed)
	}
	return c.speed(host)
}

func (c *cpu) speed(host int32) float64 {
	if change := c.changes[host]; change != nil && change.Speed != 0 {
		return float64(change.Speed)
	}
	return float64(c.Speed)
}

func (c *cpu) Price(w Work, on Core) sim.Time {
	var seconds, onFlops float64
	if speed := c.speed(on.Host) * float64(1+on.Helpers); speed != 0 {
		seconds, onFlops = w.Flops/speed, c.priceProduct(w.Product, speed, float64(1+on.Helpers))
	}
	if c.MemoryBandwidth != 0 {
		sharers := float64(max(on.Sharers, 1))
		seconds = max(seconds, w.Bytes*sharers/float64(c.MemoryBandwidth))
		if words := float64(w.M*w.K) + float64(w.K*w.N); c.Cache != 0 && onFlops > 0 && DoubleBytes*(words+float64(w.M*w.N))*sharers > float64(c.Cache) {
			onFlops = max(onFlops, w.Calls*DoubleBytes*(words+float64(2*w.M*w.N))*sharers/float64(c.MemoryBandwidth))
		}
	}
	return sim.FromSeconds((seconds + onFlops + w.Seconds) * c.slowdown(on, max(w.Calls, 1)))
}

// priceProduct adds up the flops, and what it costs to bring each matrix to them. The conversions forbid fused
// multiply-adds, whose rounding would differ between processors.
func (c *cpu) priceProduct(p Product, speed, threads float64) float64 {
	if p.M*p.N*p.K == 0 {
		return 0
	}
	d := &c.DGEMM
	if d.Speed != 0 {
		speed *= float64(d.Speed / c.Speed)
	}
	speed *= cmp.Or(d.Efficiency, 1)
	matrices := float64(p.M*p.K*float64(d.A)) + float64(p.K*p.N*float64(d.B)) + float64(p.M*p.N*float64(d.C))
	return p.Calls * (d.Call.Seconds() + 2*p.M*p.N*p.K/speed + DoubleBytes*matrices/threads)
}

// slowdown returns that of a core's socket, with the mean variation of so many calls.
func (c *cpu) slowdown(on Core, calls float64) float64 {
	factor, socket := 1.0, max(int(on.Number), 0)*cmp.Or(c.Sockets, 1)/c.Cores
	if change := c.changes[on.Host]; change != nil && change.Slowdown != nil {
		factor = change.Slowdown[socket%len(change.Slowdown)]
	}
	if c.Spread != 0 {
		dice := c.sockets.For(uint64(on.Host)).For(uint64(socket))
		factor *= 1 + float64(c.Spread*dice.Normal())
	}
	if c.Variation != 0 {
		factor *= 1 + float64(c.Variation/math.Sqrt(calls)*on.Dice.Normal())
	}
	return factor
}
