package streamproc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
)

// transfer moves records between an array and a stream's words. place gives the array's index for each record of the stream.
func (s *strip) transfer(label string, a *Array, words []float64, how access, place func(i int) float64) error {
	moved := 0
	for i := range len(words) / a.Width {
		at := place(i)
		if !(at >= 0 && at < float64(a.Records())) || at != float64(int(at)) {
			return fmt.Errorf("a %s has the index %v, in an array of %s", label, at, units.Count(a.Records(), "record"))
		}
		inMemory, inStream := a.Words[int(at)*a.Width:][:a.Width], words[i*a.Width:][:a.Width]
		if s.Stream != nil {
			moved += s.cache.touch(a.address+int64(at)*int64(a.Width), a.Width, how)
		}
		switch how {
		case reading:
			copy(inStream, inMemory)
		case writing:
			copy(inMemory, inStream)
		default:
			for j, word := range inStream {
				inMemory[j] += word
			}
		}
	}
	if len(words) == 0 {
		return nil
	}
	s.profile.Memory += float64(len(words))
	s.profile.DRAM += float64(moved)
	s.hasWork = true
	if s.Stream == nil {
		return nil
	}
	cycles := max(float64(len(words))/min(s.Cache.Rate, float64(s.Clusters*s.Cluster.SRFRate)), float64(moved)/s.DRAM.Rate)
	if moved > 0 {
		cycles += float64(s.DRAM.Latency)
	}
	s.steps = append(s.steps, Step{Cycles: cycles, Label: label})
	return nil
}

func (s *Stream) resize(records int) {
	s.words = slices.Grow(s.words[:0], records*s.Width)[:records*s.Width]
}

func countWords(streams []*Stream) (words int) {
	for _, s := range streams {
		words += len(s.words)
	}
	return words
}

// Read streams an array's records from index next on, a stride apart.
func Read(a *Array, next, stride int) *Stream {
	o := &Operation{name: "a read"}
	out := o.output(a.Width)
	o.do = func(s *strip, records int) error {
		first := next
		out.resize(min(records, max(a.Records()-first+stride-1, 0)/stride))
		next += out.records() * stride
		return s.transfer("read", a, out.words, reading, func(i int) float64 { return float64(first + i*stride) })
	}
	o.finish = func(map[string]float64) error {
		if next < a.Records() {
			return fmt.Errorf("a read has %s left over: %s", units.Count(units.CeilDiv(a.Records()-next, stride), "record"), lengthsDiffer)
		}
		return nil
	}
	return out
}

// Write stores a stream in an array's records from index next on, a stride apart.
func Write(in *Stream, a *Array, next, stride int) (*Operation, error) {
	return &Operation{inputs: []*Stream{in}, stage: in.From.stage, do: func(s *strip, records int) error {
		return s.run(in.From, records)
	}, store: func(s *strip) error {
		first := next
		next += in.records() * stride
		return s.transfer("write", a, in.words, writing, func(i int) float64 { return float64(first + i*stride) })
	}}, checkWidth(in, a.Width)
}

func checkWidth(in *Stream, width int) error {
	if in.Width != width {
		return fmt.Errorf("the stream's records have %s, but the array needs %d", units.Count(in.Width, "word"), width)
	}
	return nil
}

// Gather streams the records that indices name. Those of one record of indices make one record.
func Gather(a *Array, indices *Stream) *Stream {
	o := &Operation{name: "a gather", inputs: []*Stream{indices}, stage: indices.From.stage}
	if indices.From.kernel != nil {
		o.stage++
	}
	out := o.output(indices.Width * a.Width)
	o.do = func(s *strip, records int) error {
		if err := s.run(indices.From, records); err != nil {
			return err
		}
		out.resize(indices.records())
		return s.transfer("gather", a, out.words, reading, func(i int) float64 { return indices.words[i] })
	}
	return out
}

// Scatter is the reverse of Gather. It may add to what is there.
func Scatter(in *Stream, a *Array, indices *Stream, adds bool) (*Operation, error) {
	label, how := "scatter", writing
	if adds {
		label, how = "scatter-add", reading|writing
	}
	return &Operation{inputs: []*Stream{in, indices}, stage: max(in.From.stage, indices.From.stage), adds: adds, do: func(s *strip, records int) error {
		if err := s.run(in.From, records); err != nil {
			return err
		}
		return s.pull(indices, in.records())
	}, store: func(s *strip) error {
		return s.transfer(label, a, in.words, how, func(i int) float64 { return indices.words[i] })
	}}, checkWidth(in, indices.Width*a.Width)
}

// Apply runs a kernel once for each record of its first input that is not conditional.
func (p *Processor) Apply(g *kernel.Graph, inputs []*Stream) (*Operation, error) {
	leader := slices.IndexFunc(g.Inputs, func(port kernel.Port) bool { return !port.IsConditional })
	if leader < 0 {
		return nil, errors.New("a kernel needs a stream that is not conditional, which counts its iterations")
	}
	k, err := p.schedule(g)
	if err != nil {
		return nil, err
	}
	o, runner, flops := &Operation{name: "the kernel " + k.Name, inputs: inputs, kernel: k}, kernel.NewRunner(g), float64(g.Flops())
	for _, in := range inputs {
		o.stage = max(o.stage, in.From.stage)
	}
	for _, port := range g.Outputs {
		o.output(port.Width)
	}
	o.do = func(s *strip, records int) error {
		err := s.run(inputs[leader].From, records)
		count := inputs[leader].records()
		for i := 0; i < len(inputs) && err == nil; i++ {
			if !g.Inputs[i].IsConditional {
				err = s.pull(inputs[i], count)
			}
		}
		if err != nil {
			return err
		}
		outputs, err := runner.Run(count, func(port, records int) ([]float64, error) {
			err := s.pull(inputs[port], records)
			return inputs[port].words, err
		})
		for i, words := range outputs {
			o.Outputs[i].words = words
		}
		o.batch = accel.Batch{Graph: g, Schedule: k.Schedule, Records: count, In: countWords(inputs), Out: countWords(o.Outputs)}
		if err != nil || count == 0 {
			return err
		}
		p.profile.Flops += flops * float64(count)
		k.HasRun = true
		s.hasWork = true
		if p.Stream == nil {
			return nil
		}
		p.profile.SRF += float64(o.batch.In + o.batch.Out)
		p.profile.Local += float64(k.Schedule.LocalReferences * count)
		rounds := units.CeilDiv(count, p.Clusters)
		s.steps = append(s.steps, Step{true, float64(p.Issue + (rounds-1)*k.Schedule.Interval + k.Schedule.Length), k.Name})
		return nil
	}
	o.finish = func(totals map[string]float64) error {
		for i, name := range g.Totals {
			totals[name] += runner.Sums[i]
		}
		return nil
	}
	return o, nil
}
