// Package flow is the flow-level (fluid) model: a message is a flow, and flows share links by weighted max-min fairness.
// It has no buffers, so nothing blocks, and the cost of simulating a message does not grow with its size.
//
// A flow has its message's weight, which SimGrid's sharing divides by the latency. That rule, the TCP window and cross traffic
// follow Velho, Schnorr, Casanova and Legrand, "On the validity of flow-level TCP network models for grid and cloud
// simulations", TOMACS, 2013.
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
	// firstFree is the first of the flows that are not in use, or 0.
	firstFree int32
	// longest is the most links of a flow so far.
	longestPath int32
	hops        int64
	// active counts the flows that have joined their links.
	active int
	// These two are for the message that is being planned.
	route []routing.Hop
	path  []int32
	// surveyed holds the number of the last survey in which a route crossed each link.
	surveyed []int64
	surveys  int64
	// traces is nil unless the run is traced.
	traces []linkTrace

	// The level is exact until these run out. After visitsLeft it has clocks, one for each link: see deferral.go.
	// After messagesLeft it lets small messages pass: see small.go.
	visitsLeft, messagesLeft int64
	clocks                   []linkClock

	joining, ending, checking, solving sim.Kind
	isSolveDue                         bool
}

type flow struct {
	allocation
	message *network.Message
	// On an idle network the flow sends bytes at its peak rate, and arrives lag after it has departed.
	lag, startups sim.Time
	bytes         int64
	// remaining is the bytes still to send at the time updated, since when the flow has had appliedRate.
	remaining, appliedRate float64
	updated, end           sim.Time
	// gain is that of its bottleneck's clock at the time updated.
	gain float64
	// due is the time of the flow's event, which may be before its end.
	due sim.Time
	// In a traced run, lost is the seconds that sharing has cost the flow, and bottleneck the link that sets its rate, or -1.
	lost                 float64
	bottleneck, nextFree int32
}

// A linkTrace says how far a link's lane has been drawn, and which flow left the link last.
type linkTrace struct {
	drawn    sim.Time
	lastLeft timeline.Flow
}

// New returns the flow level of a fabric. Once a run proves large, it gives up a little of NewExact's precision for speed.
func New(engine *sim.Engine, f *fabric.Fabric, endpoints *endpoint.MessageEndpoints, seed uint64) network.Network {
	e := newLevel(engine, f, endpoints, seed)
	e.visitsLeft, e.messagesLeft = freeVisits, exactMessages
	return e
}

// NewExact returns a flow level in which every flow has its max-min fair rate at every instant.
func NewExact(engine *sim.Engine, f *fabric.Fabric, endpoints *endpoint.MessageEndpoints, seed uint64) network.Network {
	e := newLevel(engine, f, endpoints, seed)
	e.visitsLeft, e.messagesLeft = 1<<62, 1<<62
	return e
}

func newLevel(engine *sim.Engine, f *fabric.Fabric, endpoints *endpoint.MessageEndpoints, seed uint64) *level {
	e := &level{MessageEndpoints: endpoints, fabric: f, engine: engine, rng: f.NewRouteRNGs(seed)}
	e.flows, e.entries = make([]flow, 1), make([]linkEntry, 1)
	e.addLinks(f)
	e.findRoute, e.load = f.NewAdaptivePathFinder()
	e.crossTraffic = f.TCP.CrossTraffic
	if e.crossTraffic > 0 {
		e.findBack = f.NewPathFinder()
	}
	if e.IsTraced() {
		e.traces = make([]linkTrace, len(e.links))
	}
	e.ending = engine.OnAct(func(_, id int32) { e.mayEnd(id) })
	engine.OnPrefetch(e.ending, func(_, id int32) int64 { return e.prefetchLinks(id) + e.flows[id].message.Bytes })
	e.joining = engine.OnAct(func(_, id int32) { e.join(id) })
	e.checking = engine.OnAct(func(_, id int32) { e.check(id) })
	e.solving = engine.OnDecision(func(_, _ int32) {
		e.isSolveDue = false
		e.solve(e.settle, e.applyRate)
	})
	return e
}

