package simulation

import (
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/cg"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dgemm"
	"github.com/cutthrough-sim/cutthrough/internal/workload/fft"
	"github.com/cutthrough-sim/cutthrough/internal/workload/halo"
	"github.com/cutthrough-sim/cutthrough/internal/workload/hpl"
	"github.com/cutthrough-sim/cutthrough/internal/workload/jobs"
	"github.com/cutthrough-sim/cutthrough/internal/workload/montecarlo"
	"github.com/cutthrough-sim/cutthrough/internal/workload/nbody"
	"github.com/cutthrough-sim/cutthrough/internal/workload/onecollective"
	"github.com/cutthrough-sim/cutthrough/internal/workload/pingpong"
	"github.com/cutthrough-sim/cutthrough/internal/workload/pipeline"
	"github.com/cutthrough-sim/cutthrough/internal/workload/recorded"
	"github.com/cutthrough-sim/cutthrough/internal/workload/replay"
	"github.com/cutthrough-sim/cutthrough/internal/workload/schedule"
	"github.com/cutthrough-sim/cutthrough/internal/workload/script"
	"github.com/cutthrough-sim/cutthrough/internal/workload/streammd"
	"github.com/cutthrough-sim/cutthrough/internal/workload/streams"
	"github.com/cutthrough-sim/cutthrough/internal/workload/tables"
	"github.com/cutthrough-sim/cutthrough/internal/workload/traffic"
)

// WorkloadKinds returns an empty workload of each kind.
func WorkloadKinds() map[string]workload.Workload {
	return map[string]workload.Workload{
		"cg":          &cg.Spec{},
		"collective":  &onecollective.Spec{},
		"dgemm":       &dgemm.Spec{},
		"lu":          &hpl.LU{},
		"fft":         &fft.Spec{},
		"goal":        &schedule.Spec{},
		"hpl":         &hpl.Spec{},
		"jobs":        &jobs.Spec{Kinds: WorkloadKinds},
		"monte-carlo": &montecarlo.Spec{},
		"nbody":       &nbody.Spec{},
		"recording":   &recorded.Spec{},
		"script":      &script.Spec{},
		"stream":      &streams.Spec{},
		"stream-md":   &streammd.Spec{},
		"halo":        &halo.Spec{},
		"ping-pong":   &pingpong.Spec{},
		"pipeline":    &pipeline.Spec{},
		"tables":      &tables.Spec{},
		"trace":       &replay.Spec{},
		"traffic":     &traffic.Spec{},
	}
}
