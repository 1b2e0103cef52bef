// Package pingpong times messages between two hosts.
package pingpong

import (
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Common
	Size       units.Bytes `key:"size,required" help:"of each message"`
	BothWays   bool        `key:"both_ways" default:"false" help:"both ranks send at once"`
	Iterations int         `key:"iterations,positive" default:"1" help:"round trips, or exchanges"`
}

func (s *Spec) Prepare(context.Context, *model.Machine, *diag.Warnings) (workload.Demand, error) {
	return workload.Demand{Ranks: 2, Hosts: 2}, nil
}

func (s *Spec) Bind(*network.Fabric, *diag.Warnings) error { return nil }

func (s *Spec) Describe() string {
	return fmt.Sprintf("ping-pong of %s between the first two hosts", s.Size)
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, world: env.NewWorld()}
	for host := range int32(2) {
		r.world.Launch(host, &player{run: r})
	}
	return r
}

type run struct {
	*Spec
	world *mpi.World
}

// legs returns how many one-way times the run takes.
func (r *run) legs() int {
	if r.BothWays {
		return r.Iterations
	}
	return 2 * r.Iterations
}

func (r *run) Progress() float64 { return float64(r.world.Messages-1) / float64(2*r.Iterations) }

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := workload.FinishWorld(r.world)
	if err == nil {
		seconds := slices.Max(outcome.Ends).Seconds()
		outcome.Metrics["one_way_s"] = seconds / float64(r.legs())
		outcome.Metrics["bytes_per_s"] = workload.Ratio(float64(outcome.Bytes), seconds)
	}
	return outcome, err
}

type player struct {
	*run
	leg, open int
}

func (p *player) Begin(t *exec.Task) {
	if p.leg == p.legs() {
		return
	}
	serves, other := p.leg%2 == int(t.ID), 1-int(t.ID)
	if p.BothWays || !serves {
		p.world.Receive(t, 0, other, 0)
		p.open++
	}
	if p.BothWays || serves {
		p.world.Send(t, 0, other, 0, int64(p.Size), mpi.Standard)
		p.open++
	}
	p.leg++
}

func (p *player) Ended(t *exec.Task, _ int) {
	if p.open--; p.open == 0 {
		p.Begin(t)
	}
}
