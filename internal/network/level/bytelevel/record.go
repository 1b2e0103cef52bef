package bytelevel

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A recorder writes a run's close view. It only reads the level and schedules no event, so it cannot change a time.
type recorder struct {
	level *level
	view  *timeline.CloseView
	// latest holds what was last recorded of each channel, whether or not the view has kept it.
	latest []latest
	// pause is the longest time between two bytes of a packet that nothing blocks: one byte of each channel on the slowest link.
	pause sim.Time
}

type latest struct {
	sender, receiver timeline.Change
	fill             int64
	sentStop         bool
	// dipAt is when the fill fell, if that is its last change, was kept and sent no GO. Otherwise it is Never.
	dipAt sim.Time
}

func newRecorder(e *level) *recorder {
	channels := len(e.ports) * e.Channels
	e.Spans.CloseView = timeline.NewCloseView(e.Spans.Plan, channels)
	return &recorder{level: e, view: e.Spans.CloseView, latest: make([]latest, channels), pause: e.Slowest.For(int64(e.Channels)) + 1}
}

func (r *recorder) of(vc *virtualChannel) (*timeline.ChannelView, *latest) {
	return &r.view.Channels[r.level.number(vc)], &r.latest[r.level.number(vc)]
}

// enter records a state from a time on, which may be ahead. It does not begin before the last one did.
func (r *recorder) enter(series *timeline.Series, last *timeline.Change, s State, at sim.Time, cause int32) {
	if State(last.Value) != s {
		*last = timeline.Change{At: max(at, last.At), Value: int64(s), Cause: cause}
		r.view.Add(series, r.level.Engine.Now(), *last)
	}
}

func (r *recorder) receiver(vc *virtualChannel, s State, at sim.Time, cause int32) {
	view, last := r.of(vc)
	r.enter(&view.Receiver, &last.receiver, s, at, cause)
}

// An output's state decides that of the input which feeds it, and that of the interface to which it leads.
var (
	stateOfInput     = [...]State{Sending: Forwarding, Stopped: Held, Starved: Starved}
	stateOfInterface = [InGap + 1]State{Sending: Receiving, Stopped: SRAMFull, Starved: Starved}
)

func (r *recorder) sender(vc *virtualChannel, s State, at sim.Time) {
	view, last := r.of(vc)
	r.enter(&view.Sender, &last.sender, s, at, r.level.number(vc))
	if vc.port.ToHost {
		r.receiver(vc, stateOfInterface[s], at+vc.port.Latency, 0)
	}
}

// holders records what a port finds of each packet that holds it, when it chooses the next byte.
func (r *recorder) holders(p *port) {
	now := r.level.Engine.Now()
	for _, vc := range p.vcs {
		if vc.holder == nil || now < p.wireFree {
			continue
		}
		s := r.stateOf(vc, now)
		r.sender(vc, s, now)
		if vc.upstream != nil {
			r.receiver(vc.upstream, stateOfInput[s], now, r.level.number(vc))
		}
	}
}

// stateOf counts a packet as sending while it takes turns with other channels, or keeps pace with a slower link.
func (r *recorder) stateOf(vc *virtualChannel, now sim.Time) State {
	readyBy := now
	if _, last := r.of(vc); State(last.sender.Value) == Sending {
		readyBy += r.pause
	}
	switch in := vc.upstream; {
	case vc.lacksCredit():
		return Stopped
	case in != nil && (in.buffer.Len() == 0 || in.buffer.At(0).start > readyBy):
		return Starved
	}
	return Sending
}

func (r *recorder) tailLeft(vc *virtualChannel, end sim.Time) {
	if vc.upstream != nil {
		r.receiver(vc.upstream, Idle, end, 0)
		if gap := r.level.Switch.Gap; gap > 0 {
			r.sender(vc, InGap, end)
			end += gap
		}
	}
	r.sender(vc, Idle, end)
}

// decodes records that a buffer's first packet has been routed, and asks for its output from a time on.
func (r *recorder) decodes(vc *virtualChannel, until sim.Time) {
	e, hop := r.level, *vc.request
	r.receiver(vc, Decoding, e.Engine.Now(), 0)
	if hop.Port != routing.Nowhere {
		r.receiver(vc, Waiting, until, e.Lane(hop.Port, int32(bits.TrailingZeros64(e.ChannelsOf(hop)))))
	}
}

// discards records that an input has thrown away all that has yet arrived of a packet.
func (r *recorder) discards(vc *virtualChannel, packet *network.Packet) {
	now := r.level.Engine.Now()
	r.receiver(vc, Discarding, now, 0)
	if isMoreToCome := vc.holder == packet || vc.cable.Len() > 0 && vc.cable.At(0).packet == packet; !isMoreToCome {
		r.receiver(vc, Idle, now, 0)
	}
}

// buffer records a buffer's fill, and the signal that it has just sent, if any. A flowing packet would change the fill
// twice for every byte, so a dip of one byte that the next byte makes good is left out. No peak is.
func (r *recorder) buffer(vc *virtualChannel) {
	view, last := r.of(vc)
	if vc.fill == last.fill {
		return
	}
	now, rises, dipAt := r.level.Engine.Now(), vc.fill > last.fill, last.dipAt
	last.fill, last.dipAt = vc.fill, sim.Never
	if rises && dipAt != sim.Never && now-dipAt <= r.pause && r.view.Retract(&view.Fill, dipAt) {
		return
	}
	isKept := r.view.Add(&view.Fill, now, timeline.Change{At: now, Value: vc.fill})
	switch {
	case vc.sentStop && !last.sentStop:
		r.view.Add(&view.Signals, now, timeline.Change{At: now, Value: timeline.Stop})
	case last.sentStop && !vc.sentStop:
		r.view.Add(&view.Signals, now, timeline.Change{At: now, Value: timeline.Go})
	case isKept && !rises:
		last.dipAt = now
	}
	last.sentStop = vc.sentStop
}
