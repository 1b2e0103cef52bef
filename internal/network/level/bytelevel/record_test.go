package bytelevel_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

var stateMachines = []*bytelevel.StateMachine{bytelevel.InterfaceSend, bytelevel.InterfaceReceive, bytelevel.SwitchInput, bytelevel.SwitchOutput}

// keepAll is a plan that no run here outgrows.
var keepAll = timeline.Plan{Duration: sim.Second, To: sim.Second, Hosts: 1, Lanes: 1 << 30, Budget: 1 << 30}

// A scenario is a machine and the seed of its messages.
type scenario struct {
	*fabric.Fabric
	seed     uint64
	messages int
}

func drawScenario(t *rapid.T) scenario {
	between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "n") }
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	link, goAt := between(0, 4), between(1, 12)
	stopAt := goAt + between(1, 12)
	stopGo := fmt.Sprintf("flow_control: stop-go, go_at: %d B, stop_at: %d B, buffer: %d B", goAt, stopAt, stopAt+2*link+between(0, 2))
	const mixed = `topology: {kind: wired, hosts: [a, b, c, d], switches: {s: 3, t: 3},
		cables: [{ends: a -- s:0, bandwidth: 300 MB/s}, b -- s:1, s:2 -- t:0, c -- t:1, {ends: d -- t:2, bandwidth: 700 MB/s}]}`
	shape := oneOf(machines.Draw(t), "topology: {kind: torus, shape: [6]}", mixed, mixed+", faults: {outages: [{link: 's:2', at: 200 ns}]}")
	m, g := machines.Build(t, fmt.Sprintf(`%s, link: {bandwidth: 1 GB/s, latency: %d ns},
		switch: {latency: %d ps, gap: %d ns, virtual_channels: %d, %s%s}, nic: {startup: %d ns, mtu: 60 B%s}`,
		shape, link, 500*between(0, 10), between(0, 2), between(1, 3), oneOf(stopGo, stopGo, fmt.Sprintf("buffer: %d B", between(1, 30))),
		oneOf("", "", ", reset_after: 100 ns", ", reset_after: 130 ns"), between(0, 3), oneOf("", ", memory: 60 B")))
	f, err := fabric.New(m, g)
	if err != nil {
		t.Fatal(err)
	}
	return scenario{f, uint64(between(0, 1e6)), 60 - between(0, 59)}
}

type listener func()

func (l listener) Notify(network.Notice) { l() }

