package nccl

import "slices"

// A pattern says who sends to whom. Operations and sizes that have the same one share its routes.
type pattern uint8

const (
	ringPattern pattern = iota
	chainFromRoot
	chainToRoot
	treePattern
	nvlsPattern
	patPattern
	allToAllPattern
	toNextPattern
	toSecondPattern
	patterns
)

// An all-to-all among many domains sends to an even sample of them, which stand for the rest. A GPU has at least
// fewestPeers, and more while the flows of all groups stay within mostSampledFlows.
const fewestPeers, mostSampledFlows = 8, 1 << 16

// A layout adds one group's flows to a pattern's routes. A flow's share is its bytes for each byte of the call's size.
type layout struct {
	*Library
	*group
	class  *class
	routes *routes
}

func (y *layout) lay(p pattern) {
	switch p {
	case ringPattern:
		y.ring(true)
	case chainFromRoot, chainToRoot:
		y.routes.isReversed = p == chainToRoot
		y.ring(false)
	case treePattern:
		y.chains()
		y.doubleTree()
	case nvlsPattern:
		y.throughSwitches()
		y.doubleTree()
	case patPattern:
		y.aggregatedTrees()
	case allToAllPattern:
		y.allToAll()
	case toNextPattern:
		for i, from := range y.members {
			y.send(from, y.members[(i+1)%len(y.members)])
		}
	case toSecondPattern:
		y.send(y.members[0], y.members[1])
	}
}

func (y *layout) within(from, to int32, share float64) {
	y.addFlow(y.routes, y.number, scaleUp, y.fabric.GPUs[from].End, y.fabric.GPUs[to].End, share)
}

func (y *layout) between(fromNIC, toNIC int32, share float64) {
	y.addFlow(y.routes, y.number, scaleOut, fromNIC, toNIC, share)
}

// circulate has each GPU of a domain send a share along its rings.
func (y *layout) circulate(members []int32, share float64) {
	if len(members) > 1 {
		for _, e := range y.ringsThrough(members) {
			y.within(members[e.from], members[e.to], share*e.share)
		}
	}
}

// innerShare is the part of a GPU's hops that stay in its domain, when the rings take turns to leave by each GPU.
func innerShare(members []int32) float64 { return 1 - 1/float64(len(members)) }

// ring lays rings that pass through each domain once, each by its own lane. One that is not closed ends before the root.
func (y *layout) ring(isClosed bool) {
	for d, members := range y.domains {
		switch {
		case len(members) == 1:
		case !isClosed && d == 0:
			for _, e := range y.ringsThrough(members) {
				if e.to != 0 {
					y.within(members[e.from], members[e.to], e.share)
				}
			}
		case len(y.domains) == 1:
			y.circulate(members, 1)
		default:
			y.circulate(members, innerShare(members))
		}
	}
	nics := y.lanesOf(y.group, y.class.lanes)
	for d := range nics {
		if next := (d + 1) % len(nics); next > 0 || isClosed && d > 0 {
			y.onAllLanes(nics[d], nics[next], 1)
		}
	}
}

func (y *layout) onAllLanes(from, to []int32, share float64) {
	for lane := range from {
		y.between(from[lane], to[lane], share/float64(len(from)))
	}
}

// chains reduce along each domain's rings, and broadcast back.
func (y *layout) chains() {
	for _, members := range y.domains {
		y.circulate(members, 2*innerShare(members))
	}
}

// throughSwitches has each GPU send all its data to the switch, fetch its part of the sum, send that back and receive the
// whole. A switch is no end, so the same bytes go from each GPU to the next.
func (y *layout) throughSwitches() {
	for _, members := range y.domains {
		y.circulate(members, 1+1/float64(len(members)))
	}
}

// doubleTree lays two binary trees over the domains, each with half of the data, up and down. The inner nodes of one are
// the leaves of the other (Sanders, Speck and Träff, "Two-tree algorithms for full bandwidth broadcast, reduction and scan", 2009).
func (y *layout) doubleTree() {
	nics := y.lanesOf(y.group, y.class.lanes)
	count := len(nics)
	second := func(d int) int {
		if count%2 == 0 {
			return count - 1 - d
		}
		return (d + 1) % count
	}
	for child := 1; child < count; child++ {
		parent := parentInTree(child, count)
		for _, edge := range [][2]int{{child, parent}, {second(child), second(parent)}} {
			y.onAllLanes(nics[edge[0]], nics[edge[1]], 0.5)
			y.onAllLanes(nics[edge[1]], nics[edge[0]], 0.5)
		}
	}
}

// parentInTree is for a tree whose root is 0, and whose leaves are the odd nodes.
func parentInTree(node, count int) int {
	lowest := node & -node
	if parent := node ^ lowest | lowest<<1; parent < count {
		return parent
	}
	return node ^ lowest
}

// aggregatedTrees lays a binomial tree from each GPU, which is alone in its domain. The nearest neighbours carry the most.
func (y *layout) aggregatedTrees() {
	nics := y.lanesOf(y.group, y.class.lanes)
	count := len(nics)
	for distance := 1; distance < count; distance *= 2 {
		parts := (count + distance - 1) / (2 * distance)
		for d := range nics {
			y.onAllLanes(nics[d], nics[(d+distance)%count], float64(parts)/float64(count))
		}
	}
}

func (y *layout) allToAll() {
	ranks, count := float64(len(y.members)), len(y.domains)
	for _, members := range y.domains {
		share := float64(len(members)-1) / ranks
		if y.settings.PXN {
			share = innerShare(members) // All but what is for the GPU's own rail.
		}
		y.scatter(members, share)
	}
	// A GPU receives from each other domain, and without PXN from each GPU there.
	turns := 1
	if !y.settings.PXN {
		turns = y.class.widest
	}
	peers := (count - 1) * turns
	sampled := min(peers, max(fewestPeers, mostSampledFlows/(len(y.members)*len(y.class.groups))))
	for sample := range sampled {
		peer := (2*sample + 1) * peers / (2 * sampled)
		for d, senders := range y.domains {
			share := float64(len(senders)) / ranks * float64(count-1) / float64(sampled)
			for place, to := range y.domains[(d+1+peer/turns)%count] {
				from := senders[(place+sample%turns)%len(senders)]
				y.between(y.fabric.GPUs[from].NIC, y.fabric.GPUs[to].NIC, share)
			}
		}
	}
}

// scatter has each GPU of a domain spread a share over the others. On a switch, one flow from each loads the links alike.
func (y *layout) scatter(members []int32, share float64) {
	if len(members) == 1 || !y.fabric.HasDirectLinks() {
		y.circulate(members, share)
		return
	}
	for _, from := range members {
		for _, to := range members {
			if from != to {
				y.within(from, to, share/float64(len(members)-1))
			}
		}
	}
}

// send is from one GPU to another. With PXN it leaves its domain by the member that is on the receiver's rail, if there is one.
func (y *layout) send(from, to int32) {
	gpus := y.fabric.GPUs
	if gpus[from].Domain == gpus[to].Domain {
		y.within(from, to, 1)
		return
	}
	if relay := y.relayOf(from, to); relay != from {
		y.within(from, relay, 1)
		from = relay
	}
	y.between(gpus[from].NIC, gpus[to].NIC, 1)
}

func (y *layout) relayOf(from, to int32) int32 {
	gpus := y.fabric.GPUs
	relay := from - gpus[from].Index + gpus[to].Index
	if y.settings.PXN && gpus[relay].Domain == gpus[from].Domain && gpus[relay].NIC != gpus[from].NIC && slices.Contains(y.members, relay) {
		return relay
	}
	return from
}
