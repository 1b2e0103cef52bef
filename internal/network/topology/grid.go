package topology

import (
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A Grid is a mesh or a torus. Its first dimension varies fastest. A switch's ports are those to its hosts, then a
// forward and a backward port for each dimension.
type Grid struct {
	Shape          []int32
	HostsPerSwitch int32
	Wraps          bool
}

// PortNumber returns the number of the port along a dimension.
func (g *Grid) PortNumber(dimension int, forward bool) int32 {
	if forward {
		return g.HostsPerSwitch + 2*int32(dimension)
	}
	return g.HostsPerSwitch + 2*int32(dimension) + 1
}

func (b *builder) grid(spec *model.Grid) error {
	shape := spec.Shape
	if len(shape) == 0 {
		hosts, err := b.endsFor(spec.Hosts)
		if err != nil {
			return err
		}
		shape = nearCube(units.CeilDiv(hosts, spec.HostsPerSwitch), spec.Dimensions)
	}
	switches := product(shape...)
	if err := b.addEnds(spec.Hosts, switches*spec.HostsPerSwitch, spec.HostsPerSwitch); err != nil {
		return err
	}
	if err := b.checkRoom(switches, spec.HostsPerSwitch+2*len(shape)); err != nil {
		return err
	}
	if spec.Direct {
		b.hostLink.Latency, b.hostLink.Length = 0, 0
	}
	b.Grid = &Grid{HostsPerSwitch: int32(spec.HostsPerSwitch), Wraps: spec.Kind == "torus"}
	for i := range switches {
		node, err := b.addSwitch("s"+strconv.Itoa(i), spec.HostsPerSwitch+2*len(shape))
		if err != nil {
			return err
		}
		for number := range b.Grid.HostsPerSwitch {
			b.connect(int32(i)*b.Grid.HostsPerSwitch+number, b.Port(node, number))
		}
	}
	for _, size := range shape {
		b.Grid.Shape = append(b.Grid.Shape, int32(size))
	}
	b.connectGrid()
	return nil
}

func (b *builder) connectGrid() {
	stride := int32(1)
	for dimension, size := range b.Grid.Shape {
		for i := range b.Switches() {
			next := i + stride
			if i/stride%size == size-1 {
				next -= size * stride
				if !b.Grid.Wraps || size == 1 {
					continue
				}
			}
			b.connect(b.Port(b.Ends+i, b.Grid.PortNumber(dimension, true)), b.Port(b.Ends+next, b.Grid.PortNumber(dimension, false)))
		}
		stride *= size
	}
}

// nearCube returns a shape with room for count, whose sides differ by at most one. If count itself factors into
// sides of which none is over twice another, it returns those.
func nearCube(count, dimensions int) []int {
	exact := Factor(count, dimensions)
	if exact[0] <= 2*exact[dimensions-1] {
		return exact
	}
	shape := slices.Repeat([]int{1}, dimensions)
	for i := 0; product(shape...) < count; i++ {
		shape[i%dimensions]++
	}
	return shape
}

// Factor returns sides whose product is count, longest first. Each prime factor, from the largest, joins the shortest.
func Factor(count, dimensions int) []int {
	sides := slices.Repeat([]int{1}, dimensions)
	for _, factor := range slices.Backward(primeFactors(count)) {
		sides[dimensions-1] *= factor
		slices.SortFunc(sides, func(a, b int) int { return b - a })
	}
	return sides
}

func primeFactors(n int) []int {
	var factors []int
	for factor := 2; n > 1; factor++ {
		for ; n%factor == 0; n /= factor {
			factors = append(factors, factor)
		}
	}
	return factors
}
