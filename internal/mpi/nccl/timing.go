package nccl

import "math"

// These are fitted, and the same on every machine: see docs/concepts/nccl.md.
var (
	// stepFactor and networkFactor are a protocol's software latency for a hop, as a multiple of that of ll.
	stepFactor    = [protocols]float64{1, 3.5, 8}
	networkFactor = [protocols]float64{1, 1.7, 3.5}
	// copyFactor is a channel's rate with a protocol, as a share of that with simple.
	copyFactor = [protocols]float64{0.25, 0.5, 1}
	// setUp is the seconds that a protocol adds to a call's start-up.
	setUp = [protocols]float64{0, 8e-6, 6e-6}
	// A pipeline's chunk is the geometric mean of chunkScale and its channel's bytes.
	chunkScale = 32.0 * 1024
	// nvlsSetUp is the seconds for which the GPUs wait for each other and the switch.
	nvlsSetUp = 20e-6
	// exchangeEfficiency is the rate of sends and receives on a scale-up link, as a share of a ring's.
	exchangeEfficiency = 0.92
	// The usual channels together copy so many times faster than a GPU's links carry.
	channelHeadroom, exchangeHeadroom = 1.85, 1.25
)

const (
	usualChannels = 24
	// leastGPUBandwidth stands for the links of a GPU that has slow ones or none, whose channels are no slower than an A100's.
	leastGPUBandwidth = 300e9
)

// largestChunk is the data in one of the eight slots of a protocol's buffer.
var largestChunk = [protocols]float64{32 << 10, 576 << 10, 512 << 10}

// A schedule counts what an algorithm does one after another.
type schedule struct {
	// hops are those of its longest chain of dependencies, and messages those that one channel sends through a NIC.
	hops     [tiers]float64
	messages float64
	// copies is the bytes that a GPU's channels handle, and drain the part of them that follows the last flow, for each byte of the size.
	copies, drain float64
	// stages is how often a chunk is stored and forwarded before the pipeline is full.
	stages [tiers]float64
}

func scheduleOf(op Op, a algorithm, s shape) schedule {
	ranks, domains, depth := float64(s.ranks), float64(s.domains), float64(s.depth())
	crosses := min(domains-1, 1)
	switch {
	case a == direct:
		one := schedule{hops: [tiers]float64{min(ranks-domains, 1), crosses}, messages: crosses, copies: 1, stages: [tiers]float64{1}}
		if op == AllToAll {
			one.messages = ranks - ranks/domains
		}
		return one
	case a == tree:
		hops := [tiers]float64{2 * float64(s.widest-1), 2 * depth}
		return schedule{hops: hops, copies: 2, stages: hops}
	case a == nvls:
		return schedule{hops: [tiers]float64{2, 2 * depth}, stages: [tiers]float64{4, 2 * depth}}
	case a == pat:
		return schedule{hops: [tiers]float64{0, depth}, messages: depth, copies: 1, stages: [tiers]float64{0, depth}}
	case op == Broadcast || op == Reduce:
		hops := [tiers]float64{ranks - domains, domains - 1}
		return schedule{hops: hops, copies: 1, stages: hops}
	}
	steps := op.BusFactor(s.ranks) * ranks
	between := crosses * math.Ceil(steps*domains/ranks-1e-9)
	return schedule{hops: [tiers]float64{steps - between, between}, messages: crosses * steps, copies: (steps + 1) / ranks, drain: 1 / ranks}
}

// A timing holds the seconds of one group's call on an otherwise idle network.
type timing struct {
	// whole is all of it. Its flows take flows to arrive, and meanwhile its channels take copying.
	whole, flows, copying float64
}

func (l *Library) timingOf(op Op, m method, s shape, bytes float64, paces [tiers]pace) timing {
	plan, settings, channels := scheduleOf(op, m.algorithm, s), l.settings, float64(l.channels(m, s, bytes))
	rate := l.channelRate * copyFactor[m.protocol]
	if m.algorithm == direct {
		rate = l.exchangeRate * copyFactor[m.protocol]
	}
	local, network := bytes*paces[scaleUp].perByte, bytes*paces[scaleOut].perByte
	t := timing{flows: max(local+paces[scaleUp].latency, network+paces[scaleOut].latency), copying: plan.copies * bytes / (channels * rate)}
	inGPUs := max(local+plan.drain*bytes/(channels*rate), t.copying)

	localLatency := plan.hops[scaleUp] * (paces[scaleUp].meanLatency() + settings.Step.Seconds()*stepFactor[m.protocol])
	networkLatency := plan.hops[scaleOut] * (paces[scaleOut].meanLatency() + settings.NetworkStep.Seconds()*networkFactor[m.protocol])
	networkLatency = max(networkLatency, plan.messages*settings.NetworkGap.Seconds()*networkFactor[m.protocol]-localLatency)

	t.whole = settings.Startup.Seconds() + setUp[m.protocol]
	if m.algorithm == nvls {
		t.whole += nvlsSetUp
	}
	if own := bytes / channels; own > 0 {
		chunk := min(own, math.Sqrt(own*chunkScale), largestChunk[m.protocol])
		t.whole += chunk * (plan.stages[scaleUp]/rate + plan.stages[scaleOut]*network/own)
	}
	if plan.messages > 0 {
		t.whole += max(network+exposed(localLatency+networkLatency, network), inGPUs+localLatency+exposed(networkLatency, network))
	} else {
		t.whole += localLatency + networkLatency + max(network, inGPUs)
	}
	return t
}

// exposed returns the part of a latency that is not hidden behind a transfer. A channel has two slices under way, so a short
// transfer hides half of its own time, and a long one nearly all of the latency.
func exposed(latency, transfer float64) float64 {
	if latency == 0 {
		return 0
	}
	return latency * latency / (latency + transfer/2)
}
