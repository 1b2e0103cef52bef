package streamproc

import (
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel/vliw"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A Processor is whatever runs a node's stream programs.
type Processor struct {
	// Stream is nil for a host, with cards or without.
	*model.Stream
	// Passes lists the passes that have run, and Words counts the words of all arrays.
	Passes []Pass
	Words  int64

	node    *model.Node
	cards   *model.Accelerator
	profile *Profile
	cache   cache
}

// New returns a processor that adds what it does to a profile.
func New(n *model.Node, profile *Profile) *Processor {
	p := &Processor{Stream: n.Stream, node: n, cards: Cards(n), profile: profile}
	if p.Stream != nil {
		p.cache = newCache(&p.Cache)
	}
	return p
}

// An Array is records of some width in memory.
type Array struct {
	Words   []float64
	Width   int
	address int64
}

func (a *Array) Records() int { return len(a.Words) / a.Width }

// CheckMemory fails if the node's memory cannot hold some words.
func (p *Processor) CheckMemory(words float64) error { return CheckMemory(p.node, words) }

// CheckMemory fails if a node's memory cannot hold some words.
func CheckMemory(n *model.Node, words float64) error {
	switch need := words * model.WordBytes; {
	case n.Stream != nil && need > float64(n.Stream.DRAM.Size):
		return fmt.Errorf("the data need %s of a node's DRAM, which has %s", units.Format(need, "B"), n.Stream.DRAM.Size)
	case n.Stream == nil && n.Memory != 0 && need > float64(n.Memory):
		return fmt.Errorf("the data need %s of a host's memory, which has %s", units.Format(need, "B"), n.Memory)
	}
	return nil
}

// CheckRecordWidth fails if a record is too wide for any kernel, which then need not be traced.
func (p *Processor) CheckRecordWidth(width int) error {
	const widest = 1 << 16
	if p.Stream != nil && width > p.SRF {
		return fmt.Errorf("a record needs %d words of a cluster's stream registers, which have %d", width, p.SRF)
	} else if p.Stream == nil && width > widest {
		return fmt.Errorf("a kernel's record has %d words, over the limit of %d", width, widest)
	}
	return nil
}

// Place puts words in memory, from the start of a cache line.
func (p *Processor) Place(words []float64, width int) (*Array, error) {
	a, line := &Array{words, width, p.Words}, int64(1)
	if p.Stream != nil {
		line = int64(p.Cache.Line)
	}
	p.Words += units.CeilDiv(int64(len(words)), line) * line
	return a, p.CheckMemory(float64(p.Words))
}

// schedule schedules a kernel, or reuses one that differs only in its constants. Different kernels of one name are numbered.
func (p *Processor) schedule(g *kernel.Graph) (_ *Kernel, err error) {
	isAlike := func(a, b kernel.Op) bool { a.Value = b.Value; return a == b }
	name, sameName := g.Name, 1
	for _, k := range p.profile.Kernels {
		if k.Graph.Name != g.Name {
			continue
		}
		if slices.EqualFunc(k.Ops, g.Ops, isAlike) {
			return k, nil
		}
		sameName++
		name = fmt.Sprint(g.Name, "-", sameName)
	}
	k := &Kernel{Graph: g, Name: name}
	if p.Stream != nil {
		k.Schedule, err = vliw.New(g, &p.Cluster)
	} else if p.cards != nil {
		k.Schedule, err = accel.ScheduleStream(p.cards, g)
	}
	if err != nil {
		return nil, err
	}
	p.profile.Kernels = append(p.profile.Kernels, k)
	return k, nil
}
