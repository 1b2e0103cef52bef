package nccl

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// These are fitted to nccl-tests, and are the same on every machine: see docs/concepts/nccl.md.
const (
	// With ll128 and simple, a hop in a domain takes fenceFactor times as long as with ll, and a call has fenceSetUp more seconds.
	fenceFactor, fenceSetUp = 2.2, 2.7e-6
	// A pipeline's chunk is the geometric mean of chunkScale and its channel's bytes.
	chunkScale = 160 << 10
	// exchangeEfficiency is the rate of sends and receives on a link, as a share of a collective's.
	exchangeEfficiency = 0.91
	// Unless their rates are given, the usual channels together copy so many times faster than a GPU's links carry, as an H100's do.
	channelHeadroom, exchangeHeadroom = 1.85, 1.4
)

const (
	usualChannels = 24
	// nvlsTreeChunk is the largest that an NVLS tree sends through a NIC.
	nvlsTreeChunk = 64 << 10
	// leastGPUBandwidth stands for the links of a GPU that has slow ones or none. Its channels are assumed to be like an A100's.
	leastGPUBandwidth = 270e9
)

var (
	// networkFactor is a protocol's software latency for a hop between NICs, as a multiple of that of ll. The ratios are NCCL's.
	networkFactor = [protocols]float64{1, 1.7, 2.8}
	// largestChunk is the most that a channel stores before it forwards, in a call that is small enough for that to matter.
	largestChunk = [protocols]float64{32 << 10, 32 << 10, 512 << 10}
)

// A schedule counts what an algorithm does.
type schedule struct {
	// hops are those of its longest chain of dependencies. At stages of them a chunk is stored and forwarded while the pipeline fills.
	hops, stages [tiers]float64
	// messages is how many one channel sends through a NIC, one after another.
	messages float64
	// For each byte of the size, a GPU's channels copy so many, of which drain follow the last flow, and sent go through NICs.
	copies, drain, sent float64
}

func scheduleOf(op Op, a algorithm, s shape) schedule {
	ranks, domains, depth := float64(s.ranks), float64(s.domains), float64(s.depth())
	crosses := min(domains-1, 1)
	switch {
	case a == direct:
		// In a domain, the receiver first tells the sender that it is ready.
		one := schedule{hops: [tiers]float64{2 * min(ranks-domains, 1), crosses}, messages: crosses, copies: 1, sent: crosses}
		if op == AllToAll {
			one.messages, one.sent = ranks-ranks/domains, 1-1/domains
		}
		return one
	case a == tree:
		hops := [tiers]float64{2 * float64(s.widest-1), 2 * depth}
		return schedule{hops: hops, stages: hops, copies: 2, sent: min(domains-1, 2)}
	case a == nvls:
		return schedule{hops: [tiers]float64{2, 2 * depth}, stages: [tiers]float64{4, 2 * depth}} // Scatter, reduce, multicast and gather.
	case a == pat:
		return schedule{hops: [tiers]float64{0, depth}, stages: [tiers]float64{0, depth}, messages: ranks - 1, copies: 1}
	case op == Broadcast || op == Reduce:
		hops := [tiers]float64{ranks - domains, domains - 1}
		return schedule{hops: hops, stages: hops, copies: 1, sent: crosses}
	}
	steps := s.ranks - 1
	if op == AllReduce {
		steps *= 2
	}
	all, between := float64(steps), crosses*float64(units.CeilDiv(steps*s.domains, s.ranks))
	// The last step only receives.
	return schedule{
		hops: [tiers]float64{all - between, between}, messages: crosses * all,
		copies: (all + 1) / ranks, drain: 1 / ranks, sent: crosses * all / ranks,
	}
}

// A timing holds the seconds of one group's call on an otherwise idle network.
type timing struct {
	// whole is all of it. Its flows take flows to arrive, and meanwhile its channels take copying.
	whole, flows, copying float64
}

func (l *Library) timingOf(op Op, m method, s shape, bytes float64, paces *[tiers]pace) timing {
	plan, settings := scheduleOf(op, m.algorithm, s), l.settings
	// One channel has own bytes of the size, and copies at a rate.
	own, rate := bytes/float64(l.channels(op, m, s, bytes)), l.channelRate*dataShare[m.protocol]
	if m.algorithm == direct {
		rate = l.exchangeRate * dataShare[m.protocol]
	}
	local, network := bytes*paces[scaleUp].slowest.perByte, bytes*paces[scaleOut].slowest.perByte
	t := timing{flows: max(paces[scaleUp].arrival(bytes), paces[scaleOut].arrival(bytes)), copying: plan.copies * own / rate}
	inGPUs := max(local+plan.drain*own/rate, t.copying)
	if m.protocol == ll {
		throughHost := plan.sent * own / float64(settings.LLNetworkRate)
		network, t.copying = max(network, throughHost), max(t.copying, throughHost)
	}

	start, hop := settings.Startup.Seconds(), paces[scaleUp].meanLatency()+settings.Step.Seconds()
	if m.protocol != ll {
		start, hop = start+fenceSetUp, hop*fenceFactor
	}
	inside := plan.hops[scaleUp] * hop
	between := plan.hops[scaleOut] * (paces[scaleOut].meanLatency() + settings.NetworkStep.Seconds()*networkFactor[m.protocol])
	body := inside + between + max(network, inGPUs)
	if plan.messages > 0 {
		gaps := plan.messages * settings.NetworkGap.Seconds() * networkFactor[m.protocol]
		body = max(network+exposed(inside+between, network), inGPUs+inside+exposed(between, network), gaps)
	}
	t.whole = start + fillTime(m, s, plan, own, rate, network) + body
	return t
}

// fillTime returns the seconds that a pipeline loses while it fills and empties, given those that its bytes take through a NIC.
func fillTime(m method, s shape, plan schedule, own, rate, network float64) (seconds float64) {
	if own == 0 {
		return 0
	}
	ramp := min(own, math.Sqrt(own*chunkScale))
	// A deeper pipeline gets smaller chunks.
	chunk := min(own, math.Sqrt(own*chunkScale/max(plan.stages[scaleOut]/2, 1)), largestChunk[m.protocol])
	sentChunk := chunk
	if m.algorithm == nvls {
		sentChunk = min(chunk, nvlsTreeChunk)
	}
	seconds = plan.stages[scaleOut] * network * sentChunk / own
	if m.protocol == simple { // The others forward word by word inside a domain.
		seconds += plan.stages[scaleUp] * chunk / rate
	}
	if m.protocol != ll && m.algorithm != tree && s.widest > 1 {
		seconds += ramp / rate // GPUs that all send at once reach the links' full rate only slowly.
	}
	return seconds
}

// exposed returns the part of a latency that is not hidden behind a transfer. A channel has two slices under way, so a short
// transfer hides half of its own time, and a long one nearly all of the latency.
func exposed(latency, transfer float64) float64 {
	if latency == 0 {
		return 0
	}
	return latency * latency / (latency + transfer/2)
}
