// Package flow is the level of detail at which a message is a fluid, and messages share links by max-min fairness.
// It has no buffers, so nothing blocks; and its cost does not grow with a message's size.
package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
)

type engine struct {
	*network.Courier
	solver
	fabric *network.Fabric
	kernel *sim.Kernel
	router routing.Router
	dice   []sim.Random

	flows []*flow
	spare []*flow
	// streamEnds holds the latest flow of each stream that has not yet departed.
	streamEnds map[network.StreamID]*flow
	route      []routing.Hop
	hops       int64

	joining, ending, solving sim.Kind
	isSolveDue               bool
}

type flow struct {
	share
	id      int32
	message *network.Message
	// behind is the next of its stream.
	behind *flow
	// On an idle network it waits for lead, takes bytes at its peak rate, and arrives after lag.
	lead, lag, startups sim.Time
	bytes               int64
	// left is its bytes at the time updated, since when it has had the rate flowing.
	left, flowing float64
	updated, end  sim.Time
	// due is the time of its event, which may be before its end.
	due sim.Time
	// heldBy is the link that sets that rate, and lost is the seconds that sharing has cost it.
	heldBy *link
	lost   float64
}

// New returns the flow level of a fabric. The courier tells of its messages, and keeps its accounts.
func New(k *sim.Kernel, f *network.Fabric, courier *network.Courier, seed uint64) network.Level {
	e := &engine{Courier: courier, fabric: f, kernel: k, router: f.NewRouter(), streamEnds: map[network.StreamID]*flow{}}
	for host := range f.Ends {
		e.dice = append(e.dice, sim.NewRandom(seed, "routes").For(uint64(host)))
	}
	// A switch's limit on all its traffic is one more link, after those of the ports.
	e.links = make([]link, len(f.Wires)+int(f.Switches()))
	for i := range e.links {
		l := &e.links[i]
		if l.port, l.capacity, l.level = int32(i), float64(f.Switch.Bandwidth), math.Inf(1); i < len(f.Wires) {
			l.capacity = float64(f.Link[i].Bandwidth)
		}
		if f.IsHost(int32(i)) && f.MTU < math.MaxInt64 {
			packet := float64(f.MTU + f.Header)
			l.capacity = packet / (f.Startup.Seconds() + packet/l.capacity)
		}
	}
	e.ending = k.OnAct(func(_, id int32) { e.mayEnd(e.flows[id]) })
	e.joining = k.OnAct(func(_, id int32) { e.join(e.flows[id]) })
	e.solving = k.OnDecision(func(_, _ int32) { e.resolve() })
	return e
}

func (e *engine) Hops() int64           { return e.hops }
func (e *engine) Deadlock() error       { return nil }
func (e *engine) Release(int32, int64)  {}
func (e *engine) Reset(*network.Packet) {}

func (e *engine) Send(m *network.Message) {
	e.Begin(m)
	if len(e.spare) == 0 {
		e.flows = append(e.flows, &flow{id: int32(len(e.flows))})
		e.spare = append(e.spare, e.flows[len(e.flows)-1])
	}
	f := e.spare[len(e.spare)-1]
	e.spare = e.spare[:len(e.spare)-1]
	*f = flow{id: f.id, share: share{seats: f.seats[:0]}, message: m, due: sim.Never}
	f.owner = f
	e.plan(f)
	if m.Stream != 0 {
		ahead := e.streamEnds[m.StreamID()]
		if e.streamEnds[m.StreamID()] = f; ahead != nil {
			ahead.behind = f
			return
		}
	}
	e.start(f)
}

