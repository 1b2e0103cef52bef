// Package cpu prices work on a host's cores. It keeps no queues: package sched owns those, so that resources can overlap.
package cpu

import (
	"cmp"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// DoubleBytes is the size of a matrix's element in a host's memory.
const DoubleBytes = 8

// Work is something for a node to do: flops, bytes to or from memory, seconds whatever its speed, and a matrix product.
type Work struct {
	Flops, Bytes, Seconds float64
	Product
}

// A Product is a number of calls of DGEMM, each of which adds an M x K matrix times a K x N one to an M x N one.
type Product struct {
	M, N, K, Calls float64
}

func (p Product) flops() float64 { return 2 * p.M * p.N * p.K * p.Calls }

// bytes returns the product's least traffic to memory: A and B once, and C in and out.
func (p Product) bytes() float64 {
	if p.flops() == 0 {
		return 0
	}
	return p.Calls * DoubleBytes * (float64(p.M*p.K) + float64(p.K*p.N) + float64(2*p.M*p.N))
}

// AllFlops returns Flops plus the flops of the product.
func (w Work) AllFlops() float64 { return w.Flops + w.flops() }

// A Core is where work is done.
type Core struct {
	Host, Number int32
	// Sharers is how many of the host's cores have ranks.
	Sharers int
	// Helpers is how many further cores share its flops.
	Helpers int
	// RNG is the core's own random numbers. Without it, work does not vary from one call to the next.
	RNG *sim.Random
}

// A Price is how long work occupies a core, and why.
type Price struct {
	Time sim.Time
	// Nominal is the time that the work would take at the stated rates, before any slowdown, spread or variation.
	Nominal sim.Time
	// Standard is Nominal on a host that has the speed of the machine's node.
	Standard sim.Time
	// Limit is the rate of memory that sets the time, if one does.
	Limit usage.Figure
	Used  usage.Set
}

// Limiter says whether the core or the memory sets the time.
func (p Price) Limiter() timeline.Limiter {
	if p.Limit == usage.NoFigure {
		return timeline.Cores
	}
	return timeline.HostMemory
}

type Node interface {
	// Price takes flops to cost nothing on a host that has no speed.
	Price(Work, Core) Price
	// Peak returns the stated flops a second of a core of a host, or 0 if there is none.
	Peak(host int32) float64
}

// A cpu is a roofline: work takes as long as its flops or its bytes do, whichever is longer.
type cpu struct {
	*model.Node
	changes map[int32]*model.NodeChange
	sockets sim.Random
	// standardSpeed is the node's speed or, if only single hosts have one, the highest of theirs.
	standardSpeed float64
}

// New returns the nodes of a machine, of which some hosts differ.
func New(spec *model.Node, changes map[int32]*model.NodeChange, seed uint64) Node {
	c := &cpu{spec, changes, sim.NewRandom(seed, "sockets"), float64(spec.Speed)}
	for _, change := range changes {
		if spec.Speed == 0 {
			c.standardSpeed = max(c.standardSpeed, float64(change.Speed))
		}
	}
	return c
}

func (c *cpu) Peak(host int32) float64 { return max(c.speed(host), c.productSpeed(c.speed(host))) }

func (c *cpu) speed(host int32) float64 {
	if change := c.changes[host]; change != nil && change.Speed != 0 {
		return float64(change.Speed)
	}
	return float64(c.Speed)
}

// productSpeed returns a core's speed on a very large product. It is scaled in proportion on a host whose speed differs.
func (c *cpu) productSpeed(speed float64) float64 {
	switch {
	case c.DGEMM.Speed == 0:
		return speed
	case speed == float64(c.Speed) || !c.HasFiniteSpeed():
		return float64(c.DGEMM.Speed)
	default:
		return speed * float64(c.DGEMM.Speed/c.Speed)
	}
}

func (c *cpu) Price(w Work, on Core) Price {
	speed := c.speed(on.Host)
	price, seconds := c.priceAt(speed, w, on)
	price.Time, price.Standard = sim.FromSeconds(seconds*c.slowdown(on, max(w.Calls, 1))), price.Nominal
	if speed != c.standardSpeed {
		standard, _ := c.priceAt(c.standardSpeed, w, on)
		price.Standard = standard.Nominal
	}
	return price
}

// priceAt prices work on a core of some speed, before any slowdown.
func (c *cpu) priceAt(speed float64, w Work, on Core) (price Price, seconds float64) {
	threads, isProduct := float64(1+on.Helpers), w.Product.flops() > 0
	var plain, product float64
	if speed != 0 {
		plain = w.Flops / (speed * threads)
		if isProduct {
			product = c.priceProduct(w.Product, c.productSpeed(speed)*threads, threads)
		}
	}
	bandwidth, figure := c.bandwidth(on)
	productBytes := w.Product.bytes()
	price.Used.MarkIf(productBytes/bandwidth > product, usage.Cache)
	if c.fitsInCache(w.Product, on) {
		productBytes = 0
	}
	if w.Bytes+productBytes > 0 {
		if w.Bytes/bandwidth > plain+product || productBytes/bandwidth > product {
			price.Limit = figure
		}
		plain, product = max(plain, w.Bytes/bandwidth), max(product, productBytes/bandwidth)
		price.Used.Mark(usage.Memory)
	}
	seconds = plain + product + w.Seconds
	price.Used.MarkIf(seconds > 0, usage.Work)
	price.Used.MarkIf(isProduct, usage.Products)
	price.Used.MarkIf(w.Flops > 0 || isProduct && c.DGEMM.Speed == 0, usage.Flops)
	price.Nominal = sim.FromSeconds(seconds)
	return price, seconds
}

// bandwidth returns the memory bandwidth of a core and its helpers, and the figure that sets it.
func (c *cpu) bandwidth(on Core) (float64, usage.Figure) {
	share, own := float64(c.MemoryBandwidth)/float64(max(on.Sharers, 1)), float64(c.CoreMemoryBandwidth)*float64(1+on.Helpers)
	if own < share {
		return own, usage.CoreMemoryBandwidth
	}
	return share, usage.HostMemoryBandwidth
}

// fitsInCache reports whether the matrices of one call fit in the core's share of the cache.
func (c *cpu) fitsInCache(p Product, on Core) bool {
	return DoubleBytes*(float64(p.M*p.K)+float64(p.K*p.N)+float64(p.M*p.N))*float64(max(on.Sharers, 1)) <= float64(c.Cache)
}

// priceProduct adds up the flops, and what it costs to bring each matrix to them. The conversions forbid fused
// multiply-adds, whose rounding would differ between processors.
func (c *cpu) priceProduct(p Product, speed, threads float64) float64 {
	d := &c.DGEMM
	speed *= cmp.Or(d.Efficiency, 1)
	matrices := float64(p.M*p.K*float64(d.A)) + float64(p.K*p.N*float64(d.B)) + float64(p.M*p.N*float64(d.C))
	return p.Calls * (d.Call.Seconds() + 2*p.M*p.N*p.K/speed + DoubleBytes*matrices/threads)
}

// slowdown returns the slowdown of the slowest socket that a core's threads are on, since they share their work equally. It
// includes the random variation, averaged over the calls.
func (c *cpu) slowdown(on Core, calls float64) float64 {
	threads := 1 + on.Helpers
	socketOf := func(core int) int { return min(core, c.Cores-1) * c.Sockets / c.Cores }
	first := max(int(on.Number), 0) * threads
	var factor float64
	for socket := socketOf(first); socket <= socketOf(first+threads-1); socket++ {
		factor = max(factor, c.socketSlowdown(on.Host, socket))
	}
	if c.Variation != 0 && on.RNG != nil {
		factor *= 1 + float64(c.Variation/math.Sqrt(calls)*on.RNG.Normal())
	}
	return factor
}

func (c *cpu) socketSlowdown(host int32, socket int) float64 {
	factor := c.Slowdown
	if change := c.changes[host]; change != nil && change.Slowdown != nil {
		factor *= change.Slowdown[socket%len(change.Slowdown)]
	}
	if c.Spread != 0 {
		rng := c.sockets.For(uint64(host)).For(uint64(socket))
		factor *= 1 + float64(c.Spread*rng.Normal())
	}
	return factor
}
