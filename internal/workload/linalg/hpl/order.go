package hpl

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

const mostOrder = 100_000_000

// An Order is the order of a matrix, or else the share of its hosts' memory that it fills.
type Order struct {
	N     int
	Share float64
	at    diag.Pos
}

func (Order) Shape() string { return "whole number, or share of memory" }

func (o *Order) DecodeNode(n *config.Node, name string) error {
	var keys struct {
		N int `key:"n,positive" max:"100000000"`
	}
	o.at = n.Pos
	if !strings.HasSuffix(n.Text, "%") {
		err := config.Decode(config.NewMapping(n.Pos).With(n, "n"), name, &keys)
		if problem, ok := errors.AsType[*diag.Error](err); ok {
			return problem.Hint("give an order such as 50000, or a share of memory such as 80%%")
		}
		o.N = keys.N
		return err
	}
	if err := config.Decode(n, name, &o.Share); err != nil || o.Share <= 0 || o.Share > 1 {
		return n.Pos.Errorf("n is %s of the memory, but a share must be over 0%% and at most 100%%", n.Text).Hint("try n: 80%%, which leaves room for the system and MPI")
	}
	return nil
}

// orderIndexes stand for the orders while cases are combined, since a share's order depends on the case's grid and block.
func (s *Spec) orderIndexes() (indexes []int) {
	for i := range s.N {
		indexes = append(indexes, i)
	}
	return indexes
}

func (s *Spec) fillsMemory() bool {
	return slices.ContainsFunc(s.N, func(o Order) bool { return o.Share != 0 })
}

// memoryOf returns the bytes of the hosts or the GPUs that hold a case's matrix, or 0 if some are not known.
func (s *Spec) memoryOf(c Case) (bytes float64) {
	if a := s.node.Accelerator; s.hasGPUs {
		return float64(a.Memory) * float64(c.P*c.Q) * float64(offload.PerRank(a, s.onHost())) / float64(units.CeilDiv(s.onHost(), a.Cards))
	}
	isCounted := map[int32]bool{}
	for rank, host := range s.Groups()[0][:c.P*c.Q] {
		node := s.NodeOf(rank)
		if node.Memory == 0 {
			return 0
		}
		if !isCounted[host] {
			isCounted[host], bytes = true, bytes+float64(node.Memory)
		}
	}
	return bytes
}

// orderOf returns the order of a case's matrix. One that fills a share of memory is a whole number of blocks.
func (s *Spec) orderOf(o Order, c Case) (int, error) {
	if o.Share == 0 {
		return o.N, nil
	}
	memory := s.memoryOf(c)
	if memory == 0 {
		holders, example := "hosts", "machine.node.memory=256 GiB"
		if s.hasGPUs {
			holders, example = "GPUs", "machine.node.accelerator.memory=80 GiB"
		}
		return 0, o.at.Errorf("n is a share of memory, but the machine does not say how much its %s have", holders).
			Hint("add it, as in --set '%s', or give the order itself, as in n: 50000", example)
	}
	switch order := math.Sqrt(o.Share * memory / cpu.DoubleBytes); {
	case order > mostOrder:
		return 0, o.at.Errorf("that share of %s holds a matrix of order %.0f, over the limit of %d", units.Format(memory, "B"), order, mostOrder).Hint("use a smaller share")
	case int(order) < c.NB:
		return 0, o.at.Errorf("that share of %s does not hold one block of %d x %d", units.Format(memory, "B"), c.NB, c.NB).Hint("use a larger share, or a smaller nb")
	default:
		return int(order) / c.NB * c.NB, nil
	}
}
