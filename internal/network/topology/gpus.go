package topology

import (
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A GPU sends to those of its domain from its own end, and to all others through a NIC.
type GPU struct {
	Host, Index int32
	// End is its end on the scale-up network, or Unused if it is alone in its domain.
	End int32
	// NIC is the cabled end by which it reaches other domains: the nearest that is left.
	NIC    int32
	Domain int32
}

// GPUsPerHost is 0 if the hosts have none.
func (g *Graph) GPUsPerHost() int32 { return int32(len(g.GPUs) / max(len(g.Hosts), 1)) }

// GPUsOf returns the id of a host's first GPU, and the one after its last.
func (g *Graph) GPUsOf(host int32) (first, end int32) {
	place, _ := slices.BinarySearch(g.Hosts, host)
	return int32(place) * g.GPUsPerHost(), int32(place+1) * g.GPUsPerHost()
}

// GPUOf returns the id of the GPU that has an index in a host, if there is one.
func (g *Graph) GPUOf(host, index int32) (id int32, exists bool) {
	first, end := g.GPUsOf(host)
	return first + index, index >= 0 && first+index < end
}

// GPUName returns a name such as n3/gpu5.
func (g *Graph) GPUName(id int32) string {
	return g.Name(g.GPUs[id].Host) + model.GPUInfix + strconv.Itoa(int(g.GPUs[id].Index))
}

// NICs counts the ends that are hosts' ports on the scale-out network. They come before the ends of GPUs.
func (g *Graph) NICs() int32 { return g.ScaleOut().Ends }

// IsGPU reports whether a node is the end of a GPU. That GPU's id is the node less NICs.
func (g *Graph) IsGPU(node int32) bool { return node >= g.NICs() && node < g.Ends }

// Domains counts the groups of GPUs that the scale-up network joins.
func (g *Graph) Domains() int32 {
	if len(g.GPUs) == 0 {
		return 0
	}
	return g.GPUs[len(g.GPUs)-1].Domain + 1
}

// GPUsBehind returns the names of the GPUs that send through a NIC.
func (g *Graph) GPUsBehind(nic int32) (names []string) {
	for id, end := g.GPUsOf(g.HostOf(nic)); id < end; id++ {
		if g.GPUs[id].NIC == nic {
			names = append(names, g.GPUName(id))
		}
	}
	return names
}

// DirectBandwidth returns that of the direct link between two GPUs as it was designed, or 0 if there is none. So a library
// that plans by it goes round a link that is gone, but not one that is slow.
func (g *Graph) DirectBandwidth(a, b int32) units.Bandwidth {
	if !g.HasDirectLinks() || g.GPUs[a].Domain != g.GPUs[b].Domain {
		return 0
	}
	if port := g.directPort(a, g.GPUs[b].Index); g.IsTrunk(port) {
		return g.direct.each * units.Bandwidth(g.LinksAt(port))
	}
	return 0
}

// addGPUs lists the GPUs, each in a domain of its own.
func (b *builder) addGPUs(perHost int) {
	b.GPUs = make([]GPU, 0, perHost*len(b.Hosts))
	for _, host := range b.Hosts {
		for index := range perHost {
			b.GPUs = append(b.GPUs, GPU{host, int32(index), Unused, b.nearestNIC(host, index, perHost), int32(len(b.GPUs))})
		}
	}
}

// nearestNIC deals a host's ports evenly to its GPUs. If a GPU's own has no cable, it looks in ever larger halves of the
// host, as a tree of PCIe switches groups them.
func (b *builder) nearestNIC(host int32, index, gpus int) int32 {
	if b.endsOf == nil {
		return host
	}
	ends := b.endsOf[host]
	own := index * len(ends) / gpus
	for distance := range 2 * len(ends) {
		if rail := own ^ distance; rail < len(ends) && b.Peer[ends[rail]] != Unused {
			return ends[rail]
		}
	}
	return host // It is the only one, and has no network.
}
