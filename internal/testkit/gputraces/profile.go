package gputraces

import (
	"fmt"
	"strings"
)

// A Profile is one rank's trace from PyTorch's profiler, on a GPU of 108 multiprocessors and 40 GiB. Times are in microseconds.
type Profile struct {
	Rank, WorldSize int
	// Thread is the one that makes the calls which are added next.
	Thread int
	events []string
	calls  int
}

// Event adds any event. Its arguments are the members of a JSON object.
func (p *Profile) Event(category, name string, start, end float64, args string) {
	p.events = append(p.events, fmt.Sprintf(`{"ph": "X", "cat": %q, "name": %q, "pid": 1, "tid": %d, "ts": %v, "dur": %v, "args": {%s}}`,
		category, name, p.Thread, start, end-start, args))
}

func (p *Profile) Step(number int, start, end float64) {
	p.Event("user_annotation", fmt.Sprint("ProfilerStep#", number), start, end, "")
}

// Call adds one of CUDA's calls, and returns its correlation id.
func (p *Profile) Call(name string, start, end float64) int {
	p.calls++
	p.Event("cuda_runtime", name, start, end, fmt.Sprintf(`"correlation": %d`, p.calls))
	return p.calls
}

// Activity adds work that a call gave the GPU.
func (p *Profile) Activity(category, name string, call, stream int, start, end float64, args string) {
	p.Event(category, name, start, end, strings.TrimSuffix(fmt.Sprintf(`"correlation": %d, "device": 0, "stream": %d, %s`, call, stream, args), ", "))
}

// Kernel adds a kernel on stream 7, with a launch that takes no time.
func (p *Profile) Kernel(name string, launch, start, end float64) {
	p.Activity("kernel", name, p.Call("cudaLaunchKernel", launch, launch), 7, start, end, "")
}

// NCCL adds one of NCCL's kernels on a stream.
func (p *Profile) NCCL(name string, stream int, launch, start, end float64, args string) {
	p.Activity("kernel", "ncclKernel_"+name, p.Call("cudaLaunchKernelExC", launch, launch), stream, start, end, args)
}

// Floats returns the arguments of a collective of so many floats, in a group.
func Floats(collective string, count int, group string, ranks ...int) string {
	return fmt.Sprintf(`"Collective name": %q, "In msg nelems": %d, "dtype": "Float", "Process Group Name": %q, "Group size": %d, "Process Group Ranks": %q`,
		collective, count, group, len(ranks), strings.ReplaceAll(fmt.Sprint(ranks), " ", ", "))
}

func (p *Profile) String() string {
	return fmt.Sprintf(`{"schemaVersion": 1,
"deviceProperties": [{"id": 0, "name": "Sample GPU", "totalGlobalMem": 42297524224, "numSms": 108}],
"distributedInfo": {"backend": "nccl", "rank": %d, "world_size": %d},
"traceEvents": [
%s
]}
`, p.Rank, p.WorldSize, strings.Join(p.events, ",\n"))
}

// DataParallel returns two steps of 1 ms. In each, autograd's thread reduces one bucket of gradients behind the backward pass and one after it.
func DataParallel(rank, ranks, floats int) *Profile {
	p, all := &Profile{Rank: rank, WorldSize: ranks}, make([]int, ranks)
	for i := range all {
		all[i] = i
	}
	for step := range 2 {
		t := 1000 * float64(step)
		p.Thread = 1
		p.Step(step+1, t, t+1000)
		p.Kernel("forward", t+10, t+10, t+300)
		p.Thread = 2
		p.Kernel("backward 1", t+20, t+300, t+500)
		p.NCCL("AllReduce", 20, t+30, t+500, t+600, Floats("allreduce", floats, "0", all...))
		p.Kernel("backward 2", t+40, t+500, t+800)
		p.NCCL("AllReduce", 20, t+50, t+800, t+900, Floats("allreduce", floats, "0", all...))
		p.Call("cudaStreamWaitEvent", t+60, t+61)
		p.Kernel("copy 1", t+62, t+800, t+810)
		p.Call("cudaStreamWaitEvent", t+70, t+71)
		p.Kernel("copy 2", t+72, t+900, t+910)
		p.Thread = 1
		p.Kernel("optimizer", t+80, t+910, t+980)
		p.Call("cudaStreamSynchronize", t+90, t+985)
	}
	return p
}
