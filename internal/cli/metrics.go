package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// untimed returns the metrics that the breakdown does not show.
func untimed(r *cutthrough.Result) map[string]float64 {
	metrics := maps.Clone(r.Metrics)
	for _, timer := range r.Breakdown {
		delete(metrics, timer.Metric)
	}
	return metrics
}

// metricRows gives each metric a row, except that those of one stage or job, named "stage.figure", share one.
func metricRows(metrics map[string]float64) [][2]string {
	var plain, stages [][2]string
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		dot := strings.LastIndex(name, ".")
		label, value := formatMetric(name[dot+1:], metrics[name])
		switch last := len(stages) - 1; {
		case dot < 0:
			plain = append(plain, [2]string{label, value})
		case last >= 0 && stages[last][0] == name[:dot]+":":
			stages[last][1] += ", " + label + " " + value
		default:
			stages = append(stages, [2]string{name[:dot] + ":", label + " " + value})
		}
	}
	return append(plain, stages...)
}

// formatMetric reads a metric's unit from the end of its name.
func formatMetric(name string, value float64) (label, text string) {
	label = strings.ReplaceAll(name, "_", " ")
	switch {
	case name == "bytes_per_s":
		return "bandwidth", units.Bandwidth(value).String()
	case name == "utilisation" || name == "efficiency":
		return label, fmt.Sprintf("%.0f%%", 100*value)
	case strings.HasSuffix(name, "_share"):
		return label, fmt.Sprintf("%.3g%%", 100*value)
	case strings.HasSuffix(name, "_per_s"):
		return strings.TrimSuffix(label, "per s") + "a second", units.FormatNumber(value)
	case strings.HasSuffix(name, "_s"):
		return strings.TrimSuffix(label, " s"), units.FormatSeconds(value)
	case value == float64(int64(value)):
		return label, units.FormatExact(value)
	}
	return label, units.FormatNumber(value)
}
