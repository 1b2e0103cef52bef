package nbody

import (
	"context"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/nbody/gravity"
)

const (
	vectorBytes = 3 * model.WordBytes
	pointBytes  = gravity.PointWords * model.WordBytes
	// A particle that moves to another rank takes its velocity along.
	particleBytes = pointBytes + vectorBytes
	// A cell is a point, a size and a link.
	cellBytes = pointBytes + 2*model.WordBytes
	// A step reads and writes a place and a velocity, and reads an acceleration.
	stepBytes = 5 * vectorBytes
)

// An evaluation of the forces is what each rank does for it.
type evaluation struct {
	ranks        []rankWork
	interactions float64
}

// A rankWork is one rank's part of an evaluation.
type rankWork struct {
	// migrants are the particles that change rank. essentials are the other ranks' parts of its locally essential tree.
	migrants, essentials workload.Exchange
	// The host builds the tree of its own particles, and then the lists. hidden is what it does while the chips work.
	tree, lists, hidden cpu.Work
	interactions        float64
	jobs                []accel.Job
	// memory is the least that it holds, in bytes.
	memory float64
}

// firstOf returns the first particle of a rank. All have equal numbers, in the tree's order if there is one.
func (s *Spec) firstOf(rank int) int { return rank * s.count / s.Size() }

func (s *Spec) ownerOf(particle int) int { return ((particle+1)*s.Size() - 1) / s.count }

func (s *Spec) owned(rank int) int { return s.firstOf(rank+1) - s.firstOf(rank) }

func (s *Spec) cardsOf(rank int) int { return offload.PerRank(s.node.Accelerator, s.ranksOnHost[rank]) }

// planFirst returns the first evaluation, and its tree if it has one.
func (s *Spec) planFirst() (*gravity.Tree, evaluation, error) {
	if s.Method == direct {
		return nil, s.planDirect(), nil
	}
	if err := s.drawSphere(); err != nil {
		return nil, evaluation{}, err
	}
	t := gravity.NewTree(s.system.Particles, s.Angle, s.Group)
	e, err := s.planTree(t)
	return t, e, err
}

func (s *Spec) drawSphere() error {
	if s.system != nil {
		return nil
	}
	if s.count > mostHeld {
		return s.At("particles").Errorf("a tree or the arithmetic needs every particle, and %d are over the limit of %d", s.count, mostHeld).
			Hint("give fewer, or time direct summation with timing_only: true")
	}
	s.system = &gravity.System{Particles: gravity.Plummer(s.count, s.seed)}
	return nil
}

func (s *Spec) planDirect() evaluation {
	all := float64(s.count)
	e, priced := evaluation{make([]rankWork, s.Size()), all * all}, map[[2]int][]accel.Job{}
	for rank := range e.ranks {
		kind := [2]int{s.owned(rank), s.cardsOf(rank)}
		if s.pairs != nil && priced[kind] == nil {
			priced[kind] = s.pairs.SplitCall(accel.Call{Targets: kind[0], Sources: s.count}, kind[1])
		}
		own := float64(kind[0])
		e.ranks[rank] = rankWork{interactions: own * all, jobs: priced[kind], memory: float64(all*pointBytes) + float64(own*2*vectorBytes)}
	}
	return e
}

func (s *Spec) planTree(t *gravity.Tree) (e evaluation, err error) {
	lists := make([]gravity.List, len(t.Groups))
	err = inParallel(s.ctx, len(lists), func() func(int) {
		return func(i int) { lists[i] = t.Walk(t.Groups[i], nil) }
	})
	if err != nil {
		return e, err
	}
	e.ranks = make([]rankWork, s.Size())
	err = inParallel(s.ctx, s.Size(), func() func(int) {
		return func(rank int) { e.ranks[rank] = s.treeWork(t, lists, rank) }
	})
	for rank, own := range e.ranks {
		e.interactions += own.interactions
		for _, m := range own.essentials.Receives {
			owner := &e.ranks[m.Peer].essentials
			owner.Sends = append(owner.Sends, workload.Message{Peer: rank, Bytes: m.Bytes})
		}
	}
	return e, err
}

