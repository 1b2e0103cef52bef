package flow

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

// A transfer is a message, and what the textbook solver knows of it, in seconds.
type transfer struct {
	network.Message
	engine            *sim.Engine
	arrived           sim.Time
	ports             []int32
	begin, lag        float64
	weight, left, end float64
}

func (t *transfer) Notify(network.Notice) { t.arrived = t.engine.Now() }

// fill gives out rates by progressive filling: the fullest link's flows are fixed, and the rest rise further.
func fill(f *fabric.Fabric, active []*transfer) map[*transfer]float64 {
	rates := map[*transfer]float64{}
	for len(rates) < len(active) {
		lowest, fullest := math.Inf(1), int32(-1)
		for port := range int32(len(f.Peer)) {
			room, weight := float64(f.Link[port].Bandwidth), 0.0
			for _, t := range active {
				if rate, isFixed := rates[t]; slices.Contains(t.ports, port) && isFixed {
					room -= rate
				} else if slices.Contains(t.ports, port) {
					weight += t.weight
				}
			}
			if weight > 0 && room/weight < lowest {
				lowest, fullest = room/weight, port
			}
		}
		for _, t := range active {
			if _, isFixed := rates[t]; !isFixed && slices.Contains(t.ports, fullest) {
				rates[t] = t.weight * lowest
			}
		}
	}
	return rates
}

// solveByTheBook finds all rates afresh whenever a flow begins or ends.
func solveByTheBook(f *fabric.Fabric, all []*transfer) {
	for now := 0.0; !math.IsInf(now, 1); {
		next := math.Inf(1)
		var active []*transfer
		for _, t := range all {
			if t.begin > now {
				next = min(next, t.begin)
			} else if t.end == 0 {
				active = append(active, t)
			}
		}
		rates := fill(f, active)
		for t, rate := range rates {
			next = min(next, now+t.left/rate)
		}
		for t, rate := range rates {
			t.left -= rate * (next - now)
			if t.left < 1e-6 {
				t.end = next + t.lag
			}
		}
		now = next
	}
}

func TestEveryFlowEndsWhenTheTextbookSolverSays(t *testing.T) {
	testkit.Property(t, 150, func(t *rapid.T) {
		between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "n") }
		sharing := rapid.SampledFrom([]string{"max-min", "simgrid"}).Draw(t, "sharing")
		f, err := fabric.New(machines.Build(t, fmt.Sprintf(`%s, sharing: %s, link: {bandwidth: 1 GB/s, latency: 1 us},
			host_link: {bandwidth: %d GB/s}, links: {n1: {bandwidth: 300 MB/s, latency: 3 us}}`, machines.Draw(t), sharing, between(1, 3))))
		if err != nil {
			t.Fatal(err)
		}
		var engine sim.Engine
		net, random := NewExact(&engine, f, endpoint.NewMessageEndpoints(&engine, f, nil), 1), sim.NewRandom(uint64(between(0, 1e6)), "flows")
		all := make([]*transfer, 40-between(0, 39))
		sending := engine.OnAct(func(_, i int32) { net.Send(&all[i].Message) })
		for i := range all {
			m, at := &transfer{engine: &engine, weight: 1}, sim.Time(random.Below(4)*random.Below(100))*sim.Microsecond
			m.Src, m.Dst, m.Bytes, m.Listener = int32(random.Below(int(f.Ends))), int32(random.Below(int(f.Ends))), int64(1+random.Below(20))*10_000, m
			m.Route, m.ports = routing.Walk(f.Graph, f.NewRouter(), routing.Header{Src: m.Src, Dst: m.Dst, RNG: random}), []int32{m.Src}
			for _, hop := range m.Route {
				m.ports = append(m.ports, hop.Port)
			}
			for _, port := range m.ports {
				m.lag += f.Link[port].Latency.Seconds()
			}
			m.begin, m.left = at.Seconds(), float64(m.Bytes)
			if sharing == "simgrid" {
				m.begin, m.weight, m.lag = m.begin+m.lag, 1/m.lag, 0
			}
			all[i] = m
			engine.At(at, sending, 0, int32(i))
		}
		if err := engine.Run(func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		solveByTheBook(f, all)
		for i, m := range all {
			testkit.Near(t, m.arrived.Seconds(), m.end, 1e-6, "flow %d", i)
		}
	})
}
