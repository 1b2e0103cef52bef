package e2e

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

func runPartly(t *testing.T, set []string, inputs ...string) *cutthrough.Result {
	t.Helper()
	var page bytes.Buffer
	r, err := cutthrough.Run(t.Context(), e2e.Load(t, set, inputs...), cutthrough.RunOptions{Report: &page, WhatIf: true})
	if !errors.Is(err, cutthrough.ErrPartial) || r == nil || r.Partial == "" || r.WhatIf != nil || !bytes.Contains(page.Bytes(), []byte("Partial result")) {
		t.Fatalf("%v: got %+v and %v", set, r, err)
	}
	return r
}

func TestTrafficThatLosesAHostGivesTheFiguresOfTheRest(t *testing.T) {
	lab, short := testkit.Data("cases/lab.yaml"), "machine.nic.reliable.give_up=100ms"
	whole, r := e2e.Run(t, nil, lab), runPartly(t, []string{short, "machine.faults.outages=[{link: h11, at: 50ms}]"}, lab)
	firstFinding(t, r, "dead-link", "h11")
	// For three quarters of the time, one host in twelve neither sends nor receives.
	testkit.Near(t, float64(r.Faults.MessagesLost), 0.75*2/12*float64(whole.Messages), 0.1, "messages lost")
	testkit.Near(t, r.Metrics["mean_latency_s"], whole.Metrics["mean_latency_s"], 0.05, "the latency of the rest")
	testkit.Near(t, r.Seconds, whole.Seconds, 0.01, "the time")
}

func TestAJobOutlivesTheLossOfAnothersHost(t *testing.T) {
	const job = "{kind: halo, ranks: 4, steps: 3, face: 16 KiB}"
	for _, reliable := range []string{"null", "{timeout: 20 us, give_up: 1 ms}"} {
		set := []string{"hosts=8", "machine.nic.reliable=" + reliable, "workload={kind: jobs, jobs: {a: " + job + ", b: " + job + "}}"}
		whole := e2e.Run(t, append(set, "machine.faults.outages=[{link: n5, at: 1 s}]"), "fat-tree")
		r := runPartly(t, append(set, "machine.faults.outages=[{link: n5, at: 2 us}]"), "fat-tree")
		if r.Metrics["a.time_s"] != whole.Metrics["a.time_s"] || r.Metrics["b.time_s"]+r.Metrics["b.step_s"] != 0 || r.Limit != nil || len(r.RankFinish) != 8 {
			t.Errorf("%s: got %+v", reliable, r)
		}
	}
}

func TestAProgramThatIsCutShortHasNoFiguresOfItsOwn(t *testing.T) {
	for _, workload := range []string{"{kind: hpl, n: 2000, nb: 100, p: 2, q: 2}", "{kind: collective, op: allreduce, size: 1 MB}"} {
		r := runPartly(t, []string{"hosts=4", "workload=" + workload, "machine.faults.outages=[{link: n1, at: 10 us}]"}, "fat-tree")
		if len(r.Metrics) > 0 || r.HPL != nil || !strings.Contains(r.Partial, "cannot finish") {
			t.Errorf("%s: got %+v", workload, r)
		}
	}
}

func TestAPipelineThatLosesAHostCountsItsBlocksAsDropped(t *testing.T) {
	r := runPartly(t, []string{"machine.nic.reliable={give_up: 50 ms}", "machine.faults.outages=[{link: r1/b0/n2, at: 200 ms}]"}, "hpsc")
	if dropped := r.Metrics["dropped_blocks"]; dropped < 30 || dropped > 33 {
		t.Errorf("of the blocks from 200 ms on, %g are dropped", dropped)
	}
}

func TestOnlyAHostThatStaysCutOffMakesALossyRunPartial(t *testing.T) {
	r := runPartly(t, []string{"machine.faults.outages=[{link: r1/b0/n2, at: 100ms}]"}, "hpsc")
	if !strings.Contains(r.Partial, "no path is left") || r.CriticalPath != nil || r.Metrics["dropped_blocks"] != 42 {
		t.Errorf("got %+v", r)
	}
	if r := e2e.Run(t, []string{"machine.faults.outages=[{link: r1/b0/n2, at: 100ms, until: 120ms}]"}, "hpsc"); r.Partial != "" || r.Metrics["dropped_blocks"] == 0 {
		t.Errorf("after an outage that ends, got %+v", r)
	}
}
