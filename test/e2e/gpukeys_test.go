package e2e

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// The small models of TestEveryKeyMatters do not reach these keys.
func TestTheKeysOfLargeGPURunsActInTheirDirection(t *testing.T) {
	const peak = "machine.node.accelerator.gpu.peak."
	product := func(precision string) []string {
		return []string{"workload={kind: dgemm, m: 8192, n: 8192, k: 8192, precision: " + precision + "}"}
	}
	call := func(nodes, keys string) []string {
		return []string{"nodes=" + nodes, "workload={kind: nccl-test, " + keys + "}"}
	}
	step := func(keys string) []string { return []string{trainingOf(smallModel, "global_batch: 64, "+keys)} }
	for _, c := range []struct {
		machine string
		base    []string
		slower  string
	}{
		{"dgx-b200", product("fp32"), peak + "fp32=10 Tflop/s"},
		{"dgx-b200", product("tf32"), peak + "tf32=10 Tflop/s"},
		{"dgx-b200", product("fp8"), peak + "fp8=10 Tflop/s"},
		{"dgx-b200", product("mxfp8"), peak + "mxfp8=10 Tflop/s"},
		{"dgx-b200", product("nvfp4"), peak + "nvfp4=10 Tflop/s"},
		{"dgx-h100", call("1", "op: all_reduce, size: 1 GiB"), "machine.scale_up.reduces=false"},
		{"dgx-h100", call("1", "op: all_reduce, size: 1 GiB"), "machine.nccl.nvls_efficiency=0.4"},
		{"dgx-h100", call("2", "op: all_gather, size: 16 MiB"), "machine.nccl.ll128_over_network=false"},
		{"dgx-h100", append(call("64", "op: alltoall, size: 1 GiB"), "machine.topology.taper=4"), "machine.nccl.pxn=false"},
		{"frontier", []string{"workload={kind: nccl-test, ranks: 256, op: alltoall, size: 1 GiB}"}, "machine.topology.spreads=false"},
		{"dgx-h100", step("recompute: full"), "workload.tuning.checkpoint=5 ms"},
		{"dgx-h100", step("tp: 8, micro_batch: 8, software: nemo, sequence_parallel: true, tp_overlap: true"), "workload.tp_overlap=false"},
	} {
		before, after := e2e.Run(t, c.base, c.machine).Seconds, e2e.Run(t, append(c.base, c.slower), c.machine).Seconds
		if after < 1.01*before {
			t.Errorf("%s with %v takes %g s, and %g s with %s", c.machine, c.base, before, after, c.slower)
		}
	}
}
