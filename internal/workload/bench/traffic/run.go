package traffic

import (
	"errors"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// mostUndelivered is how many messages a source may have on their way before it waits for the last to depart. Its
// backlog is then only a creation time in the past, so overload takes no memory and changes no result.
const mostUndelivered = 32

type run struct {
	*Spec
	env      *workload.Env
	sources  []source
	creating sim.Kind
	pool     sim.Pool[message]
	end      sim.Time
	// logMiss is the logarithm of the chance that a source creates nothing in one byte's time.
	logMiss    float64
	connection int64

	// settled counts the messages that have arrived or are lost.
	settled, lost int64
	latencies     histogram
	// minLatency is the least latency, warm-up included.
	minLatency sim.Time
}

type source struct {
	random sim.Random
	pace   sim.Pace
	// slot is the next message's time of creation, in bytes of the source's link.
	slot        int64
	partner     int32
	undelivered int32
	// offered and accepted count the source's messages that were created, and that arrived, while measuring.
	offered, accepted int64
	lastActive        sim.Time
}

type message struct {
	network.Message
	run     *run
	created sim.Time
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{
		Spec: s, env: env, sources: make([]source, s.fabric.NICs()),
		end: s.Warmup + s.Measure, minLatency: sim.Never, logMiss: math.Log1p(-s.Load / float64(s.Size)),
	}
	if int64(s.Size) > s.fabric.MTU {
		r.connection = 1
	}
	r.creating = env.OnAct(func(host, _ int32) { r.create(host) })
	random := sim.NewRandom(env.Seed, "traffic")
	for i, partner := range s.partners(sim.NewRandom(env.Seed, "partners")) {
		host := int32(i)
		r.sources[host] = source{random: random.For(uint64(host)), pace: s.fabric.Wires[host].Pace, slot: -1, partner: partner}
		if partner != host || s.IncludeSelf {
			r.scheduleNext(host)
		}
	}
	return r
}

// scheduleNext draws the wait for a source's next message: a Bernoulli process, with one trial in each byte's time.
func (r *run) scheduleNext(host int32) {
	s := &r.sources[host]
	slots := math.Log(s.random.Fraction())/r.logMiss + 1
	if !((float64(s.slot)+slots)*float64(s.pace) < 2*float64(r.end)) {
		return
	}
	s.slot += int64(slots)
	if at := s.pace.For(s.slot); at < r.end {
		r.env.At(max(at, r.env.Now()), r.creating, host, 0)
	}
}

func (r *run) create(host int32) {
	s, m := &r.sources[host], r.pool.Get()
	m.Src, m.Dst, m.Bytes = host, s.partner, int64(r.Size)
	m.Connection, m.Listener, m.Wants = r.connection, m, 0
	m.run, m.created = r, s.pace.For(s.slot)
	if s.partner == anyHost {
		m.Dst = r.draw(host, &s.random)
	}
	s.undelivered++
	if s.undelivered < mostUndelivered {
		r.scheduleNext(host)
	} else {
		m.Wants = network.Departed
	}
	if tracer := r.env.Tracer; tracer != nil {
		tracer.Sent(m.Flow(), m.Bytes)
		tracer.Resume(nil) // Nothing causes it.
		if backlog := r.env.Now() - m.created; backlog > 0 {
			tracer.ResumeAfter(nil, timeline.Step{
				Subject: timeline.Subject{Label: "the source's backlog", Flow: timeline.NoFlow}, Lane: r.fabric.Lane(host, 0), Limiter: timeline.SharedLinks,
				Start: m.created, Parts: timeline.Split{timeline.Contention: backlog},
			})
		}
	}
	r.env.Network.Send(&m.Message)
}

func (m *message) Notify(notice network.Notice) {
	r := m.run
	if notice == network.Departed {
		r.scheduleNext(m.Src)
		return
	}
	now, s := r.env.Now(), &r.sources[m.Src]
	if m.created >= r.Warmup {
		s.offered++
	}
	if !m.Status.IsLoss() {
		if tracer := r.env.Tracer; tracer.KeepsSpans() {
			tracer.Arrived(timeline.Message{Subject: m.Subject(), Sent: m.created, Arrived: now}, 1)
		}
		r.minLatency = min(r.minLatency, now-m.created)
		if m.created >= r.Warmup {
			r.latencies.add(now - m.created)
			r.env.Tracer.EndJourney(m.created, now)
		}
		if now >= r.Warmup && now < r.end {
			s.accepted++
		}
	} else {
		r.lost++
	}
	s.undelivered--
	// The long wait before a sender gives up is no part of the traffic's time.
	if m.Status != network.Abandoned {
		s.lastActive = now
		r.env.Tracer.MarkEnd()
	}
	r.settled++
	r.pool.Put(m)
}

func (r *run) Progress() float64 {
	var expected float64
	for i := range r.sources {
		expected += r.Load * float64(r.end) / float64(r.sources[i].pace) / float64(r.Size)
	}
	return float64(r.settled) / expected
}

func (r *run) Finish() (workload.Outcome, error) {
	if r.latencies.count == 0 && r.lost > 0 {
		return workload.Outcome{}, errors.New("every message that was measured is lost, so there is no latency to give")
	}
	if r.latencies.count == 0 {
		return workload.Outcome{}, r.At("measure").Errorf("the workload is empty: no message was created in the %s measured", r.Measure).
			Hint("measure for longer, or raise the load")
	}
	outcome := workload.Outcome{Messages: r.settled, Bytes: r.settled * int64(r.Size)}
	var offered, accepted float64
	least := math.Inf(1)
	for _, s := range r.sources {
		loadOfOne := float64(r.Size) * float64(s.pace) / float64(r.Measure)
		offered += float64(s.offered) * loadOfOne / float64(len(r.sources))
		accepted += float64(s.accepted) * loadOfOne / float64(len(r.sources))
		if s.offered > 0 {
			least = min(least, float64(s.accepted)*loadOfOne)
		}
		outcome.Ends = append(outcome.Ends, s.lastActive)
	}
	outcome.Metrics = map[string]float64{
		"offered_load": offered, "accepted_load": accepted, "least_accepted_load": least,
		"mean_latency_s": r.latencies.meanSeconds(), "p99_latency_s": r.latencies.quantile(0.99).Seconds(),
	}
	r.warnIfUnsteady(offered, accepted)
	return outcome, nil
}

func (r *run) warnIfUnsteady(offered, accepted float64) {
	const fewMessages, latenciesInWindow, saturatedBelow = 100, 40, 0.95
	switch {
	case r.latencies.count < fewMessages || r.Measure/latenciesInWindow < r.minLatency:
		r.env.Warnings.Addf("measuring for %s is too short for steady figures (%d messages): raise workload.measure", r.Measure, r.latencies.count)
	case len(r.env.Machine.Faults.Outages) > 0: // Those may explain a shortfall.
	case accepted < saturatedBelow*offered*(1-float64(r.lost)/float64(r.settled)):
		r.env.Warnings.Addf("the network is saturated: it accepts a load of %.3f of the %.3f offered, so latency grows with the run's length", accepted, offered)
	}
}
