package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// On these machines a message takes 2 us and 1 us for each kB, and 1,000 flops take 1 us. The platform adds 16 B.
const (
	plainMachine = `{cutthrough: 1, machine: {node: {speed: 1 Gflop/s}, link: {bandwidth: 1 GB/s, latency: 1 us},
		nic: {mtu: 1 kB}, mpi: {eager_limit: 10 kB}, topology: {kind: star, hosts: auto}}}`
	platform = `<platform version="4.1"><config><prop id="network/model" value="CM02"/>
		<prop id="network/TCP-gamma" value="0"/><prop id="network/crosstraffic" value="0"/></config>
		<cluster id="c" prefix="n" suffix="" radical="0-7" speed="1Gf" bw="1GBps" lat="1us"/></platform>`
)

// replay runs a trace whose ranks are separated by "|", and their lines by ";".
func replay(t *testing.T, machine, ranks string, set ...string) (*cutthrough.Result, error) {
	files := []string{"index.txt", ""}
	for rank, lines := range strings.Split(ranks, "|") {
		name, text := fmt.Sprintf("rank%d.txt", rank), ""
		for line := range strings.SplitSeq(lines, ";") {
			text += fmt.Sprintf("%d %s\n", rank, strings.TrimSpace(line))
		}
		files[1] += name + "\n"
		files = append(files, name, text)
	}
	return e2e.Try(t, set, testkit.Files(t, "machine", machine), testkit.Files(t, files...))
}

