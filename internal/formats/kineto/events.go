package kineto

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

// An event is one of traceEvents. Its times are in microseconds, as are all in this package.
type event struct {
	Phase    string      `json:"ph"`
	Category string      `json:"cat"`
	Name     string      `json:"name"`
	Thread   word        `json:"tid"`
	Start    json.Number `json:"ts"`
	Duration json.Number `json:"dur"`
	Args     struct {
		Correlation  word `json:"correlation"`
		Device       word `json:"device"`
		Stream       word `json:"stream"`
		WaitsOn      word `json:"wait_on_stream"`
		WaitsOnEvent word `json:"wait_on_cuda_event_record_corr_id"`
		commArgs
	} `json:"args"`
}

type span struct{ start, end float64 }

func (s span) contains(time float64) bool { return s.start <= time && time <= s.end }

// A profile is what matters of one rank's file.
type profile struct {
	trace   *gputrace.Trace
	rank    *gputrace.Rank
	devices []struct {
		ID              word   `json:"id"`
		Name            string `json:"name"`
		Multiprocessors int    `json:"numSms"`
		Memory          int64  `json:"totalGlobalMem"`
	}
	distributed struct {
		Rank      int             `json:"rank"`
		WorldSize int             `json:"world_size"`
		Groups    json.RawMessage `json:"pg_config"`
	}

	threads    map[word]*thread
	calls      []*call
	activities []*activity
	steps      []step
	// waits is by the correlation id of the call that waits.
	waits map[int64]waitRecord
	// host spans all that the host did. device is the GPU that ran the kernels.
	host   span
	device word
	// usesGloo is set if collectives ran on the host.
	usesGloo bool
	kept     int
}

type thread struct {
	notes []*note
	// drives is set if the thread gives the GPU any work, or makes the steps.
	drives bool
}

// A call is one of CUDA's or HIP's.
type call struct {
	span
	kind     callKind
	id       int64
	thread   *thread
	launched []*activity
	// isInCollective is set for the calls by which a collective is launched.
	isInCollective bool
}

type callKind uint8

const (
	otherCall callKind = iota
	recordEvent
	streamWait
	syncEvent
	syncStream
	syncDevice
)

// callKinds is by a call's name, without the prefix of its library. Freeing memory may wait for the GPU too.
var callKinds = map[string]callKind{
	"EventRecord": recordEvent, "EventRecordWithFlags": recordEvent, "StreamWaitEvent": streamWait, "EventSynchronize": syncEvent,
	"StreamSynchronize": syncStream, "DeviceSynchronize": syncDevice, "CtxSynchronize": syncDevice, "Free": syncStream,
}

func kindOfCall(name string) callKind {
	name, _, _ = strings.Cut(name, "_")
	for _, library := range []string{"cuda", "cu", "hip"} {
		if rest, isIts := strings.CutPrefix(name, library); isIts {
			return callKinds[rest]
		}
	}
	return otherCall
}

// An activity is a kernel, a copy or a fill on the GPU.
type activity struct {
	span
	name           string
	id             int64
	device, stream word
	isKernel       bool
	// call is nil if it was launched before the trace began.
	call *call
	// args is nil unless it is one of NCCL's kernels. parts then holds its collective, or its batch of sends and receives.
	args  *commArgs
	parts []gputrace.Node
	// nodes is set once it is in the graph.
	nodes []int32
}

func (a *activity) communicates() bool { return a.args != nil }

type step struct {
	span
	number int
}

// A waitRecord says what a call waited for. The profiler writes these only if it is asked to.
type waitRecord struct {
	// stream is the one that waits, or that the host waits for.
	stream word
	// The event was recorded on a stream, by a call.
	eventStream word
	eventCall   int64
}

