package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// The figures in this file are those that release 13e472e gave for the files that it wrote.
func released(name string) string { return testkit.Data("release-13e472e/" + name) }

func TestAReleasedCalibrationStillMeetsItsTimings(t *testing.T) {
	for workload, seconds := range map[string]float64{
		"{kind: ping-pong, size: 1 MiB}":                           0.000199647782,
		"{kind: collective, op: allreduce, ranks: 8, size: 1 MiB}": 0.000546481834,
		"{kind: collective, op: alltoall, ranks: 8, size: 64 KiB}": 0.000248692639,
	} {
		testkit.Near(t, e2e.Run(t, []string{"workload=" + workload}, released("calibrated.yaml")).Seconds, seconds, 0.02, "%s", workload)
	}
}

func TestReleasedTablesRunAsTheyDid(t *testing.T) {
	r := e2e.Run(t, nil, testkit.Data("models/radar.yaml"), released("tables.yaml"))
	testkit.Near(t, r.Seconds, 0.510275075, 1e-9, "time")
	if r.Messages != 1200 || r.Bytes != 112500000 || r.Metrics["missed_deadlines"] != 0 {
		t.Errorf("got %+v", r)
	}
}

// The top of a tree of 96 hosts is now cabled otherwise than when these routes were written.
func TestReleasedTablesOutliveATreesCabling(t *testing.T) {
	r := e2e.Run(t, []string{"hosts=96"}, "fat-tree", released("tree-tables.yaml"))
	testkit.Near(t, r.Seconds, 0.00206144848, 0.01, "time")
	testkit.ErrorHas(t, errors.New(strings.Join(r.Warnings, "\n")), "give way to the machine's own")
}
