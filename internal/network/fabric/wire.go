package fabric

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

const (
	// Endless is the room in a host that takes bytes as fast as they come.
	Endless = 1 << 62
	// smallestAutoBuffer keeps a link with next to no latency from moving bytes a few at a time.
	smallestAutoBuffer = 64
	// LargestWholePacket is the largest MTU for which auto makes room for whole packets.
	LargestWholePacket = 64 << 10
	// smallestAutoSlack is the least distance between marks that auto chooses.
	smallestAutoSlack = 16
)

// A Wire is one direction of a cable, with the buffer of one virtual channel at its far end.
type Wire struct {
	topology.Link
	Pace   sim.Pace
	ToHost bool
	// IsInGPU marks the wires between a GPU's end and its direct links, all of which it can feed at once.
	IsInGPU bool
	Buffer  int64
	// StopAt and GoAt are 0 with credits.
	StopAt, GoAt int64
	// Echo is how many bytes are sent while a signal crosses the cable and back; RoundTrip includes the switch.
	Echo, RoundTrip int64
	// Example names a port at which such a wire ends.
	Example string
}

func (f *Fabric) newWire(link topology.Link, toHost bool, example string) (*Wire, error) {
	s := &f.Switch
	w := &Wire{Link: link, Pace: sim.PaceOf(link.Bandwidth), ToHost: toHost, Buffer: Endless, Example: example}
	w.Echo, w.RoundTrip = w.Pace.BytesIn(2*link.Latency), w.Pace.BytesIn(2*link.Latency+s.Latency)
	w.Echo, w.RoundTrip = min(w.Echo, Endless>>8), min(w.RoundTrip, Endless>>8)
	switch {
	case toHost && f.Memory != 0:
		// The memory is for payload. One packet's headers pass through beside it.
		w.Buffer = f.Memory + f.Overhead(int(f.Switches())) + int64(f.Stack.Header)
	case toHost:
	case s.FlowControl == model.StopGo:
		return w, w.setMarks(s)
	case s.Buffer != 0:
		w.Buffer = int64(s.Buffer)
	case f.Channels > 1 && f.MTU <= LargestWholePacket:
		w.Buffer = 2 * max(w.RoundTrip, f.MTU+f.Header)
	default:
		w.Buffer = max(2*w.RoundTrip, smallestAutoBuffer)
	}
	return w, nil
}

func (w *Wire) setMarks(s *model.Switch) error {
	w.Buffer, w.StopAt, w.GoAt = int64(s.Buffer), int64(s.StopAt), int64(s.GoAt)
	switch {
	case w.StopAt != 0:
	case w.Buffer != 0:
		w.StopAt = max(w.Buffer-w.Echo, w.GoAt+1)
	default:
		w.GoAt = cmp.Or(w.GoAt, max(w.RoundTrip, smallestAutoSlack))
		w.StopAt = w.GoAt + max(w.Echo, smallestAutoSlack)
	}
	w.GoAt = cmp.Or(w.GoAt, min(max(w.RoundTrip, w.StopAt/2), w.StopAt-1))
	w.Buffer = cmp.Or(w.Buffer, w.StopAt+w.Echo)
	if w.GoAt >= w.StopAt {
		return s.At("go_at").Errorf("go_at %s is not below stop_at %s", units.Bytes(w.GoAt), units.Bytes(w.StopAt)).
			Hint("lower go_at, or raise stop_at")
	}
	if w.Buffer < w.StopAt+w.Echo {
		return s.At("buffer").Errorf("a buffer of %s overflows at %s: %s more arrive after it sends STOP",
			units.Bytes(w.Buffer), w.Example, units.Bytes(w.Echo)).
			Hint("use a buffer of at least %s, or set buffer, stop_at and go_at to auto", units.Bytes(w.StopAt+w.Echo))
	}
	return nil
}

// LongestFill returns the longest time that any wire takes to fill the finite buffer at its end.
func (f *Fabric) LongestFill() (longest sim.Time) {
	for _, w := range f.Kinds {
		if w.Buffer != Endless {
			longest = max(longest, w.Pace.For(min(w.Buffer, f.MTU)))
		}
	}
	return longest
}
