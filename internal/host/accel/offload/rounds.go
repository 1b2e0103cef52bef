package offload

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

var (
	packing   = sched.Activity{Part: timeline.Overhead, Limiter: timeline.Packing, Label: "packing for the card"}
	loading   = sched.Activity{Part: timeline.Transfer, Limiter: timeline.CardBus, Label: "loading the card"}
	returning = sched.Activity{Part: timeline.Transfer, Limiter: timeline.CardBus, Label: "returning results"}
	takingIn  = sched.Activity{Part: timeline.Compute, Limiter: timeline.Intake, Label: "taking in the card's results"}
	adding    = sched.Activity{Part: timeline.Compute, Limiter: timeline.Adding, Label: "adding the card's results"}
)

// The stages of a round, which are also the tokens of their operations.
const (
	packStage = iota
	loadStage
	workStage
)

// A cardProgram takes one card through its rounds of a job.
type cardProgram struct {
	*Driver
	*device
	job *accel.Job
	// nextLoad and nextWork are indices of rounds. isPacked is set once the host has packed round nextLoad.
	nextLoad, nextWork int
	isPacked           bool
	outstanding        [workStage + 1]int
}

func (p *cardProgram) Ended(t *sched.Task, stage int) {
	p.outstanding[stage]--
	p.Begin(t)
}

// Begin does all that can be done now. The card holds the input of at most one round beyond the one at work.
func (p *cardProgram) Begin(t *sched.Task) {
	for rounds := p.job.Rounds; p.outstanding[packStage]+p.outstanding[loadStage] == 0; {
		isLoaded, isWorking := p.nextLoad > p.nextWork, p.outstanding[workStage] > 0
		switch {
		case isLoaded && !isWorking:
			p.outstanding[workStage] = p.work(t, &rounds[p.nextWork])
			p.nextWork += p.Count()
		case isLoaded || p.nextLoad >= len(rounds) || isWorking && !p.job.Prefetches:
			return
		case p.isPacked:
			p.outstanding[loadStage] = p.transfer(t, loadStage, p.down, loading, rounds[p.nextLoad].In, rounds[p.nextLoad].Times)
			p.nextLoad += p.Count()
			p.isPacked = false
		default:
			p.outstanding[packStage] = p.pack(t, packStage, rounds[p.nextLoad].In)
			p.isPacked = true
		}
	}
}

// work, pack, transfer and use return how many operations they have issued.

func (p *cardProgram) work(t *sched.Task, r *accel.Round) int {
	intake := p.runtime.Price(cpu.Work{Bytes: r.Intake}, t.Core)
	onChips, onIntake, onHost := sched.Activity{Part: timeline.Compute, Limiter: r.Limiter, Label: p.job.Label}, takingIn, sched.Computing
	if p.job.HostAdds {
		onIntake = adding
	}
	if !r.Helps {
		onHost = onIntake
	}
	return p.use(t, workStage, p.chips, onChips, sim.FromSeconds(r.Chips*p.slowdown)) + p.transfer(t, workStage, p.up, returning, r.Out, r.Times) +
		p.use(t, workStage, t.Core, onIntake, intake) + p.use(t, workStage, t.Core, onHost, sim.FromSeconds(r.HostWork))
}

func (d *Driver) pack(t *sched.Task, token int, bytes float64) int {
	return d.use(t, token, t.Core, packing, d.runtime.Price(cpu.Work{Seconds: accel.Seconds(bytes, d.spec.Packing)}, t.Core))
}

func (d *Driver) transfer(t *sched.Task, token int, link *sched.Resource, what sched.Activity, bytes, times float64) int {
	if bytes == 0 {
		return 0
	}
	bus := &d.spec.Bus
	issued := d.use(t, token, link, what, sim.FromSeconds(float64(times*bus.Setup.Seconds())+accel.Seconds(bytes, bus.Bandwidth)))
	if d.dma != nil {
		issued += d.use(t, token, d.dma, what, sim.FromSeconds(accel.Seconds(bytes, bus.HostLimit)))
	}
	return issued
}

func (d *Driver) use(t *sched.Task, token int, resource *sched.Resource, what sched.Activity, duration sim.Time) int {
	if duration == 0 {
		return 0
	}
	d.runtime.UseAndEnd(resource, duration, what, t.Open(token))
	return 1
}