func TestTimesOfSmallPrograms(t *testing.T) {
	sockets := []string{"machine.mpi.send_buffer={size: 1 MB}"}
	for _, c := range []struct {
		name, machine, ranks string
		set                  []string
		microseconds         []float64
		warning              string
	}{
		{name: "an eager send ends at once, and travels before its receive",
			ranks: "send 1 0 1000 | compute 9000; recv 0 0 1000", microseconds: []float64{0, 9}},
		{name: "a rendezvous waits for the receive, then for the reply",
			ranks: "send 1 0 20000 | compute 9000; recv 0 0 20000", microseconds: []float64{31, 33}},
		{name: "a send that fits the buffer ends once it is copied, after the reply", set: []string{"machine.mpi.send_buffer={size: 20 kB, call: 1 us, per_byte: 0.1 ns/B}"},
			ranks: "send 1 0 20000 | compute 9000; recv 0 0 20000", microseconds: []float64{14, 33}},
		{name: "on sockets, a request that comes while its rank computes is read after that rank's own is sent", set: sockets,
			ranks: "irecv 1 0 20000; send 1 0 20000; waitall | compute 9000; irecv 0 0 20000; send 0 0 20000; waitall", microseconds: []float64{35, 33}},
		{name: "on sockets, a request that was read earlier makes an exchange go one way at a time", set: sockets,
			ranks: "irecv 1 0 20000; send 1 0 20000; waitall | recv 2 0 0; irecv 0 0 20000; compute 1000; send 0 0 20000; waitall | compute 7000; send 1 0 0", microseconds: []float64{55, 33, 7}},
		{name: "on sockets, a request that waited behind data is read along with it", set: sockets,
			ranks: "send 1 0 9000; send 1 0 20000 | recv 0 0 9000; compute 1000; irecv 0 0 20000; compute 50000; waitall", microseconds: []float64{14, 62}},
		{name: "on sockets, a request is not read before the data ahead of it are delivered", set: append([]string{"machine.mpi.between_hosts=[{from: 0 B, latency: 5 us}]"}, sockets...),
			ranks: "send 1 0 9000; compute 10000; send 1 0 20000 | recv 0 0 9000; compute 1000; irecv 0 0 20000; compute 50000; waitall", microseconds: []float64{69, 96}},
		{name: "on sockets, a handshake waits while its ranks compute", set: sockets,
			ranks: "isend 1 0 20000; compute 30000; wait 0 1 0 | irecv 0 0 20000; compute 10000; waitall", microseconds: []float64{30, 52}},
		{name: "a burst passes at once, and its bucket fills again at its rate", set: []string{"machine.mpi.burst={size: 4 kB, rate: 1 GB/s}"},
			ranks: "send 1 0 5000; compute 3000; send 1 0 5000 | recv 0 0 5000; recv 0 0 5000", microseconds: []float64{3, 8}},
		{name: "with no eager limit a send ends when it has left", set: []string{"machine.mpi.eager_limit=null"},
			ranks: "send 1 0 20000 | compute 90000; recv 0 0 20000", microseconds: []float64{20, 90}},
		{name: "a synchronous send waits whatever its size",
			ranks: "Ssend 1 0 0 | compute 9000; recv 0 0 0", microseconds: []float64{11, 13}},
		{name: "overheads take the cores", set: []string{"machine.mpi.send_overhead=5us", "machine.mpi.receive_overhead=7us"},
			ranks: "send 1 0 1000 | recv 0 0 1000", microseconds: []float64{5, 15}},
		{name: "tags match out of order",
			ranks: "send 1 1 0; compute 9000; send 1 2 0 | recv 0 2 0; compute 1000; recv 0 1 0", microseconds: []float64{9, 12}},
		{name: "a wildcard takes the first to arrive",
			ranks: "recv -555 -444 0; compute 9000; recv 1 3 0 | compute 5000; send 0 3 0 | send 0 4 0", microseconds: []float64{11, 5, 0}},
		{name: "a request to send does not overtake an eager message",
			ranks: "send 1 0 9000; send 1 0 20000 | recv 0 0 9000; compute 100000; recv 0 0 20000", microseconds: []float64{133, 135}},
		{name: "a rank's eager messages leave in order", set: []string{"machine.mpi.eager_limit=1 MB"},
			ranks: "send 1 0 100000; send 2 0 1000 | recv 0 0 1 | recv 0 0 1", microseconds: []float64{0, 102, 103}},
		{name: "a small message is not held behind a rendezvous with another rank",
			ranks: "isend 1 0 100000; compute 10000; send 2 0 1000; waitall | recv 0 0 1 | recv 0 0 1", microseconds: []float64{105, 107, 14}},
		{name: "transfers overlap computing",
			ranks: "isend 1 0 20000; compute 30000; wait 0 1 0 | irecv 0 0 20000; compute 10000; waitall", microseconds: []float64{30, 26}},
		{name: "ranks on one host use its loopback, and share its core",
			set:   []string{"machine.ranks_per_host=2", "machine.loopback={bandwidth: 2 GB/s, latency: 1 us}"},
			ranks: "compute 3000; send 1 0 8000 | compute 1000; recv 0 0 8000", microseconds: []float64{3, 8}},
		{name: "a reduction's flop for each double, and then its work, follow its messages", ranks: "allreduce 125 4000 0 | allreduce 125 4000 0", microseconds: []float64{7.125, 7.125}},
		{name: "a reduction's bytes take time on a core without a speed", set: []string{"machine.node={memory_bandwidth: 3 GB/s}"},
			ranks: "allreduce 125 0 0 | allreduce 125 0 0", microseconds: []float64{4, 4}},
		{name: "a reduction goes at its stated rate", set: []string{"machine.mpi.reduction_rate=0.5GB/s"},
			ranks: "allreduce 125 0 0 | allreduce 125 0 0", microseconds: []float64{5, 5}},
		{name: "a collective of nothing waits for nobody", ranks: "allreduce 0 0 0; compute 5000 | compute 5000; allreduce 0 0 0", microseconds: []float64{5, 5}},
		{name: "a non-blocking collective runs beside the rank",
			ranks: "ibcast 5000; compute 6000; wait -333 -333 -4446 | ibcast 5000; compute 6000; wait -333 -333 -4446; sleep 1e-6", microseconds: []float64{6, 8}},
		{name: "init with an argument makes doubles the default", ranks: "init 1; send 1 0 125 | recv 0 0 125", microseconds: []float64{0, 3}},

		{name: "in SimGrid even a small message waits for its receive", machine: platform,
			ranks: "send 1 0 984 | compute 9000; recv 0 0 984", microseconds: []float64{0, 12}},
		{name: "in SimGrid a large send ends on arrival, with no handshake", machine: platform,
			ranks: "send 1 0 99984 | compute 9000; recv 0 0 99984", microseconds: []float64{111, 111}},
		{name: "in SimGrid the threshold itself is not detached", machine: platform,
			ranks: "send 1 0 65535; send 1 0 65536 | recv 0 0 1; recv 0 0 1", microseconds: []float64{135.103, 135.103}},
		{name: "in SimGrid asynchronous messages travel early", machine: platform, set: []string{"machine.mpi.async_below=1 kB"},
			ranks: "send 1 0 984 | compute 9000; recv 0 0 984", microseconds: []float64{0, 9}},
		{name: "in SimGrid an exchange with oneself is free", machine: platform, ranks: "sendRecv 9999 0 9999 0 0 0", microseconds: []float64{0}},

		{name: "a garbled wildcard", warning: "-333", ranks: "irecv -333 0 0; wait -333 0 0 | send 0 0 0", microseconds: []float64{2, 0}},
		{name: "a waitall that did not cover the receives", warning: "waitall does not say",
			ranks: "irecv 1 0 0; waitall 1; send 1 0 0; wait 1 0 0 | recv 0 0 0; send 0 0 0", microseconds: []float64{4, 2}},
		{name: "a sendRecv whose partner's line was dropped", warning: "MPI_PROC_NULL",
			ranks: "init | sendRecv 1000 2 1000 0 6 6 | sendRecv 1000 3 1000 1 6 6 | init", microseconds: []float64{0, 0, 3, 0}},
		{name: "a dropped sendRecv beside plain messages and a wildcard", warning: "MPI_PROC_NULL", microseconds: []float64{0, 2, 3, 2},
			ranks: "send 1 7 0 | sendRecv 1000 2 1000 0 6 6; recv 0 7 0 | sendRecv 1000 3 1000 1 6 6 | recv -555 1 0 | send 3 1 0"},
		{name: "a gather whose count is its root", warning: "lacks its receive count",
			ranks: "gather 1 1 0 0 | gather 1 1 1 0 0", microseconds: []float64{0, 2.008}},
		{name: "a reduce-scatter in blocks", warning: "Reduce_scatter_block",
			ranks: "reducescatter 0 0 0 0 0 1 | reducescatter 0 0 0 0 0 1", microseconds: []float64{2.0225, 2.0225}},
		{name: "a sendRecv that meets plain calls", warning: "has no tags",
			ranks: "sendRecv 0 1 0 1 6 6 | recv 0 7 0; send 0 8 0", microseconds: []float64{4, 2}},
		{name: "a lost receive count", warning: "lacks its receive count",
			ranks: "gather 125 125 0 0 0; alltoall 0 1 1 | gather 125 0 0 0; alltoall 0 1 1", microseconds: []float64{3, 0}},
		{name: "a derived datatype", warning: "derived", set: []string{"workload.derived_size=100 B"},
			ranks: "send 1 0 10 -1 | recv 0 0 10 -1", microseconds: []float64{0, 3}},
		{name: "waitAny", warning: "waitAny",
			ranks: "irecv 1 0 0; irecv 1 1 0; waitAny 2; send 1 0 0; waitAny 2 | send 0 1 0; recv 0 0 0; send 0 0 0", microseconds: []float64{6, 4}},
		{name: "a one-sided call", warning: "Put is not modelled", ranks: "Put 1 10 0; compute 1000", microseconds: []float64{1}},
		{name: "an unlimited speed", set: []string{"machine.node.speed=unlimited"}, ranks: "compute 1e9", microseconds: []float64{0}},
	} {
		for _, level := range []string{"packet", "byte"} {
			if c.machine == "" {
				c.machine = plainMachine
			}
			result, err := replay(t, c.machine, c.ranks, append(c.set, "network="+level)...)
			if err != nil {
				t.Errorf("%s: %v", c.name, err)
				continue
			}
			for rank, want := range c.microseconds {
				testkit.Near(t, result.RankFinish[rank]*1e6, want, 1e-9, "%s: rank %d at the %s level", c.name, rank, level)
			}
			if warnings := strings.Join(result.Warnings, "\n"); !strings.Contains(warnings, c.warning) || (c.warning == "") != (warnings == "") {
				t.Errorf("%s: warnings %q", c.name, warnings)
			}
		}
	}
}

