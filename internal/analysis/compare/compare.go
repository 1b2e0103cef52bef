// Package compare runs a model at each level of detail that is feasible, and says what the cheaper ones miss.
package compare

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

const (
	// mostEvents is about a minute's worth.
	mostEvents = 200e6
	// agreement is the share by which two levels may differ and still be said to agree.
	agreement = 0.02
)

// A Study has every level, cheapest first.
type Study struct {
	// Measure is time_s; or mean_latency_s for traffic, whose length is fixed.
	Measure string  `json:"measure"`
	Levels  []Level `json:"levels"`
}

type Level struct {
	Network string `json:"network"`
	// Failure says why it has no value.
	Failure string  `json:"failure,omitempty"`
	Value   float64 `json:"value_s"`
	Events  int64   `json:"events"`
	// Misses says how it differs from the finest level that ran, and why.
	Misses string `json:"misses,omitempty"`
	// Took is the time on the clock, which JSON leaves out since it varies.
	Took time.Duration `json:"-"`

	simulation *simulation.Simulation
	run        explain.Run
	isDeadlock bool
}

// Run tries every level. Progress hears the share of them that are done.
func Run(ctx context.Context, s *simulation.Simulation, progress func(done float64)) (*Study, error) {
	study, names := &Study{Measure: s.Measure()}, simulation.LevelNames()
	var flows *simulation.Result
	for i, name := range names {
		level := Level{Network: name}
		if err := level.try(ctx, s, flows); ctx.Err() != nil {
			return nil, fmt.Errorf("interrupted while comparing levels: %w", ctx.Err())
		} else if err != nil {
			level.Failure, level.isDeadlock = strings.Join(strings.Fields(firstLines(err)), " "), errors.Is(err, diag.ErrDeadlock)
		}
		study.Levels = append(study.Levels, level)
		if simulation.Levels[i].Offers(usage.Flows) {
			flows = level.run.Result
		}
		progress(float64(i+1) / float64(len(names)))
	}
	for i := range study.Levels {
		study.Levels[i].explainBy(study.Levels[i+1:])
	}
	return study, nil
}

func firstLines(err error) string {
	if problem, ok := errors.AsType[*diag.Error](err); ok {
		return problem.Message
	}
	lines := strings.Split(err.Error(), "\n")
	return strings.Join(lines[:min(len(lines), 2)], ": ")
}

func (l *Level) try(ctx context.Context, s *simulation.Simulation, flows *simulation.Result) error {
	s, err := s.With(ctx, []string{"network=" + l.Network})
	if err != nil {
		return err
	}
	if events := estimate(s, flows); events > mostEvents {
		return fmt.Errorf("it would take about %s events", units.FormatNumber(events))
	}
	l.simulation = s
	began := time.Now()
	result, err := s.Run(ctx, new(timeline.Tracer), nil)
	if err == nil {
		l.run, l.Value, l.Events, l.Took = explain.NewRun(s, result), s.Value(result), result.Events, time.Since(began)
	}
	return err
}

// estimate foresees a level's events from the hops and bytes of the flows.
func estimate(s *simulation.Simulation, flows *simulation.Result) float64 {
	if flows == nil {
		return 0
	}
	var bytes float64
	for _, carried := range flows.Blame.Bytes {
		bytes += float64(carried)
	}
	if s.Level.EventsPerByte > 0 || !s.MovesPackets() {
		return s.Level.EventsPerByte * bytes
	}
	// A packet that is longer than a buffer moves in runs, or turns, of about half of one.
	smallest := math.Inf(1)
	for _, wire := range s.Fabric.Kinds {
		smallest = min(smallest, float64(wire.Buffer))
	}
	return 1.5 * max(float64(flows.Hops), bytes/smallest*min(float64(s.Fabric.Channels)-0.9, 1))
}