func (e *level) Hops() int64     { return e.hops }
func (e *level) Deadlock() error { return nil }

// singlePackets is the connection of a host's messages that are one packet each, which leave one at a time.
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

// start begins a message whose turn has come, and those behind it that need not wait for it.
func (e *level) start(m *network.Message) {
	for ; m != nil; m = e.Leave(m) {
		f, lead, latency := e.plan(m)
		at := e.engine.Now() + lead
		e.Leaves(m)
		e.Tell(m, network.FirstByte, at+f.lag)
		e.messagesLeft--
		switch {
		case f.remaining == 0 && m.Connection == 0:
			e.deliver(&f, at)
		case e.messagesLeft < 0 && (lead == 0 || m.Connection == 0) && e.admitSmall(&f, latency):
			e.deliverSmall(&f, at)
		case lead == 0 && f.remaining > 0:
			e.join(e.addFlow(&f))
			return
		default:
			e.engine.At(at, e.joining, m.Src, e.addFlow(&f))
			return
		}
	}
}

func (e *level) join(id int32) {
	f := &e.flows[id]
	if f.remaining == 0 {
		e.finish(id)
		return
	}
	f.updated = e.engine.Now()
	e.active++
	e.Used.MarkIf(e.active > 1, usage.Contention)
	e.redraw(f)
	if e.add(id) {
		e.applyRate(id)
	}
	e.requestSolve()
}

// requestSolve has the rates found once, after all of an instant's changes.
func (e *level) requestSolve() {
	if !e.isSolveDue && e.queue.Len() > 0 {
		e.isSolveDue = true
		e.engine.At(e.engine.Now(), e.solving, 0, 0)
	}
}

// applyRate moves the end of a flow whose rate has changed.
func (e *level) applyRate(id int32) {
	f := &e.flows[id]
	e.advance(f)
	f.appliedRate, f.end = f.rate, f.updated+sim.FromSeconds(f.remaining/f.rate)
	if e.IsTraced() || e.clocks != nil {
		f.bottleneck = e.bottleneck(f)
		f.gain = e.gainOf(f)
	}
	e.scheduleEnd(id)
}

// scheduleEnd leaves an earlier event in place, so a flow that slows down many times costs only one more event.
func (e *level) scheduleEnd(id int32) {
	if f := &e.flows[id]; f.end < f.due {
		f.due = f.end
		e.engine.At(f.due, e.ending, f.message.Src, id)
	}
}

// advance brings a flow up to now at the rate that it has had.
func (e *level) advance(f *flow) {
	seconds, gain := (e.engine.Now() - f.updated).Seconds(), e.gainOf(f)
	sent := min(float64(f.appliedRate*(seconds+gain-f.gain)), f.peak*seconds)
	f.remaining, f.updated, f.gain = max(f.remaining-sent, 0), e.engine.Now(), gain
	if lost := seconds - sent/f.peak; e.IsTraced() && lost > 1e-9*seconds {
		e.charge(f, lost)
	}
}

func (e *level) mayEnd(id int32) {
	f := &e.flows[id]
	if f.due != e.engine.Now() {
		return // An earlier end overtook this one.
	}
	f.due = sim.Never
	if f.end > e.engine.Now() {
		e.scheduleEnd(id)
		return
	}
	isBehind := e.gainOf(f) < f.gain
	e.advance(f)
	if isBehind {
		f.end += sim.FromSeconds(f.remaining / (f.appliedRate * (1 + e.clocks[f.bottleneck].drift)))
		if f.end > e.engine.Now() {
			e.scheduleEnd(id)
			return
		}
	}
	e.redraw(f)
	e.remove(f)
	e.active--
	e.visitsLeft += visitsPerFlow
	e.requestSolve()
	e.finish(id)
}

func (e *level) finish(id int32) {
	f := &e.flows[id]
	e.deliver(f, e.engine.Now())
	e.freeFlow(id)
	e.start(e.Leave(f.message))
}

func (e *level) deliver(f *flow, departure sim.Time) {
	if e.IsTraced() {
		e.account(f)
	}
	e.Tell(f.message, network.Departed, departure)
	e.Tell(f.message, network.Arrived, departure+f.lag)
}
