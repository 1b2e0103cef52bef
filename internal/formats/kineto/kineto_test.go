package kineto

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	. "github.com/cutthrough-sim/cutthrough/internal/testkit/gputraces"
)

// read takes one rank's file, or those of a folder.
func read(t *testing.T, texts ...string) (*gputrace.Trace, error) {
	var files []string
	for i, text := range texts {
		files = append(files, fmt.Sprintf("worker%d.json", i), text)
	}
	path := testkit.Files(t, files...)
	if len(texts) > 1 {
		path = filepath.Dir(path)
	}
	return Read(t.Context(), path, diag.Pos{}, new(diag.Warnings))
}

func mustRead(t *testing.T, profiles ...*Profile) *gputrace.Trace {
	t.Helper()
	var texts []string
	for _, p := range profiles {
		texts = append(texts, p.String())
	}
	trace, err := read(t, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// ends plays a rank's graph, in which every node follows those that it waits for. The function gives each node's microseconds.
func ends(r *gputrace.Rank, duration func(*gputrace.Node) float64) []float64 {
	times := make([]float64, len(r.Nodes))
	for i := range r.Nodes {
		for _, before := range r.Nodes[i].After {
			times[i] = max(times[i], times[before])
		}
		times[i] += duration(&r.Nodes[i])
	}
	return times
}

// expectEnds checks when the first nodes of some names end, if those of some other names take other times than when recorded.
func expectEnds(t *testing.T, p *Profile, changed, want map[string]float64) {
	t.Helper()
	r := mustRead(t, p).Ranks[0]
	times := ends(r, func(n *gputrace.Node) float64 {
		if time, isChanged := changed[n.Name]; isChanged {
			return time
		}
		return n.Seconds * 1e6
	})
	for name, end := range want {
		testkit.Near(t, times[slices.IndexFunc(r.Nodes, func(n gputrace.Node) bool { return n.Name == name })], end, 1e-9, "with %v, the end of %s", changed, name)
	}
}

func TestEachBucketIsWaitedForInTurn(t *testing.T) {
	p := DataParallel(0, 2, 100)
	expectEnds(t, p, nil, map[string]float64{"backward 2": 800, "copy 1": 810, "copy 2": 910, "optimizer": 980})
	expectEnds(t, p, map[string]float64{"ncclKernel_AllReduce": 1000}, map[string]float64{"backward 2": 800, "copy 1": 1510, "copy 2": 2510})
	expectEnds(t, p, map[string]float64{"ncclKernel_AllReduce": 0}, map[string]float64{"copy 2": 820})
}

func TestABucketThatHadEndedIsNotWaitedForEarly(t *testing.T) {
	p := &Profile{WorldSize: 2}
	p.NCCL("first", 20, 0, 0, 10, Floats("allreduce", 1, "0", 0, 1))
	p.NCCL("second", 20, 20, 20, 30, Floats("allreduce", 1, "0", 0, 1))
	for i, name := range []string{"copy 1", "copy 2"} {
		at := float64(100 + 100*i)
		p.Call("cudaStreamWaitEvent", at-1, at)
		p.Kernel(name, at, at, at+10)
	}
	expectEnds(t, p, map[string]float64{"ncclKernel_second": 1000}, map[string]float64{"copy 1": 110, "copy 2": 1030})
}

func TestAWaitIsForTheCollectiveJustLaunched(t *testing.T) {
	p := &Profile{WorldSize: 4}
	p.NCCL("data", 20, 0, 0, 10, Floats("allreduce", 1, "1", 0, 2))
	p.Event("cpu_op", "record_param_comms", 15, 25, "")
	p.Call("cudaStreamWaitEvent", 16, 17) // This is NCCL's stream waiting for its input.
	p.NCCL("tensor", 24, 20, 20, 30, Floats("allreduce", 1, "2", 0, 1))
	p.Call("cudaStreamWaitEvent", 21, 22)
	p.Call("cudaStreamWaitEvent", 50, 51)
	p.Kernel("next", 100, 100, 110)
	expectEnds(t, p, map[string]float64{"ncclKernel_data": 1000}, map[string]float64{"next": 110})
	expectEnds(t, p, map[string]float64{"ncclKernel_tensor": 1000}, map[string]float64{"next": 1030})
}

// withRecordedWaits has a kernel wait for the first of two collectives, which inference would not guess.
func withRecordedWaits() *Profile {
	p := &Profile{WorldSize: 2}
	p.NCCL("first", 20, 0, 0, 10, Floats("allreduce", 1, "0", 0, 1))
	record := p.Call("cudaEventRecord", 5, 6)
	p.NCCL("second", 20, 20, 20, 30, Floats("allreduce", 1, "0", 0, 1))
	p.Activity("cuda_sync", "Stream Wait Event", p.Call("cudaStreamWaitEvent", 50, 51), 7, 50, 51,
		fmt.Sprintf(`"wait_on_stream": 20, "wait_on_cuda_event_record_corr_id": %d`, record))
	p.Kernel("next", 100, 100, 110)
	return p
}

func TestRecordedWaitsAreFollowed(t *testing.T) {
	expectEnds(t, withRecordedWaits(), map[string]float64{"ncclKernel_second": 1000}, map[string]float64{"next": 110})
	expectEnds(t, withRecordedWaits(), map[string]float64{"ncclKernel_first": 1000}, map[string]float64{"next": 1010})
}

func TestTheHostsWaitingIsNotKeptAsWork(t *testing.T) {
	for _, call := range []string{"cudaDeviceSynchronize", "cudaStreamSynchronize", "hipEventSynchronize", "cudaMemcpyAsync"} {
		p := new(Profile)
		p.Kernel("long", 0, 0, 500)
		p.Call("cudaEventRecord", 5, 6)
		if id := p.Call(call, 10, 505); call == "cudaMemcpyAsync" {
			p.Activity("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", id, 7, 500, 500, "")
		}
		p.Thread = 2
		p.Kernel("of "+call, 600, 600, 610)
		expectEnds(t, p, map[string]float64{"long": 50}, map[string]float64{"of " + call: 160})
		expectEnds(t, p, map[string]float64{"long": 900}, map[string]float64{"of " + call: 1010})
	}
}

func TestALaunchThatWaitedForRoomIsNotKeptAsWork(t *testing.T) {
	p := new(Profile)
	p.Kernel("long", 0, 0, 9000)
	for i := range 1000 {
		p.Kernel("queued", 1, float64(9000+i), float64(9001+i))
	}
	p.Activity("kernel", "last", p.Call("cudaLaunchKernel", 2, 9000.5), 7, 10000, 10001, "")
	expectEnds(t, p, map[string]float64{"long": 100}, map[string]float64{"last": 1101})
}

func TestTheGapBetweenQueuedKernelsIsMeasured(t *testing.T) {
	p := new(Profile)
	for i := range 30 {
		p.Kernel("queued", 0, float64(12*i), float64(12*i+10))
	}
	testkit.Near(t, mustRead(t, p).Ranks[0].KernelGap, 2e-6, 1e-9, "the gap")
}

// oldTrace has a kernel with no sizes, inside a note of the host.
func oldTrace(args string) *Profile {
	p := &Profile{WorldSize: 4}
	name := "nccl:all_gather"
	if strings.Contains(args, "nelems") {
		name = "record_param_comms"
	}
	p.Event("cpu_op", name, 0, 10, args)
	p.NCCL("AllGather_RING_LL_Sum_int8_t", 20, 5, 20, 30, "")
	return p
}

func TestAnOldTraceTakesItsSizesFromTheHost(t *testing.T) {
	for _, args := range []string{`"Input Dims": [[10, 20]], "Input type": ["c10::Half"]`, Floats("_allgather_base", 100, "0", 0, 1, 2, 3)} {
		if call := mustRead(t, oldTrace(args)).Calls[0]; call.Op != gputrace.AllGather || call.Size != 400 || len(call.Group.Ranks) != 4 {
			t.Errorf("%s gives %+v", args, call)
		}
	}
}

func TestALargeGroupHasAGapInItsList(t *testing.T) {
	p := &Profile{WorldSize: 128}
	p.NCCL("AllReduce", 20, 0, 0, 10, `"Collective name": "allreduce", "In msg nelems": 1, "dtype": "BFloat16", "Process Group Name": "5", "Group size": 64, `+
		`"Process Group Ranks": "[0, 2, ..., 126]", "Global rank start": 0, "Global rank stride": 2`)
	if ranks := mustRead(t, p).Calls[0].Group.Ranks; len(ranks) != 64 || ranks[63] != 126 {
		t.Errorf("got %v", ranks)
	}
}

func TestABatchOfSendsAndReceivesIsOneKernel(t *testing.T) {
	var profiles []*Profile
	for rank := range 3 {
		p := &Profile{Rank: rank, WorldSize: 3}
		p.Event("cpu_op", "record_param_comms", 0, 1, Floats("send", 10, "0", 0, 1, 2)+fmt.Sprintf(`, "Dst Rank": %d`, (rank+1)%3))
		p.Event("cpu_op", "record_param_comms", 2, 3, Floats("recv", 10, "0", 0, 1, 2)+fmt.Sprintf(`, "Src Rank": %d`, (rank+2)%3))
		p.NCCL("SendRecv", 20, 5, 10, 20, "")
		profiles = append(profiles, p)
	}
	if calls := mustRead(t, profiles...).Calls; len(calls) != 3 || !slices.Equal(calls[1].Group.Ranks, []int32{2, 0}) || calls[1].Size != 40 {
		t.Errorf("got %+v", calls)
	}
}

func TestBadTracesAreNamed(t *testing.T) {
	rank := func(rank, ranks int) string { return DataParallel(rank, ranks, 100).String() }
	sound := rank(0, 2)
	changed := func(old, new string) []string { return []string{strings.Replace(sound, old, new, 1)} }
	for want, texts := range map[string][]string{
		"rank 1 is missing":                           {rank(0, 3), rank(2, 3)},
		"are both of rank 0":                          {sound, sound},
		"has a world_size of 3":                       {sound, rank(1, 3)},
		"has other steps":                             {sound, strings.Replace(rank(1, 2), "Step#2", "Step#3", 1)},
		`members of group "0" disagree`:               {sound, DataParallel(1, 2, 200).String()},
		"worker0.json:1:2: the trace has the unknown": changed(`"schemaVersion": 1`, `"schemaVersion": 2`),
		"worker0.json:7:1: the file is truncated":     {sound[:strings.Index(sound, `"forward"`)]},
		"worker0.json:7:1: cannot read the JSON":      changed(`"forward"`, "forward"),
		`"name" cannot be a JSON number`:              changed(`"forward"`, "7"),
		"goes on after the trace's end":               {sound + sound},
		"gives rank 2 in a world_size of 2":           {rank(2, 2)},
		"the trace is empty":                          {`{"traceEvents": []}`},
		"none of the calls":                           {strings.ReplaceAll(sound, "cuda_runtime", "other")},
		"two GPUs":                                    changed(`"device": 0`, `"device": 1`),
		"record_shapes=True":                          {oldTrace("").String()},
		`unknown type "Quad"`:                         changed("Float", "Quad"),
		"whose file is missing":                       changed(`"allreduce"`, `"send"`),
		"are not ranks of this program":               changed(`"Group size": 2, "Process Group Ranks": "[0, 1]"`, `"Process Group Ranks": "[0, 5]"`),
	} {
		_, err := read(t, texts...)
		testkit.ErrorHas(t, err, want, "\n")
	}
}

// With every node at its recorded time, the rebuilt graph must give back the recording.
func TestTheRealTraceReplaysItself(t *testing.T) {
	trace, err := Read(t.Context(), testkit.Shared(t, "data/gpu/kineto"), diag.Pos{}, new(diag.Warnings))
	if err != nil {
		t.Fatal(err)
	}
	r := trace.Ranks[0]
	if len(r.Steps) != 3 || len(trace.Calls) != 21 || trace.WorldSize != 2 {
		t.Fatalf("got %+v", trace.Summary())
	}
	times := ends(r, func(n *gputrace.Node) float64 { return n.Seconds })
	for _, step := range r.Steps {
		testkit.Near(t, times[step.End]-times[step.Start], step.Seconds, 0.002, "step %d", step.Number)
	}
}
