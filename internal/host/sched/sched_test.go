package sched

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A script issues everything at once, and logs what it hears.
type script struct {
	log   *[]string
	issue func(t *Task)
}

func (s script) Begin(t *Task)              { s.issue(t) }
func (s script) Started(t *Task, token int) { s.note(t, "+", token) }
func (s script) Ended(t *Task, token int)   { s.note(t, "-", token) }

func (s script) note(t *Task, sign string, token int) {
	*s.log = append(*s.log, fmt.Sprintf("%s%d@%d", sign, token, t.runtime.Now()/sim.Second))
}

func TestOperationsQueueForACoreAndOverlapOtherwise(t *testing.T) {
	var engine sim.Engine
	var log []string
	m := &model.Machine{Node: model.Node{Cores: 2, Sockets: 1, Speed: 1, Slowdown: 1}}
	r := NewRuntime(&engine, m, cpu.New(model.UniformNodes(&m.Node), 1), nil)
	compute := func(token int, flops float64) script {
		return script{&log, func(t *Task) { t.Compute(token, cpu.Work{Flops: flops}) }}
	}
	first := r.Launch(0, 0, script{&log, func(t *Task) {
		t.Compute(1, cpu.Work{Flops: 2})
		t.Sleep(2, sim.Second)
		t.Spawn(3, compute(4, 10))
	}})
	second, third := r.Launch(1, 0, compute(5, 3)), r.Launch(2, 0, compute(6, 5))
	if err := engine.Run(func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(log, " ")
	for want := range strings.FieldsSeq("+1@0 -1@2 +2@0 -2@1 +3@0 -3@12 +4@2 -4@12 +5@0 -5@3 +6@12 -6@17") {
		if !strings.Contains(got+" ", want+" ") {
			t.Errorf("no %s in %s", want, got)
		}
	}
	if first.Finish != 12*sim.Second || second.Finish != 3*sim.Second || !third.Done {
		t.Errorf("ranks end as %+v, %+v, %+v", first, second, third)
	}
}

func TestNoiseEqualsCountingEveryTick(t *testing.T) {
	rng := sim.NewRandom(1, "noise")
	for range 3000 {
		noise := &model.Noise{Every: sim.Time(2 + rng.Below(20))}
		noise.Takes = sim.Time(1 + rng.Below(int(noise.Every)-1))
		core, start, work := sim.Random(rng.Uint64()), sim.Time(rng.Below(100)), sim.Time(rng.Below(100))
		now := start
		for left := work; left > 0; now++ {
			draw := core.For(uint64(now / noise.Every))
			if begins := sim.Time(draw.Below(int(noise.Every-noise.Takes) + 1)); now%noise.Every < begins || now%noise.Every >= begins+noise.Takes {
				left--
			}
		}
		if got := finishWithNoise(noise, core, start, work); got != now {
			t.Fatalf("%+v: %d from %d ends at %d, want %d", noise, work, start, got, now)
		}
	}
}
