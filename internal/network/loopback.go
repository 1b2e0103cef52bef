package network

import (
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
)

// WithLoopback returns a network in which a host's messages to itself stay inside it, and do not compete.
// The recorder may be nil; the outer network has so many channels on a link.
func WithLoopback(outer Network, k *sim.Kernel, spec model.Loopback, r *timeline.Recorder, channels int) Network {
	return &loopback{outer, newNotifier(k, r, channels), spec}
}

type loopback struct {
	Network
	*notifier
	spec model.Loopback
}

func (l *loopback) Send(m *Message) {
	if m.Src != m.Dst || m.Route != nil {
		l.Network.Send(m)
		return
	}
	if l.recorder != nil {
		l.beginStory(m)
	}
	now := l.kernel.Now()
	var copying sim.Time
	if l.spec.Bandwidth != 0 {
		copying = sim.FromSeconds(float64(m.Bytes) / float64(l.spec.Bandwidth))
	}
	l.tell(m, Departed, m.Src, now+copying)
	l.tell(m, FirstByte, m.Dst, now+l.spec.Latency)
	l.tell(m, Arrived, m.Dst, now+l.spec.Latency+copying)
}
