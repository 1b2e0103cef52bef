package calibrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// ncclTests returns what nccl-tests would print on a changed dgx-h100, with 2% of noise.
func ncclTests(t *testing.T, changes []string, op nccl.Op, ranks, nodes int) string {
	text := fmt.Sprintf("# Collective test starting: %s_perf\n# nThread 1 nGpus 1\n", op)
	for rank := range ranks {
		text += fmt.Sprintf("#  Rank %d Group 0 Pid 1 on n%d device 0 [0x01] NVIDIA H200\n", rank, rank*nodes/ranks)
	}
	text += "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
	noise := sim.Random(ranks)
	for bytes := 1024; bytes <= 4<<30; bytes *= 4 {
		workload := fmt.Sprintf("workload={kind: nccl-test, op: %s, size: %d B, ranks: %d, ranks_per_host: %d}", op, bytes, ranks, ranks/nodes)
		seconds := metrics(t, append(slices.Clip(changes), workload), "dgx-h100")["operation_s"] * (1 + 0.02*noise.Normal())
		rate := float64(bytes) / seconds / 1e9
		half := fmt.Sprintf("%.2f %.2f %.2f 0", seconds*1e6, rate, rate*op.BusFactor(ranks))
		text += fmt.Sprintf("%d %d float sum -1 %s %s\n", bytes, bytes/4, half, half)
	}
	return text
}

var slowerDGX = []string{
	"node_network=1600 Gb/s", "machine.scale_up.link.bandwidth=300 GB/s",
	"machine.nccl={startup: 9 us, step: 0.6 us, network_step: 12 us, channel_rate: 15 GB/s, nvls_efficiency: 0.8}",
}

func TestTheFitRecoversASimulatedGPUMachine(t *testing.T) {
	log := ncclTests(t, slowerDGX, nccl.AllGather, 2, 1) + ncclTests(t, slowerDGX, nccl.AllGather, 8, 1) +
		ncclTests(t, slowerDGX, nccl.AllReduce, 8, 1) + ncclTests(t, slowerDGX, nccl.AllReduce, 32, 4)
	path := testkit.Files(t, "job.log", log)
	_, result := fitTo(t, Request{Inputs: []string{"dgx-h100", path}})
	for key, want := range map[string]float64{
		"link.bandwidth": 25e9, "scale_up.link.bandwidth": 300e9, "nccl.startup": 9e-6, "nccl.step": 0.6e-6, "nccl.network_step": 12e-6,
		"nccl.channel_rate": 15e9, "nccl.nvls_efficiency": 0.8, "nccl.exchange_rate": 0,
	} {
		testkit.Near(t, fitted(result, key), want, 0.07, "%s", key)
	}

	// With no machine to start from, it predicts a call that was not timed.
	model, result := fitTo(t, Request{Inputs: []string{path}})
	const other = "workload={kind: nccl-test, op: reduce_scatter, size: 256 MiB, ranks: 64}"
	testkit.Near(t, metrics(t, []string{other}, model)["operation_s"], metrics(t, append(slowerDGX, other), "dgx-h100")["operation_s"], 0.05, "a larger call")
	for _, part := range []string{"include: [h200]", "reduces: true", "nccl.exchange_rate: it is not changed"} {
		if !strings.Contains(result.Model, part) {
			t.Errorf("want %q in\n%s", part, result.Model)
		}
	}
}

func TestASlowNetworkIsNotBlamedOnTheGPUsLinks(t *testing.T) {
	log := ncclTests(t, []string{"node_network=400 Gb/s", "machine.nccl.network_step=60 us"}, nccl.AllReduce, 16, 2)
	_, result := fitTo(t, Request{Inputs: []string{"dgx-h100", testkit.Files(t, "job.log", log)}})
	for key, want := range map[string]float64{"link.bandwidth": 6.25e9, "nccl.network_step": 60e-6, "scale_up.link.bandwidth": 0, "nccl.startup": 0} {
		testkit.Near(t, fitted(result, key), want, 0.05, "%s", key)
	}
}

func TestOSUBetweenGPUsGivesTheLinkThatItCrossed(t *testing.T) {
	for nodes, key := range map[string]string{"1": "scale_up.link.bandwidth", "2": "link.bandwidth"} {
		model, result := fitTo(t, Request{Inputs: []string{"testdata/osu-device.out"}, Nodes: []string{nodes}})
		checkWarnings(t, result, "MPI carried these messages", "h100 stands for it")
		got := metrics(t, []string{"workload={kind: nccl-test, op: sendrecv, size: 4 GiB, ranks: 2}"}, model)["bus_bandwidth"]
		if testkit.Near(t, got, 80e9, 0.02, "the rate on %s nodes", nodes); fitted(result, key) == 0 {
			t.Errorf("%s is not fitted", key)
		}
	}
}

func TestMoreGPUsThanTheMachineHasAreRefused(t *testing.T) {
	_, err := Run(t.Context(), Request{Inputs: []string{"alps", testkit.Files(t, "job.log", ncclTests(t, nil, nccl.AllReduce, 8, 1))}})
	testkit.ErrorHas(t, err, "job.log:12", "8 GPUs on a node, but the machine has 4")
}

func TestRealOutputOfNCCLTestsIsFitted(t *testing.T) {
	for file, request := range map[string]Request{
		"dgx-h100-all_reduce-n1-g8.txt":                    {},
		"h100-ib-five-n1-g4.txt":                           {},
		"aws-p5-h100-all_reduce-n2-g16-nccl2.22.txt":       {Inputs: []string{"dgx-h100"}},
		"aws-p4de-a100-all_reduce-n2-g16.txt":              {Inputs: []string{"dgx-a100"}, Nodes: []string{"2"}},
		"coreweave-a100-all_reduce-n16-g128-oldformat.txt": {Ranks: []string{"128"}, Nodes: []string{"16"}},
	} {
		request.Inputs = append(request.Inputs, testkit.Shared(t, "data/gpu/nccl/"+file))
		_, result := fitTo(t, request)
		for _, series := range result.Residuals {
			if series.Median > 0.2 {
				t.Errorf("%s: %s: %s", file, series.What, series.Errors())
			}
		}
	}
}
