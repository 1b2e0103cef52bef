package network

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/timeline"
)

// A Tally is what one port carried, and the waiting that is charged to it, in seconds.
type Tally struct {
	Bytes int64
	// VictimDelay is the part of Delay that fell on packets which never use the port.
	Delay, VictimDelay float64
	// Culprits held the port while others waited; Victims never use it.
	Culprits, Victims Ranking
}

const rankingSize = 16

// A Ranking finds the flows with the most delay, by the Space-Saving algorithm (Metwally et al., 2005). Its figures are
// exact for up to 16 flows, and lower bounds beyond.
type Ranking []ranked

type ranked struct {
	flow timeline.Flow
	// inherited is the part of total that belongs to the flows that this one displaced.
	total, inherited float64
}

func (r *Ranking) add(flow timeline.Flow, delay float64) {
	least := 0
	for i := range *r {
		if (*r)[i].flow == flow {
			(*r)[i].total += delay
			return
		}
		if (*r)[i].total < (*r)[least].total {
			least = i
		}
	}
	if len(*r) < rankingSize {
		*r = append(*r, ranked{flow, delay, 0})
	} else {
		(*r)[least] = ranked{flow, (*r)[least].total + delay, (*r)[least].total}
	}
}

// All yields the flows and their delays, worst first.
func (r Ranking) All(yield func(timeline.Flow, float64) bool) {
	for _, entry := range slices.SortedStableFunc(slices.Values(r), func(a, b ranked) int {
		return cmp.Compare(b.total-b.inherited, a.total-a.inherited)
	}) {
		if !yield(entry.flow, entry.total-entry.inherited) {
			return
		}
	}
}
