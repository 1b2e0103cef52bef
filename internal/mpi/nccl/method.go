package nccl

import (
	"math"
	"slices"
)

type algorithm uint8

const (
	ring algorithm = iota
	tree
	// nvls has the switch reduce and multicast. Between domains it adds a tree.
	nvls
	// pat is parallel aggregated trees.
	pat
	// direct is sends and receives.
	direct
)

func (a algorithm) String() string { return [...]string{"ring", "tree", "nvls", "pat", "direct"}[a] }

type protocol uint8

const (
	ll protocol = iota
	ll128
	simple
	protocols
)

func (p protocol) String() string { return [...]string{"ll", "ll128", "simple"}[p] }

// A method is a way to carry out a call.
type method struct {
	algorithm algorithm
	protocol  protocol
}

// These are NCCL's own.
const (
	// channelsPerRing is how many channels copy for each ring that NCCL's search finds.
	channelsPerRing = 2
	// fastestRing is the most that the search asks of one ring through a NIC, in bytes a second.
	fastestRing                 = 50e9
	nvlsChannels, fewestForNVLS = 16, 3
	// These are what NCCL expects of a NIC in a tree on more than two domains, as a share of a ring's rate.
	treeEfficiency, nvlsTreeEfficiency = 0.75, 0.95
	// largestLLSend is the most bytes for one peer that sends and receives move with ll.
	largestLLSend = 16 << 10
)

// leastPerChannel is the bytes below which NCCL does without a further channel. A ring with ll wants them for each rank.
var leastPerChannel = [protocols]float64{4 << 10, 5 << 10, 32 << 10}

// dataShare is the part of a protocol's bytes that are data, not flags.
var dataShare = [protocols]float64{4.0 / 8, 120.0 / 128, 1}

// methods lists those that a group can use for an operation.
func (l *Library) methods(op Op, s shape) []method {
	if op.isExchange() {
		return []method{{direct, ll}, {direct, simple}}
	}
	all := []method{{ring, ll}, {ring, ll128}, {ring, simple}}
	switch {
	case op == AllReduce:
		all = append(all, method{tree, ll}, method{tree, ll128}, method{tree, simple})
		if s.widest >= fewestForNVLS && l.machine.ScaleUp != nil && l.machine.ScaleUp.Reduces {
			all = append(all, method{nvls, simple})
		}
	case (op == AllGather || op == ReduceScatter) && s.widest == 1:
		all = append(all, method{pat, simple})
	}
	if s.domains > 1 && !l.settings.LL128OverNetwork {
		all = slices.DeleteFunc(all, func(m method) bool { return m.protocol == ll128 })
	}
	return all
}

// mostChannels returns the channels of a large call.
func (l *Library) mostChannels(a algorithm, s shape) int {
	switch {
	case a == nvls:
		return min(l.settings.Channels, nvlsChannels)
	case s.domains == 1 || a == direct && s.widest > 1:
		return l.settings.Channels
	case a == direct:
		return min(l.settings.Channels, 2*channelsPerRing*l.ringsPerNIC())
	}
	return min(l.settings.Channels, channelsPerRing*l.ringsPerNIC()*s.lanes)
}

func (l *Library) ringsPerNIC() int { return max(int(math.Ceil(l.nicBandwidth/fastestRing)), 1) }

// channels returns how many a call uses.
func (l *Library) channels(op Op, m method, s shape, bytes float64) int {
	wanted := bytes / leastPerChannel[m.protocol]
	switch {
	case m == method{ring, ll} && op != Broadcast && op != Reduce:
		wanted /= float64(s.ranks)
	case m == method{direct, ll} && op == AllToAll:
		wanted = float64(s.ranks - 1)
	case m == method{direct, ll}:
		wanted = 1
	}
	return int(min(max(wanted, 1), float64(l.mostChannels(m.algorithm, s))))
}

// efficiency returns the share of a link's bandwidth that carries data.
func (l *Library) efficiency(m method, s shape, t tier) float64 {
	share := [tiers]float64{l.settings.LinkEfficiency, l.settings.NICEfficiency}[t] * dataShare[m.protocol]
	switch {
	case m.algorithm == nvls && t == scaleUp:
		return l.settings.NVLSEfficiency
	case m.algorithm == nvls && s.domains > 2:
		return share * nvlsTreeEfficiency
	case m.algorithm == tree && s.domains > 2 && t == scaleOut:
		return share * treeEfficiency
	case m.algorithm == direct:
		return share * exchangeEfficiency
	}
	return share
}
