// Package flow is the level of detail at which a message is a fluid, and messages share links by max-min fairness.
// It has no buffers, so nothing blocks; and its cost does not grow with a message's size.
package flow

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

type level struct {
	*endpoint.MessageEndpoints
	solver
	fabric *fabric.Fabric
	engine *sim.Engine
	// findBack is nil unless flows have cross traffic.
	findRoute, findBack fabric.PathFinder
	// load counts the flows at each port. It is nil unless the routing adapts.
	load []int32

	rng []sim.Random
	// spare is the first of the flows that are not in use, or 0.
	spare int32
	// longest is the most links of a flow so far.
	longest int32
	hops    int64
	// flowing counts the flows that have joined their links.
	flowing int
	// These two are for the message that is being planned.
	route []routing.Hop
	path  []int32
	// marks is nil unless the run is recorded.
	marks []mark

	joining, ending, solving sim.Kind
	isSolveDue               bool
}

type flow struct {
	share
	message *network.Message
	// On an idle network it takes bytes at its peak rate, and arrives after lag.
	lag, startups sim.Time
	bytes         int64
	// left is its bytes at the time updated, since when it has had the rate flowing.
	left, flowing float64
	updated, end  sim.Time
	// due is the time of its event, which may be before its end.
	due sim.Time
	// In a recorded run, lost is the seconds that sharing has cost it, and heldBy the link that sets its rate, or -1.
	lost              float64
	heldBy, nextSpare int32
}

// A mark says how far a link's lane has been drawn, and which flow left it last.
type mark struct {
	drawn    sim.Time
	lastLeft timeline.Flow
}

// New returns the flow level of a fabric. The courier tells of its messages, and keeps its accounts.
func New(engine *sim.Engine, f *fabric.Fabric, endpoints *endpoint.MessageEndpoints, seed uint64) network.Network {
	e := &level{MessageEndpoints: endpoints, fabric: f, engine: engine, rng: f.NewRouteRNGs(seed)}
	e.flows, e.entries = make([]flow, 1), make([]linkEntry, 1)
	e.addLinks(f)
	e.findRoute, e.load = f.NewAdaptivePathFinder()
	e.crossTraffic = f.TCP.CrossTraffic
	if e.crossTraffic > 0 {
		e.findBack = f.NewPathFinder()
	}
	if e.Records() {
		e.marks = make([]mark, len(e.links))
	}
	e.ending = engine.OnAct(func(_, id int32) { e.mayEnd(id) })
	engine.OnPrefetch(e.ending, func(_, id int32) int64 { return e.prefetchLinks(id) + e.flows[id].message.Bytes })
	e.joining = engine.OnAct(func(_, id int32) { e.join(id) })
	e.solving = engine.OnDecision(func(_, _ int32) {
		e.isSolveDue = false
		e.solve(e.takeRate)
	})
	return e
}

func (e *level) Hops() int64     { return e.hops }
func (e *level) Deadlock() error { return nil }

// singlePackets is the stream of a host's messages that are one packet each. Those leave one at a time.
const singlePackets = -1

func (e *level) Send(m *network.Message) {
	e.Used.Mark(usage.FairShares)
	if m.Whole && m.Connection == 0 {
		m.Connection = singlePackets
	}
	e.Begin(m)
	if e.Join(m) {
		e.start(m)
	}
}

func (e *level) start(m *network.Message) {
	f, lead := e.plan(m)
	at := e.engine.Now() + lead
	e.Leaves(m)
	e.Tell(m, network.FirstByte, at+f.lag)
	switch {
	case f.left == 0 && m.Connection == 0:
		e.deliver(&f, at)
	case lead == 0 && f.left > 0:
		e.join(e.entry(&f))
	default:
		e.engine.At(at, e.joining, m.Src, e.entry(&f))
	}
}

func (e *level) join(id int32) {
	f := &e.flows[id]
	if f.left == 0 {
		e.finish(id)
		return
	}
	f.updated = e.engine.Now()
	e.flowing++
	e.Used.MarkIf(e.flowing > 1, usage.Contention)
	e.redraw(f)
	if e.add(id) {
		e.takeRate(id)
	}
	e.askToSolve()
}

// askToSolve has the rates found once, after all of an instant's changes.
func (e *level) askToSolve() {
	if !e.isSolveDue && e.queue.Len() > 0 {
		e.isSolveDue = true
		e.engine.At(e.engine.Now(), e.solving, 0, 0)
	}
}

// takeRate moves the end of a flow whose rate has changed.
func (e *level) takeRate(id int32) {
	f := &e.flows[id]
	e.advance(f)
	f.flowing, f.end = f.rate, f.updated+sim.FromSeconds(f.left/f.rate)
	if e.Records() {
		f.heldBy = e.bottleneck(f)
	}
	e.await(id)
}

// await leaves an earlier event in place: a flow that slows down many times then costs one more.
func (e *level) await(id int32) {
	if f := &e.flows[id]; f.end < f.due {
		f.due = f.end
		e.engine.At(f.due, e.ending, f.message.Src, id)
	}
}

// advance brings a flow up to now at the rate that it has had.
func (e *level) advance(f *flow) {
	seconds := (e.engine.Now() - f.updated).Seconds()
	f.left, f.updated = max(f.left-float64(f.flowing*seconds), 0), e.engine.Now()
	if lost := seconds * (1 - f.flowing/f.peak); f.heldBy >= 0 && lost > 1e-9*seconds {
		f.lost += lost
		e.Charge(f.message, e.portOf(f, f.heldBy), lost, e.rival(f))
	}
}

func (e *level) mayEnd(id int32) {
	f := &e.flows[id]
	if f.due != e.engine.Now() {
		return // An earlier end overtook this one.
	}
	f.due = sim.Never
	if f.end > e.engine.Now() {
		e.await(id)
		return
	}
	e.advance(f)
	e.redraw(f)
	e.remove(f)
	e.flowing--
	e.askToSolve()
	e.finish(id)
}

func (e *level) finish(id int32) {
	f := &e.flows[id]
	e.deliver(f, e.engine.Now())
	e.unseat(id)
	if behind := e.Leave(f.message); behind != nil {
		e.start(behind)
	}
}

func (e *level) deliver(f *flow, departure sim.Time) {
	if e.Records() {
		e.account(f)
	}
	e.Tell(f.message, network.Departed, departure)
	e.Tell(f.message, network.Arrived, departure+f.lag)
}
