package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// A Limit is what holds a run back most.
type Limit struct {
	// Kind is link, bus, memory, arithmetic, host or latency.
	Kind string `json:"kind"`
	// Where names a port or a host, if the limit has a place.
	Where string `json:"where"`
	// Share is a share of what Basis names.
	Share float64 `json:"share"`
	// Basis is critical-path; mean-latency, for open-loop traffic; or utilisation, for the busy time of one part.
	Basis string `json:"basis"`
	Text  string `json:"text"`
}

// A LimitTime is the time of the critical path for which one part of the machine sets the pace.
type LimitTime struct {
	Kind string `json:"kind"`
	// Where is the port or host that has most of the time, if there is one.
	Where   string  `json:"where"`
	What    string  `json:"what"`
	Seconds float64 `json:"time_s"`

	limiter timeline.Limiter
	// isLocal is set if over half of the time is at Where.
	isLocal bool
}

func (r Run) limitTimes(a *attribution) []LimitTime {
	times := []LimitTime{}
	for limiter := range timeline.Limiters {
		seconds, place := a.worstPlace(limiter)
		if seconds == 0 {
			continue
		}
		t := LimitTime{Kind: limiter.Kind(), What: limiter.String(), Seconds: seconds, limiter: limiter}
		switch {
		case limiter == timeline.Latency || limiter == timeline.NICStartup || place == nowhere:
		case limiter == timeline.Links:
			t.Where = r.busiestLink().Where
		case limiter == timeline.SharedLinks:
			t.Where = r.Fabric.PortName(place)
		default:
			t.Where, t.isLocal = r.Fabric.Name(place), a.places[limiter][place] > seconds/2 && r.standsOut(place, limiter)
		}
		times = append(times, t)
	}
	slices.SortStableFunc(times, func(a, b LimitTime) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return times
}

// FindLimit names what holds a run back most. It is nil if nothing takes any time. An untraced run is judged by its busiest
// part; where that leaves doubt and the run IsShort, it is traced after all.
func FindLimit(ctx context.Context, s *simulation.Simulation, r Run) (*Limit, error) {
	if limit := r.limit(); limit.isClear() || !r.IsShort() {
		return limit, nil
	}
	traced, err := s.Run(ctx, new(timeline.Tracer), nil)
	if err != nil {
		return nil, err
	}
	return NewRun(s, traced).limit(), nil
}

// IsShort reports whether another run like this one would cost next to nothing.
func (r Run) IsShort() bool {
	const fewEvents, fewPorts = 50_000, 20_000
	return r.Events <= fewEvents && len(r.Meter) <= fewPorts
}

func (r Run) limit() *Limit {
	switch {
	case r.Time == 0:
		return nil
	case r.Tracer == nil:
		return r.limitByUtilisation()
	case r.IsOpenLoop:
		return r.limitOf(r.attributeLatency(), "mean-latency", "the mean latency")
	}
	return r.limitOf(r.path, "critical-path", "the critical path")
}

// notableShare is the share from which a further limit is named.
const notableShare = 0.1

// limitOf takes the kind of limit that has most of the time, so that a link's bandwidth and contention for it count together.
func (r Run) limitOf(a *attribution, basis, whole string) *Limit {
	const idle = "idle time (waiting for a data source, a timer or a blocked program)"
	times, ofKind := r.limitTimes(a), map[string]float64{}
	if len(times) == 0 {
		return &Limit{Kind: timeline.LatencyLimit, Share: 1, Basis: basis, Text: "All of " + whole + " is " + idle + "."}
	}
	for _, t := range times {
		ofKind[t.Kind] += t.Seconds
	}
	share := func(seconds float64) string { return Percent(seconds / a.whole) }
	main := slices.MaxFunc(times, func(a, b LimitTime) int { return cmp.Compare(ofKind[a.Kind], ofKind[b.Kind]) })
	limit := &Limit{Kind: main.Kind, Where: main.Where, Share: ofKind[main.Kind] / a.whole, Basis: basis}
	limit.Text = fmt.Sprintf("The limit is %s, at %s of %s.", main.describe(), share(main.Seconds), whole)
	if port, isBottleneck := r.bottleneck(main); port >= 0 {
		limit.Where = r.Fabric.PortName(port)
		if isBottleneck {
			limit.Text = fmt.Sprintf("The bottleneck is %s. Waiting for it is %s of %s", r.DescribePort(port), share(r.Lost(port)), whole)
			if share(r.Lost(port)) != share(main.Seconds) {
				limit.Text += ", and for all links " + share(main.Seconds)
			}
			limit.Text += "."
		}
	}
	var others []string
	for _, t := range times {
		if t.limiter != main.limiter && len(others) < 2 && t.Seconds >= notableShare*a.whole {
			others = append(others, share(t.Seconds)+" is "+t.describe())
		}
	}
	if a.idle > a.whole/2 {
		limit.Text = fmt.Sprintf("Most of %s, %s, is %s. Apart from that, %s%s", whole, share(a.idle), idle, strings.ToLower(limit.Text[:1]), limit.Text[1:])
	} else if a.idle >= notableShare*a.whole {
		others = append(others, share(a.idle)+" is "+idle)
	}
	if others != nil {
		limit.Text += " Another " + strings.Join(others, ", and ") + "."
	}
	return limit
}

// bottleneck returns the worst port if the limit is contention, or else -1. It reports whether that port has over a third of the contention.
func (r Run) bottleneck(main LimitTime) (port int32, isBottleneck bool) {
	worst := r.WorstPorts()
	if main.limiter != timeline.SharedLinks || len(worst) == 0 {
		return -1, false
	}
	return worst[0], r.Lost(worst[0]) > main.Seconds/3
}

func (t LimitTime) describe() string {
	if t.isLocal {
		return t.What + ", mostly on " + t.Where
	}
	return t.What
}

// standsOut reports whether a limiter takes notably more of a host's time than of any other's. Among equal hosts, chance decides
// which the critical path goes through.
func (r Run) standsOut(host int32, limiter timeline.Limiter) bool {
	const notablyMore = 1.1
	ofHosts := make([]sim.Time, r.Fabric.Ends)
	for id, busy := range r.BusyWith[limiter] {
		ofHosts[r.Resources[id].Host] += busy
	}
	own := ofHosts[host]
	ofHosts[host] = 0
	others := slices.Max(ofHosts)
	return limiter == timeline.FullSRAM || others > 0 && float64(own) > notablyMore*float64(others)
}
