package simulation

import (
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/jobs"
)

const (
	hplMetrics = "gflops efficiency dgemm_nb_s dgemm_half_nb_s dgemm_quarter_nb_s dgemm_narrower_s solves_s panel_columns_s row_swaps_s " +
		"back_substitution_s communication_s"
	blockMetrics  = "max_latency_s mean_latency_s blocks_per_s max_blocks_per_s dropped_blocks missed_deadlines *.drops *.max_queue *.utilisation"
	streamMetrics = "useful_gflops total_gflops gflops_a_watt arithmetic_intensity executed_intensity memory_words dram_words bus_words " +
		"lrf_share srf_share memory_share *.interval *.registers"
)

// metricsOfKind has every metric that a kind of workload may give. A * stands for a stage or a kernel. A test holds runs to it.
var metricsOfKind = map[string]string{
	"cg": "step_s", "fft": "step_s", "halo": "step_s", "monte-carlo": "step_s",
	"collective": "step_s mean_s",
	"dgemm":      "gflops efficiency product_error",
	"hpl":        hplMetrics, "lu": hplMetrics,
	"jobs": "max_slowdown",
	"nbody": "interactions interactions_per_s gflops mean_list_length pair.interval pair.registers kinetic_energy potential_energy total_energy " +
		"energy_drift median_force_error step_s",
	"ping-pong": "one_way_s bytes_per_s",
	"pipeline":  blockMetrics, "tables": blockMetrics,
	"stream":    streamMetrics,
	"stream-md": streamMetrics + " pairs words_per_iteration coulomb_kj_mol lj_kj_mol",
	"traffic":   "offered_load accepted_load least_accepted_load mean_latency_s p99_latency_s",
}

// A metricNamer is a workload whose program names metrics of its own.
type metricNamer interface{ MetricNames() []string }

// MetricNames returns, before any run, those of all the metrics that one may give. A * stands for any text.
func (s *Simulation) MetricNames() []string {
	names := append(strings.Fields(metricsOfKind[s.Model.Workload.Get("kind").Text]), ownMetrics(s.Workload)...)
	if stages := s.Model.Workload.Get("stages"); stages != nil && len(stages.Items) > 0 {
		var named []string
		for _, name := range names {
			for _, stage := range stages.Items {
				named = append(named, strings.Replace(name, "*", stage.Get("name").Text, 1))
			}
		}
		names = named
	}
	if several, ok := s.Workload.(*jobs.Spec); ok {
		ofAnyKind := strings.Fields("time_s alone_s slowdown " + strings.Join(slices.Collect(maps.Values(metricsOfKind)), " "))
		for _, job := range several.Jobs {
			for _, name := range slices.Concat(ofAnyKind, ownMetrics(job.MPI)) {
				names = append(names, job.Name+"."+name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func ownMetrics(w workload.Workload) []string {
	if namer, ok := w.(metricNamer); ok {
		return namer.MetricNames()
	}
	return nil
}
