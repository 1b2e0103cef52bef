package endpoint

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/myrinet"
)

// statusOf decides what has become of a packet that lands at a time.
func (n *PacketEndpoints) statusOf(p *network.Packet, at sim.Time) network.Status {
	if p.FailsAt < at {
		n.Severed[p.FailsOn]++
		return network.LinkDown
	}
	if n.BitErrorRate == 0 {
		return network.Intact
	}
	// After so many flips the syndrome is random, so drawing more would only take time.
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

// A watchdog resets packets whose heads have waited too long in one switch. It sweeps when the oldest may be due, so
// a network that flows pays one event for each timeout, not one for each hop.
type watchdog struct {
	*PacketEndpoints
	sweeping sim.Kind
	armed    bool
	heads    []*network.Packet
}

func newWatchdog(n *PacketEndpoints) *watchdog {
	w := &watchdog{PacketEndpoints: n}
	w.sweeping = n.Engine.OnAct(w.sweep)
	return w
}

func (w *watchdog) watch(p *network.Packet) {
	p.WatchdogIndex = int32(len(w.heads))
	w.heads = append(w.heads, p)
	if !w.armed {
		w.armed = true
		w.Engine.AtDaemon(w.Engine.Now()+w.Switch.ResetAfter, w.sweeping)
	}
}

func (w *watchdog) forget(p *network.Packet) {
	last := w.heads[len(w.heads)-1]
	last.WatchdogIndex, w.heads[p.WatchdogIndex] = p.WatchdogIndex, last
	w.heads = w.heads[:len(w.heads)-1]
	p.ReadyAt = sim.Never
}

func (w *watchdog) sweep(_, _ int32) {
	now := w.Engine.Now()
	for _, p := range slices.Clone(w.heads) {
		if p.ReadyAt <= now-w.Switch.ResetAfter {
			w.level.Reset(p)
		}
	}
	oldest := sim.Never
	for _, p := range w.heads {
		oldest = min(oldest, p.ReadyAt)
	}
	// Heads that have not left their hosts can do so only if something else is still to happen.
	w.armed = oldest != sim.Never || len(w.heads) > 0 && w.Engine.IsBusy()
	if w.armed {
		w.Engine.AtDaemon(max(min(oldest, now)+w.Switch.ResetAfter, now), w.sweeping)
	}
}
