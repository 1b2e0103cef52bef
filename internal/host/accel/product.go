package accel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// genericRows is high enough that a generic chip's reading of B never matters.
const genericRows = 1024

// A Blocking cuts C += A B for some cards. One slab of B after another goes to every card's memory. For each, the
// cards take the rows of A in passes: a pass's rows go into the chips, and all the slab's columns stream past them.
type Blocking struct {
	spec           *model.Accelerator
	m, n, k, cards int
	// B is cut evenly into depths slabs along k, and widths slabs along n.
	depths, widths int
	// rows is the rows of A in one pass.
	rows int
}

// IsProgrammable reports whether a machine has cards that can multiply matrices and run kernels, as hard-wired pipelines cannot.
func IsProgrammable(a *model.Accelerator) bool { return a != nil && a.Cards > 0 && a.Pipelines == nil }

// HasGPUs reports whether a machine has cards that are GPUs. Matrices stay in their memory, so their products need no Blocking.
func HasGPUs(a *model.Accelerator) bool { return a != nil && a.Cards > 0 && a.GPU != nil }

// Block cuts the product of an m x k matrix and a k x n one. In a SIMD chip, the blocks share out k and a block's
// elements the rows. An element keeps its piece of A in its memory, and its piece of a column in its registers.
func Block(a *model.Accelerator, m, n, k, cards int) Blocking {
	b, depth := Blocking{spec: a, m: m, n: n, k: k, cards: cards, rows: genericRows, widths: 1}, k
	if s := a.SIMD; s != nil {
		depth = units.CeilDiv(k, units.CeilDiv(k, b.blocks()*min(s.Registers, s.MemoryWords, max(s.BlockWords/2, 1))))
		b.rows = s.Elements * (s.MemoryWords / units.CeilDiv(depth, b.blocks()))
	}
	b.rows = min(b.rows, units.CeilDiv(m, cards))
	if a.Memory != 0 {
		// At most half of the memory goes to two passes of A.
		words := max(int(a.Memory/a.Word), 4)
		b.rows = min(b.rows, int(math.Sqrt(float64(words/4))))
		depth = min(depth, words/(4*b.rows))
		b.widths = units.CeilDiv(n, words/depth-2*b.rows)
	}
	b.depths = units.CeilDiv(k, depth)
	return b
}

func (b Blocking) blocks() int { return b.spec.Chips * b.spec.SIMD.Blocks }

// Jobs returns the jobs of several such products, in about maxRounds rounds for each card. With 1, one card does everything.
func (b Blocking) Jobs(calls float64, maxRounds int, hidesA bool) []Job {
	slabs := calls * float64(b.depths) * float64(b.widths)
	count := int(min(slabs, math.Sqrt(float64(maxRounds))))
	job := Job{Shared: b.depth() * b.width() * float64(b.spec.Word), Prefetches: hidesA, HostAdds: true, Label: "multiplying"}
	job.Add(b.pass(b.rows), b.m/b.rows, b.cards, max(maxRounds/count, 2))
	if b.m%b.rows != 0 {
		job.Rounds = append(job.Rounds, b.pass(b.m%b.rows))
	}
	if maxRounds == 1 {
		job.Rounds = []Round{job.total()}
	}
	job.repeat(slabs / float64(count))
	return slices.Repeat([]Job{job}, count)
}

func (b Blocking) depth() float64 { return float64(b.k) / float64(b.depths) }
func (b Blocking) width() float64 { return float64(b.n) / float64(b.widths) }

// pass returns the round for some rows of A. The host receives each result, reads it and adds it to C. If the card states a rate
// for adding, that rate covers all three.
func (b Blocking) pass(rows int) Round {
	word, results := float64(b.spec.Word), float64(rows)*b.width()
	r := Round{In: float64(rows) * b.depth() * word, Out: results * word, Intake: results * 2 * (word + cpu.DoubleBytes), Times: 1}
	if b.spec.Adding != 0 {
		r.Intake, r.HostWork = 0, Seconds(r.Out, b.spec.Adding)
	}
	chips := float64(b.spec.Chips)
	if g := b.spec.Generic; g != nil {
		var ring limit
		if chips > 1 {
			ring = onRing(Seconds(max(r.In, r.Out), b.spec.Ring))
		}
		r.takes(onChips(2*results*b.depth()/(float64(g.Peak)*g.DGEMM)/chips), inMemory(Seconds(r.In+r.Out+float64(b.depth()*b.width()*word), g.MemoryBandwidth)/chips), ring)
		return r
	}
	s := b.spec.SIMD
	drain := s.Latency * (b.elementDepth() + bits.Len(uint(s.Blocks-1)) + b.spec.Chips - 1)
	loading, columns := atPorts(Seconds(r.In/chips, s.Port)), b.column(rows)
	columns.seconds = float64(b.width() * columns.seconds)
	r.Chips, r.Limiter = loading.seconds+columns.seconds+float64(float64(drain)*s.Cycle.Seconds()), slowest(columns, loading).limiter
	return r
}

func (b Blocking) elementDepth() int { return units.CeilDiv(units.CeilDiv(b.k, b.depths), b.blocks()) }

// column returns the time for a column of B to pass some rows of A in SIMD chips. The elements, the reduction tree, the
// port and the ring all work at once, so the slowest sets the time.
func (b Blocking) column(rows int) limit {
	s, word, depth := b.spec.SIMD, float64(b.spec.Word), b.elementDepth()
	var ring limit
	if b.spec.Chips > 1 {
		ring = onRing(Seconds(float64(rows)*word, b.spec.Ring))
	}
	cycle := s.Cycle.Seconds()
	return slowest(onChips(float64(units.CeilDiv(rows, s.Elements)*depth*max(s.Multiply, s.Add))*cycle), inTree(float64(rows)/s.TreeRate*cycle),
		atPorts(Seconds(float64(s.Blocks*depth+rows)*word, s.Port)), ring)
}