// plan finds a flow's links and times, so that alone it takes as long as its packets would.
func (e *engine) plan(f *flow) {
	g, m := e.fabric, f.message
	route := m.Route
	if route == nil {
		e.route = routing.AppendWalk(e.route[:0], g.Graph, e.router, &routing.Header{Src: m.Src, Dst: m.Dst, Dice: sim.Random(e.dice[m.Src].Uint64())})
		route = e.route
	}
	packets := g.Packets(m.Bytes)
	if m.Whole {
		packets = 1
	}
	e.hops += packets * int64(len(route))
	f.bytes = m.Bytes + packets*g.Overhead(len(route))
	f.left, f.startups = float64(f.bytes), sim.FromSeconds(float64(packets)*g.Startup.Seconds())
	f.weight, f.peak = 1, math.Inf(1)
	latency, slowest := g.Link[m.Src].Latency, float64(g.Link[m.Src].Bandwidth)
	take := func(index int) {
		f.seats, f.peak = append(f.seats, seat{link: &e.links[index]}), min(f.peak, e.links[index].capacity)
	}
	// A host that contains its switch has no link to share, unless it sends to itself.
	sharesHostLinks := !g.Direct || len(route) < 2
	if sharesHostLinks || g.Startup != 0 {
		take(int(m.Src))
	}
	for _, hop := range route {
		latency, slowest = latency+g.Switch.Latency+g.Link[hop.Port].Latency, min(slowest, float64(g.Link[hop.Port].Bandwidth))
		if sharesHostLinks || g.IsTrunk(hop.Port) {
			take(int(hop.Port))
		}
		if g.Switch.Bandwidth != 0 {
			take(len(g.Wires) + int(g.Owner[hop.Port]-g.Ends))
		}
	}
	alone := max(f.startups+sim.FromSeconds(f.left/float64(g.Link[m.Src].Bandwidth)), g.Startup+sim.FromSeconds(f.left/slowest))
	f.lead, f.lag = max(alone-sim.FromSeconds(f.left/f.peak), 0), latency
	if g.SharesLikeSimGrid {
		f.lead, f.lag, f.weight = f.lead+latency, 0, 1/max(latency, 1).Seconds()
	}
}

func (e *engine) start(f *flow) {
	m, at := f.message, e.kernel.Now()+f.lead
	e.Leaves(m)
	e.Tell(m, network.FirstByte, at+f.lag)
	switch {
	case f.left == 0 && m.Stream == 0:
		e.deliver(f, at)
	case f.lead == 0 && f.left > 0:
		e.join(f)
	default:
		e.kernel.At(at, e.joining, m.Src, f.id)
	}
}

func (e *engine) join(f *flow) {
	if f.left == 0 {
		e.finish(f)
		return
	}
	f.updated = e.kernel.Now()
	e.redraw(f)
	e.add(&f.share)
	e.askToSolve()
}

func (e *engine) askToSolve() {
	if !e.isSolveDue {
		e.isSolveDue = true
		e.kernel.At(e.kernel.Now(), e.solving, 0, 0)
	}
}

// resolve finds the rates after all of an instant's changes, and moves the ends of the flows whose rates have changed.
func (e *engine) resolve() {
	e.isSolveDue = false
	for _, s := range e.solve() {
		f := s.owner
		e.advance(f)
		f.flowing, f.end = f.rate, f.updated+sim.FromSeconds(f.left/f.rate)
		if e.Records() {
			f.heldBy = slices.MinFunc(f.seats, func(a, b seat) int { return cmp.Compare(a.link.level, b.link.level) }).link
		}
		e.await(f)
	}
}

// await leaves an earlier event in place: a flow that slows down many times then costs one more.
func (e *engine) await(f *flow) {
	if f.end < f.due {
		f.due = f.end
		e.kernel.At(f.due, e.ending, f.message.Src, f.id)
	}
}

// advance brings a flow up to now at the rate that it has had.
func (e *engine) advance(f *flow) {
	seconds := (e.kernel.Now() - f.updated).Seconds()
	f.left, f.updated = max(f.left-float64(f.flowing*seconds), 0), e.kernel.Now()
	if lost := seconds * (1 - f.flowing/f.peak); f.heldBy != nil && lost > 1e-9*seconds {
		f.lost += lost
		e.Charge(f.message, e.portOf(f, f.heldBy), lost, e.rival(f))
	}
}

func (e *engine) mayEnd(f *flow) {
	if f.due != e.kernel.Now() {
		return // An earlier end overtook this one.
	}
	if f.due = sim.Never; f.end > e.kernel.Now() {
		e.await(f)
		return
	}
	e.advance(f)
	e.redraw(f)
	e.remove(&f.share)
	e.askToSolve()
	e.finish(f)
}

func (e *engine) finish(f *flow) {
	behind, m := f.behind, f.message
	e.deliver(f, e.kernel.Now())
	if behind != nil {
		e.start(behind)
	} else if m.Stream != 0 {
		delete(e.streamEnds, m.StreamID())
	}
}

func (e *engine) deliver(f *flow, departure sim.Time) {
	if e.Records() {
		e.account(f)
	}
	e.Tell(f.message, network.Departed, departure)
	e.Tell(f.message, network.Arrived, departure+f.lag)
	e.spare = append(e.spare, f)
}

func subjectOf(f *flow) timeline.Subject {
	return timeline.Subject{Flow: timeline.Flow{Src: f.message.Src, Dst: f.message.Dst}, Bytes: f.message.Bytes}
}
