package workload

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
)

// A Grid lays ranks out in dimensions, of which the first varies fastest.
type Grid struct {
	Shape      []int
	IsPeriodic bool
}

// SwapFaces is a phase in which each rank exchanges a face with both its neighbours in each dimension. A message is tagged
// with the face by which it leaves: forward and then backward in each dimension.
func (g Grid) SwapFaces(w *mpi.World, bytes func(dimension int) int64) Phase {
	issue := func(t *sched.Task, _ int) {
		for face := range 2 * len(g.Shape) {
			if peer, ok := g.neighbour(int(t.ID), face); ok {
				w.Receive(t, 0, mpi.Receive{From: peer, Tag: face ^ 1})
			}
		}
		for face := range 2 * len(g.Shape) {
			if peer, ok := g.neighbour(int(t.ID), face); ok {
				w.Send(t, 0, mpi.Send{To: peer, Tag: face, Bytes: bytes(face / 2)})
			}
		}
	}
	weight := func() (sum float64) {
		for dimension, size := range g.Shape {
			faces := 2.0
			if !g.IsPeriodic {
				faces -= 2 / float64(size)
			}
			sum += faces * mpi.Weight(bytes(dimension))
		}
		return sum
	}
	return Phase{Issue: issue, Weight: weight}
}

func (g Grid) neighbour(rank, face int) (peer int, exists bool) {
	stride, size := 1, g.Shape[face/2]
	for _, lower := range g.Shape[:face/2] {
		stride *= lower
	}
	at := rank / stride % size
	next := at + 1 - 2*(face%2)
	return rank + ((next+size)%size-at)*stride, g.IsPeriodic || next >= 0 && next < size
}

// FormatShape writes the sides of a grid, as in "8 x 8 x 4".
func FormatShape(sides []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sides), "[]"), " ", " x ")
}
