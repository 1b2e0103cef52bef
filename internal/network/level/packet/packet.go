// Package packet is the fast level of detail for wormhole networks with credit-based flow control, input buffers and
// round-robin arbitration (Dally and Towles, Principles and Practices of Interconnection Networks, 2004). It keeps the
// rules of package bytelevel, but moves many bytes in one step.
//
// There is one engine for a single virtual channel (wormhole.go), and one for several (virtualchannels.go). Neither tracks
// how full a buffer is: each port holds credit with the time from which it can be used, and STOP/GO is treated as credit.
package packet

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
)

// New returns the network of a fabric that passes Check.
func New(ends *endpoint.PacketEndpoints) (level endpoint.Level) {
	if ends.Channels == 1 {
		level = newWormhole(ends)
	} else {
		level = newVCEngine(ends)
	}
	ends.Attach(level)
	return level
}

// Check refuses buffers that do not cover a link's round trip. This level assumes that bytes are at a port whenever
// their credit is, which is not so with smaller ones.
func Check(f *fabric.Fabric) error {
	var worst *fabric.Wire
	key, size := "", int64(0)
	for _, w := range f.Kinds {
		if w.ToHost || worst != nil && w.RoundTrip <= worst.RoundTrip {
			continue
		}
		if w.StopAt == 0 && w.Buffer < w.RoundTrip {
			worst, key, size = w, "buffer", w.Buffer
		} else if w.StopAt != 0 && w.GoAt < w.RoundTrip {
			worst, key, size = w, "go_at", w.GoAt
		}
	}
	if worst == nil {
		return nil
	}
	place := key
	if !f.Switch.Has(key) {
		place = "buffer"
	}
	problem := f.Switch.At(place).Errorf("%s %s does not cover the round trip of %s at %s, as the packet level needs",
		key, units.Bytes(size), units.Bytes(worst.RoundTrip), worst.Example)
	const byteLevel = "or use --network byte, which handles small buffers"
	if key == "buffer" {
		return problem.Hint("use at least %s or auto; %s", units.Bytes(worst.RoundTrip), byteLevel)
	}
	return problem.Hint("set go_at to at least %s and buffer to at least %s; or set buffer, stop_at and go_at to auto; %s",
		units.Bytes(worst.RoundTrip), units.Bytes(worst.RoundTrip+1+worst.Echo), byteLevel)
}

// A wire is what the hot loops need of a fabric.Wire.
type wire struct {
	pace sim.Pace
	// delay runs from a byte's leaving until it may leave the next switch, or until the host has it.
	delay sim.Time
	// creditDelay runs from a byte's leaving the far buffer until the port may use its room.
	creditDelay sim.Time
	window      int64
	// The input at the far end of a wire inside a GPU feeds several outputs at once.
	toHost, isInGPU bool
}

func newWires(f *fabric.Fabric) map[*fabric.Wire]*wire {
	wires := map[*fabric.Wire]*wire{}
	for _, from := range f.Kinds {
		w := &wire{pace: from.Pace, delay: from.Latency, creditDelay: from.Latency, window: from.Buffer, toHost: from.ToHost, isInGPU: from.IsInGPU}
		if !w.toHost {
			w.delay += f.Switch.Latency
		}
		// A stopped sender has filled the buffer past the STOP mark by the cable's round trip, and resumes only when
		// that has drained to the GO mark.
		if from.StopAt != 0 {
			w.window = from.StopAt + from.Echo
			w.creditDelay += w.pace.For(w.window - from.GoAt)
		}
		wires[from] = w
	}
	return wires
}
