package training

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
)

// A block is the fewest consecutive replicas that meet others only to exchange weights and gradients. Expert groups tie several together.
func blockGPUs(l Layout) int { return l.TP * lcm(l.CP, l.EP) }

// everyRank makes each rank a class of its own.
func everyRank(l Layout) (classes [][]int32) {
	for rank := range int32(l.gpus()) {
		classes = append(classes, []int32{rank})
	}
	return classes
}

// classesOf sorts the ranks into classes that keep in step, each within one stage. There are at most so many in a stage.
func (s *Spec) classesOf(l Layout, most int) (classes [][]int32, isCongested bool) {
	paces, isCongested := s.pacesOfBlocks(l)
	for _, blocks := range alikeBlocks(l, paces, most) {
		for stage := range l.PP {
			var ranks []int32
			for _, block := range blocks {
				for i := range blockGPUs(l) {
					ranks = append(ranks, int32(stage*l.stageGPUs()+block*blockGPUs(l)+i))
				}
			}
			classes = append(classes, ranks)
		}
	}
	return classes, isCongested
}

// alikeBlocks groups the blocks whose GPUs and routes are equally fast, stage by stage. If that gives too many groups, the
// fastest are joined, and then go at the pace of the slowest of them in each kernel and each call.
func alikeBlocks(l Layout, paces [][]int, most int) (groups [][]int) {
	byPace := map[string][]int{}
	for block, pace := range paces {
		key := fmt.Sprint(pace)
		byPace[key] = append(byPace[key], block)
	}
	// A slow GPU comes before any slow route, since computing is most of a step.
	slowness := func(blocks []int) (computing, sending int) {
		pace := paces[blocks[0]]
		for _, grade := range pace[l.PP:] {
			sending += grade
		}
		return slices.Max(pace[:l.PP]), sending
	}
	groups = slices.SortedFunc(maps.Values(byPace), func(a, b []int) int {
		computingA, sendingA := slowness(a)
		computingB, sendingB := slowness(b)
		return cmp.Or(cmp.Compare(computingB, computingA), cmp.Compare(sendingB, sendingA), cmp.Compare(a[0], b[0]))
	})
	if len(groups) > most {
		groups = append(groups[:most-1], slices.Sorted(slices.Values(slices.Concat(groups[most-1:]...))))
	}
	return groups
}

// pacesOfBlocks grades, for each block and stage, its slowest GPU and then its slowest group of each kind. It also reports whether
// links between switches slow any group.
func (s *Spec) pacesOfBlocks(l Layout) (paces [][]int, isCongested bool) {
	const gradesPerE = 200 // Paces within half a percent may share a grade.
	paces = make([][]int, l.stageGPUs()/blockGPUs(l))
	grade := func(groups [][]int32, pace func(group int) float64) {
		for block := range paces {
			paces[block] = append(paces[block], slices.Repeat([]int{math.MinInt32}, l.PP)...)
		}
		for i, ranks := range groups {
			own := paces[int(ranks[0])%l.stageGPUs()/blockGPUs(l)]
			worst := &own[len(own)-l.PP+int(ranks[0])/l.stageGPUs()]
			*worst = max(*worst, int(math.Round(gradesPerE*math.Log(pace(i)))))
		}
	}
	grade(tensorGroup.groups(Layout{TP: 1}, l.gpus()), func(rank int) float64 { return s.Slowdown(int32(rank)) })
	library, bytes := s.NewLibrary(), int64(s.newPricer(l).boundaryBytes())
	gradeRoutes := func(groups [][]int32, op nccl.Op) {
		if len(groups[0]) > 1 {
			plan := library.Communicator(s.OnGPUs(groups)).Plan(op, bytes)
			isCongested = isCongested || plan.IsCongested
			grade(groups, plan.GroupSeconds)
		}
	}
	// A data group has a rank of every block, so it sets none apart. But the stages' groups may collide.
	isCongested = library.Communicator(s.OnGPUs(dataGroup.groups(l, l.gpus()))).Plan(nccl.AllGather, 1<<30).IsCongested
	gradeRoutes(tensorGroup.groups(l, l.gpus()), nccl.AllGather)
	gradeRoutes(contextGroup.groups(l, l.gpus()), nccl.SendRecv)
	gradeRoutes(expertGroup.groups(l, l.gpus()), nccl.AllToAll)
	for _, d := range []direction{forward, backward} {
		var pairs [][]int32
		for stage := range l.PP {
			if isWrap := stage == [...]int{l.PP - 1, 0}[d]; !isWrap || l.VirtualStages > 1 {
				pairs = append(pairs, neighbours(l, stage, d)...)
			}
		}
		if pairs != nil {
			gradeRoutes(pairs, nccl.Send)
		}
	}
	return paces, isCongested
}

// bundle makes one communicator of all the groups that are linked by classes, since those make their calls together. It appends
// them, and returns the communicator of each class that has one.
func bundle(groups [][]int32, classOf []int32, communicators *[][][]int32) map[int32]int32 {
	linked := map[int32]int32{}
	root := func(class int32) int32 {
		for {
			parent, ok := linked[class]
			if !ok {
				return class
			}
			class = parent
		}
	}
	for _, ranks := range groups {
		first := root(classOf[ranks[0]])
		for _, rank := range ranks[1:] {
			if other := root(classOf[rank]); other != first {
				linked[other] = first
			}
		}
	}
	ofClass := map[int32]int32{}
	for _, ranks := range groups {
		first := root(classOf[ranks[0]])
		id, ok := ofClass[first]
		if !ok {
			id, *communicators = int32(len(*communicators)), append(*communicators, nil)
			ofClass[first] = id
		}
		(*communicators)[id] = append((*communicators)[id], ranks)
		for _, rank := range ranks {
			ofClass[classOf[rank]] = id
		}
	}
	return ofClass
}
