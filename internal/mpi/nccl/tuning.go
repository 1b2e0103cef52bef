package nccl

import (
	"cmp"
	"math"
	"slices"
)

// This is NCCL's model for ranking methods, with the figures of src/graph/tuning.cc in version 2.30. It measures nothing,
// and no time comes from it. Where NCCL has a figure for each generation of GPU, it is here a share of the GPU's links.

// Latencies, in microseconds.
var (
	baseLatency    = [...][protocols]float64{ring: {6.6, 14, 8.4}, tree: {6.8, 14, 8.4}, nvls: {simple: 25}, pat: {simple: 8}}
	linkLatency    = [...][protocols]float64{ring: {0.6, 1.9, 3.4}, tree: {0.6, 1.25, 4}}
	networkLatency = [...][protocols]float64{ring: {2.7, 4, 14}, tree: {5, 8.5, 14}, nvls: {simple: 20.9}, pat: {simple: 4}}
)

const (
	// countedShare is the part of a scale-up link's bandwidth that NCCL counts on, and countedOfNIC the same of a NIC's.
	countedShare, countedOfNIC = 0.81, 0.96
	// These are the most that it expects of ll in one domain, of one ring's ll128 or tree, and of one GPU's part in NVLS.
	llShare, ringShare, nvlsShare = 0.31, 0.08, 0.125
	// llOnTwo and llOnMore are the most that it expects of ll on two domains and on more, in bytes a second.
	llOnTwo, llOnMore = 39e9, 20.4e9
	nvlsEfficiency    = 0.85
	// patPerRank is the microseconds that each rank adds to PAT.
	patPerRank, patEfficiency = 2.8, 0.75
)

// treeCorrections cuts the bandwidth of trees at middling sizes. Each entry holds from its size up to the next.
var treeCorrections = [protocols][]struct{ from, factor float64 }{
	ll:     {{0, 1}, {2 << 10, 0.75}, {64 << 10, 0.55}, {256 << 10, 0.4}, {1 << 20, 0.6}, {8 << 20, 1}},
	ll128:  {{0, 1}, {2 << 10, 0.8}, {64 << 10, 0.6}, {4 << 20, 0.9}, {128 << 20, 1}},
	simple: {{0, 0.9}, {16 << 10, 0.6}, {128 << 10, 0.5}, {2 << 20, 0.7}, {128 << 20, 0.9}},
}

// choose returns the method that NCCL expects to be fastest, of those that the settings allow. A setting that leaves none is
// passed over.
func (l *Library) choose(op Op, s shape, bytes float64) method {
	methods := l.methods(op, s)
	for _, isAllowed := range []func(method) bool{
		func(m method) bool { return m.algorithm.String() == l.settings.Algorithm },
		func(m method) bool { return m.protocol.String() == l.settings.Protocol },
	} {
		if slices.ContainsFunc(methods, isAllowed) {
			methods = slices.DeleteFunc(methods, func(m method) bool { return !isAllowed(m) })
		}
	}
	if op.isExchange() {
		if op == AllToAll {
			bytes /= float64(s.ranks)
		}
		if bytes <= largestLLSend {
			return methods[0]
		}
		return methods[len(methods)-1]
	}
	expected := func(m method) float64 {
		return 1e-6*l.expectedLatency(op, m, s, bytes) + bytes/l.expectedRate(op, m, s, bytes)
	}
	return slices.MinFunc(methods, func(a, b method) int { return cmp.Compare(expected(a), expected(b)) })
}

func (l *Library) expectedLatency(op Op, m method, s shape, bytes float64) float64 {
	base, network, depth := baseLatency[m.algorithm][m.protocol], networkLatency[m.algorithm][m.protocol], math.Floor(math.Log2(float64(s.domains)))
	switch m.algorithm {
	case tree:
		return base + 2*(float64(s.ranks/s.domains-1)*linkLatency[tree][m.protocol]+depth*network)
	case nvls:
		return base + 2*depth*network
	case pat:
		return base + depth*network + patPerRank*float64(s.ranks)
	}
	link, laps := linkLatency[ring][m.protocol], 1.0
	if s.widest == 1 {
		network = networkLatency[tree][m.protocol]
	}
	if s.domains > 1 {
		link = max(link, 1)
	}
	if op == AllReduce {
		laps = 2
	}
	latency := base + laps*(float64(s.ranks-s.domains)*link+float64(s.domains-1)*network)
	if op == AllReduce && m.protocol == simple && s.domains > 1 && bytes >= float64(64*s.ranks*l.mostChannels(ring, s)) {
		return 1.4 * latency
	}
	return latency
}

// expectedRate returns a call's size over its time, without latency.
func (l *Library) expectedRate(op Op, m method, s shape, bytes float64) float64 {
	gpu := max(l.gpuBandwidth, leastGPUBandwidth)
	local, network, ofRings, llLimit := countedShare*s.ringBandwidth, math.Inf(1), math.Inf(1), llShare*gpu
	if s.domains > 1 {
		network, ofRings, llLimit = countedOfNIC*l.nicBandwidth*float64(s.lanes), ringShare*gpu*float64(s.lanes*l.ringsPerNIC()), llOnMore
	}
	if s.domains == 2 {
		llLimit = llOnTwo
		if m.algorithm == tree || m.algorithm == nvls {
			network, ofRings = 2*network, 2*ofRings // Each domain then has one neighbour.
		}
	}
	bus := min(local, network)
	switch m.algorithm {
	case nvls:
		heads := float64(s.widest)
		bus = min(2*nvlsEfficiency*min(local/heads, nvlsShare*gpu)*(heads-1), nvlsTreeEfficiency*network)
	case pat:
		bus *= patEfficiency
	case tree:
		bus = min(0.92*bus, ofRings)
		switch {
		case m.protocol == ll:
			bus = min(bus/3.8, llLimit)
		case m.protocol == ll128 && s.domains == 1:
			bus *= 7.0 / 9
		case m.protocol == ll128:
			bus *= dataShare[ll128]
		}
		return bus / 2 * treeCorrection(m.protocol, bytes)
	case ring:
		bus = [protocols]float64{min(bus/2, llLimit), min(0.92*bus, ofRings), bus}[m.protocol]
	}
	return bus / op.BusFactor(s.ranks)
}

func treeCorrection(p protocol, bytes float64) (factor float64) {
	for _, c := range treeCorrections[p] {
		if bytes >= c.from {
			factor = c.factor
		}
	}
	return factor
}
