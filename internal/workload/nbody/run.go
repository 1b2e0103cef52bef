package nbody

import (
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// The tags of a tree's messages.
const migrants, essentials = 0, 1

type run struct {
	*workload.Repetition
	spec    *Spec
	env     *workload.Env
	world   *mpi.World
	drivers []*offload.Driver
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{spec: s, env: env, world: env.NewWorld(), drivers: make([]*offload.Driver, s.Size())}
	// All ranks give as many particles as the fullest has.
	between := []workload.Phase{r.collective(collective.Allgather, units.CeilDiv(s.count, s.Size())*pointBytes)}
	if s.Method == tree {
		between = []workload.Phase{
			r.collective(collective.Allgather, 2*vectorBytes), // the box round each domain
			r.exchange(migrants, func(own *rankWork) workload.Exchange { return own.migrants }),
			{Issue: func(t *sched.Task, step int) { compute(t, r.workOf(t, step).tree) }},
			r.exchange(essentials, func(own *rankWork) workload.Exchange { return own.essentials }),
			{Issue: func(t *sched.Task, step int) { compute(t, r.workOf(t, step).lists) }},
		}
	}
	r.Repetition = s.Repeat(r.world, s.Steps+1, slices.Concat([]workload.Phase{{Issue: r.move}}, between, []workload.Phase{{Issue: r.interact}, {Issue: r.sumEnergies}})...)
	return r
}

func (s *Spec) evaluation(step int) *evaluation {
	return &s.evaluations[min(step, len(s.evaluations)-1)]
}

func (r *run) workOf(t *sched.Task, step int) *rankWork { return &r.spec.evaluation(step).ranks[t.ID] }

// move is a leapfrog's step. Before the first, a rank takes its cards.
func (r *run) move(t *sched.Task, step int) {
	if s := r.spec; step == 0 {
		r.drivers[t.ID] = r.env.Cards.Driver(t.Host, s.ranksOnHost[t.ID])
	} else {
		compute(t, work(hostTask{s.owned(int(t.ID)), s.Host.Step, stepBytes}))
	}
}

func (r *run) interact(t *sched.Task, step int) {
	r.env.Usage.MarkIf(r.drivers[t.ID] != nil, usage.CardKernels)
	switch own, driver := r.workOf(t, step), r.drivers[t.ID]; {
	case driver == nil:
		compute(t, cpu.Work{Flops: own.interactions * float64(r.spec.Host.Pair)})
	case own.hidden != cpu.Work{}:
		job := own.jobs[0]
		job.Rounds = slices.Clone(job.Rounds) // Runs share the plan.
		job.AddHostWork(r.env.Price(own.hidden, t.Core).Seconds())
		driver.Run(t, 0, job)
	case own.jobs != nil:
		driver.Run(t, 0, own.jobs...)
	}
}

func (r *run) sumEnergies(t *sched.Task, step int) {
	if step == r.spec.Steps {
		r.collective(collective.Allreduce, 2*model.WordBytes).Issue(t, step)
	}
}

func compute(t *sched.Task, w cpu.Work) {
	if w != (cpu.Work{}) {
		t.Compute(0, w)
	}
}

func (r *run) collective(op collective.Op, bytes int) workload.Phase {
	return workload.Collective(r.world, collective.Call{Op: op, Bytes: int64(bytes)})
}

// exchange has each rank begin with the peer after itself, so that they do not all send to the same one at once.
func (r *run) exchange(tag int, of func(*rankWork) workload.Exchange) workload.Phase {
	return workload.Exchanging(r.world, tag, r.spec.Steps, func(rank, step int) workload.Exchange {
		e := of(&r.spec.evaluation(step).ranks[rank])
		next := max(slices.IndexFunc(e.Sends, func(m workload.Message) bool { return m.Peer > rank }), 0)
		e.Sends = slices.Concat(e.Sends[next:], e.Sends[:next])
		return e
	})
}

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := r.Repetition.Finish()
	if err != nil {
		return outcome, err
	}
	s, interactions := r.spec, 0.0
	for step := range s.Steps + 1 {
		interactions += s.evaluation(step).interactions
	}
	rate := workload.Ratio(interactions, slices.Max(outcome.Ends).Seconds())
	m := outcome.Metrics
	m["interactions"], m["interactions_per_s"], m["gflops"] = interactions, rate, rate*float64(s.Counted)/1e9
	if s.Method == tree {
		m["mean_list_length"] = interactions / float64(s.Steps+1) / float64(s.count)
	}
	if s.pairs != nil && s.pairs.Schedule != nil {
		m["pair.interval"], m["pair.registers"] = float64(s.pairs.Schedule.Interval), float64(s.pairs.Schedule.Registers)
	}
	maps.Copy(m, s.metrics)
	return outcome, nil
}
