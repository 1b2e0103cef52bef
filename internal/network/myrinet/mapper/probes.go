package mapper

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// probeBytes is assumed: a host's address and a serial number.
const probeBytes = 8

// sendProbes sends probes one after another, and continues when the last has had time to be answered.
func (m *mapper) sendProbes(probes []probe, then func(answers []int32)) {
	if len(probes) == 0 {
		then(nil)
		return
	}
	answers := slices.Repeat([]int32{noAnswer}, len(probes))
	var sendFrom func(i int)
	sendFrom = func(i int) {
		m.Stats.Probes++
		p := probes[i]
		m.send(m.home, p.path, probeBytes, func(host int32) {
			if !p.loop {
				m.heardBy(host)
				m.send(host, p.path.back(), probeBytes, func(int32) { answers[i] = host }, nil)
			} else if host == m.home {
				answers[i] = host
			}
		}, func() {
			if i+1 < len(probes) {
				m.after(m.spec.ProbeInterval, func() { sendFrom(i + 1) })
			} else {
				m.after(m.spec.Timeout, func() { then(slices.Clone(answers)) })
			}
		})
	}
	sendFrom(0)
}

// after continues later, unless the mapper has stood down by then.
func (m *mapper) after(wait sim.Time, then func()) {
	m.pending++
	m.runtime.ContinueAt(m.runtime.Now()+wait, m.home, sched.Func(func() {
		m.finishPending()
		if !m.hasStoodDown {
			then()
		}
	}))
}

// A packet belongs to the mapper's protocol.
type packet struct {
	network.Message
	service *Service
	// taken is nil for a packet that no host will take.
	taken    func(host int32)
	departed func()
}

// send sends a packet along a path, wherever that leads. departed may be nil.
func (s *Service) send(src int32, turns path, bytes int64, taken func(host int32), departed func()) {
	route, dst, arrives := follow(s.fabric.Graph, src, turns)
	p := &packet{service: s, departed: departed}
	if arrives {
		p.taken = taken
	}
	// The route bytes that a stray packet never gets to use are on the wire all the same.
	bytes += int64(max(len(turns)-len(route), 0))
	p.Message = network.Message{Src: src, Dst: dst, Bytes: bytes, Route: route, Listener: p}
	if departed != nil {
		p.Wants = network.Departed
	}
	s.pending++
	s.network.Send(&p.Message)
}

func (p *packet) Notify(notice network.Notice) {
	if notice == network.Departed {
		p.departed()
		return
	}
	if p.taken != nil && !p.Status.IsLoss() {
		p.taken(p.Dst)
	}
	p.service.finishPending()
}

// follow does what the switches do with a path. A switch drops a packet that names a port with no cable, or whose
// words have run out; a host drops one that has words left.
func follow(g *topology.Graph, src int32, turns path) (route []routing.Hop, dst int32, arrives bool) {
	input := g.Peer[src]
	for i, turn := range turns {
		first, end := g.Ports(g.Owner[input])
		port := input + int32(turn)
		if port < first || port >= end || g.Peer[port] == topology.Unused {
			break
		}
		route, input = append(route, routing.Hop{Port: port, Class: routing.AnyClass}), g.Peer[port]
		if g.IsHost(input) {
			return route, input, i == len(turns)-1
		}
	}
	return append(route, routing.Hop{Port: routing.Nowhere}), src, false
}
