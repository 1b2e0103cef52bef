package mpi

import (
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// steps is a program that takes its next step whenever an operation ends.
type steps []func(t *exec.Task)

func (s *steps) Ended(t *exec.Task, _ int) { s.Begin(t) }

func (s *steps) Begin(t *exec.Task) {
	if len(*s) > 0 {
		step := (*s)[0]
		*s = (*s)[1:]
		step(t)
	}
}

func TestAProbeSeesMessagesInOrderOfSendingThoughTheyOvertake(t *testing.T) {
	var k sim.Kernel
	runtime := exec.NewRuntime(&k, model.Node{Cores: 2}, nil)
	w := NewWorld(runtime, network.WithLoopback(nil, &k, model.Loopback{Bandwidth: 1}, nil, 1), &model.MPI{Rendezvous: model.Handshake})
	var seen []int64
	probe := func(t *exec.Task) {
		bytes, _ := w.Probe(t, Any, Any)
		seen = append(seen, bytes)
	}
	w.Launch(0, &steps{func(t *exec.Task) {
		w.Send(t, 0, 1, 0, 10, Buffered)
		w.Send(t, 0, 1, 0, 1, Buffered)
	}})
	w.Launch(0, &steps{
		func(t *exec.Task) { t.Sleep(0, 5*sim.Second) },
		func(t *exec.Task) { probe(t); t.Sleep(0, 6*sim.Second) },
		func(t *exec.Task) { probe(t); w.Receive(t, 0, 0, 0) },
		func(t *exec.Task) { probe(t); w.Receive(t, 0, 0, 0) },
	})
	if err := k.Run(func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Finish(); err != nil || !slices.Equal(seen, []int64{0, 10, 1}) {
		t.Errorf("probes saw %v; %v", seen, err)
	}
}
