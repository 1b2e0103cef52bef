package calibrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// large is the least size that shows a steady rate.
const large = 256 << 10

// A way is that between two ranks, on so many nodes, with the keys that describe it.
type way struct {
	nodes                      int
	bandwidth, latency, pieces string
}

func (c *calibration) oneWay(nodes int, bytes float64, settings ...string) (float64, error) {
	return c.simulate("one_way_s", fmt.Sprintf("{kind: ping-pong, size: %.0f B, ranks_per_host: %d}", bytes, 3-nodes), settings...)
}

func (c *calibration) fitMessages() error {
	between := way{2, "link.bandwidth", "link.latency", "mpi.between_hosts"}
	if c.base.Get("machine", "link", "latency") != nil {
		between.latency = "host_link.latency" // What the hosts add must not count again at every switch.
	}
	if c.base.Get("machine", "host_link", "bandwidth") != nil {
		between.bandwidth = "host_link.bandwidth"
	}
	for _, w := range []way{between, {1, "loopback.bandwidth", "loopback.latency", "mpi.within_host"}} {
		if err := c.fitWay(w); err != nil {
			return err
		}
	}
	c.lacks(between.bandwidth, "the cables keep their own", "a ping-pong between two nodes")
	c.lacks(between.latency, "it is 0", "a ping-pong between two nodes")
	return nil
}

func (c *calibration) fitWay(w way) error {
	oneWay, streams := c.of(timings.OneWay, w.nodes), c.of(timings.Stream, w.nodes)
	var shaped burst
	if w.nodes == 2 {
		shaped = findBurst(pointsOf(oneWay), streams)
		oneWay = shaped.without(oneWay)
	}
	points := pointsOf(oneWay)
	const fewestSizes = 4
	if len(points) < fewestSizes {
		return c.fitRateAlone(w, slices.Concat(oneWay, streams))
	}
	if first, last := points[0], points[len(points)-1]; last.Bytes < 1024 ||
		(last.Seconds < 4*first.Seconds || last.Bytes < large) && !slices.ContainsFunc(streams, func(t timings.Timing) bool { return t.Bytes >= large }) {
		return c.fitWayWithout(w, timings.OneWay, oneWay[len(oneWay)-1].At.Errorf("the timings stop at %s, which is too small to give the bandwidth", units.Bytes(last.Bytes)).
			Hint("was the output cut short? Give sizes up to 1 MiB or more"))
	}
	receives, above := c.of(timings.Receive, w.nodes), -1.0
	if len(receives) >= 2*fewestSizes {
		above = limitIn(pointsOf(receives))
	}
	if given := c.fitted.Get("machine", "mpi", "eager_limit"); given != nil && w.nodes == 1 {
		limit, _ := units.Parse(given.Text)
		above = limit.Value
	}
	curve, rateFrom := newCurve(points, above), oneWay
	if steady := bestPerByte(pointsOf(streams)); steady > 0 && (steady < 1.05*curve.perByte || curve.perByte == 0) {
		curve.perByte, rateFrom = steady, streams
	}
	if curve.perByte == 0 {
		return c.fitWayWithout(w, timings.OneWay, oneWay[0].At.Errorf("these timings do not grow with the size").Hint("check their columns and units"))
	}
	curve.settle(curve.perByte)
	if w.nodes == 2 {
		c.keepEagerLimit(curve, oneWay, receives)
		c.keepSendBuffer(curve)
	}
	c.put("machine."+w.pieces, "[]")
	if err := c.fitRate(w, curve.perByte, curve.segments[len(curve.segments)-1].Last(), sources(rateFrom)); err != nil {
		return err
	}
	err := c.fitPieces(w, curve, sources(oneWay, streams, receives, c.of(timings.Send, w.nodes)))
	if shaped.bytes > 0 {
		c.keep("mpi.burst", sources(oneWay, streams), "{size: %s, rate: %s}", units.Bytes(shaped.bytes), units.Bandwidth(1/shaped.perByte))
	}
	return err
}

// fitWayWithout passes over the timings of one call, and fits the rest.
func (c *calibration) fitWayWithout(w way, call string, reason *diag.Error) error {
	c.passOverTimings(func(t timings.Timing) *diag.Error {
		if t.Call == call && t.Nodes == w.nodes && !t.IsBesideCompute {
			return reason
		}
		return nil
	})
	if err := c.checkFiles(); err != nil {
		return err
	}
	return c.fitWay(w)
}

// bestPerByte returns the median of the three best rates of messages back to back, as a time for a byte, or 0.
func bestPerByte(points []fit.Point) float64 {
	var all []float64
	for _, p := range points {
		if p.Bytes > 0 {
			all = append(all, p.Seconds/p.Bytes)
		}
	}
	slices.Sort(all)
	return fit.Median(all[:min(len(all), 3)])
}

