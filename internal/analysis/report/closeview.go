package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/bytelevel"
)

// A role is one of the lanes that a channel has in the close view. Those of one port are shown in this order.
type role int32

const (
	buffer role = iota
	receiver
	sender
	roles
)

// A closeLane is a lane of the close view, for the chart and for Perfetto alike.
type closeLane struct {
	*timeline.ChannelView
	channel int32
	role    role
	// port is the one at which the lane is, and wire is the channel's.
	port int32
	wire *fabric.Wire
}

func newCloseLane(run explain.Run, channel int32, r role) closeLane {
	port, _ := run.Fabric.SplitLane(channel)
	lane := closeLane{&run.Tracer.Spans.CloseView.Channels[channel], channel, r, port, run.Fabric.Wires[port]}
	if r != sender {
		lane.port = run.Fabric.Peer[port]
	}
	return lane
}

// closeLanes returns the lanes that have something to show, port by port.
func closeLanes(run explain.Run, view *timeline.CloseView) (lanes []closeLane) {
	for channel, c := range view.Channels {
		for r, series := range [roles]timeline.Series{buffer: c.Fill, receiver: c.Receiver, sender: c.Sender} {
			for change := range view.Periods(series) {
				if change.Value != 0 {
					lanes = append(lanes, newCloseLane(run, int32(channel), role(r)))
					break
				}
			}
		}
	}
	slices.SortStableFunc(lanes, func(a, b closeLane) int {
		return cmp.Or(cmp.Compare(a.port, b.port), cmp.Compare(a.role/sender, b.role/sender))
	})
	return lanes
}

// number tells the lane from the others of the close view.
func (l closeLane) number() int32 { return l.channel*int32(roles) + int32(l.role) }

// name is such as "s1:0 buffer", "s1:0 input vc1" or "a LANai send".
func (l closeLane) name(f *fabric.Fabric) string {
	what := [roles]string{"buffer", bytelevel.SwitchInput.Name, bytelevel.SwitchOutput.Name}[l.role]
	if f.IsHost(f.Owner[l.port]) {
		chip := "NIC "
		if f.Myrinet != nil || f.Switch.FlowControl == model.StopGo {
			chip = "LANai "
		}
		what = chip + [roles]string{receiver: bytelevel.InterfaceReceive.Name, sender: bytelevel.InterfaceSend.Name}[l.role]
	}
	if _, channel := f.SplitLane(l.channel); f.Channels > 1 {
		what += fmt.Sprintf(" vc%d", channel)
	}
	return f.PortName(l.port) + " " + what
}

// A statePeriod is a time in one state. One that is Stalled has the lane that it waits for.
type statePeriod struct {
	state      bytelevel.State
	start, end sim.Time
	cause      closeLane
}

// states returns the periods in which the lane of a sender or a receiver is not idle.
func (l closeLane) states(run explain.Run) (periods []statePeriod) {
	series, waitsFor := l.Receiver, sender
	if l.role == sender {
		series, waitsFor = l.Sender, buffer
		if l.wire.ToHost {
			waitsFor = receiver
		}
	}
	for c, end := range run.Tracer.Spans.CloseView.Periods(series) {
		p := statePeriod{bytelevel.State(c.Value), c.At, end, l}
		if p.state.Kind() == timeline.Stalled {
			p.cause = newCloseLane(run, c.Cause, waitsFor)
		}
		if p.state != bytelevel.Idle {
			periods = append(periods, p)
		}
	}
	return periods
}

var signalNames = [...]string{timeline.Go: "GO", timeline.Stop: "STOP"}

// CloseViewNotice tells the user what a partial close view has kept.
func CloseViewNotice(view *timeline.CloseView) string {
	kept := "None are kept"
	if view.From < view.To {
		kept = fmt.Sprintf("Only those from %s to %s are kept", view.From, view.To)
	}
	return "this run has too many STOPs, GOs, fills and states to keep. " + kept + "; --window FROM..TO chooses that time"
}

// closeData is the close view, as web/src/data.ts reads it. The subject of a span is a state, or else a buffer's last signal.
type closeData struct {
	Lanes []*laneData `json:"lanes"`
	// Window is the time that is kept.
	Window [2]sim.Time `json:"window"`
}

type bufferData struct {
	Size int64 `json:"size"`
	// StopAt and GoAt are 0 with credits.
	StopAt int64 `json:"stopAt"`
	GoAt   int64 `json:"goAt"`
	// A signal reaches the port called Sender after Latency.
	Sender  string   `json:"sender"`
	Latency sim.Time `json:"latency"`
	// Fill has two numbers for each change: the time since the last one, and the bytes.
	Fill []int64 `json:"fill"`
}

func (d *chartData) addCloseView(run explain.Run, view *timeline.CloseView) {
	d.Close = &closeData{Lanes: []*laneData{}, Window: [2]sim.Time{min(view.From, view.To), view.To}}
	if view.IsPartial {
		d.Notice = strings.TrimSpace(fmt.Sprintf("%s The close view is partial: %s.", d.Notice, CloseViewNotice(view)))
	}
	lanes := closeLanes(run, view)
	if len(lanes) > mostLanes {
		d.Notice = strings.TrimSpace(fmt.Sprintf("%s Of the close view's %s, only the first %d are shown.", d.Notice, units.Count(len(lanes), "lane"), mostLanes))
		lanes = lanes[:mostLanes]
	}
	f, firstID := run.Fabric, int32(len(run.Tracer.Lanes))
	for _, l := range lanes {
		lane := &laneData{ID: firstID + l.number(), Name: l.name(f), Port: f.PortName(l.port), Groups: groupsOf(run, f.Owner[l.port])}
		d.Close.Lanes = append(d.Close.Lanes, lane)
		if l.role == sender {
			lane.To = f.FarName(l.port)
		}
		if l.role == buffer {
			lane.Buffer = newBufferData(f, l)
			d.addSignals(lane, view, l.Signals, firstID+newCloseLane(run, l.channel, receiver).number())
			continue
		}
		for _, p := range l.states(run) {
			lane.add(timeline.Span{Kind: p.state.Kind(), Start: p.start, End: p.end, Cause: firstID + p.cause.number()}, d.subject(p.state.String()))
		}
	}
}

// addSignals gives each signal a span, which lasts until the next. A STOP's is Stalled, by the input that does not drain the buffer.
func (d *chartData) addSignals(lane *laneData, view *timeline.CloseView, signals timeline.Series, input int32) {
	// Unlike a state, a signal is shown even if the next follows at once.
	for i, c := range signals {
		if c.At > view.To {
			return
		}
		kind, end := bytelevel.Uncoloured, view.To
		if i+1 < len(signals) {
			end = min(end, signals[i+1].At)
		}
		if c.Value == timeline.Stop {
			kind = timeline.Stalled
		}
		lane.add(timeline.Span{Kind: kind, Start: c.At, End: end, Cause: input}, d.subject(signalNames[c.Value]))
	}
}

func newBufferData(f *fabric.Fabric, l closeLane) *bufferData {
	d := &bufferData{Size: l.wire.Buffer, StopAt: l.wire.StopAt, GoAt: l.wire.GoAt, Sender: f.PortName(f.Peer[l.port]), Latency: l.wire.Latency}
	var last sim.Time
	for _, c := range l.Fill {
		d.Fill, last = append(d.Fill, int64(c.At-last), c.Value), c.At
	}
	return d
}
