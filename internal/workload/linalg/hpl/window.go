package hpl

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload/sample"
)

// These are fitted to whole runs, among them Dahu's measured cases.
const (
	// A case is sampled if its effort passes longEffort, which takes about half a minute. Its sample takes sampleEffort, or a
	// quarter of its panels if that is less, but has at least fewestPanels.
	longEffort, sampleEffort = 30e6, 36e6
	fewestPanels             = 120
	// Ranks with GPUs never probe, so they keep step, and a sample of this share of that size will do.
	shareOnGPUs = 0.3
	// Their back substitution would then take longer than the sample, so a sample of this effort is taken of that too.
	solveSampleEffort = 1e6
	// Longer windows settle better, and more of them find the sizes at which the pace changes. So a window has one turn of the
	// root round the process row, or enough turns for shortestWindow, but at most panelsPerWindow for each window that there is.
	shortestWindow, panelsPerWindow = 12, 2.5
)

// A window is some consecutive panels. A sample skips from the end of one to the start of the next. A whole case is one window.
type window struct {
	// last is the panel after it.
	first, last int
	// marks has the start of each stage and the end of the last, if the window is one of a sample. So many stages warm it up.
	marks  []sample.Mark
	warmUp int
}

// chooseSolved returns the blocks of a sample of the back substitution. Those in the middle have the mean size.
func (c *caseRun) chooseSolved() window {
	const fewestTurns = 4
	blocks := min(max(min(int(solveSampleEffort/c.solveEffort()), c.panels/2), fewestTurns*c.Q), c.panels)
	return window{first: (c.panels - blocks) / 2, last: (c.panels + blocks) / 2}
}

// chooseWindows returns the windows of a sample, or nil if the case should run whole.
func (c *caseRun) chooseWindows(effort float64, isForced bool, perHost int, hasGPUs bool) []window {
	if effort < longEffort && !isForced {
		return nil
	}
	panels := float64(c.panels)
	budget := max(min(panels*sampleEffort/effort, panels/4), fewestPanels)
	if hasGPUs {
		budget *= shareOnGPUs
	}
	length := max(min(units.CeilDiv(shortestWindow, c.Q)*c.Q, int(math.Sqrt(budget*panelsPerWindow))), 2*(c.Depth+1))
	windows := make([]window, max(int(budget)/length, fewestWindows))
	skipped := c.panels - length*len(windows)
	if skipped < c.panels/2 {
		return nil
	}
	// A ring broadcast builds up its backlog over a whole turn of the root. If whole turns are skipped, the root and the backlog go
	// on as they were; otherwise each window begins afresh. A swap's pace depends on where in a host its root lies, so it is better
	// still if that goes on as it was too.
	unit, warmUp := c.Q, 0
	for unit%perHost != 0 && unit <= skipped {
		unit += c.Q
	}
	switch {
	case skipped/c.Q < fewestWindows-1:
		unit, warmUp = 1, c.Depth+length/5
	case skipped/unit < len(windows)-1:
		unit = c.Q
	}
	for i := range windows {
		first := i*length + int(math.Round(float64(i*(skipped/unit))/float64(len(windows)-1)))*unit
		windows[i] = window{first, first + length, make([]sample.Mark, length+1), warmUp}
	}
	windows[0].warmUp = c.Depth + length/5
	return windows
}
