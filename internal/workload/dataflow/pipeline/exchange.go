package pipeline

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

// doubleBuffered is how many blocks a host has room for: one to work on, and one that its interface moves meanwhile.
const doubleBuffered = 2

// A transfer fills in the tables of one edge of the graph.
type transfer struct {
	Input
	to *placedStage
	// address holds where each sender's output lies, and received the bytes of each receiver's slots so far.
	address, received map[*member]int64
}

// takeFrom adds an input's entries to both tables, and its bytes to each host's input.
func (p *placedStage) takeFrom(before *placedStage, in Input) {
	t := &transfer{in, p, map[*member]int64{}, map[*member]int64{}}
	for _, m := range before.members {
		t.address[m] = transmitBase + m.host.transmitEnd
		m.host.transmitEnd += doubleBuffered * m.output
	}
	earlier := map[*member]int{}
	for _, m := range p.members {
		earlier[m] = len(m.Receive)
	}
	ofOneBlock := t.exchangeAll(before)
	for _, m := range p.members {
		// Delayed blocks wait in buffers of their own.
		buffering := tables.Buffering{Buffers: doubleBuffered*in.Takes + in.Delay, Stride: units.Bytes(t.received[m])}
		for i := earlier[m]; i < len(m.Receive); i++ {
			*m.Receive[i].Address += receiveBase + m.host.receiveEnd
			m.Receive[i].Buffering = buffering
		}
		m.host.receiveEnd += int64(buffering.Buffers) * t.received[m]
		if !in.isFeedback {
			m.input += int64(in.Takes) * ofOneBlock[m]
		}
	}
}

// exchangeAll returns each receiver's bytes of one of the senders' blocks.
func (t *transfer) exchangeAll(before *placedStage) (ofOneBlock map[*member]int64) {
	if !before.takesTurns() {
		return t.exchange(before.members)
	}
	// Each host of the earlier stage has whole blocks, so each has an exchange of its own.
	for i := range before.members {
		ofOneBlock = t.exchange(before.members[i : i+1])
	}
	return ofOneBlock
}

// exchange moves one block, which the senders hold between them, to the stage's hosts.
func (t *transfer) exchange(senders []*member) (received map[*member]int64) {
	var total, before int64
	for _, from := range senders {
		total += from.output
	}
	receivers, received := t.to.members, map[*member]int64{}
	for i, from := range senders {
		bounds, first := t.to.bounds(total), 0
		if t.Exchange == cornerTurn || t.Exchange == broadcast {
			// Each sender begins with another receiver, so that they do not all queue for the first.
			bounds, first = t.to.bounds(from.output), i
		}
		for k := range receivers {
			j := (first + k) % len(receivers)
			start, end := int64(0), from.output
			switch t.Exchange {
			case broadcast, roundRobin:
			case cornerTurn:
				start, end = bounds[j], bounds[j+1]
			default:
				start, end = max(start, bounds[j]-before), min(end, bounds[j+1]-before)
			}
			if start < end {
				t.connect(from, j, start, end)
				received[receivers[j]] += end - start
			}
		}
		before += from.output
	}
	return received
}

// bounds returns where each host's share of some bytes begins, and then where the last ends.
func (p *placedStage) bounds(bytes int64) []int64 {
	weights := []float64{0}
	for i, m := range p.members {
		weights = append(weights, weights[i]+m.weight)
	}
	bounds := make([]int64, len(weights))
	for i, weight := range weights {
		bounds[i] = int64(math.Round(float64(bytes) * (weight / weights[len(weights)-1])))
	}
	return bounds
}

// connect adds the entries that move the bytes from start to end of a sender's output to one receiver.
func (t *transfer) connect(from *member, receiver int, start, end int64) {
	to := t.to.members[receiver]
	entry := tables.Entry{
		Origin: t.to.Origin, Address: new(t.address[from] + start), Size: units.Bytes(end - start), To: to.host.name, DestIndex: new(int),
		Turns: 1, Buffering: tables.Buffering{Buffers: doubleBuffered, Stride: units.Bytes(from.output)},
	}
	if t.Exchange != roundRobin {
		from.Transmit = append(from.Transmit, entry)
	}
	// A host's turn is as many of the sender's blocks as it takes for one of its own.
	for i := 0; t.Exchange == roundRobin && i < t.Takes; i++ {
		entry.Turns = len(t.to.members) * t.Takes
		entry.Turn = ((receiver*t.Takes+i-t.Delay)%entry.Turns + entry.Turns) % entry.Turns
		from.Transmit = append(from.Transmit, entry)
	}
	to.Receive = append(to.Receive, tables.Slot{Origin: entry.Origin, Address: new(t.received[to]), Size: entry.Size, Takes: t.Takes, Delay: t.Delay})
	to.indices = append(to.indices, entry.DestIndex)
	t.received[to] += end - start
}
