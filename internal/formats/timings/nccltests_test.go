package timings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const (
	newHeader    = "#   size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n#    (B)  (elements)  (us) (GB/s) (GB/s)\n"
	oldHeader    = "#   size  count  type  redop  time  algbw  busbw  error  time  algbw  busbw  error\n"
	sumOfFour    = "1000000 250000 float sum -1 50.00 20.00 30.00 0 51.00 19.61 29.41 0\n"
	oldSumOfFour = "1000000 250000 float sum 50.00 20.00 30.00 5e-07 51.00 19.61 29.41 7e-07\n"
)

func named(call string) string { return "# Collective test starting: " + call + "_perf\n" }

func ranks(count, nodes int) string {
	text := "# nThread 1 nGpus 1 minBytes 8\n#\n# Using devices\n"
	for rank := range count {
		text += fmt.Sprintf("#  Rank %2d Group  0 Pid 1000 on node%d device  0 [0x07] Some GPU\n", rank, rank*nodes/count)
	}
	return text
}

// readOnGPUs returns the timings as text, and the first reason for passing any over.
func readOnGPUs(t *testing.T, text string) (all string, reason error) {
	t.Helper()
	var s Set
	if err := s.Read([]byte(text), "t.out", new(diag.Warnings)); err != nil || !AreIn([]byte(text)) || s.Timings != nil {
		t.Fatalf("%q gave %v, %v", text, s.Timings, err)
	}
	for _, timing := range s.OnGPUs {
		all += fmt.Sprintf("%s %d/%d %d:%.4g;", timing.Call, timing.Ranks, timing.Nodes, timing.Bytes, timing.Seconds*1e6)
	}
	if s.Unusable != nil {
		reason = s.Unusable[0]
	}
	return all, reason
}

func TestTheCollectiveOfAnUnnamedTableIsInferred(t *testing.T) {
	row := func(count int, cells string, bus float64, inPlace string) string {
		return fmt.Sprintf("1000000 %d float %s 50.00 20.00 %.2f 0 50.00 20.00 %.2[3]f %s\n", count, cells, bus, inPlace)
	}
	const withoutRedop = "# size count type time algbw busbw error time algbw busbw error\n"
	for text, want := range map[string]string{
		ranks(4, 2) + newHeader + sumOfFour:                          "all_reduce 4/2",
		ranks(4, 1) + oldHeader + oldSumOfFour:                       "all_reduce 4/1",
		newHeader + sumOfFour:                                        "all_reduce 4/0",
		ranks(3, 1) + newHeader + sumOfFour:                          "all_reduce 4/0", // The list was cut short.
		newHeader + row(250000, "sum -1", 39.92, "0"):                "all_reduce 0/0",
		ranks(2, 1) + newHeader + row(250000, "sum -1", 20, "0"):     "all_reduce 2/1",
		ranks(2, 1) + newHeader + row(250000, "sum -1", 20, "N/A"):   "sendrecv 2/1",
		ranks(4, 1) + newHeader + row(62500, "sum -1", 15, "0"):      "reduce_scatter 4/1",
		ranks(4, 1) + newHeader + row(62500, "none -1", 15, "0"):     "all_gather 4/1",
		ranks(4, 1) + withoutRedop + row(62500, "", 15, "0e+00"):     "all_gather 4/1",
		ranks(4, 1) + oldHeader + row(62500, "", 15, "N/A"):          "alltoall 4/1",
		ranks(4, 1) + newHeader + row(250000, "none 0", 20, "0"):     "broadcast 4/1",
		ranks(4, 1) + newHeader + row(250000, "sum 0", 20, "0"):      "reduce 4/1",
		ranks(2000, 2) + newHeader + row(125, "none -1", 19.99, "0"): "all_gather 2000/2",
	} {
		if got, reason := readOnGPUs(t, text); got != want+" 1000000:50;" || reason != nil {
			t.Errorf("want %s, got %s, %v", want, got, reason)
		}
	}
}

func TestEachTestInALogHasItsOwnRanks(t *testing.T) {
	const exchange = "1000000 125000 float none -1 100.0 10.00 5.00 N/A 100.0 10.00 5.00 N/A\n"
	text := named("all_reduce") + ranks(4, 2) + newHeader + "0 0 float sum -1 9.00 0.00 0.00 0 9.00 0.00 0.00 0\nnode0:7:7 [0] NCCL INFO Connected all rings\n" + sumOfFour +
		"# Out of bounds values : 0 OK\n" + named("alltoall") + ranks(2, 1) + newHeader + exchange
	for _, label := range []string{"", "0: ", "[1,0]<stdout>:"} {
		labelled := label + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+label) + "\n"
		if got, reason := readOnGPUs(t, labelled); got != "all_reduce 4/2 1000000:50;alltoall 2/1 1000000:100;" || reason != nil {
			t.Errorf("with %q got %s, %v", label, got, reason)
		}
	}
}

func TestDoubtfulTablesOfNCCLTestsArePassedOver(t *testing.T) {
	for text, want := range map[string]string{
		newHeader + "1000000 62500 float none -1 50.00 20.00 15.00 N/A 50.00 20.00 15.00 N/A\n": "may be all_gather or alltoall",
		newHeader + "1000000 62500 float none 0 50.00 20.00 15.00 0 50.00 20.00 15.00 0\n":      "of gather or scatter, is not one",
		named("hypercube") + newHeader + sumOfFour:                                              "of hypercube, is not one",
		named("all_reduce") + ranks(4, 1) + "node0: Test NCCL failure\n":                        "t.out:1: no table follows",
		newHeader + sumOfFour[:33] + "\n":                                                       "t.out:3: this line has 6 values",
		newHeader + strings.Replace(sumOfFour, "30.00 0", "30.00 288", 1):                       "the check of the data failed",
		oldHeader + oldSumOfFour + "# Out of bounds values : 2 FAILED\n":                        "the check of the data failed",
		newHeader + strings.Replace(sumOfFour, "50.00", "0.050", 1):                             "algbw is not the size over the time",
		strings.Replace(ranks(4, 1), "3 Group  0", "3 Group  1", 1) + newHeader + sumOfFour:     "split into groups",
	} {
		got, reason := readOnGPUs(t, text)
		if testkit.ErrorHas(t, reason, want); got != "" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestOSUsTimingsBetweenGPUsAreKeptApart(t *testing.T) {
	const onDevices = " Test v7.2\n# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n1000 8.00\n"
	for title, want := range map[string]string{
		"MPI-CUDA Latency": "one_way 0/0 1000:8;", "MPI-ROCM Bandwidth": "stream 0/0 1000:125;", "NCCL-CUDA Allgather Latency": "all_gather 0/0 1000:8;",
		"MPI-CUDA Allreduce Latency": "", "NCCL-CUDA Reduce_scatter Latency": "",
	} {
		if got, reason := readOnGPUs(t, "# OSU "+title+onDevices); got != want || (reason == nil) == (want == "") {
			t.Errorf("%s gave %s, %v", title, got, reason)
		}
	}
}
