package routing

import "github.com/cutthrough-sim/cutthrough/internal/topology"

// A tree router climbs to the first switch above the destination, and descends from there. Where there are several
// planes it keeps to its own, and arrives by the destination host's port in that.
type tree struct {
	*topology.Graph
	chooser
	likeSimGrid bool
}

func (t *tree) Classes() int { return 1 }

func (t *tree) Next(node int32, h *Header) Hop {
	s := &t.Tree[node-t.Ends]
	dst := uint32(h.Dst)
	if dst-s.FirstHost >= s.Span {
		_, end := t.Ports(node)
		var up uint32
		switch {
		case t.varies:
			up = uint32(t.among(int(s.Ups), h, func(i int) int32 { return end - int32(s.Ups) + int32(i) }))
		case t.likeSimGrid:
			up = dst / s.Peers % s.Ups
		default:
			up = t.digits(dst) / s.Paths % s.Ups
		}
		return Hop{end - int32(s.Ups-up), AnyClass}
	}
	child := (dst - s.FirstHost) / s.ChildSpan
	number, cables := s.Down[child], s.Down[child+1]-s.Down[child]
	switch {
	case cables == 1:
	case s.Level == 1: // Parallel cables to a host are different ends, so the destination decides.
		number += int32(dst/s.CableSpread) % cables
	case t.varies:
		number += int32(t.among(int(cables), h, func(i int) int32 { return t.Port(node, number+int32(i)) }))
	case t.likeSimGrid:
		number += h.Src % cables
	default:
		number += int32(t.digits(dst)/s.CableSpread) % cables
	}
	return Hop{t.Port(node, number), AnyClass}
}

// digits returns the number whose digits choose among ports. If leaves take several ends of a host as one child, it is
// the host's number plus the cable's, so that traffic spreads evenly whether it uses one of those ends or all.
func (t *tree) digits(dst uint32) uint32 {
	leaf := &t.Tree[0]
	if leaf.ChildSpan == 1 {
		return dst
	}
	return dst/leaf.ChildSpan + dst%leaf.ChildSpan/leaf.Peers
}

func (t *tree) Diameter() int {
	for _, s := range t.Tree {
		if s.Span >= uint32(t.Ends) {
			return 2*s.Level - 1
		}
	}
	return 0
}

func (t *tree) Dependencies(depend func(from, to Hop)) {
	for node := t.Ends; node < t.Nodes(); node++ {
		first, end := t.Ports(node)
		firstUp := end - int32(t.Tree[node-t.Ends].Ups)
		for in := first; in < end; in++ {
			if !t.IsTrunk(in) {
				continue
			}
			for out := first; out < end; out++ {
				if t.IsTrunk(out) && (in < firstUp || out < firstUp) {
					depend(Hop{t.Peer[in], AnyClass}, Hop{out, AnyClass})
				}
			}
		}
	}
}
