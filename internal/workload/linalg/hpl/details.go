package hpl

// Details is what a run gives beside its metrics.
type Details struct {
	Runs []Row
	// Breakdown is the fastest run's, if its parts were timed.
	Breakdown []Timer
}

// A Row is one line of HPL's own table.
type Row struct {
	// Variant is HPL's code for the mapping, the look-ahead, the broadcast and the panel's factorisation.
	Variant string  `json:"variant"`
	N       int     `json:"n"`
	NB      int     `json:"nb"`
	P       int     `json:"p"`
	Q       int     `json:"q"`
	Seconds float64 `json:"time_s"`
	Gflops  float64 `json:"gflops"`
}

// A Timer is the time that a rank spent in one part of its program, on average. Metrics has it too.
type Timer struct {
	Name    string  `json:"name"`
	Metric  string  `json:"metric"`
	Seconds float64 `json:"time_s"`
	// Gflops is a rank's rate meanwhile.
	Gflops float64 `json:"gflops,omitzero"`
}

var metricNames = []string{
	"gflops", "efficiency", "n", "dgemm_nb_s", "dgemm_half_nb_s", "dgemm_quarter_nb_s", "dgemm_narrower_s", "solves_s", "panel_columns_s",
	"row_swaps_s", "back_substitution_s", "communication_s", "panels_s", "panel_bus_s",
}

func (*Spec) MetricNames() []string { return metricNames }
func (*LU) MetricNames() []string   { return metricNames }
