package hpl

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// A timer sums the ranks' time in one kind of step.
type timer uint8

const (
	communicating timer = iota
	// An update's DGEMM has k = nb, and so has a solve's. Those of a panel's recursion are narrower.
	updatingDGEMM
	solvingDGEMM
	halfDGEMM
	quarterDGEMM
	narrowerDGEMM
	solving
	panelColumns
	swapping
	substituting
	// crossing is a panel's time on the bus, to the host and back to the GPUs.
	crossing
	timerCount
)

type timers struct {
	seconds, flops [timerCount]float64
}

// scale makes the timers of a sample those of the whole, which takes so many seconds of all ranks together. Filling the pipeline is
// a larger part of the sample, so the waiting is not scaled, but is what remains.
func (t *timers) scale(by, seconds float64) {
	t.seconds[communicating] = seconds
	for i := communicating + 1; i < timerCount; i++ {
		t.seconds[i], t.flops[i] = t.seconds[i]*by, t.flops[i]*by
		t.seconds[communicating] = max(t.seconds[communicating]-t.seconds[i], 0)
	}
}

// timerOf returns the timer for a product in a panel's recursion.
func (c *caseRun) timerOf(shape cpu.Product) timer {
	switch k := int(shape.K); {
	case k < c.NBMin:
		return panelColumns
	case 4*k > c.NB:
		return halfDGEMM
	case 8*k > c.NB:
		return quarterDGEMM
	}
	return narrowerDGEMM
}

// A stopwatch charges one rank's time to the timers.
type stopwatch struct {
	running timer
	since   sim.Time
}

// switchTo charges the time since the last switch.
func (w *stopwatch) switchTo(next timer, now sim.Time, all *timers) {
	all.seconds[w.running] += (now - w.since).Seconds()
	w.running, w.since = next, now
}

// mean returns the sum of some timers for the mean rank.
func (c *caseRun) mean(metric, name string, parts ...timer) Timer {
	var seconds, flops float64
	for _, part := range parts {
		seconds, flops = seconds+c.timers.seconds[part], flops+c.timers.flops[part]
	}
	return Timer{Name: name, Metric: metric, Seconds: seconds / float64(c.P*c.Q), Gflops: workload.Ratio(flops/1e9, seconds)}
}

// breakdownOnGPUs splits the GPUs' time, and then gives what the host does meanwhile.
func (c *caseRun) breakdownOnGPUs() []Timer {
	busy := c.mean("", "", updatingDGEMM, solving, swapping, substituting)
	return []Timer{
		c.mean("dgemm_nb_s", fmt.Sprintf("DGEMM, k = %d", c.NB), updatingDGEMM),
		c.mean("solves_s", "triangular solves", solving),
		c.mean("row_swaps_s", "row swaps", swapping),
		c.mean("back_substitution_s", "back substitution", substituting),
		{Name: "GPUs waiting for panels and messages", Metric: "communication_s", Seconds: c.seconds() - busy.Seconds},
		c.mean("panels_s", "meanwhile, panels on the host", halfDGEMM, quarterDGEMM, narrowerDGEMM, panelColumns),
		c.mean("panel_bus_s", "meanwhile, panels on the bus", crossing),
	}
}

// breakdown gives the means over the ranks. A solve counts for the flops that it needs, which are half of its DGEMM's.
func (c *caseRun) breakdown() (rows []Timer) {
	add := func(metric, name string, parts ...timer) { rows = append(rows, c.mean(metric, name, parts...)) }
	add("dgemm_nb_s", fmt.Sprintf("DGEMM, k = %d", c.NB), updatingDGEMM, solvingDGEMM)
	add("dgemm_half_nb_s", fmt.Sprintf("DGEMM, k = %d", c.NB/2), halfDGEMM)
	add("dgemm_quarter_nb_s", fmt.Sprintf("DGEMM, k = %d", c.NB/4), quarterDGEMM)
	add("dgemm_narrower_s", "DGEMM, smaller", narrowerDGEMM)
	if c.timers.seconds[solvingDGEMM] > 0 {
		add("solves_s", "triangular solves (their DGEMM is also counted above)", solving, solvingDGEMM)
	} else {
		add("solves_s", "triangular solves", solving)
	}
	add("panel_columns_s", "panel columns", panelColumns)
	add("row_swaps_s", "row swaps", swapping)
	add("back_substitution_s", "back substitution", substituting)
	add("communication_s", "communicating and waiting", communicating)
	return rows
}
