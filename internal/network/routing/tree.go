package routing

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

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
	dst := t.RailPlaces.Of(h.Dst)
	if dst-s.FirstHost >= s.Span {
		_, end := t.Ports(node)
		var up uint32
		switch {
		case t.varies:
			up = uint32(t.among(int(s.Ups), h, func(i int) int32 { return end - int32(s.Ups) + int32(i) }))
		case t.likeSimGrid:
			up = dst / s.Peers % s.Ups
		default:
			up = t.upPort(h, s.Span, s.Paths, s.Ups)
		}
		return Hop{end - int32(s.Ups-up), AnyClass}
	}
	child := (dst - s.FirstHost) / s.ChildSpan
	number, cables := s.Down[child], s.Down[child+1]-s.Down[child]
	switch {
	case cables == 1:
	case s.Level == 1: // Parallel cables to a host are different ends, so the destination decides.
		number += int32(dst/s.Parents) % cables
	case t.varies:
		number += int32(t.among(int(cables), h, func(i int) int32 { return t.Port(node, number+int32(i)) }))
	case t.likeSimGrid:
		number += h.Src % cables
	default:
		// The cable down is the twin of the one by which the packet climbed, so packets that did not meet then do not now.
		number += int32(t.upPort(h, s.ChildSpan, s.ChildPaths, s.ChildUps)/s.Parents) % cables
	}
	return Hop{t.Port(node, number), AnyClass}
}

// upPort chooses among the up ports of a switch that has a span of hosts beneath it, and to whose level so many paths
// lead. It takes a digit of the destination (destination-mod-k: Zahavi, Johnson, Kerbyson and Lang, 2010).
func (t *tree) upPort(h *Header, span, paths, ups uint32) uint32 {
	if span != paths*ups || t.Tree[0].ChildSpan != 1 || t.RailPlaces != nil {
		return t.digits(t.RailPlaces.Of(h.Dst)) / paths % ups
	}
	return t.untaperedPath(uint32(h.Src), uint32(h.Dst), span, paths) / paths
}

// untaperedPath numbers the path by which a packet climbs out of its group of span hosts, whose children have childSpan
// hosts each. In an untapered tree there are as many paths as hosts, and a shift must give each packet its own, both out
// of the sender's group and into the receiver's.
//
// The destination modulo the span does that, except where the last group is short. Then the one group of senders whose
// destinations wrap round from the last host to the first would use some paths twice. Its packets to the short group take
// instead, in the senders' order, the ports that its other packets leave free.
func (t *tree) untaperedPath(src, dst, span, childSpan uint32) uint32 {
	hosts := uint32(t.Ends)
	shortGroup, place := hosts-hosts%span, src%span
	if dst < shortGroup || src >= shortGroup || dst+span-place <= hosts {
		return dst % span
	}
	var childPath uint32
	if childSpan > 1 {
		childPath = t.untaperedPath(src, dst, childSpan, t.spanBelow(childSpan))
	}
	// below counts the destinations under a bound whose packets come to the same switch as this one.
	below := func(bound uint32) uint32 { return (bound + childSpan - 1 - childPath) / childSpan }
	firstDst := dst - place
	wrapped, beforeShort := below(firstDst+span-hosts), below(max(shortGroup, firstDst))-below(firstDst)
	return childPath + childSpan*(wrapped+place/childSpan-beforeShort)
}

// spanBelow returns the span of the children of the switches that have a span.
func (t *tree) spanBelow(span uint32) uint32 {
	level, _ := slices.BinarySearchFunc(t.Tree, span, func(s topology.TreeSwitch, span uint32) int { return cmp.Compare(s.Span, span) })
	return t.Tree[level].ChildSpan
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
		if s.Span > t.RailPlaces.Of(t.Ends-1) {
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
