package report

import (
	"maps"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

const mostPoints = 200

type plotData struct {
	// These hold, for equal intervals of time, the mean share of all links that move or are stalled, and of all cores that work.
	Moving  []float64 `json:"moving"`
	Stalled []float64 `json:"stalled"`
	Working []float64 `json:"working"`
	// Latencies counts messages in bins that begin at LatencyEdges, in picoseconds. The last edge ends the last bin.
	Latencies    []int64   `json:"latencies"`
	LatencyEdges []float64 `json:"latencyEdges"`
	// Matrix holds bytes by source and destination. Rows names the hosts of each.
	Matrix [][]int64 `json:"matrix"`
	Rows   []string  `json:"rows"`
}

func newPlotData(run explain.Run) *plotData {
	f, spans := run.Fabric, run.Tracer.Spans
	d := &plotData{Matrix: spans.Matrix, Latencies: []int64{}, LatencyEdges: []float64{}}
	d.addUtilisation(run)
	if bins := slices.Sorted(maps.Keys(spans.Latencies)); len(bins) > 0 {
		for bin := bins[0] - 1; bin <= bins[len(bins)-1]+2; bin++ {
			d.Latencies = append(d.Latencies, spans.Latencies[bin])
			d.LatencyEdges = append(d.LatencyEdges, math.Pow(10, float64(bin)/timeline.LatencyBinsPerDecade))
		}
		d.Latencies = d.Latencies[:len(d.Latencies)-1]
	}
	for first := int32(0); first < f.Ends; first += int32(spans.HostsPerRow) {
		name := f.Name(first)
		if last := min(first+int32(spans.HostsPerRow), f.Ends) - 1; last > first {
			name += " to " + f.Name(last)
		}
		d.Rows = append(d.Rows, name)
	}
	return d
}

func (d *plotData) addUtilisation(run explain.Run) {
	spans := run.Tracer.Spans
	points := min(spans.Count, mostPoints)
	d.Moving, d.Stalled, d.Working = make([]float64, points), make([]float64, points), make([]float64, points)
	isCore := map[timeline.Lane]bool{}
	for _, resource := range run.Resources {
		if resource.IsCore {
			isCore[timeline.Lane{Node: resource.Host, Name: resource.Name}] = true
		}
	}
	for id, bins := range spans.Bins {
		lane := run.Tracer.Lanes[id]
		for i, bin := range bins {
			switch point := i * points / spans.Count; {
			case lane.Name == "":
				d.Moving[point] += float64(bin[timeline.Moving] + bin[timeline.Contended])
				d.Stalled[point] += float64(bin[timeline.Stalled])
			case isCore[lane]:
				d.Working[point] += float64(bin[timeline.Processing] + bin[timeline.Starting] + bin[timeline.Moving])
			}
		}
	}
	binsOf := make([]float64, points)
	for i := range spans.Count {
		binsOf[i*points/spans.Count]++
	}
	links := float64(2 * run.Fabric.Cables())
	for i, bins := range binsOf {
		d.Moving[i] = rounded(min(d.Moving[i]/bins/links, 1))
		d.Stalled[i] = rounded(min(d.Stalled[i]/bins/links, 1))
		d.Working[i] = rounded(workload.Ratio(d.Working[i]/bins, float64(len(isCore))))
	}
}

// rounded keeps a share's JSON short.
func rounded(share float64) float64 { return math.Round(share*1e5) / 1e5 }