// treeWork gives a group that lies across ranks to each of them, for its own particles. So the forces are the same
// on any number of ranks.
func (s *Spec) treeWork(t *gravity.Tree, lists []gravity.List, rank int) (own rankWork) {
	domain := gravity.Span{First: int32(s.firstOf(rank)), End: int32(s.firstOf(rank + 1))}
	if domain.Count() == 0 {
		return own
	}
	var imports []workload.Message
	imported := 0
	// Each rank is charged the search for what it receives, in place of the search for what it sends.
	visits := t.Essential(domain, func(first int32) {
		if owner := s.ownerOf(int(first)); imports == nil || imports[len(imports)-1].Peer != owner {
			imports = append(imports, workload.Message{Peer: owner})
		}
		imports[len(imports)-1].Bytes += pointBytes
		imported++
	})
	own.essentials.Receives = imports
	levels := t.Levels(domain)
	own.tree = work(hostTask{levels, s.Host.Level, 2 * pointBytes}, hostTask{visits, s.Host.Visit, cellBytes})

	var calls []accel.Call
	var all gravity.List
	first, end := t.GroupsOf(domain)
	for i := first; i < end; i++ {
		c := accel.Call{Targets: int(min(t.Groups[i].End, domain.End) - max(t.Groups[i].First, domain.First)), Sources: lists[i].Entries}
		calls = append(calls, c)
		own.interactions += float64(c.Targets * c.Sources)
		all.Entries, all.Visits = all.Entries+lists[i].Entries, all.Visits+lists[i].Visits
	}
	if s.HideLists && s.pairs != nil {
		own.hidden = work(s.listTasks(gravity.List{Entries: all.Entries - lists[first].Entries, Visits: all.Visits - lists[first].Visits})...)
		all = lists[first]
	}
	// What it receives goes as deep into its tree as its own particles do.
	own.lists = work(append(s.listTasks(all), hostTask{imported * levels / domain.Count(), s.Host.Level, 2 * pointBytes})...)
	if s.pairs != nil {
		own.jobs = []accel.Job{s.pairs.DistributeCalls(calls, s.cardsOf(rank))}
	}
	own.memory = float64(domain.Count()*(particleBytes+vectorBytes) + imported*pointBytes)
	return own
}

func (s *Spec) listTasks(l gravity.List) []hostTask {
	return []hostTask{{l.Visits, s.Host.Visit, cellBytes}, {l.Entries, s.Host.Entry, 2 * pointBytes}}
}

// owners returns the rank of each particle, by ID.
func (s *Spec) owners() []int32 {
	owners := make([]int32, s.count)
	for i, p := range s.system.Particles {
		owners[p.ID] = int32(s.ownerOf(i))
	}
	return owners
}

func (e *evaluation) addMigrants(before, after []int32) {
	moved := map[int64]int64{}
	for id, from := range before {
		if from != after[id] {
			moved[int64(from)<<32|int64(after[id])] += particleBytes
		}
	}
	for _, route := range slices.Sorted(maps.Keys(moved)) {
		from, to := int(route>>32), int(int32(route))
		sender, receiver := &e.ranks[from].migrants, &e.ranks[to].migrants
		sender.Sends = append(sender.Sends, workload.Message{Peer: to, Bytes: moved[route]})
		receiver.Receives = append(receiver.Receives, workload.Message{Peer: from, Bytes: moved[route]})
	}
}

// A hostTask is done several times by the host, at a cost in flops and bytes each time.
type hostTask struct {
	times int
	flops units.Flops
	bytes int
}

func work(tasks ...hostTask) (w cpu.Work) {
	for _, t := range tasks {
		w.Flops += float64(float64(t.times) * float64(t.flops))
		w.Bytes += float64(t.times * t.bytes)
	}
	return w
}

// inParallel does count independent items on all cores. It calls begin once for each batch of items, to make that batch's worker.
func inParallel(ctx context.Context, count int, begin func() (do func(item int))) error {
	pieces := min(count, 64)
	return parallel.Each(ctx, pieces, nil, func(ctx context.Context, piece int) error {
		do := begin()
		for item := piece * count / pieces; item < (piece+1)*count/pieces && ctx.Err() == nil; item++ {
			do(item)
		}
		return ctx.Err()
	})
}
