package streamproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
)

// A Pass is one sweep through some streams, in strips. InFlight strips fit in the stream registers, or on a card, at once.
type Pass struct {
	InFlight int
	// Strips are a stream processor's. A strip's steps follow one another.
	Strips [][]Step
	// Stages are for cards, which take all the strips of one before the next.
	Stages [][]accel.Strip
	// Work is for a core that runs the kernels itself.
	Work cpu.Work
}

// A Step holds the clusters, or else the memory system.
type Step struct {
	IsKernel bool
	Cycles   float64
	Label    string
}

// A Stream is records on their way through the stream registers. It holds one strip at a time.
type Stream struct {
	Width int
	From  *Operation
	words []float64
}

func (s *Stream) records() int { return len(s.words) / s.Width }

// An Operation is a transfer or a kernel. It does nothing until a pass needs it.
type Operation struct {
	Outputs []*Stream
	name    string
	inputs  []*Stream
	// do handles at most the given number of records. It pulls its inputs.
	do func(s *strip, records int) error
	// store, if set, is called when all of a strip's loads and kernels are done.
	store func(s *strip) error
	// finish, if set, is called after the last strip.
	finish func(totals map[string]float64) error
	// stage counts the gathers by a kernel's indices on the way to it. For each, a card must wait for its host.
	stage int
	// A kernel has these, of which the batch is the latest strip's.
	kernel *Kernel
	batch  accel.Batch
	// adds is set for a scatter-add.
	adds   bool
	pass   *Pass
	doneIn *strip
}

func (o *Operation) output(width int) *Stream {
	o.Outputs = append(o.Outputs, &Stream{Width: width, From: o})
	return o.Outputs[len(o.Outputs)-1]
}

type strip struct {
	*Processor
	steps   []Step
	hasWork bool
}

func (s *strip) run(o *Operation, records int) error {
	if o.doneIn == s {
		return nil
	}
	o.doneIn = s
	return o.do(s, records)
}

// pull fills a stream, which must then have exactly the given number of records.
func (s *strip) pull(stream *Stream, records int) error {
	if err := s.run(stream.From, records); err != nil || stream.records() == records {
		return err
	}
	return fmt.Errorf("%s gives %s in a strip, where %d are needed: %s", stream.From.name, units.Count(stream.records(), "record"), records, lengthsDiffer)
}

const lengthsDiffer = "streams that go together differ in length, or are out of step. Only a kernel's first input or a scatter's values may be filtered"

// Run does the sinks and all the operations that they need, and returns the kernels' totals. With no length given, the strips are
// as long as lets two fit.
func (p *Processor) Run(ctx context.Context, sinks []*Operation, length int) (totals map[string]float64, _ error) {
	pass := new(Pass)
	all, width, err := claim(pass, sinks)
	if err != nil {
		return nil, err
	}
	sinks = slices.DeleteFunc(slices.Clone(all), func(o *Operation) bool { return !slices.Contains(sinks, o) }) // Each once.
	if length, pass.InFlight, err = p.fit(all, width, length); err != nil {
		return nil, err
	}
	for {
		s := &strip{Processor: p}
		for _, sink := range sinks {
			if err := cmp.Or(ctx.Err(), s.run(sink, length)); err != nil {
				return nil, err
			}
		}
		for _, sink := range sinks {
			if sink.store == nil {
				continue
			}
			if err := sink.store(s); err != nil {
				return nil, err
			}
		}
		if !s.hasWork {
			break
		} else if p.Stream == nil {
			s.addToPass(pass, all)
		} else {
			pass.Strips = append(pass.Strips, s.steps)
		}
	}
	totals, p.Passes = map[string]float64{}, append(p.Passes, *pass)
	for _, o := range all {
		if o.finish != nil {
			err = cmp.Or(err, o.finish(totals))
		}
	}
	return totals, err
}

// A StripError is a strip that is too long for a cluster's stream registers.
type StripError struct{ records, needs, has int }

func (e StripError) Error() string {
	return fmt.Sprintf("a strip of %s a cluster needs %d words of its stream registers, which have %d", units.Count(e.records, "record"), e.needs, e.has)
}

// fit returns the records of a strip, and how many strips there is room for.
func (p *Processor) fit(all []*Operation, width, length int) (records, inFlight int, _ error) {
	if p.Stream == nil {
		return p.fitHost(all, width, length)
	}
	const longestStrip = 1 << 16
	each := cmp.Or(units.CeilDiv(length, p.Clusters), max(min(p.SRF/(2*width), longestStrip/p.Clusters), 1))
	inFlight = min(p.SRF/(each*width), 2)
	if inFlight == 0 {
		return 0, 0, StripError{each, each * width, p.SRF}
	}
	return cmp.Or(length, each*p.Clusters), inFlight, nil
}

// claim gives a pass the sinks and all that they need, and returns the words of one record of each of their streams.
func claim(pass *Pass, sinks []*Operation) (all []*Operation, width int, _ error) {
	for left := append([]*Operation{}, sinks...); len(left) > 0; left = left[1:] {
		o := left[0]
		if o.pass == pass {
			continue
		} else if o.pass != nil {
			return nil, 0, errors.New("a stream lasts for one run; write it to an array, and read that again")
		}
		o.pass = pass
		all = append(all, o)
		for _, stream := range o.inputs {
			left = append(left, stream.From)
		}
		for _, stream := range o.Outputs {
			width += stream.Width
		}
	}
	return all, width, nil
}
