package timings

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// read returns the timings of a text, and the reasons for what it refuses or passes over.
func read(text string) (string, error) {
	var s Set
	err := s.Read([]byte(text+"\n"), "t.csv", new(diag.Warnings))
	for _, reason := range s.Unusable {
		err = errors.Join(err, reason)
	}
	all := ""
	for _, timing := range s.Timings {
		all += fmt.Sprintf("%d:%.7g ", timing.Bytes, timing.Seconds*1e6)
	}
	return all, err
}

func TestThousandsAndDecimalsAreToldApart(t *testing.T) {
	for _, text := range []string{
		"bytes,one_way_us\n1024,1.125\n8000,1234",
		"bytes;one_way_us\n1024;1,125\n8000;1234",
		"bytes;one_way_us\n1.024;1,125\n8.000;1.234",
		"bytes;one_way_us\n1024;1,125\n8.000;1.234,00",
		"bytes;one_way_us\n1024;1.1250\n8000;1234",
		"bytes;one_way_us\n1 024;1,125\n8 000;1 234",
		"bytes;one_way_us\n1'024;1.1250\n8'000;1'234.0",
		"bytes\tone_way_us\n1,024\t1.125\n8,000\t1,234",
		"Bytes,One way (us)\n\"1,024\",1.125\nBytes,One way (us)\n\"8,000\",\"1,234\"",
		"bytes,one_way_us\n1024.000,1.125\n8000.000,1234.000",
		"# OSU MPI Latency Test\nbytes,one_way_us,note\n1024,1.125,\"two\nlines\"\n8000,1234,\nTotal,1235.125,",
		"# OSU MPI Latency Test\n1.024 1,1250\n8.000 1.234,0000",
	} {
		if got, err := read(text); got != "1024:1.125 8000:1234 " || err != nil {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
}

func TestDoubtfulNumbersAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"bytes;one_way_ns\n8;1.234":             `t.csv:2: "1.234" has a mark that may be a decimal point or separate thousands`,
		"bytes\tone_way_ns\n8\t1,234":           "separate thousands",
		"bytes,one_way_us\n1.024,2.5":           "separate thousands",
		"bytes;one_way_us\n8;1.50\n10.000;2.50": "separate thousands",
		"bytes,one_way_us\n1.5,2.5":             "not a whole number",
		"bytes,one_way_us,bytes\n1,2,3":         "two columns called bytes",
		"bytes,one_way_us\n8,NaN":               "not a number",
		"# OSU MPI Latency Test\n1 1.0\n2 -nan": "not a number",
		"# OSU MPI Latency Test\n1 1.0\n2 -1.0": "not a number",
		"# OSU MPI Bandwidth Test\n0 1.0":       "no bandwidth",
	} {
		_, err := read(text)
		testkit.ErrorHas(t, err, want)
	}
}

const (
	osuLatency = "# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n# Size  Avg Latency(us)\n8 1.50\n1024 2.50\n"
	pingPong   = "# Benchmarking PingPong\n# #processes = 2\n #bytes #repetitions t[usec] Mbytes/sec\n 8 1000 1.50 5.33\n 1024 1000 2.50 409.60\n"
	both       = "8:1.5 1024:2.5 "
)

func TestLabelsOfLaunchersAreRemoved(t *testing.T) {
	for _, label := range []string{"0: ", "  0: ", "[0] ", "[1,0]<stdout>:", "[prterun-n1-77@1,0]<stdout>: ", "Tue Dec  9 23:56:55 2025[1,0]<stdout>:", "n001: ", "2026-03-01T09:30:00.5Z "} {
		for _, text := range []string{osuLatency, pingPong} {
			labelled := label + strings.ReplaceAll(text, "\n", "\n1: 4 4.00\n"+label)
			if got, err := read(labelled); got != both || err != nil {
				t.Errorf("%q gave %s, %v", labelled, got, err)
			}
		}
	}
}