// fitRateAlone is for timings too few to show a latency. They must be of large messages.
func (c *calibration) fitRateAlone(w way, all []timings.Timing) error {
	if len(all) == 0 {
		return nil
	}
	points := slices.DeleteFunc(pointsOf(all), func(p fit.Point) bool { return p.Bytes < large })
	if len(points) == 0 {
		last := all[len(all)-1]
		return c.fitWayWithout(w, last.Call, last.At.Errorf("these timings are too few and too small to give a bandwidth").
			Hint("was the output cut short? Give sizes up to 1 MiB or more"))
	}
	return c.fitRate(w, bestPerByte(points), points[len(points)-1].Bytes, sources(all))
}

// fitRate finds the bandwidth at which a byte of a large message takes so long, with whatever headers the machine has.
func (c *calibration) fitRate(w way, perByte, largest float64, files []string) error {
	bandwidth := 1 / perByte
	for range 4 {
		c.keep(w.bandwidth, files, "%s", units.Bandwidth(bandwidth))
		line, err := c.simulateLine(w, largest, 2*largest)
		if err != nil {
			return err
		}
		bandwidth *= line.PerByte / perByte
	}
	return nil
}

func (c *calibration) simulateLine(w way, from, to float64, settings ...string) (line fit.Segment, _ error) {
	low, errLow := c.oneWay(w.nodes, from, settings...)
	high, errHigh := c.oneWay(w.nodes, to, settings...)
	if to > from {
		line.PerByte = (high - low) / (to - from)
	}
	line.Fixed = low - line.PerByte*from
	return line, cmp.Or(errLow, errHigh)
}

func (c *calibration) keepEagerLimit(curve *curve, pingPong, receives []timings.Timing) {
	files := sources(receives)
	if curve.eager == 0 {
		files = sources(pingPong)
		curve.findHandshake(pingPong)
	}
	if curve.eager == 0 {
		c.lacks("mpi.eager_limit", "no message waits for its receive", "a clear jump in a ping-pong's time, or timings of recv,")
		return
	}
	below, next := units.Bytes(curve.segments[curve.eager-1].Last()), units.Bytes(curve.segments[curve.eager].First())
	c.keep("mpi.eager_limit", files, "%s", below)
	if rule := c.tree().Get("machine", "mpi", "rendezvous"); rule != nil && rule.Text == model.SimGrid {
		c.keep("mpi.async_below", files, "%s", below+1)
	}
	if float64(next) > 1.05*float64(below) {
		c.cannotTell("where between %s and %s the eager limit lies; more sizes would tell", below, next)
	}
}

// keepSendBuffer looks for sends that wait for their receive, yet return long before their bytes can have left.
func (c *calibration) keepSendBuffer(curve *curve) {
	sends := c.of(timings.Send, 2)
	early := slices.DeleteFunc(pointsOf(sends), func(p fit.Point) bool {
		return curve.eager == 0 || p.Bytes < curve.segments[curve.eager].First() || p.Seconds > p.Bytes*curve.perByte/2
	})
	if len(early) == 0 {
		return
	}
	copying, _ := fit.Line(early, max(fit.Noise(early), 0.05))
	copying.Fixed -= 2 * curve.segments[0].Fixed // The handshake.
	c.keep("mpi.send_buffer", sources(sends), "{size: %s%s}", units.Bytes(copying.Last()), spellLine(copying, "call", "per_byte"))
}

// A piece is what a segment's time is made of, beyond the wire.
type piece struct{ send, receive, delay fit.Segment }

// overheads takes the cores' part of an eager message from timings of single calls, or from the gap between messages
// back to back. A call may overlap its message's way, so they are cut down to fit into that.
func (c *calibration) overheads(w way, curve *curve, s fit.Segment) (p piece) {
	p.send = lineWithin(pointsOf(c.of(timings.Send, w.nodes)), s)
	if p.send.Points == nil {
		p.send = lineWithin(pointsOf(c.of(timings.Isend, w.nodes)), s)
	}
	gaps := slices.DeleteFunc(pointsOf(c.of(timings.Stream, w.nodes)), func(p fit.Point) bool { return p.Seconds < 1.2*curve.perByte*p.Bytes })
	for i := range gaps {
		// Each window ends with a round trip, which is no overhead. It cannot take most of the time.
		gaps[i].Seconds -= min(2*curve.segments[0].Fixed/window, gaps[i].Seconds/2)
	}
	if p.send.Points == nil {
		p.send = lineWithin(gaps, s)
	}
	p.receive = lineWithin(pointsOf(c.of(timings.Receive, w.nodes)), s)
	const mostOfTheWay = 0.8
	fixed, perByte := mostOfTheWay*s.Fixed/(p.send.Fixed+p.receive.Fixed), (s.PerByte-curve.perByte)/(p.send.PerByte+p.receive.PerByte)
	for _, part := range []*fit.Segment{&p.send, &p.receive} {
		if fixed < 1 {
			part.Fixed *= fixed
		}
		if perByte < 1 {
			part.PerByte *= perByte
		}
	}
	return p
}

