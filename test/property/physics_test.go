package property

import (
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/models"
)

// A demand is the least work that a kind's sample has to do, worked out by hand: its flops, and its bytes to or from memory.
type demand struct{ flops, bytes float64 }

// A kind that is not listed is held only to the bytes of its messages.
var demands = map[string]demand{
	"cg":          {12 * 12 * 12 * (2*7 + 10), 12 * 12 * 12 * (12*7 + 11*8)},
	"collective":  {7 * 300 / 8, 7 * 300},
	"dgemm":       {2 * 600 * 500 * 256, 8 * (600*256 + 256*500 + 600*500)},
	"lu":          {2.0 / 3 * 300 * 300 * 300, 8 * 300 * 300},
	"fft":         {5 * 128 * 7, 2 * 16 * 128},
	"hpl":         {2.0 / 3 * 24 * 24 * 24, 0},
	"jobs":        {4000, 0},
	"monte-carlo": {8 * 5000, 0},
	"nbody":       {24 * 2 * 18, 24 * 7 * 8},
	"recording":   {7, 7 * 8},
	"script":      {28000, 8000},
	"stream":      {300, 300 * 8},
	"stream-md":   {200, 0},
	"halo":        {8000, 0},
	"trace":       {8000, 0},
}

// A bottleneck is a machine one of whose parts is slow, and the least time that this part needs for a run.
type bottleneck struct {
	machine
	least func(m *model.Machine, d demand, r *simulation.Result) float64
}

const (
	spreadOut = "ranks_per_host: 1, nic: {mtu: 256 B}, mpi: {between_hosts: [{}], beside_compute: {}}, topology: {kind: star, hosts: 8}, "
	fastLink  = "link: {bandwidth: 1 GB/s}, "
)

var bottlenecks = []bottleneck{
	{machine{"links", spreadOut + "node: {speed: 1 Gflop/s}, link: {bandwidth: 1 MB/s}", regexp.MustCompile(`^machine\.(link|nic|mpi|switch)\.`)},
		func(m *model.Machine, _ demand, r *simulation.Result) float64 {
			return float64(r.Bytes) / (8 * float64(m.Link.Bandwidth))
		}},
	{machine{"buses", strings.Replace(spreadOut, "256 B", "256 B, bus: {bandwidth: 1 MB/s}", 1) + fastLink + "node: {speed: 1 Gflop/s}", regexp.MustCompile(`^machine\.nic\.`)},
		func(m *model.Machine, _ demand, r *simulation.Result) float64 {
			return 2 * float64(r.Bytes) / (8 * float64(m.NIC.Bus.Bandwidth))
		}},
	{machine{"a host's memory", fastLink + "topology: {kind: star, hosts: 1}, mpi: {within_host: [{}]}, node: {cores: 8, speed: 1 Gflop/s, cache: 1 kB, memory_bandwidth: 1 MB/s}",
		regexp.MustCompile(`^machine\.(loopback|mpi\.within_host|node\.(dgemm|core_memory|memory))`)},
		func(m *model.Machine, d demand, r *simulation.Result) float64 {
			return max(float64(r.Bytes), d.bytes) / float64(m.Node.MemoryBandwidth)
		}},
	{machine{"a core's memory", spreadOut + fastLink + "node: {speed: 1 Gflop/s, cache: 1 kB, memory_bandwidth: 1 GB/s, core_memory_bandwidth: 1 MB/s}",
		regexp.MustCompile(`^machine\.node\.(dgemm|core_memory|memory)`)},
		func(m *model.Machine, d demand, r *simulation.Result) float64 {
			return d.bytes / (float64(len(r.Ends)) * float64(m.Node.CoreMemoryBandwidth))
		}},
	{machine{"cores", spreadOut + fastLink + "nodes: {n0: {}}, node: {cores: 2, sockets: 2, speed: 1 Mflop/s}", regexp.MustCompile(`^machine\.(nodes?|linear_algebra)\.`)},
		func(m *model.Machine, d demand, r *simulation.Result) float64 {
			change := m.Nodes[0].Value
			fastest := float64(max(m.Node.Speed, change.Speed, m.Node.DGEMM.Speed)) / m.Node.Slowdown / slices.Min(append(change.Slowdown, 1))
			// A draw is at most six standard deviations from the mean.
			fastest /= (1 - 6*m.Node.Spread) * (1 - 6*m.Node.Variation)
			return d.flops / (float64(len(r.Ends)*m.Node.Cores) * fastest)
		}},
}

// TestNoRunBeatsPhysics holds each kind's time, at each level, to what its slowest part needs. It does so too with an
// extreme value of each key of that part.
func TestNoRunBeatsPhysics(t *testing.T) {
	for _, kind := range slices.Sorted(maps.Keys(simulation.WorkloadKinds())) {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			workload, err := models.Sample(t.TempDir(), kind)
			if err != nil {
				t.Fatal(err)
			}
			for _, b := range bottlenecks {
				for _, level := range simulation.LevelNames() {
					s, err := simulation.Load(t.Context(), []string{testkit.Files(t, "m.yaml", b.text()), workload}, simulation.Options{Network: level, Set: b.set(kind)})
					if errors.Is(err, cutthrough.ErrInput) && b.name == "a host's memory" {
						continue // The sample names several hosts.
					} else if err != nil {
						t.Fatal(err)
					}
					b.check(t, s, demands[kind])
					s.WalkKeys(func(key *config.Key) bool {
						// The byte level is slow, and a link that is shared by nothing limits no sum, on purpose.
						if b.varies.MatchString(key.Name()) && level != model.ByteLevel && !strings.HasSuffix(key.Name(), ".sharing") && isDrawn(level, t.Name(), key.Name()) {
							for _, value := range extremes(key) {
								b.check(t, s, demands[kind], settingOf(key, value))
							}
						}
						return true
					})
				}
			}
		})
	}
}

func (b bottleneck) check(t *testing.T, s *simulation.Simulation, d demand, settings ...string) {
	changed, err := s.With(t.Context(), settings)
	if err != nil {
		return
	}
	r, err := changed.Run(t.Context(), nil, nil)
	if err != nil {
		if settings == nil {
			t.Errorf("%s, %s level: %v", b.name, s.Model.Network, err)
		}
		return
	}
	if least := b.least(&changed.Model.Machine, d, r); r.Time.Seconds() < least*(1-1e-6) {
		t.Errorf("%s, %s level, %v: the run takes %s, and cannot take under %g s", b.name, s.Model.Network, settings, r.Time, least)
	}
	for name, value := range r.Metrics {
		isShare := strings.HasSuffix(name, "efficiency") || strings.HasSuffix(name, "utilisation")
		if isShare && value > 1+1e-6 || math.IsNaN(value) {
			t.Errorf("%s, %s level, %v: %s is %g", b.name, s.Model.Network, settings, name, value)
		}
	}
}

// set gives traffic enough time to create messages on a slow link, and keeps the messages of GPUs off the links inside a host.
func (b bottleneck) set(kind string) []string {
	if kind == "traffic" && b.name == "links" {
		return []string{"workload.measure=1ms"}
	}
	if models.NeedsGPUs(kind) {
		return []string{"workload.ranks_per_host=1"}
	}
	return nil
}
