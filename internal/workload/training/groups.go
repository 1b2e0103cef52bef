package training

import (
	"github.com/cutthrough-sim/cutthrough/internal/workload/gpujob"
)

// A groupKind is one of the ways in which ranks are grouped. Ranks are numbered by tensor index first, then context, data and stage.
type groupKind uint8

const (
	noGroup groupKind = iota
	tensorGroup
	contextGroup
	expertGroup
	// dataGroup holds the same weights, and expertDataGroup the same experts.
	dataGroup
	expertDataGroup
	// pipelineGroup has one rank of each stage, and embeddingGroup one of the first and one of the last.
	pipelineGroup
	embeddingGroup
	groupKinds
)

var groupTraits = [groupKinds]struct {
	name         string
	use, waiting gpujob.Use
	stream       uint16
}{
	tensorGroup:     {"tensor", gpujob.TensorParallel, gpujob.Stragglers, tensorStream},
	contextGroup:    {"context", gpujob.ContextParallel, gpujob.Stragglers, tensorStream},
	expertGroup:     {"expert", gpujob.ExpertParallel, gpujob.Stragglers, tensorStream},
	dataGroup:       {"data", gpujob.DataParallel, gpujob.Stragglers, dataStream},
	expertDataGroup: {"experts' data", gpujob.DataParallel, gpujob.Stragglers, dataStream},
	pipelineGroup:   {"gradient norm", gpujob.PipelineParallel, gpujob.Bubble, pipelineStream},
	embeddingGroup:  {"embedding", gpujob.PipelineParallel, gpujob.Bubble, pipelineStream},
}

// shape returns the number of ranks in a group, and how far apart they are.
func (g groupKind) shape(l Layout) (size, stride int) {
	switch g {
	case tensorGroup:
		return l.TP, 1
	case contextGroup:
		return l.CP, l.TP
	case expertGroup:
		return l.EP, l.TP
	case dataGroup:
		return l.copies(), l.TP
	case expertDataGroup:
		return l.copies() / l.EP, l.TP * l.EP
	case pipelineGroup:
		return l.PP, l.stageGPUs()
	}
	return min(l.PP, 2), max(l.PP-1, 1) * l.stageGPUs()
}

func (g groupKind) size(l Layout) int {
	size, _ := g.shape(l)
	return size
}

// groups returns those whose first rank is below a limit.
func (g groupKind) groups(l Layout, limit int) (groups [][]int32) {
	size, stride := g.shape(l)
	if g == embeddingGroup {
		limit = min(limit, l.stageGPUs())
	}
	for first := range limit {
		if first/stride%size == 0 {
			ranks := make([]int32, size)
			for i := range ranks {
				ranks[i] = int32(first + i*stride)
			}
			groups = append(groups, ranks)
		}
	}
	return groups
}

// neighbours returns each rank of a stage with the rank to which it sends in a direction.
func neighbours(l Layout, stage int, d direction) (pairs [][]int32) {
	next := (stage + 1) % l.PP
	if d == backward {
		next = (stage + l.PP - 1) % l.PP
	}
	for i := range l.stageGPUs() {
		pairs = append(pairs, []int32{int32(stage*l.stageGPUs() + i), int32(next*l.stageGPUs() + i)})
	}
	return pairs
}