func TestEveryCollectiveOfATraceCountsItsMessages(t *testing.T) {
	for line, want := range map[string][2]int64{
		"barrier": {4, 0}, "bcast 10 2 1": {2, 80}, "reduce 10 0 1 0": {2, 160}, "allreduce 10 0 6": {4, 40},
		"scan 10 0 6": {2, 20}, "exscan 10 0 6": {2, 20}, "alltoall 10 10 1 1": {6, 240}, "allgather 10 10": {6, 60},
		"gather 10 10 1 6 6": {2, 20}, "scatter 10 10 1 6 6": {2, 20}, "gatherv 7 7 7 7 1 6 6": {2, 14},
		"scatterv 1 2 4 0 1 1 1": {2, 20}, "allgatherv 0 1 2 4 1 1": {6, 56}, "allgatherv 0 1 2 4 0 1 3": {6, 14},
		"alltoallv 7 1 2 4 0 0 0 0 6 6": {6, 14}, "reducescatter 1 2 4 0 6": {6, 14},
	} {
		result, err := replay(t, plainMachine, line+"|"+line+"|"+line)
		if err != nil || [2]int64{result.Messages, result.Bytes} != want {
			t.Errorf("%s: got %+v, %v; want messages and bytes %v", line, result, err, want)
		}
	}
}

