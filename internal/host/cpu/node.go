// Package cpu prices work on a host's cores. It keeps no queues: package sched owns those, so that resources can overlap.
package cpu

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
)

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
	// Limit is the rate of memory that sets the time, if one does.
	Limit usage.Figure
	Used  usage.Set
}

type Node interface {
	// Price takes flops to cost nothing on a host that has no speed.
	Price(Work, Core) Price
	// Peak returns the stated flops a second of a core of a host, or 0 if there is none.
	Peak(host int32) float64
}
