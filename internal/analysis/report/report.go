// Package report writes a traced run as one HTML page that works offline, and as a timeline for Perfetto.
// The page's script and style are built from web/ into assets/.
package report

import (
	"fmt"
	"io"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

const (
	// HotspotsShown is how many hotspots a report lists; the worst few of them keep their detail in a large run.
	HotspotsShown    = 10
	detailedHotspots = 3
	// spanBudget keeps a report's spans under about 8 MB.
	spanBudget   = 200_000
	longestModel = 1 << 20
)

// PlanChart says which spans a second run should keep, given the first run. Without a window, it keeps those at the start.
func PlanChart(first explain.Run, from, to sim.Time) timeline.Plan {
	if to == 0 {
		to = first.Time
	}
	f := first.Fabric
	plan := timeline.Plan{Duration: first.Time, Hosts: int(f.Ends), Lanes: len(first.Resources), Budget: spanBudget, From: from, To: to}
	for _, bytes := range first.Blame.Bytes {
		if bytes > 0 {
			plan.Lanes += f.Channels
		}
	}
	hot := first.Blame.Worst()
	for _, port := range hot[:min(len(hot), detailedHotspots)] {
		for channel := range int32(f.Channels) {
			plan.DetailedLanes = append(plan.DetailedLanes, f.Lane(port, channel))
		}
	}
	return plan
}

// Notice tells the user which spans an aggregated chart has kept.
func Notice(c *timeline.SpanStore) string {
	text := fmt.Sprintf("this run has %s, too many to keep. The critical path and the worst hotspots keep their detail", units.Count(c.Total, "span"))
	if c.To > c.From {
		text += fmt.Sprintf(", as does everything from %s to %s", c.From, c.To)
	}
	return text + "; --window FROM..TO chooses that time"
}

// About is what a page shows beside the timeline.
type About struct {
	// Result is the run's result, as --json writes it.
	Result  any    `json:"result"`
	Command string `json:"command"`
	Model   string `json:"model"`
	// Simulation gives the peak and the power that a stream processor's work is compared with.
	Simulation *simulation.Simulation `json:"-"`
}

func WriteHTML(w io.Writer, run explain.Run, about About) error {
	if len(about.Model) > longestModel {
		about.Model = about.Model[:longestModel] + "\n# The rest is too long to show.\n"
	}
	chart := newChartData(run)
	return writePage(w, runScript, runStyle, struct {
		Format int `json:"format"`
		About
		Version  string        `json:"version"`
		Chart    *chartData    `json:"chart"`
		Topology *topologyData `json:"topology"`
		Plots    *plotData     `json:"plots"`
		Stream   *streamData   `json:"stream"`
	}{1, about, Version(), chart, newTopologyData(run), newPlotData(run), newStreamData(run, about.Simulation)})
}