// fitPieces gives the wire the latency of the smallest messages, and each piece what the machine then still lacks.
func (c *calibration) fitPieces(w way, curve *curve, files []string) error {
	const probe = 1e-6
	pieces, bare, latency := make([]piece, len(curve.segments)), "machine."+w.latency+"=", 0.0
	wanted := make([]fit.Segment, len(pieces))
	for i, s := range curve.segments {
		if i < cmp.Or(curve.eager, len(pieces)) {
			pieces[i] = c.overheads(w, curve, s)
		}
		wanted[i] = fit.Segment{Fixed: s.Fixed - pieces[i].send.Fixed - pieces[i].receive.Fixed, PerByte: s.PerByte - pieces[i].send.PerByte - pieces[i].receive.PerByte}
		without, errWithout := c.oneWay(w.nodes, s.First(), bare+"0")
		with, errWith := c.oneWay(w.nodes, s.First(), bare+spellTime(probe))
		if err := cmp.Or(errWithout, errWith); err != nil {
			return err
		}
		// No piece can take time away, so a later one lowers the latency if it is faster beyond doubt.
		room, crossings := wanted[i].At(s.First())-without, (with-without)/probe
		if i == 0 || latency*crossings > room+2*curve.noise*s.At(s.First()) {
			latency = max(room/crossings, 0)
		}
	}
	c.keep(w.latency, files, "%s", spellTime(latency))
	var rows []string
	isNeeded := false
	for i, s := range curve.segments {
		given, err := c.simulateLine(w, s.First(), s.Last())
		if err != nil {
			return err
		}
		p, doubt := &pieces[i], curve.noise/2
		p.delay.PerByte = wanted[i].PerByte - given.PerByte
		if p.delay.PerByte*s.Last() < doubt*s.At(s.Last()) {
			p.delay.PerByte = 0
		}
		p.delay.Fixed = wanted[i].At(s.First()) - given.At(s.First()) - p.delay.PerByte*s.First()
		if p.delay.Fixed < doubt*s.At(s.First()) {
			p.delay.Fixed = 0
		}
		from := units.Bytes(0)
		if i > 0 {
			from = units.Bytes(curve.segments[i-1].Last() + 1)
		}
		costs := spellLine(p.delay, "latency", "per_byte") + spellLine(p.send, "send", "send_per_byte") + spellLine(p.receive, "receive", "receive_per_byte")
		rows, isNeeded = append(rows, fmt.Sprintf("{from: %s%s}", from, costs)), isNeeded || costs != ""
	}
	if isNeeded {
		c.keep(w.pieces, files, "[%s]", strings.Join(rows, ", "))
	} else if c.base.Get(strings.Split("machine."+w.pieces, ".")...) == nil {
		c.put("machine."+w.pieces, "null")
	}
	if pieces[0].send.Fixed+pieces[0].receive.Fixed == 0 && w.nodes == 2 {
		c.cannotTell("how much of the latency is spent on the cores: it is all taken to be on the wire; osu_bw, or timings of send and recv, would tell")
	}
	return nil
}

func spellLine(line fit.Segment, fixed, perByte string) (text string) {
	if line.Fixed >= 1e-12 {
		text += fmt.Sprintf(", %s: %s", fixed, spellTime(line.Fixed))
	}
	if line.PerByte > 1e-16 {
		text += fmt.Sprintf(", %s: %s", perByte, spellCost(line.PerByte))
	}
	return text
}

func (c *calibration) fitBesideCompute() error {
	beside := c.where(func(t timings.Timing) bool { return t.IsBesideCompute && t.Call == timings.OneWay && t.Nodes == 2 })
	var slowdowns []float64
	for _, t := range beside {
		idle, err := c.oneWay(2, float64(t.Bytes))
		if err != nil {
			return err
		}
		slowdowns = append(slowdowns, t.Seconds/idle)
	}
	if slowdowns != nil {
		c.keep("mpi.beside_compute.slowdown", sources(beside), "%s", units.FormatNumber(max(fit.Median(slowdowns), 1)))
	}
	c.lacks("mpi.beside_compute.slowdown", "messages are as fast beside computing", "a timing with beside_compute")
	return nil
}
