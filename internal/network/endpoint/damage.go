package endpoint

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/myrinet"
)

// statusOf decides what has become of a packet that lands at a time.
func (n *PacketEndpoints) statusOf(p *network.Packet, at sim.Time) network.Status {
	if p.FailsAt < at {
		return network.LinkDown
	}
	if n.BitErrorRate == 0 {
		return network.Intact
	}
	// So many flips are beyond the CRC's knowing whatever follows, and drawing more would only take time.
	const mostFlips = 64
	bits := 8 * float64(p.Bytes)
	var flips int
	var syndrome byte
	for bit := -1.0; flips < mostFlips; flips++ {
		bit += math.Floor(math.Log(p.RNG.Fraction())/math.Log1p(-n.BitErrorRate)) + 1
		if bit >= bits*float64(p.Cables) {
			break
		}
		syndrome ^= myrinet.Syndrome(int64(math.Mod(bit, bits)))
	}
	switch {
	case flips == 0:
		return network.Intact
	case syndrome == 0:
		return network.Corrupt
	}
	return network.Damaged
}
