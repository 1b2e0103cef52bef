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

// largeMessage is the smallest message size that shows a steady bandwidth.
const largeMessage = 256 << 10

// A transport carries messages between two ranks on one node or on two. It holds the paths of the keys that describe it.
type transport struct {
	nodes                      int
	bandwidth, latency, pieces string
}

func (c *calibration) oneWay(nodes int, bytes float64, settings ...string) (float64, error) {
	return c.simulate("one_way_s", fmt.Sprintf("{kind: ping-pong, size: %.0f B, ranks_per_host: %d}", bytes, 3-nodes), settings...)
}

func (c *calibration) fitMessages() error {
	between := transport{2, "link.bandwidth", "link.latency", "mpi.between_hosts"}
	if c.base.Get("machine", "link", "latency") != nil {
		between.latency = "host_link.latency" // What the hosts add must not count again at every switch.
	}
	if c.base.Get("machine", "host_link", "bandwidth") != nil {
		between.bandwidth = "host_link.bandwidth"
	}
	for _, via := range []transport{between, {1, "loopback.bandwidth", "loopback.latency", "mpi.within_host"}} {
		if err := c.fitTransport(via); err != nil {
			return err
		}
	}
	c.noteIfUnfitted(between.bandwidth, "the cables keep their own", "a ping-pong between two nodes")
	c.noteIfUnfitted(between.latency, "it is 0", "a ping-pong between two nodes")
	return nil
}

func (c *calibration) fitTransport(via transport) error {
	oneWay, backToBack := c.pairTimings(timings.OneWay, via.nodes), c.pairTimings(timings.Stream, via.nodes)
	var bucket burst
	if via.nodes == 2 {
		bucket = findBurst(pointsOf(oneWay), backToBack)
		oneWay = bucket.without(oneWay)
	}
	points := pointsOf(oneWay)
	const fewestSizes = 4
	if len(points) < fewestSizes {
		return c.fitRateAlone(via, slices.Concat(oneWay, backToBack))
	}
	if first, last := points[0], points[len(points)-1]; last.Bytes < 1024 ||
		(last.Seconds < 4*first.Seconds || last.Bytes < largeMessage) && !slices.ContainsFunc(backToBack, func(t timings.Timing) bool { return t.Bytes >= largeMessage }) {
		return c.refitWithout(via, timings.OneWay, oneWay[len(oneWay)-1].At.Errorf("the timings stop at %s, which is too small to give the bandwidth", units.Bytes(last.Bytes)).
			Hint("was the output cut short? Give sizes up to 1 MiB or more"))
	}
	receives, above := c.pairTimings(timings.Receive, via.nodes), -1.0
	if len(receives) >= 2*fewestSizes {
		above = findEagerLimit(pointsOf(receives))
	}
	if given := c.fitted.Get("machine", "mpi", "eager_limit"); given != nil && via.nodes == 1 {
		limit, _ := units.Parse(given.Text)
		above = limit.Value
	}
	curve, rateFrom := newCurve(points, above), oneWay
	if steady := bestPerByte(pointsOf(backToBack)); steady > 0 && (steady < 1.05*curve.perByte || curve.perByte == 0) {
		curve.perByte, rateFrom = steady, backToBack
	}
	if curve.perByte == 0 {
		return c.refitWithout(via, timings.OneWay, oneWay[0].At.Errorf("these timings do not grow with the size").Hint("check their columns and units"))
	}
	curve.useCommonRate(curve.perByte)
	if via.nodes == 2 {
		c.fitEagerLimit(curve, oneWay, receives)
		c.fitSendBuffer(curve)
	}
	c.put("machine."+via.pieces, "[]")
	if err := c.fitRate(via, curve.perByte, curve.segments[len(curve.segments)-1].Last(), timingFiles(rateFrom)); err != nil {
		return err
	}
	err := c.fitPieces(via, curve, timingFiles(oneWay, backToBack, receives, c.pairTimings(timings.Send, via.nodes)))
	if bucket.bytes > 0 {
		c.putFitted("mpi.burst", timingFiles(oneWay, backToBack), "{size: %s, rate: %s}", units.Bytes(bucket.bytes), units.Bandwidth(1/bucket.perByte))
	}
	return err
}

// refitWithout discards the timings of one call, and fits the rest.
func (c *calibration) refitWithout(via transport, call string, reason *diag.Error) error {
	c.discardTimings(func(t timings.Timing) *diag.Error {
		if t.Call == call && t.Nodes == via.nodes && !t.IsBesideCompute {
			return reason
		}
		return nil
	})
	if err := c.checkFiles(); err != nil {
		return err
	}
	return c.fitTransport(via)
}

