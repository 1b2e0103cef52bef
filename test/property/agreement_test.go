package property

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// uncontended holds workloads in which no two messages want a link at once.
var uncontended = []string{
	"{kind: ping-pong, size: 8 B}",
	"{kind: ping-pong, size: 20 kB, placement: [n0, n3]}",
	"{kind: ping-pong, size: 3 kB, ranks_per_host: 2}",
	"{kind: collective, op: scan, algorithm: linear, size: 5 kB, ranks: 4, ranks_per_host: 1}",
	"{kind: collective, op: scan, algorithm: linear, size: 200 B, ranks: 8}",
	"{kind: pipeline, blocks: 2, stages: [{name: a, hosts: n0, source: {every: 1 s, size: 9 kB}}, {name: b, from: a, hosts: n3, rate: 1 GB/s}]}",
	"{kind: traffic, pattern: neighbour, size: 1 kB, load: 0.0001, measure: 50 ms}",
}

// choosesAtRandom matches the settings with which each packet has a route of its own, and a flow only one.
var choosesAtRandom = regexp.MustCompile(`routing=(random|adaptive|valiant|ugal)`)

// TestLevelsAgreeWithoutContention gives an extreme value to each key of a machine that all of the levels honour.
func TestLevelsAgreeWithoutContention(t *testing.T) {
	for _, m := range machines {
		if strings.Contains(m.keys, "loggp") {
			continue
		}
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			for _, workload := range uncontended {
				s, err := simulation.Load(t.Context(), []string{testkit.Files(t, "m.yaml", m.text())}, simulation.Options{Set: []string{"workload=" + workload}})
				if err != nil {
					continue // The machine's hosts cannot hold it.
				}
				compareLevels(t, s, workload)
				s.WalkKeys(func(key *config.Key) bool {
					if key.Path[0] == "machine" && m.varies.MatchString(key.Name()) && isDrawn(model.PacketLevel, workload, key.Name()) {
						for _, value := range extremes(key) {
							if setting := settingOf(key, value); !choosesAtRandom.MatchString(setting) {
								compareLevels(t, s, workload, setting)
							}
						}
					}
					return true
				})
			}
		})
	}
}

func compareLevels(t *testing.T, s *simulation.Simulation, workload string, settings ...string) {
	var figures []float64
	for _, level := range []string{model.PacketLevel, model.FlowLevel, model.LogGPLevel} {
		r, err := s.RunWith(t.Context(), append(settings, "network="+level)...)
		if err != nil || len(r.Warnings.Ignored) > 0 || r.Metrics["accepted_load"] < 0.9*r.Metrics["offered_load"] {
			return
		}
		figure := s.Value(r)
		if latency, ok := r.Metrics["max_latency_s"]; ok {
			figure = latency
		}
		figures = append(figures, figure)
	}
	if slices.Max(figures) > 1.02*slices.Min(figures) {
		t.Errorf("%s with %v: the packet, flow and loggp levels give %.4g", workload, settings, figures)
	}
}

func TestAnUntaperedTreeCarriesAnyShiftAtFullRate(t *testing.T) {
	const shift = `workload={kind: script, source: "def main(rank, ranks): sendrecv((rank + %[1]d) %% ranks, 500 * kB, (rank - %[1]d) %% ranks)"}`
	for _, c := range []struct{ radix, leaves int }{{4, 11}, {5, 7}, {6, 23}, {8, 9}, {10, 13}, {12, 5}, {24, 7}, {36, 11}, {40, 12}, {48, 10}, {64, 3}} {
		hosts := c.radix / 2 * c.leaves
		for _, places := range []int{1, c.radix / 2, c.radix + 1, hosts / 3, hosts / 2, hosts - c.radix} {
			for _, level := range []string{model.FlowLevel, model.PacketLevel} {
				r := e2e.Run(t, []string{"network=" + level, fmt.Sprint("hosts=", hosts), fmt.Sprint("machine.topology.radix=", c.radix), "machine.mpi={}", fmt.Sprintf(shift, places)}, "fat-tree")
				testkit.Near(t, r.Seconds, 40e-6, 0.04, "a shift of %d over %d leaves of radix %d, at the %s level", places, c.leaves, c.radix, level)
			}
		}
	}
}

