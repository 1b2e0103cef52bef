package topology

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A GPU with direct links contains a switch, like a host that forwards. That switch's port k leads to GPU k of the host,
// or to the GPU's own end if k is its own index.

// directLinks holds the links inside each host, and the ways through them.
type directLinks struct {
	// count is the number of links between each two GPUs, as designed, and each the bandwidth of one.
	count [][]int
	each  units.Bandwidth
	// whole suits every host but those that have lost a link, which are in damaged by their domains.
	whole   Ways
	damaged map[int32]Ways
}

// Ways tells how each GPU of a host reaches each other, by their indices.
type Ways [][]Way

// A Way leads to the Next GPU, and crosses so many Links in all.
type Way struct{ Next, Links int32 }

func (g *Graph) HasDirectLinks() bool { return g.direct != nil }

// WaysOf returns the ways through a domain of direct links.
func (g *Graph) WaysOf(domain int32) Ways {
	if own, ok := g.direct.damaged[domain]; ok {
		return own
	}
	return g.direct.whole
}

// LongestWay returns the most direct links that a message crosses.
func (g *Graph) LongestWay() int32 {
	longest := g.direct.whole.longest()
	for _, ways := range g.direct.damaged {
		longest = max(longest, ways.longest())
	}
	return longest
}

func (w Ways) longest() (links int32) {
	for _, way := range slices.Concat(w...) {
		links = max(links, way.Links)
	}
	return links
}

// IsInGPU reports whether a node is the switch inside a GPU. That GPU's id is the node less Ends.
func (g *Graph) IsInGPU(node int32) bool {
	return g.direct != nil && node >= g.Ends && node < g.Ends+int32(len(g.GPUs))
}

// IsInnerGPULink reports whether a port is at either end of the link between a GPU's end and its switch.
func (g *Graph) IsInnerGPULink(port int32) bool {
	return g.direct != nil && (g.IsGPU(port) || g.IsGPU(g.Peer[port]))
}

// directPort returns the port of a GPU's switch that leads to the GPU with an index.
func (g *Graph) directPort(id, index int32) int32 { return g.Port(g.Ends+id, index) }

// MostDirectLinks returns the largest number of GPUs to which one is linked.
func (g *Graph) MostDirectLinks() (most int) {
	if g.direct == nil {
		return 0
	}
	for _, row := range g.direct.count {
		most = max(most, len(slices.DeleteFunc(slices.Clone(row), func(links int) bool { return links == 0 })))
	}
	return most
}

// directCables returns the ports of a GPU that have direct links.
func (g *Graph) directCables(id int32) (ports []int32) {
	for port, end := g.Ports(g.Ends + id); port < end; port++ {
		if g.IsTrunk(port) {
			ports = append(ports, port)
		}
	}
	return ports
}

// LinksAt returns how many parallel links a port's cable stands for, which is 1 except between two GPUs.
func (g *Graph) LinksAt(port int32) int {
	if owner := g.Owner[port]; g.IsInGPU(owner) && !g.IsInnerGPULink(port) {
		return g.direct.count[g.GPUs[owner-g.Ends].Index][g.Number(port)]
	}
	return 1
}

func (b *builder) addDirectLinks(spec *model.ScaleUp) error {
	perHost := b.GPUsPerHost()
	count, err := spec.DirectLinks(int(perHost))
	if err != nil {
		return err
	}
	ways, lost := findWays(count)
	if ways == nil {
		return spec.At("pairs").Errorf("no links lead from GPU 0 of a host to its GPU %d", lost).Hint("add a pair, such as 0-%d: 1", lost)
	}
	b.direct = &directLinks{count, spec.Link.Bandwidth, ways, map[int32]Ways{}}
	for i, gpu := range b.GPUs {
		id := int32(i)
		b.addNode(b.Name(gpu.End)+"/switch", int(perHost))
		b.connect(gpu.End, b.directPort(id, gpu.Index))
		for other := range gpu.Index {
			if count[gpu.Index][other] > 0 {
				b.connect(b.directPort(id, other), b.directPort(id-gpu.Index+other, gpu.Index))
			}
		}
	}
	return nil
}

// setLinksInsideGPUs lets each GPU fill all its links at once. Flows compete only for those.
func (b *builder) setLinksInsideGPUs() {
	for id, gpu := range b.GPUs {
		inner := Link{Sharing: Nothing}
		first, end := b.Ports(b.Ends + int32(id))
		for _, link := range b.Link[first:end] {
			inner.Bandwidth += link.Bandwidth
		}
		b.Link[gpu.End], b.Link[b.Peer[gpu.End]] = inner, inner
	}
}

func (b *builder) removeDirectLinks(ports []int32) error {
	left := map[int32][][]int{}
	for _, port := range ports {
		gpu, other := b.GPUs[b.Owner[port]-b.Ends], b.Number(port)
		if left[gpu.Domain] == nil {
			for _, row := range b.direct.count {
				left[gpu.Domain] = append(left[gpu.Domain], slices.Clone(row))
			}
		}
		count := left[gpu.Domain]
		count[gpu.Index][other], count[other][gpu.Index] = 0, 0
		b.Peer[b.Peer[port]], b.Peer[port] = Unused, Unused
		ways, lost := findWays(count)
		if first, _ := b.GPUsOf(gpu.Host); ways == nil {
			return b.machine.At("links").Errorf("without the removed links, %s cannot reach %s", b.GPUName(first), b.GPUName(first+lost)).
				Hint("remove fewer, or slow them instead; one link has a name such as %s", b.PortName(port))
		}
		b.direct.damaged[gpu.Domain] = ways
	}
	return nil
}

// findWays takes the fewest links, and of such ways the one whose narrowest step is widest. If the GPUs are not all
// joined, it returns nil and one that the first does not reach.
func findWays(count [][]int) (ways Ways, lost int32) {
	gpus := int32(len(count))
	for range gpus {
		ways = append(ways, make([]Way, gpus))
	}
	for to := range gpus {
		width := make([]int, gpus) // It is 0 until a GPU is reached.
		width[to], ways[to][to] = 1<<30, Way{Next: to}
		for queue := []int32{to}; len(queue) > 0; queue = queue[1:] {
			near := queue[0]
			for far := range gpus {
				way, wide := Way{near, ways[near][to].Links + 1}, min(width[near], count[far][near])
				if wide > 0 && width[far] == 0 {
					queue = append(queue, far)
				}
				if wide > width[far] && (width[far] == 0 || way.Links == ways[far][to].Links) {
					ways[far][to], width[far] = way, wide
				}
			}
		}
		if lost := slices.Index(width, 0); lost >= 0 {
			return nil, int32(lost)
		}
	}
	return ways, 0
}
