package mpi

import (
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/dram"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

// steps is a program that takes its next step whenever an operation ends.
type steps []func(t *sched.Task)

func (s *steps) Ended(t *sched.Task, _ int) { s.Begin(t) }

func (s *steps) Begin(t *sched.Task) {
	if len(*s) > 0 {
		step := (*s)[0]
		*s = (*s)[1:]
		step(t)
	}
}

func TestAProbeSeesMessagesInOrderOfSendingThoughTheyOvertake(t *testing.T) {
	var engine sim.Engine
	m, g := machines.Build(t, "topology: {kind: star, hosts: 1}, node: {cores: 2}, loopback: {bandwidth: 1 B/s}")
	f, _ := fabric.New(m, g)
	nodes := model.UniformNodes(&m.Node)
	w := NewWorld(sched.NewRuntime(&engine, m, nil, nil), endpoint.WithLoopback(nil, &engine, m, nodes, f, dram.New(&engine, nodes, new(usage.Record)), nil, new(usage.Record)), &m.MPI)
	var seen []int64
	probe := func(t *sched.Task) {
		var status Status
		w.Probe(t, Receive{From: Any, Tag: Any, Status: &status})
		seen = append(seen, status.Bytes)
	}
	programs := []*steps{{func(t *sched.Task) {
		w.Send(t, 0, Send{To: 1, Bytes: 10, Mode: Buffered})
		w.Send(t, 0, Send{To: 1, Bytes: 1, Mode: Synchronous})
	}}, {
		func(t *sched.Task) { t.Sleep(0, 5*sim.Second) },
		func(t *sched.Task) { probe(t); t.Sleep(0, 6*sim.Second) },
		func(t *sched.Task) { probe(t); w.Receive(t, 0, Receive{}) },
		func(t *sched.Task) { probe(t); w.Receive(t, 0, Receive{}) },
	}}
	w.Launch([]int32{0, 0}, func(rank int) sched.Program { return programs[rank] })
	if err := engine.Run(func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Finish(); err != nil || !slices.Equal(seen, []int64{0, 10, 1}) {
		t.Errorf("probes saw %v; %v", seen, err)
	}
}
