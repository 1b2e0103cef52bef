package calibrate

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/library"
)

func fitTo(t *testing.T, request Request) (path string, _ *Result) {
	t.Helper()
	result, err := Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Files(t, "fitted.yaml", result.Model), result
}

func load(t *testing.T, set []string, inputs ...string) *simulation.Simulation {
	t.Helper()
	s, err := simulation.Load(t.Context(), inputs, simulation.Options{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func metrics(t *testing.T, set []string, inputs ...string) map[string]float64 {
	t.Helper()
	result, err := load(t, set, inputs...).Run(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result.Metrics
}

func TestAKnownMachineIsRecoveredFromItsTimings(t *testing.T) {
	for _, known := range []struct{ latency, bandwidth, eager float64 }{{1e-6, 10e9, 16384}, {5e-6, 1.25e9, 12000}, {0.4e-6, 25e9, 8192}} {
		machine := testkit.Files(t, "known.yaml", fmt.Sprintf("{cutthrough: 1, network: flow, machine: {link: {latency: %g s, bandwidth: %.0f B/s}, "+
			"mpi: {eager_limit: %g B}, topology: {kind: star, hosts: 2}}}", known.latency, known.bandwidth, known.eager))
		var sizes, times []float64
		for size := 1.0; size < 8<<20; size = math.Ceil(size * 1.03) {
			sizes = append(sizes, size)
			times = append(times, metrics(t, []string{fmt.Sprintf("workload={kind: ping-pong, size: %.0f B}", size)}, machine)["one_way_s"])
		}
		for seed := range uint64(6) {
			rng, table := rand.New(rand.NewPCG(seed, 0)), "bytes,one_way_s\n"
			for i, seconds := range times {
				if seed > 0 {
					seconds *= 1 + 0.05*rng.NormFloat64()
				}
				if seed > 0 && rng.IntN(50) == 0 {
					seconds *= 2 + 20*rng.Float64()
				}
				table += fmt.Sprintf("%.0f,%g\n", sizes[i], seconds)
			}
			path, _ := fitTo(t, Request{Inputs: []string{testkit.Files(t, "timings.csv", table)}})
			m := load(t, nil, path).Model.Machine
			if m.MPI.EagerLimit == nil {
				t.Fatalf("%v, seed %d: no eager limit", known, seed)
			}
			got := []float64{m.Link.Latency.Seconds() / known.latency, float64(m.Link.Bandwidth) / known.bandwidth, float64(*m.MPI.EagerLimit) / known.eager}
			t.Logf("%v, seed %d: latency, bandwidth and eager limit are %.3f of the true ones", known, seed, got)
			for i, name := range []string{"latency", "bandwidth", "eager limit"} {
				testkit.Near(t, got[i], 1, 0.05, "%v, seed %d: the %s", known, seed, name)
			}
		}
	}
}

// The link passes 25 MB/s after a burst of 4 kB, with 20 us of latency. Above 48 KiB there is a handshake, and sends are buffered.
func TestALinkThatIsShapedInSoftwareIsRecovered(t *testing.T) {
	table := "call,bytes,seconds\n"
	for size := 8.0; size <= 2<<20; size = math.Round(size * 1.5) {
		wire, latency, late := size/25e6, 20e-6, 8e-6
		if size > 48<<10 {
			latency, late = 60e-6, wire
		}
		table += fmt.Sprintf("pingpong,%d,%g\nstream,%[1]d,%[3]g\nsend,%[1]d,%[4]g\nrecv,%[1]d,%[5]g\n",
			int(size), max(2*(latency+max(size-4000, 0)/25e6), wire), max(wire, 8e-6), 8e-6+size/1e9, late)
	}
	path, _ := fitTo(t, Request{Inputs: []string{testkit.Files(t, "timings.csv", table)}})
	m := load(t, nil, path).Model.Machine
	if m.MPI.Burst == nil || m.MPI.EagerLimit == nil || *m.MPI.EagerLimit > 48<<10 || *m.MPI.EagerLimit < 32<<10 || m.MPI.SendBuffer == nil {
		t.Fatalf("got %+v", m.MPI)
	}
	testkit.Near(t, float64(m.Link.Bandwidth), 25e6, 0.01, "the bandwidth")
	testkit.Near(t, float64(m.MPI.SendBuffer.PerByte), 1e-9, 0.02, "the copying")
	testkit.Near(t, float64(m.MPI.Burst.Size), 4000, 0.02, "the burst")
	testkit.Near(t, metrics(t, []string{"workload={kind: ping-pong, size: 8 kB}"}, path)["one_way_s"], 180e-6, 0.05, "8 kB one way")
}

func TestOneNodeOfAlaskaPredictsSixteen(t *testing.T) {
	var inputs []string
	for _, name := range []string{"alaska-ib-latency.out", "alaska-ib-bw.out", "alaska-single.HPL.out"} {
		inputs = append(inputs, testkit.Shared(t, "data/benchmark-output/"+name))
	}
	path, _ := fitTo(t, Request{Inputs: inputs})
	dat := testkit.Shared(t, "data/site-files/alaska-all.HPL.dat")
	slow := fmt.Sprint("machine.link.bandwidth=", load(t, nil, path).Model.Machine.Link.Bandwidth/100)
	predicted, slowed := metrics(t, nil, path, dat)["gflops"], metrics(t, []string{slow}, path, dat)["gflops"]
	t.Logf("%.0f Gflop/s, and %.0f with slow links", predicted, slowed)
	testkit.Near(t, predicted, 16091, 0.1, "HPL")
	if slowed > predicted/2 {
		t.Errorf("slow links give %g Gflop/s", slowed)
	}
}

func TestAJobsLogGivesWhatItsPartsDo(t *testing.T) {
	var paths, texts []string
	for _, name := range []string{"ib-latency", "ib-imb-pingpong", "ib-bw", "single.HPL"} {
		path := testkit.Shared(t, "data/benchmark-output/alaska-"+name+".out")
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		paths, texts = append(paths, path), append(texts, string(text))
	}
	values := func(inputs ...string) (all []string) {
		_, result := fitTo(t, Request{Inputs: inputs})
		for _, v := range result.Values {
			all = append(all, v.Key+" "+v.Value)
		}
		return all
	}
	for range 2 {
		if got, want := values(testkit.Files(t, "job.log", strings.Join(texts, ""))), values(paths...); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		slices.Reverse(texts)
	}
}

func TestANumberCutShortIsRefused(t *testing.T) {
	_, err := Run(t.Context(), Request{Inputs: []string{testkit.Files(t, "t.csv", "bytes,one_way_us\n0,2\n1024,3\n1048576,106.14\n2097152,19")}})
	testkit.ErrorHas(t, err, "t.csv:5", "cut short")
}

func TestSocketsGoToTheirOwnHosts(t *testing.T) {
	hosts := []string{"A", "B", "C"}
	if got := matchHosts([]string{"3", "1"}, hosts); !maps.Equal(got, map[string]string{"A": "1", "C": "3"}) {
		t.Errorf("by number: %v", got)
	}
	if got := matchHosts([]string{"c", "z"}, hosts); !maps.Equal(got, map[string]string{"C": "c"}) {
		t.Errorf("by name: %v", got)
	}
}

// commandIn returns the request of the manual's command that writes a file.
func commandIn(t *testing.T, manual, output string) (request Request) {
	for line := range strings.Lines(strings.ReplaceAll(manual, "\\\n", "")) {
		command, description, _ := strings.Cut(strings.TrimSpace(line), ` --set description=`)
		if words := strings.Fields(command); slices.Contains(words, output) && words[1] == "calibrate" {
			for _, word := range words[2 : len(words)-2] {
				if path, isShared := strings.CutPrefix(word, "../shared/"); isShared {
					word = testkit.Shared(t, path)
				}
				request.Inputs = append(request.Inputs, word)
			}
			request.Output, request.Set = output, []string{"description=" + strings.Trim(description, `"`)}
		}
	}
	return request
}

func TestTheBuiltInMachinesAreWhatTheManualsCommandsFit(t *testing.T) {
	t.Chdir(testkit.Root())
	manual, err := os.ReadFile("docs/guides/calibrating.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"dahu", "archer2"} {
		_, result := fitTo(t, commandIn(t, string(manual), "library/"+name+".yaml"))
		if builtIn, _ := library.Read(name); result.Model != string(builtIn) {
			t.Errorf("library/%s.yaml is stale: run its command in docs/guides/calibrating.md", name)
		}
	}
}
