package flow

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

type send struct {
	at sim.Time
	network.Message
}

// carry returns the messages' arrivals, exactly or with every approximation from the start, and the level as it ends.
func carry(t machines.Failer, f *fabric.Fabric, sends []send, isExact bool, tracer *timeline.Tracer) ([]sim.Time, *level) {
	engine := new(sim.Engine)
	e := NewExact(engine, f, endpoint.NewMessageEndpoints(engine, f, tracer), 1).(*level)
	if !isExact {
		e.visitsLeft, e.messagesLeft = math.MinInt32, 0
	}
	all := make([]transfer, len(sends))
	sending := engine.OnAct(func(_, i int32) { e.Send(&all[i].Message) })
	for i, s := range sends {
		all[i] = transfer{Message: s.Message, engine: engine}
		all[i].Listener = &all[i]
		engine.At(s.at, sending, 0, int32(i))
	}
	if err := engine.Run(func() error { return nil }); err != nil {
		t.Fatalf("%v", err)
	}
	arrivals := make([]sim.Time, len(all))
	for i := range all {
		arrivals[i] = all[i].arrived
	}
	return arrivals, e
}

func newFabric(t machines.Failer, keys string) *fabric.Fabric {
	f, err := fabric.New(machines.Build(t, keys))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return f
}

// drawTraffic returns a network, and messages that crowd it out of step.
func drawTraffic(t *rapid.T) (*fabric.Fabric, []send) {
	oneOf := func(choices ...int) int { return rapid.SampledFrom(choices).Draw(t, "n") }
	f := newFabric(t, fmt.Sprintf(`%s, sharing: %s, link: {bandwidth: 1 GB/s, latency: 1 us}, host_link: {bandwidth: %d GB/s},
		links: {n1: {bandwidth: %d MB/s}}`, machines.Draw(t), []string{"max-min", "simgrid"}[oneOf(0, 1)], oneOf(1, 3), oneOf(1000, 600)))
	random, sends := sim.NewRandom(rapid.Uint64().Draw(t, "seed"), "flows"), make([]send, oneOf(400, 100, 30))
	spread, within := float64(oneOf(0, 2, 12)), oneOf(10, 300, 3000)
	for i := range sends {
		s := &sends[i]
		s.at, s.Bytes = sim.Time(random.Below(within*1000))*sim.Nanosecond, int64(100_000*math.Exp(-spread*random.Fraction()))
		s.Src, s.Dst = int32(random.Below(int(f.Ends))), int32(random.Below(int(f.Ends)))
		s.Route = routing.Walk(f.Graph, f.NewRouter(), routing.Header{Src: s.Src, Dst: s.Dst, RNG: random})
	}
	return f, sends
}

func TestApproximationsStayNearTheExactSolver(t *testing.T) {
	var runs, messages []float64
	testkit.Property(t, 150, func(t *rapid.T) {
		f, sends := drawTraffic(t)
		want, _ := carry(t, f, sends, true, nil)
		got, _ := carry(t, f, sends, false, nil)
		for i, s := range sends {
			messages = append(messages, math.Abs(float64(got[i]-want[i]))/float64(want[i]-s.at))
		}
		runs = append(runs, math.Abs(float64(slices.Max(got))/float64(slices.Max(want))-1))
	})
	percent := func(errors []float64, quantile float64) float64 {
		return 100 * slices.Sorted(slices.Values(errors))[int(quantile*float64(len(errors)-1))]
	}
	t.Logf("the last arrival: median %.3f%%, worst %.3f%%; one message: median %.3f%%, 99th percentile %.2f%%, worst %.1f%%",
		percent(runs, 0.5), percent(runs, 1), percent(messages, 0.5), percent(messages, 0.99), percent(messages, 1))
	if percent(runs, 1) > 0.5 || percent(messages, 0.99) > 4 || percent(runs, 1) == 0 {
		t.Error("that is not within the manual's bounds, or nothing was approximated")
	}
}

func TestTracingChangesNoApproximateTime(t *testing.T) {
	testkit.Property(t, 40, func(t *rapid.T) {
		f, sends := drawTraffic(t)
		want, _ := carry(t, f, sends, false, nil)
		if got, _ := carry(t, f, sends, false, new(timeline.Tracer)); !slices.Equal(got, want) {
			t.Fatalf("tracing changes %v to %v", want, got)
		}
	})
}

const star = "topology: {kind: star, hosts: 3}, link: {bandwidth: 1 GB/s, latency: 10 us}"

func TestASmallMessageSlowsNobodyButIsSlowedByOthers(t *testing.T) {
	sends := []send{{0, network.Message{Src: 0, Dst: 2, Bytes: 1e6}}, {sim.Microsecond, network.Message{Src: 1, Dst: 2, Bytes: 10}}}
	got, _ := carry(t, newFabric(t, star), sends, false, nil)
	if want := []sim.Time{1020 * sim.Microsecond, 21020 * sim.Nanosecond}; !slices.Equal(got, want) {
		t.Errorf("the messages arrive at %d, want %d", got, want)
	}
}

func TestManySmallMessagesTakeTheirShareOfALink(t *testing.T) {
	for name, gap := range map[string]sim.Time{"a burst": 0, "a stream": 25 * sim.Nanosecond} {
		sends := []send{{0, network.Message{Src: 0, Dst: 2, Bytes: 30_000}}}
		for i := range sim.Time(2000) {
			sends = append(sends, send{i * gap, network.Message{Src: 1, Dst: 2, Bytes: 10}})
		}
		got, _ := carry(t, newFabric(t, star), sends, false, nil)
		testkit.Near(t, got[0].Seconds(), 70e-6, 0.005, "beside %s, the long message", name)
	}
}

// The time per flow is for a benchmark to measure, but the events are a count.
func TestEventsPerFlowDoNotGrowWithTheFlowsOnALink(t *testing.T) {
	const flows = 3000
	var sends []send
	for i := range sim.Time(flows) {
		sends = append(sends, send{i * 10 * sim.Nanosecond, network.Message{Src: int32(i % 2), Dst: 2, Bytes: 10_000}})
	}
	got, e := carry(t, newFabric(t, star), sends, false, nil)
	if events := e.engine.Events(); events > 40*flows {
		t.Errorf("%d flows take %d events", flows, events)
	}
	testkit.Near(t, slices.Max(got).Seconds(), 30.02e-3, 0.001, "the last arrival")
}