func (l *Level) explainBy(finer []Level) {
	finer = slices.DeleteFunc(slices.Clone(finer), func(f Level) bool { return f.Failure != "" && !f.isDeadlock })
	if l.Failure != "" || len(finer) == 0 {
		return
	}
	finest := finer[len(finer)-1]
	if finest.isDeadlock {
		l.Misses = "It misses the deadlock at the " + finest.Network + " level."
		return
	}
	if math.Abs(l.Value-finest.Value) <= agreement*finest.Value {
		l.Misses = fmt.Sprintf("It is within %s of the %s level here.", explain.Percent(agreement), finest.Network)
		return
	}
	direction := map[bool]string{true: "high", false: "low"}[l.Value > finest.Value]
	l.Misses = fmt.Sprintf("It is %s %s against the %s level.", explain.Percent(math.Abs(l.Value-finest.Value)/max(finest.Value, 1e-12)), direction, finest.Network)
	// Each step to the next finer level that makes a difference gives one reason.
	cheaper := *l
	for _, next := range finer {
		if !next.isDeadlock && math.Abs(cheaper.Value-next.Value) > agreement/4*finest.Value {
			l.Misses += " " + l.reason(cheaper, next)
		}
		if !next.isDeadlock {
			cheaper = next
		}
	}
	if ignored := slices.DeleteFunc(slices.Clone(l.run.Warnings.Ignored), func(setting string) bool {
		return slices.Contains(finest.run.Warnings.Ignored, setting)
	}); len(ignored) > 0 {
		l.Misses += " It does not honour " + diag.List(ignored, 6) + "."
	}
}

// reason says what l lacks that the finer of two levels shows. The cheaper is l, or lies between them.
func (l *Level) reason(cheaper, finer Level) string {
	hotspots, isSlower := finer.run.Hotspots(), finer.Value > cheaper.Value
	victimised := slices.IndexFunc(hotspots, func(h explain.Hotspot) bool { return len(h.Victims) > 0 })
	switch {
	case l.simulation.MovesPackets():
		return l.simulation.Level.Simplification
	case cheaper.simulation.MovesPackets():
		return "It has no flow control and no virtual channels."
	case cheaper.simulation.Level.Offers(usage.LogGPLevel) && isSlower && len(hotspots) > 0:
		rank, _ := finer.run.LeadingHotspot()
		h := hotspots[rank]
		return fmt.Sprintf("It misses the sharing of links: %s costs %ss %s.", explain.Label(h.Port, h.To), finer.run.Traveller, units.FormatSeconds(h.Delay))
	case cheaper.simulation.Level.Offers(usage.LogGPLevel):
		return "It " + strings.Join(l.shortcuts(finer.simulation, isSlower), ", and ") + "."
	case isSlower && victimised >= 0:
		h := hotspots[victimised]
		return fmt.Sprintf("It misses blocking: packets that queue for %s (to %s) fill the buffers behind them, and hold up %s, which never uses that port, for %s.",
			h.Port, h.To, h.Victims[0], units.FormatSeconds(h.Victims[0].Delay))
	}
	return l.simulation.Level.Simplification
}

// shortcuts lists those of the loggp level that apply to this machine, and can make it too fast or else too slow.
func (l *Level) shortcuts(finer *simulation.Simulation, isTooFast bool) (list []string) {
	m, isLogGOPS := &finer.Model.Machine, l.simulation.FollowsLogGOPS()
	for _, shortcut := range []struct {
		applies bool
		text    string
	}{
		{m.Has("topology") && m.LogGP != nil, "takes the values in machine.loggp"},
		{isTooFast && isLogGOPS && m.MPI.EagerLimit != nil, "has no handshakes"},
		{isTooFast, "lets messages compete only at their ends"},
		{!isTooFast && !m.Has("topology"), "has g and O, which the star that stands in lacks"},
		{!isTooFast && !isLogGOPS, "sends one whole message at a time through each port of a host"},
		{!isTooFast && isLogGOPS, "keeps a receiver's core busy for the whole of a message"},
	} {
		if shortcut.applies {
			list = append(list, shortcut.text)
		}
	}
	return list
}