func TestEveryUsableTableIsUsedAndTheRestAreNamed(t *testing.T) {
	const rows = "8 7.00\n1024 9.00\n"
	for _, c := range [][3]string{
		{"# OSU MPI-CUDA Latency Test\n# Send Buffer on HOST (H) and Receive Buffer on HOST (H)\n" + rows, "8:7 1024:9 "},
		{"# OSU MPI All-to-Allv Personalized Exchange Latency Test\n" + rows, "8:7 1024:9 "},
		{"# OSU MPI Barrier Latency Test\n# Avg Latency(us)\n 3.25\n1700000000\n", "0:3.25 "},
		{"# OSU MPI Multiple Bandwidth / Message Rate Test\n# [ pairs: 1 ] [ window size: 64 ]\n8 16.00 2000000.00\n", "8:0.5 "},
		{"# OSU MPI Latency Test\n8 7.00\n[n1:7] 1 more process has sent help\n1024 9.00\n# Datatype: MPI_INT.\n8 8.00\n", "8:7 1024:9 8:8 "},
		{"# Intel(R) MPI Benchmarks 2021.9, MPI-1 part (GPU)\n# IMB-MPI1-GPU -mem_alloc_type cpu\n" + pingPong, both},
		{"# OSU MPI Multiple Bandwidth / Message Rate Test\n# [ pairs: 4 ] [ window size: 64 ]\n" + rows, "", ":6: OSU's MPI Multiple Bandwidth"},
		{"# OSU MPI-ROCM Latency Test\n# Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)\n" + rows, "", "on GPUs"},
		{"# OSU MPI-CUDA Allreduce Latency Test\n" + rows, "", "on GPUs"},
		{"# OSU MPI_Put Latency Test\n" + rows, "", ":6: OSU's MPI_Put Latency test is not one"},
		{"# OSU OpenSHMEM Broadcast Latency Test\n" + rows, "", ":6: OSU's OpenSHMEM"},
		{"# OSU MPI Non-blocking Allreduce Latency Test\n" + rows, "", "not one that can be fitted"},
		{"# OMB Python MPI Latency Test\n# Size (B) Latency (us)\n" + rows, "", ":8: the table that begins here has no title"},
		{"# OSU MPI Bandwidth Test\nsrun: error: n2: task 1: Killed\n", "", ":6: no timing follows"},
		{"2048 3slurmstepd: error: CANCELLED\n", "", `:6: "3slurmstepd:" is not a number`},
		{"2048 3.\n", "", ":6: this value has fewer decimals"},
		{"# Intel(R) MPI Benchmarks 2021.9, MPI-1 part (GPU)\n" + pingPong, "", ":7: IMB's PingPong timed buffers on GPUs"},
		{"# Intel(R) MPI Benchmarks\n# Maximum message length in bytes: 4096\n" + pingPong, both, ":12: the sizes from here to 4096 B are missing"},
		{strings.Replace(pingPong, "= 2", "= 64", 1), "", "64 ranks"},
		{strings.Replace(pingPong, "PingPong", "Multi-PingPong", 1), "", "Multi-PingPong is not a test"},
		{pingPong + " 2048 out-of-mem.; needed X= 1.001 GB\n 4096 out-of-mem.; needed X= 2.001 GB\n", both, ":11: IMB reached its memory limit, and did not time this size, in 2 rows"},
		{pingPong + " 2048 1000 3\n", both, ":11: this line has 3 values for 4 columns"},
		{"# Benchmarking Bcast\n#bytes #repetitions t_avg[usec] defects\n8 1000 7.00 0.00\n16 1000 7.00 1.00\n", "8:7 ", ":9: IMB's check of the data failed"},
	} {
		got, err := read(osuLatency + c[0])
		if got != both+c[1] || c[2] == "" && err != nil {
			t.Errorf("%q gave %s, %v", c[0], got, err)
		}
		if c[2] != "" {
			testkit.ErrorHas(t, err, c[2])
		}
	}
}

func TestRowsOfAnUnknownCallArePassedOver(t *testing.T) {
	got, err := read("call,bytes,time_us\none_way,8,1.5\nscan,8,3\nMPI_Allgatherv,1024,2.5")
	testkit.ErrorHas(t, err, `t.csv:3: the rows of the unknown call "scan"`)
	if got != both {
		t.Errorf("got %s", got)
	}
}