func (p *profile) add(e *event) error {
	if e.Phase != "X" {
		return nil
	}
	start, errStart := e.Start.Float64()
	duration, errDuration := e.Duration.Float64()
	if errStart != nil || errDuration != nil || !(start > -1e17 && start < 1e17 && duration < 1e17) {
		return errors.New("the event has no proper ts and dur")
	}
	// The profiler gives a negative length to what had not ended when it stopped.
	during := span{start, start + max(duration, 0)}
	id, _ := e.Args.Correlation.integer()
	switch category := strings.ToLower(e.Category); category {
	case "kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset":
		a := &activity{span: during, name: p.trace.Intern(e.Name), id: id, device: e.Args.Device, isKernel: category == "kernel"}
		a.stream = word(p.trace.Intern(strings.TrimPrefix(string(cmp.Or(e.Args.Stream, e.Thread)), "stream ")))
		if a.isKernel && ncclKernel.MatchString(e.Name) {
			a.args = new(e.Args.commArgs)
		}
		p.activities = append(p.activities, a)
	case "cuda_runtime", "cuda_driver", "runtime":
		p.calls = append(p.calls, &call{span: during, kind: kindOfCall(e.Name), id: id, thread: p.threadOf(e, during)})
	case "cuda_sync":
		record := waitRecord{stream: e.Args.Stream, eventStream: e.Args.WaitsOn}
		record.eventCall, _ = e.Args.WaitsOnEvent.integer()
		p.waits[id] = record
	case "cpu_op", "user_annotation", "operator":
		p.addOperator(e, during)
	}
	if len(p.calls)+len(p.activities)+len(p.waits)+len(p.steps)+len(p.threads)+p.kept > gputrace.MostNodes {
		return p.rank.At().Errorf("the file passes the limit of %d calls and kernels", gputrace.MostNodes).Hint("profile fewer steps")
	}
	return nil
}

func (p *profile) threadOf(e *event, during span) *thread {
	if len(p.threads) == 0 {
		p.host = during
	}
	p.host = span{min(p.host.start, during.start), max(p.host.end, during.end)}
	if p.threads[e.Thread] == nil {
		p.threads[e.Thread] = new(thread)
	}
	return p.threads[e.Thread]
}

func (p *profile) addOperator(e *event, during span) {
	t := p.threadOf(e, during)
	if text, isStep := strings.CutPrefix(e.Name, "ProfilerStep#"); isStep {
		number, _ := word(text).integer()
		p.steps, t.drives = append(p.steps, step{during, int(number)}), true
	} else if e.Name == "record_param_comms" || strings.HasPrefix(e.Name, "nccl:") {
		t.notes, p.kept = append(t.notes, &note{during, p.trace.Intern(e.Name), e.Args.commArgs}), p.kept+1
	}
	p.usesGloo = p.usesGloo || strings.HasPrefix(e.Name, "gloo:")
}

// link puts all in order of time, and gives each activity to the call that launched it.
func (p *profile) link() error {
	slices.SortStableFunc(p.calls, func(a, b *call) int { return cmp.Compare(a.start, b.start) })
	slices.SortStableFunc(p.activities, func(a, b *activity) int { return cmp.Compare(a.start, b.start) })
	slices.SortStableFunc(p.steps, func(a, b step) int { return cmp.Compare(a.start, b.start) })
	calls := map[int64]*call{}
	for _, c := range p.calls {
		calls[c.id] = cmp.Or(calls[c.id], c)
	}
	hasKernel := false
	for _, a := range p.activities {
		if a.isKernel && hasKernel && a.device != p.device {
			return p.rank.At().Errorf("the process runs kernels on two GPUs, %s and %s, but a rank has one", p.device, a.device).
				Hint("trace a program with a process for each GPU, such as one that uses DistributedDataParallel")
		} else if a.isKernel {
			p.device, hasKernel = a.device, true
		}
	}
	if !hasKernel {
		return p.rank.At().Errorf("the trace is empty: it has no GPU kernel").Hint("profile with activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], over at least one step")
	}
	// A call whose activity has no id of its own would otherwise take them all.
	delete(calls, 0)
	for _, a := range p.activities {
		if a.call = calls[a.id]; a.call != nil {
			a.call.launched, a.call.thread.drives = append(a.call.launched, a), true
		}
	}
	return nil
}

func (p *profile) gpu() gputrace.Device {
	for _, d := range p.devices {
		if d.ID == p.device || len(p.devices) == 1 {
			return gputrace.Device{Name: d.Name, Multiprocessors: d.Multiprocessors, MemoryBytes: d.Memory}
		}
	}
	return gputrace.Device{}
}
