package nccl

import (
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A tier is one of a machine's two networks.
type tier uint8

const (
	scaleUp tier = iota
	scaleOut
	tiers
)

// A flow is all that a call sends from one end to another, in one group.
type flow struct {
	src, dst, group int32
	// Its ports are those of its routes from first up to end.
	first, end int32
	tier       tier
	// share is its payload for each byte of the call's size, before the operation's factor. latency is in seconds.
	share, latency float64
}

// routes holds the flows of a pattern in all groups of a class, with the ports that they leave by on an idle network.
type routes struct {
	flows []flow
	ports []int32
	// totalShare sums those of the flows.
	totalShare float64
	// These serve while it is built. known holds the flows of the present group by their ends.
	isReversed bool
	known      map[[2]int32]int
	hops       []routing.Hop
}

func (r *routes) portsOf(f *flow) []int32 { return r.ports[f.first:f.end] }

func (l *Library) routesOf(c *class, p pattern) *routes {
	if c.routes[p] != nil {
		return c.routes[p]
	}
	r := &routes{known: map[[2]int32]int{}}
	for i := range c.groups {
		clear(r.known)
		(&layout{l, &c.groups[i], c, r}).lay(p)
	}
	clear(l.flowsAt)
	r.known, c.routes[p] = nil, r
	return r
}

// addFlow routes a flow as the flow level would, or merges it with an earlier one between the same ends.
func (l *Library) addFlow(r *routes, group int, t tier, src, dst int32, share float64) {
	if r.isReversed {
		src, dst = dst, src
	}
	r.totalShare += share
	if i, ok := r.known[[2]int32{src, dst}]; ok {
		r.flows[i].share += share
		return
	}
	r.known[[2]int32{src, dst}] = len(r.flows)
	// A network of zones may lack the route. The run says so when it sends the flow.
	r.hops, _ = l.findRoute(r.hops[:0], src, dst, l.fabric.RNG(&network.Message{Src: src, Dst: dst}, &l.rngs[src]))
	first, latency := len(r.ports), l.fabric.Link[src].Latency
	r.ports = append(r.ports, src)
	for _, hop := range r.hops {
		r.ports, latency = append(r.ports, hop.Port), latency+l.fabric.Switch.Latency+l.fabric.Link[hop.Port].Latency
	}
	if l.flowsAt != nil {
		for _, port := range r.ports[first:] {
			l.flowsAt[port]++
		}
	}
	r.flows = append(r.flows, flow{src, dst, int32(group), int32(first), int32(len(r.ports)), t, share, latency.Seconds()})
}

// linkOf returns the port that stands for all which share a port's capacity.
func (l *Library) linkOf(port int32) int32 {
	if l.fabric.Link[port].Sharing == topology.BothWays {
		return min(port, l.fabric.Peer[port])
	}
	return port
}

// secondsThrough returns how long a link takes for each byte of a call's size, given its load and that of one flow on it.
func (l *Library) secondsThrough(port int32, load, own float64) float64 {
	f := l.fabric
	if f.Link[port].Sharing == topology.Nothing {
		load = own
	}
	packets := load / float64(f.MTU)
	seconds := (load + packets*float64(f.Header)) / float64(f.Link[port].Bandwidth)
	if f.IsHost(port) {
		seconds += packets * f.StartupAt(port).Seconds()
	}
	return seconds
}
