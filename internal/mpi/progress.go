package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// Weight estimates the simulator's work on a message, in bytes: those of its payload, and a packet's worth for the message itself.
func Weight(payload int64) float64 { return float64(payload) + 4096 }

// Moved returns the Weight of what the program has moved so far, with its share of the bytes that are on their way.
func (w *World) Moved() float64 {
	return w.delivered + float64(min(w.network.Underway(), w.Bytes-w.deliveredBytes))
}

// CollectiveWeight returns the Weight of what a rank sends, on average, in a collective of the first so many ranks.
func (w *World) CollectiveWeight(call collective.Call, ranks int) float64 {
	if call.IsEmpty() {
		return 0
	}
	chooser, group := collective.NewChooser(w.rules, new(usage.Set)), &collective.Group{Size: ranks, HostOf: w.All.HostOf}
	var round collective.Round
	weigh := func(member int) (weight float64, steps int) {
		schedule := collective.Plan(call, chooser, group, member)
		for i := range schedule.Rounds {
			round.Clear()
			schedule.Fill(i, &round)
			for _, send := range round.Sends {
				weight += Weight(send.Bytes)
			}
			steps += 1 + len(round.Sends)
		}
		return weight, steps
	}
	// Algorithms whose ranks differ much have short schedules, so a sample serves for the long ones.
	const mostSteps = 1 << 20
	_, steps := weigh(ranks - 1)
	stride := (1 + ranks*steps/mostSteps) | 1
	var sum, count float64
	for member := ranks - 1; member >= 0; member -= stride {
		weight, _ := weigh(member)
		sum, count = sum+weight, count+1
	}
	return sum / count
}