// run returns the times of arrival, then the count of events. With a plan it returns the close view too.
func (s scenario) run(t *rapid.T, plan *timeline.Plan) (history []int64, view *timeline.CloseView, isDeadlocked bool) {
	var engine sim.Engine
	var tracer *timeline.Tracer
	if plan != nil {
		tracer = &timeline.Tracer{Spans: timeline.NewSpanStore(*plan)}
	}
	net, random := bytelevel.New(endpoint.NewPacketEndpoints(&engine, s.Fabric, 1, tracer)), sim.NewRandom(s.seed, "sends")
	history = make([]int64, s.messages)
	sending := engine.OnAct(func(_, i int32) {
		net.Send(&network.Message{
			Src: int32(random.Below(int(s.Ends))), Dst: int32(random.Below(int(s.Ends))), Bytes: int64(max(random.Below(130)-10, 0)),
			Listener: listener(func() { history[i] = int64(engine.Now()) }),
		})
	})
	for i := range s.messages {
		engine.At(sim.Time(random.Below(1200))*250, sending, 0, int32(i))
	}
	if err := engine.Run(func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	if plan != nil {
		view = tracer.Spans.CloseView
	}
	return append(history, int64(engine.Events())), view, net.Deadlock() != nil
}

type edge struct {
	machine  *bytelevel.StateMachine
	from, to bytelevel.State
}

func TestTheCloseViewKeepsToSizesMarksAndTables(t *testing.T) {
	taken, signals := map[edge]int{}, 0
	for _, m := range stateMachines {
		for _, transition := range m.Transitions {
			taken[edge{m, transition.From, transition.To}] = 0
		}
	}
	testkit.Property(t, 600, func(t *rapid.T) {
		s := drawScenario(t)
		got, view, isDeadlocked := s.run(t, &keepAll)
		if want, _, _ := s.run(t, nil); !slices.Equal(got, want) {
			t.Fatalf("drawn, the run gives %v, and otherwise %v", got, want)
		}
		for lane, c := range view.Channels {
			port, _ := s.SplitLane(int32(lane))
			if s.Wires[port] == nil {
				continue
			}
			sender, receiver := bytelevel.SwitchOutput, bytelevel.SwitchInput
			if s.IsHost(s.Owner[port]) {
				sender = bytelevel.InterfaceSend
			}
			if s.Wires[port].ToHost {
				receiver = bytelevel.InterfaceReceive
			}
			checkStates(t, sender, c.Sender, taken)
			checkStates(t, receiver, c.Receiver, taken)
			checkBuffer(t, s.Wires[port], c)
			signals += len(c.Signals)
			for _, series := range []timeline.Series{c.Sender, c.Receiver, c.Fill, c.Signals} {
				if !slices.IsSortedFunc(series, func(a, b timeline.Change) int { return int(a.At - b.At) }) {
					t.Fatalf("a series of %s goes back in time: %v", s.PortName(port), series)
				}
				if !isDeadlocked && len(series) > 0 && series[len(series)-1].Value != 0 {
					t.Fatalf("%s does not end idle and empty: %v", s.PortName(port), series)
				}
			}
		}
	})
	for e, count := range taken {
		if count == 0 {
			t.Errorf("no %s went from %s to %s", e.machine.Name, e.from, e.to)
		}
	}
	if signals == 0 {
		t.Error("no buffer sent a signal")
	}
}

func checkStates(t *rapid.T, m *bytelevel.StateMachine, series timeline.Series, taken map[edge]int) {
	state := bytelevel.Idle
	for _, c := range series {
		e := edge{m, state, bytelevel.State(c.Value)}
		if _, isListed := taken[e]; !isListed {
			t.Fatalf("at %s, %s goes from %s to %s, which its table lacks", c.At, m.Name, e.from, e.to)
		}
		taken[e]++
		state = e.to
	}
}

// checkBuffer works out from the fill alone which signals are due.
func checkBuffer(t *rapid.T, wire *fabric.Wire, c timeline.ChannelView) {
	var due timeline.Series
	var fill int64
	for _, change := range c.Fill {
		if change.Value < 0 || change.Value > wire.Buffer || max(change.Value-fill, fill-change.Value) != 1 {
			t.Fatalf("at %s, a buffer of %d B goes from %d B to %d B", change.At, wire.Buffer, fill, change.Value)
		}
		fill = change.Value
		switch isStopped := len(due)%2 == 1; {
		case wire.StopAt == 0:
		case !isStopped && fill == wire.StopAt:
			due = append(due, timeline.Change{At: change.At, Value: timeline.Stop})
		case isStopped && fill == wire.GoAt:
			due = append(due, timeline.Change{At: change.At, Value: timeline.Go})
		}
	}
	if !slices.Equal(c.Signals, due) {
		t.Fatalf("the signals are %v, but the fill crosses its marks at %v", c.Signals, due)
	}
}

func TestAPartialCloseViewIsAWindowOfTheWholeWithinItsBudget(t *testing.T) {
	cutShort := 0
	testkit.Property(t, 150, func(t *rapid.T) {
		s, plan := drawScenario(t), keepAll
		plan.Budget, plan.From = rapid.IntRange(1, 1500).Draw(t, "budget"), sim.Time(rapid.IntRange(0, 800).Draw(t, "from"))*500
		plan.To = plan.From + sim.Time(400-rapid.IntRange(0, 399).Draw(t, "length"))*sim.Nanosecond
		_, whole, _ := s.run(t, &keepAll)
		_, part, _ := s.run(t, &plan)
		if part.IsPartial && part.From < part.To && part.To < plan.To {
			cutShort++
		}
		// A dip of the fill at an edge of the window is kept, since the byte that makes it good is outside.
		edge := s.Slowest.For(int64(s.Channels)) + 1
		part.From, part.To = part.From+edge, part.To-edge
		periods := func(series timeline.Series) (all [][3]int64) {
			for c, end := range part.Periods(series) {
				all = append(all, [3]int64{int64(max(c.At, part.From)), int64(end), c.Value})
			}
			return all
		}
		kept := 0
		for lane, p := range part.Channels {
			w := whole.Channels[lane]
			for _, pair := range [][2]timeline.Series{{p.Sender, w.Sender}, {p.Receiver, w.Receiver}, {p.Signals, w.Signals}, {p.Fill, w.Fill}} {
				kept += len(pair[0])
				if got, want := periods(pair[0]), periods(pair[1]); !slices.Equal(got, want) {
					t.Fatalf("from %s to %s, the part has %v and the whole has %v", part.From, part.To, got, want)
				}
			}
		}
		if kept > plan.Budget {
			t.Fatalf("%d changes are kept, of a budget of %d", kept, plan.Budget)
		}
	})
	if cutShort == 0 {
		t.Error("no window was cut short by its budget")
	}
}
