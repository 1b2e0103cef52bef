package streamproc

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// This file is for a node without a stream processor. Its core does the transfers, and its cards or its core the kernels.

// Cards returns the cards that run a node's kernels, or nil.
func Cards(n *model.Node) *model.Accelerator {
	if n.Stream != nil || !accel.IsProgrammable(n.Accelerator) {
		return nil
	}
	return n.Accelerator
}

// fitHost returns the records of a strip, and how many strips a card holds.
func (p *Processor) fitHost(all []*Operation, width, length int) (records, inFlight int, _ error) {
	// Assumed: a library moves about a mebibyte at a time, which hides a bus's set-up and still leaves strips to overlap.
	const usualWords, longest = 1 << 17, 1 << 20
	records = max(usualWords/width, 1)
	if p.cards == nil {
		return cmp.Or(length, records), 1, nil
	}
	lanes, onCard := accel.Lanes(p.cards), map[*Stream]bool{}
	records = min(units.CeilDiv(records, lanes)*lanes, longest)
	var bytes float64
	for _, o := range all {
		for _, stream := range slices.Concat(o.inputs, o.Outputs) {
			if o.kernel != nil && !onCard[stream] {
				onCard[stream] = true
				bytes += float64(float64(stream.Width) * float64(p.cards.Word))
			}
		}
	}
	has := float64(p.cards.Memory)
	if has == 0 || bytes == 0 {
		return cmp.Or(length, records), 2, nil
	}
	records = cmp.Or(length, int(max(min(float64(records), has/(2*bytes)), 1)))
	need := float64(records) * bytes
	if need > has {
		remedy := "raise machine.node.accelerator.memory"
		if records > 1 {
			remedy += ", or lower workload.strip"
		}
		return 0, 0, p.cards.At("memory").Errorf("a strip of %s needs %s of a card's memory, which has %s: %s too little",
			units.Count(records, "record"), units.Format(need, "B"), units.Format(has, "B"), units.Format(need-has, "B")).Hint("%s", remedy)
	}
	return records, int(min(has/need, 2)), nil
}

// addToPass adds what a strip's operations did to each stage of their pass. A stream crosses the bus only if something
// other than a kernel of its own stage makes or needs it.
func (s *strip) addToPass(pass *Pass, all []*Operation) {
	type crossing struct {
		*Stream
		stage  int
		isBack bool
	}
	last := slices.MaxFunc(all, func(a, b *Operation) int { return a.stage - b.stage })
	stages := make([]accel.Strip, last.stage+1)
	crossed := map[crossing]bool{}
	cross := func(c crossing, words *int) {
		if !crossed[c] {
			crossed[c] = true
			*words += len(c.words)
		}
	}
	for _, o := range all {
		if o.doneIn != s {
			continue
		}
		switch stage := &stages[o.stage]; {
		case o.store != nil && o.adds:
			stage.Stores += float64(2 * model.WordBytes * len(o.inputs[0].words))
		case o.store != nil:
			stage.Stores += float64(model.WordBytes * len(o.inputs[0].words))
		case o.kernel == nil:
			stage.Loads += float64(model.WordBytes * len(o.Outputs[0].words))
		case o.batch.Records > 0 && s.cards != nil:
			seconds, limiter, limit := o.batch.Time(s.cards)
			if seconds > stage.Chips {
				stage.Limiter = limiter
			}
			stage.Chips += seconds
			stage.Out += len(o.kernel.Totals)
			o.kernel.Limit = cmp.Or(o.kernel.Limit, limit)
		case o.batch.Records > 0:
			pass.Work.Flops += float64(o.kernel.Flops() * o.batch.Records)
		}
		for _, in := range o.inputs {
			from := in.From
			if s.cards == nil || from.doneIn != s || from.kernel != nil && o.kernel != nil && from.stage == o.stage {
				continue
			}
			if from.kernel != nil {
				cross(crossing{in, from.stage, true}, &stages[from.stage].Out)
			}
			if o.kernel != nil {
				cross(crossing{in, o.stage, false}, &stages[o.stage].In)
			}
		}
	}
	if pass.Stages == nil {
		pass.Stages = make([][]accel.Strip, len(stages))
	}
	for i, stage := range stages {
		pass.Stages[i] = append(pass.Stages[i], stage)
		s.profile.Bus += float64(stage.In + stage.Out)
		pass.Work.Bytes += stage.Loads + stage.Stores
	}
}