// bestPerByte returns the median of the three best rates of back-to-back messages, as a time per byte, or 0.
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

// fitRateAlone fits only the bandwidth, if the timings are too few to show a latency. They must be of large messages.
func (c *calibration) fitRateAlone(via transport, all []timings.Timing) error {
	if len(all) == 0 {
		return nil
	}
	points := slices.DeleteFunc(pointsOf(all), func(p fit.Point) bool { return p.Bytes < largeMessage })
	if len(points) == 0 {
		last := all[len(all)-1]
		return c.refitWithout(via, last.Call, last.At.Errorf("these timings are too few and too small to give a bandwidth").
			Hint("was the output cut short? Give sizes up to 1 MiB or more"))
	}
	return c.fitRate(via, bestPerByte(points), points[len(points)-1].Bytes, timingFiles(all))
}

// fitRate finds the bandwidth at which a large message takes the given time per byte, allowing for the machine's headers.
func (c *calibration) fitRate(via transport, perByte, largest float64, files []string) error {
	bandwidth := 1 / perByte
	for range 4 {
		c.putFitted(via.bandwidth, files, "%s", units.Bandwidth(bandwidth))
		line, err := c.simulateLine(via, largest, 2*largest)
		if err != nil {
			return err
		}
		bandwidth *= line.PerByte / perByte
	}
	return nil
}

func (c *calibration) simulateLine(via transport, from, to float64, settings ...string) (line fit.Segment, _ error) {
	low, errLow := c.oneWay(via.nodes, from, settings...)
	high, errHigh := c.oneWay(via.nodes, to, settings...)
	if to > from {
		line.PerByte = (high - low) / (to - from)
	}
	line.Fixed = low - line.PerByte*from
	return line, cmp.Or(errLow, errHigh)
}

func (c *calibration) fitEagerLimit(curve *curve, pingPong, receives []timings.Timing) {
	files := timingFiles(receives)
	if curve.eagerSegments == 0 {
		files = timingFiles(pingPong)
		curve.findHandshake(pingPong)
	}
	if curve.eagerSegments == 0 {
		c.noteIfUnfitted("mpi.eager_limit", "no message waits for its receive", "a clear jump in a ping-pong's time, or timings of recv,")
		return
	}
	below, next := units.Bytes(curve.segments[curve.eagerSegments-1].Last()), units.Bytes(curve.segments[curve.eagerSegments].First())
	c.putFitted("mpi.eager_limit", files, "%s", below)
	if rule := c.tree().Get("machine", "mpi", "rendezvous"); rule != nil && rule.Text == model.SimGrid {
		c.putFitted("mpi.async_below", files, "%s", below+1)
	}
	if float64(next) > 1.05*float64(below) {
		c.noteUndetermined("where between %s and %s the eager limit lies; more sizes would tell", below, next)
	}
}

// fitSendBuffer looks for sends that wait for their receive, yet return long before their bytes can have left.
func (c *calibration) fitSendBuffer(curve *curve) {
	sends := c.pairTimings(timings.Send, 2)
	early := slices.DeleteFunc(pointsOf(sends), func(p fit.Point) bool {
		return curve.eagerSegments == 0 || p.Bytes < curve.segments[curve.eagerSegments].First() || p.Seconds > p.Bytes*curve.perByte/2
	})
	if len(early) == 0 {
		return
	}
	copying, _ := fit.Line(early, max(fit.Noise(early), 0.05))
	copying.Fixed -= 2 * curve.segments[0].Fixed // The handshake.
	c.putFitted("mpi.send_buffer", timingFiles(sends), "{size: %s%s}", units.Bytes(copying.Last()), formatLine(copying, "call", "per_byte"))
}

// A piece splits the part of a segment's time that is not spent on the wire.
type piece struct{ send, receive, delay fit.Segment }

