package stream

import (
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/kernel/vliw"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

type Processor struct {
	*model.Stream
	// Passes holds what it has done, and Words counts those of its arrays.
	Passes []Pass
	Words  int64

	profile *Profile
	cache   cache
}

// New returns a processor that adds what it does to a profile.
func New(spec *model.Stream, profile *Profile) *Processor {
	return &Processor{Stream: spec, profile: profile, cache: newCache(&spec.Cache)}
}

// An Array is records of some width in memory.
type Array struct {
	Words   []float64
	Width   int
	address int64
}

func (a *Array) Records() int { return len(a.Words) / a.Width }

// Holds fails if so many words are beyond DRAM.
func (p *Processor) Holds(words float64) error {
	if need := words * model.WordBytes; need > float64(p.DRAM.Size) {
		return fmt.Errorf("the data need %s of a node's DRAM, which has %s", units.Format(need, "B"), p.DRAM.Size)
	}
	return nil
}

// Place puts words in memory, from the start of a cache line.
func (p *Processor) Place(words []float64, width int) (*Array, error) {
	a, line := &Array{words, width, p.Words}, int64(p.Cache.Line)
	p.Words += (int64(len(words)) + line - 1) / line * line
	return a, p.Holds(float64(p.Words))
}

// schedule finds a kernel's, unless one that differs only in its constants has one. Others of one name are numbered.
func (p *Processor) schedule(g *kernel.Graph) (*Kernel, error) {
	isAlike := func(a, b kernel.Op) bool { a.Value = b.Value; return a == b }
	name, namesakes := g.Name, 1
	for _, k := range p.profile.Kernels {
		if k.Graph.Name != g.Name {
			continue
		}
		if slices.EqualFunc(k.Ops, g.Ops, isAlike) {
			return k, nil
		}
		namesakes++
		name = fmt.Sprint(g.Name, "-", namesakes)
	}
	schedule, err := vliw.New(g, &p.Cluster)
	if err != nil {
		return nil, err
	}
	k := &Kernel{Graph: g, Schedule: schedule, Name: name}
	p.profile.Kernels = append(p.profile.Kernels, k)
	return k, nil
}
