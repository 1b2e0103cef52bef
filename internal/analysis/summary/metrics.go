package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// metrics gives a row to each metric that the breakdown does not show. Those of one stage or job, named "stage.metric", share a row.
func metrics(r *result.Result) Section {
	values := maps.Clone(r.Metrics)
	for _, timer := range r.Breakdown {
		delete(values, timer.Metric)
	}
	var plain, stages [][]string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		dot := strings.LastIndex(name, ".")
		label, value := MetricLabel(name[dot+1:]), FormatMetric(name[dot+1:], values[name])
		switch last := len(stages) - 1; {
		case dot < 0:
			plain = append(plain, []string{label, value})
		case last >= 0 && stages[last][0] == name[:dot]+":":
			stages[last][1] += ", " + label + " " + value
		default:
			stages = append(stages, []string{name[:dot] + ":", label + " " + value})
		}
	}
	slices.SortFunc(plain, func(a, b []string) int { return strings.Compare(strings.ToLower(a[0]), strings.ToLower(b[0])) })
	var t Table
	for _, row := range append(plain, stages...) {
		t.Add(row...)
	}
	s := Section{ID: "metrics"}
	s.AddTable(t)
	return s
}

// metricLabels has the metrics whose names alone would puzzle a reader.
var metricLabels = map[string]string{
	"bytes_per_s": "bandwidth", "one_way_s": "one-way time", "step_s": "time per step", "mean_s": "mean time per call", "alone_s": "time if run alone",
	"blocks_per_s": "throughput (blocks/s)", "max_blocks_per_s": "estimated capacity (blocks/s)",
	"offered_load": "offered load (share of link)", "accepted_load": "accepted load (share of link)", "least_accepted_load": "accepted load, lowest sender",
	"gflops": "Gflop/s", "useful_gflops": "useful Gflop/s", "total_gflops": "Gflop/s including dummy work", "gflops_a_watt": "Gflop/s per watt", "interval": "initiation interval (cycles)",
	"arithmetic_intensity": "useful flops per memory word", "executed_intensity": "executed flops per memory word", "efficiency": "efficiency (share of peak)",
	"dram_words": "memory words that reach DRAM", "words_per_iteration": "memory words per iteration",
	"coulomb_kj_mol": "result: Coulomb energy (kJ/mol)", "lj_kj_mol": "result: Lennard-Jones (kJ/mol)",
	"lrf_share": "references to local registers", "srf_share": "references to stream registers", "memory_share": "references to memory",
}

func MetricLabel(name string) string {
	words := strings.TrimSuffix(name, "_s")
	if strings.HasSuffix(name, "_per_s") {
		words += " second"
	}
	return cmp.Or(metricLabels[name], strings.ReplaceAll(words, "_", " "))
}

// FormatMetric reads a metric's unit from the end of its name.
func FormatMetric(name string, value float64) string {
	isRate := strings.HasSuffix(name, "_per_s")
	switch {
	case name == "bytes_per_s":
		return units.Bandwidth(value).String()
	case name == "utilisation" || name == "efficiency":
		return fmt.Sprintf("%.0f%%", 100*value)
	case strings.HasSuffix(name, "_share"):
		return fmt.Sprintf("%.3g%%", 100*value)
	case strings.HasSuffix(name, "_s") && !isRate:
		return units.FormatSeconds(value)
	case isRate || value != float64(int64(value)):
		value = units.Round(value, 4)
	}
	if value >= 1e4 && value < 1e18 {
		return units.Grouped(value)
	}
	return units.FormatExact(value)
}