// overheads takes the cores' part of an eager message from timings of single calls, or from the gap between messages
// back to back. A call may overlap its message's transit, so the overheads are scaled down to fit into the one-way time.
func (c *calibration) overheads(via transport, curve *curve, s fit.Segment) (p piece) {
	p.send = lineWithin(pointsOf(c.pairTimings(timings.Send, via.nodes)), s)
	if p.send.Points == nil {
		p.send = lineWithin(pointsOf(c.pairTimings(timings.Isend, via.nodes)), s)
	}
	gaps := slices.DeleteFunc(pointsOf(c.pairTimings(timings.Stream, via.nodes)), func(p fit.Point) bool { return p.Seconds < 1.2*curve.perByte*p.Bytes })
	for i := range gaps {
		// Each window ends with a round trip, which is no overhead. It cannot take most of the time.
		gaps[i].Seconds -= min(2*curve.segments[0].Fixed/window, gaps[i].Seconds/2)
	}
	if p.send.Points == nil {
		p.send = lineWithin(gaps, s)
	}
	p.receive = lineWithin(pointsOf(c.pairTimings(timings.Receive, via.nodes)), s)
	const mostOverheadShare = 0.8
	fixed := mostOverheadShare * s.Fixed / (p.send.Fixed + p.receive.Fixed)
	perByte := (s.PerByte - curve.perByte) / (p.send.PerByte + p.receive.PerByte)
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
func (c *calibration) fitPieces(via transport, curve *curve, files []string) error {
	const probe = 1e-6
	pieces, wanted := make([]piece, len(curve.segments)), make([]fit.Segment, len(curve.segments))
	setLatency, latency := "machine."+via.latency+"=", 0.0
	for i, s := range curve.segments {
		if i < cmp.Or(curve.eagerSegments, len(pieces)) {
			pieces[i] = c.overheads(via, curve, s)
		}
		wanted[i] = fit.Segment{Fixed: s.Fixed - pieces[i].send.Fixed - pieces[i].receive.Fixed, PerByte: s.PerByte - pieces[i].send.PerByte - pieces[i].receive.PerByte}
		without, errWithout := c.oneWay(via.nodes, s.First(), setLatency+"0")
		with, errWith := c.oneWay(via.nodes, s.First(), setLatency+formatTime(probe))
		if err := cmp.Or(errWithout, errWith); err != nil {
			return err
		}
		// No piece can take time away, so a later one lowers the latency if it is faster by more than the noise.
		room, crossings := wanted[i].At(s.First())-without, (with-without)/probe
		if i == 0 || latency*crossings > room+2*curve.noise*s.At(s.First()) {
			latency = max(room/crossings, 0)
		}
	}
	c.putFitted(via.latency, files, "%s", formatTime(latency))
	var rows []string
	isNeeded := false
	for i, s := range curve.segments {
		given, err := c.simulateLine(via, s.First(), s.Last())
		if err != nil {
			return err
		}
		p, negligible := &pieces[i], curve.noise/2
		p.delay.PerByte = wanted[i].PerByte - given.PerByte
		if p.delay.PerByte*s.Last() < negligible*s.At(s.Last()) {
			p.delay.PerByte = 0
		}
		p.delay.Fixed = wanted[i].At(s.First()) - given.At(s.First()) - p.delay.PerByte*s.First()
		if p.delay.Fixed < negligible*s.At(s.First()) {
			p.delay.Fixed = 0
		}
		from := units.Bytes(0)
		if i > 0 {
			from = units.Bytes(curve.segments[i-1].Last() + 1)
		}
		costs := formatLine(p.delay, "latency", "per_byte") + formatLine(p.send, "send", "send_per_byte") + formatLine(p.receive, "receive", "receive_per_byte")
		rows = append(rows, fmt.Sprintf("{from: %s%s}", from, costs))
		isNeeded = isNeeded || costs != ""
	}
	if isNeeded {
		c.putFitted(via.pieces, files, "[%s]", strings.Join(rows, ", "))
	} else if c.base.Get(strings.Split("machine."+via.pieces, ".")...) == nil {
		c.put("machine."+via.pieces, "null")
	}
	if pieces[0].send.Fixed+pieces[0].receive.Fixed == 0 && via.nodes == 2 {
		c.noteUndetermined("how much of the latency is spent on the cores: it is all taken to be on the wire; osu_bw, or timings of send and recv, would tell")
	}
	return nil
}

func formatLine(line fit.Segment, fixed, perByte string) (text string) {
	if line.Fixed >= 1e-12 {
		text += fmt.Sprintf(", %s: %s", fixed, formatTime(line.Fixed))
	}
	if line.PerByte > 1e-16 {
		text += fmt.Sprintf(", %s: %s", perByte, formatByteCost(line.PerByte))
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
		c.putFitted("mpi.beside_compute.slowdown", timingFiles(beside), "%s", units.FormatNumber(max(fit.Median(slowdowns), 1)))
	}
	c.noteIfUnfitted("mpi.beside_compute.slowdown", "messages are as fast beside computing", "a timing with beside_compute")
	return nil
}
