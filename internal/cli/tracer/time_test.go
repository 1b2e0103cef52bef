//go:build linux

package tracer_test

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/cli/tracer"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// firstCore returns the number of a core that this process may use.
func firstCore(t *testing.T) string {
	return regexp.MustCompile(`Cpus_allowed_list:\s*(\d+)`).FindStringSubmatch(read(t, "/proc/self/status"))[1]
}

// Each way takes 0.1 s a step with a core for each thread. Here all ranks share one core, whatever the machine has.
func TestBlockedTimeIsKeptAndWaitingForACoreIsNot(t *testing.T) {
	const ranks, steps, seconds = 3, "2", 0.2
	program := openMPI.build(t, "blocked.c", "-fopenmp")
	t.Setenv("OMP_WAIT_POLICY", "passive")
	for way, blocked := range map[string]float64{
		"asleep": 1, "device": 1, "thread": 0, "parallel_threads": 0, "serial_threads": 0, "work_then_thread": 0, "thread_then_sleep": 0.5,
		"pool": 0, "child": 0, "shell": 0, "openmp": 0, "short_regions": 0, "openmp_then_sleep": 0.5, "calling_thread": 0, "polling_beside_thread": 0,
	} {
		t.Run(way, func(t *testing.T) {
			r, _ := trace(t, openMPI.run(t, ranks, "--bind-to", "none", need(t, "taskset"), "-c", firstCore(t), program, way, steps))
			testkit.Near(t, replay(t, r, "flow").Seconds, seconds, 0.2, "the time")
			faster := replay(t, r, "flow", "workload.speedup=2").Seconds
			testkit.Near(t, faster, seconds*(blocked+(1-blocked)/2), 0.3, "the time with cores twice as fast")
		})
	}
}

func TestMPIsOwnThreadsDoNotExplainABlockedRank(t *testing.T) {
	t.Setenv("MPIR_CVAR_ASYNC_PROGRESS", "1")
	r, _ := trace(t, mpich.run(t, 1, mpich.build(t, "blocked.c", "-fopenmp"), "device", "2"))
	testkit.Near(t, cutthrough.Check(load(t, r, "flow")).Trace.Blocked, 0.2, 0.2, "the time blocked")
}

// The message takes 0.1 s in the replay, as the computing does.
func TestATestBetweenPiecesOfWorkDoesNotWait(t *testing.T) {
	slow := []string{"machine.link.bandwidth=10kB/s"}
	warnsOfTests := func(r *cutthrough.Result) bool {
		return slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "tests that succeeded") })
	}
	underBoth(t, func(t *testing.T, m mpi) {
		program := m.build(t, "overlap.c")
		// In the last three, the sender first computes for 30 ms. In the last two, the receiver waits before it computes.
		for way, seconds := range map[string]float64{
			"always": 0.1, "until_done": 0.1, "no_wait": 0.1, "persistent": 0.1, "status": 0.1, "device": 0.13, "spin": 0.23, "nap": 0.23,
		} {
			r, _ := trace(t, m.run(t, 2, program, way))
			result := replay(t, r, "flow", slow...)
			testkit.Near(t, result.Seconds, seconds, 0.15, "%s: the time", way)
			if warnsOfTests(result) {
				t.Errorf("%s: %v", way, result.Warnings)
			}
			if way == "device" {
				testkit.Near(t, cutthrough.Check(load(t, r, "flow")).Trace.Blocked, 0.1, 0.2, "the time blocked between tests")
			}
		}
		r, _ := trace(t, m.run(t, 2, m.build(t, "overlap.F90")))
		testkit.Near(t, replay(t, r, "flow", slow...).Seconds, 0.1, 0.15, "the time of the Fortran")
	})
}

func TestThreadsDoNotSpinWhereRanksFillTheCores(t *testing.T) {
	for _, name := range []string{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"} {
		t.Setenv(name, "")
	}
	for _, c := range []struct {
		given, want string
		options     []string
	}{{"", "passive", nil}, {"active", "active", nil}, {"", "", []string{"-hosts", "localhost"}}} {
		t.Setenv("OMP_WAIT_POLICY", c.given)
		var out strings.Builder
		// Nothing is recorded, since the command calls no MPI.
		try(t, tracer.Options{Command: mpich.run(t, runtime.NumCPU(), append(c.options, "printenv", "OMP_WAIT_POLICY")...), Stdout: &out})
		if want := strings.Repeat(c.want+"\n", runtime.NumCPU()); out.String() != want {
			t.Errorf("%+v: the ranks got %q", c, &out)
		}
	}
}