// step returns by what factor two times differ.
func step(a, b float64) float64 { return math.Max(a, b) / math.Min(a, b) }

// runsAround runs a collective of some size, and of one byte more.
func runsAround(t *testing.T, size int64, keys string, set []string, machine string) (before, after *cutthrough.Result) {
	run := func(size int64) *cutthrough.Result {
		return e2e.Run(t, append(set, "network=flow", fmt.Sprintf("workload={kind: collective, size: %d B, %s}", size, keys)), machine)
	}
	return run(size), run(size + 1)
}

// TestOneMoreByteChangesLittle tries every algorithm at the sizes where faults hide. The only thresholds that the model
// states are the MTU, beyond which there is a further header, and the eager limit, beyond which there are handshakes.
func TestOneMoreByteChangesLittle(t *testing.T) {
	const eagerLimit = 256 << 10
	machine := []string{"hosts=12", "machine.nic.header=8B", "machine.topology.radix=24"}
	for op := collective.Bcast; op <= collective.Alltoall; op++ {
		if op == collective.Allgatherv {
			continue
		}
		for _, algorithm := range model.Algorithms(op.String()) {
			keys := fmt.Sprintf("op: %s, algorithm: %s", op, algorithm)
			for _, size := range []int64{255, 256, 1023, 4095, 4096, 16384, 65535, 1 << 20} {
				if before, after := runsAround(t, size, keys, append(machine, "machine.mpi.eager_limit=null"), "fat-tree"); step(before.Seconds, after.Seconds) > 1.02 {
					t.Errorf("%s: %d B take %.4g s, and one more %.4g s", keys, size, before.Seconds, after.Seconds)
				}
			}
			// Handshakes cost under a microsecond, beside 20 us for each message. They also let copies and arithmetic overlap less.
			if before, after := runsAround(t, eagerLimit, keys, append(machine, "machine.mpi.eager_limit=256KiB"), "fat-tree"); step(before.Seconds, after.Seconds) > 1.25 {
				t.Errorf("%s: the eager limit takes %.4g s, and one byte more %.4g s", keys, before.Seconds, after.Seconds)
			}
		}
	}
}

// TestACalibratedTableHasNoSteps tries the edge of each row, on the ranks that were timed.
func TestACalibratedTableHasNoSteps(t *testing.T) {
	s, err := simulation.Load(t.Context(), []string{"archer2"}, simulation.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, op := range []string{"allgather", "allreduce", "alltoall"} {
		t.Run(op, func(t *testing.T) {
			t.Parallel()
			sizes := []int64{22, 256, 4096}
			for _, row := range *s.Model.Machine.MPI.Collectives.Of(op) {
				if row.Size != nil {
					sizes = append(sizes, int64(*row.Size))
				}
			}
			for _, size := range sizes {
				for _, ranks := range []int{128, 256} {
					below, above := runsAround(t, size, fmt.Sprintf("op: %s, ranks: %d", op, ranks), nil, "archer2")
					if before, after := below.Metrics["mean_s"], above.Metrics["mean_s"]; step(before, after) > 1.25 {
						t.Errorf("on %d ranks, %d B take %.4g s, and one more %.4g s", ranks, size, before, after)
					}
				}
			}
		})
	}
}

// TestOneMoreHostChangesLittle holds the time of each round of a pairwise alltoall, which is a shift, as a tree grows
// through part-filled leaves and pods, and gains a level.
func TestOneMoreHostChangesLittle(t *testing.T) {
	for _, radix := range []int{6, 10} {
		before := 0.0
		for hosts := 2; hosts <= 7*radix; hosts++ {
			r := e2e.Run(t, []string{"network=flow", fmt.Sprint("hosts=", hosts), fmt.Sprint("machine.topology.radix=", radix),
				"workload={kind: collective, op: alltoall, algorithm: pairwise, size: 1 MiB}"}, "fat-tree")
			round := r.Seconds / float64(hosts-1)
			if before != 0 && step(before, round) > 1.02 {
				t.Errorf("radix %d: a round takes %.4g s on %d hosts, and %.4g s on one fewer", radix, round, hosts, before)
			}
			before = round
		}
	}
}