func TestFiveGibibytesOverflowNothing(t *testing.T) {
	result, err := replay(t, plainMachine, "send 1 0 671088640 0 | recv 0 0 671088640 0", "machine.nic.mtu=1 MiB")
	if err != nil || result.Bytes != 5<<30 {
		t.Fatal(result, err)
	}
	testkit.Near(t, result.Seconds, 5.36870912+6e-6, 1e-12, "time")
}

func TestBothLayoutsOfATraceAgree(t *testing.T) {
	const shared = "# a comment\n1 recv 0 0 500\n0 compute 1000\n\n0\tsend 1 0 500 \n1 compute 2e+03"
	want, err := replay(t, plainMachine, "compute 1000; send 1 0 500 | recv 0 0 500; compute 2000")
	if err != nil {
		t.Fatal(err)
	}
	for _, files := range [][]string{{"all.txt", shared}, {"index", "old/place/t_files/all.txt\r\n", "t_files/all.txt", shared}} {
		if got := e2e.Run(t, nil, testkit.Files(t, "m", plainMachine), testkit.Files(t, files...)); !slices.Equal(got.RankFinish, want.RankFinish) {
			t.Errorf("%s: got %v, want %v", files[0], got.RankFinish, want.RankFinish)
		}
	}
}

func TestProgramsThatCannotEnd(t *testing.T) {
	for ranks, want := range map[string]struct {
		kind error
		text string
	}{
		"recv 1 5 1; send 1 5 1 | recv 0 5 1; send 0 5 1": {cutthrough.ErrDeadlock, "rank1.txt:1, waits to receive from rank 0 (tag 5)"},
		"send 1 0 99999; recv 1 0 1 | send 0 0 99999":     {cutthrough.ErrDeadlock, "waits for rank 1 to receive 99999 B"},
		"barrier | compute 1":                             {cutthrough.ErrDeadlock, "rank 1 (which has ended) (in barrier"},
		"send 1 3 8 | compute 1":                          {cutthrough.ErrInput, "rank0.txt:1: rank 1 ends without receiving the message of 8 B from rank 0 (tag 3)"},
		"bcast 1 | compute 1":                             {cutthrough.ErrInput, "which rank 1 never does"},
		"bcast 1 0 | bcast 1 1":                           {cutthrough.ErrInput, "rank1.txt:1: rank 1 calls bcast of 1 B with root 1 where"},
		"compute 1; sned 1 0 1 | init":                    {cutthrough.ErrInput, `rank0.txt:2:3: unknown trace action "sned"`},
		"send 2 0 1 | init":                               {cutthrough.ErrInput, "not one of the ranks"},
		"send 1 0 | init":                                 {cutthrough.ErrInput, "destination tag count"},
		"send 1 0 1 99 | init":                            {cutthrough.ErrInput, "datatypes"},
		"send 1 0 1e30 | init":                            {cutthrough.ErrInput, "limit"},
		"alltoallv 1 1 1 | init":                          {cutthrough.ErrInput, "wrong number of arguments"},
		"send 1 -1 1 | init":                              {cutthrough.ErrInput, "is not a tag"},
		"compute nan":                                     {cutthrough.ErrInput, "not a number"},
		"compute -1":                                      {cutthrough.ErrInput, "negative"},
		"compute 1e300":                                   {cutthrough.ErrInput, "26 days"},
		"init; finalize":                                  {cutthrough.ErrInput, "the workload is empty"},
	} {
		_, err := replay(t, plainMachine, ranks)
		testkit.ErrorHas(t, err, want.text)
		if !errors.Is(err, want.kind) {
			t.Errorf("%s: %v is not %v", ranks, err, want.kind)
		}
	}
}
