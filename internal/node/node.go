// Package node prices work on a host. It keeps no queues: package exec owns those, so that resources can overlap.
package node

import "github.com/cutthrough-sim/cutthrough/internal/sim"

// Work is something for a node to do: flops, bytes to or from memory, seconds whatever its speed, and a matrix product.
type Work struct {
	Flops, Bytes, Seconds float64
	Product
}

// A Product is so many calls of DGEMM, each of which adds an M x K matrix times a K x N one to an M x N one.
type Product struct {
	M, N, K, Calls float64
}

// A Core is where work is done.
type Core struct {
	Host, Number int32
	// Sharers is how many of the host's cores have ranks.
	Sharers int
	// Helpers is how many further cores share its flops.
	Helpers int
	// Dice is the core's own stream.
	Dice *sim.Random
}

type Node interface {
	// Price returns how long the work occupies one core.
	Price(Work, Core) sim.Time
	// Peak returns the flops a second of a core of a host, or 0 if computing takes no time.
	Peak(host int32) float64
}
