package kineto

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

// A builder goes through a profile in the order of the host's calls, and makes a rank's graph.
//
// The threads that launch work become one chain, in their recorded order. Python runs one at a time, and the forward thread
// sleeps while autograd's runs, so this keeps each hand-over between them. The chain keeps the host's recorded time, less
// what it spent waiting for the GPU; for that it gets dependencies.
type builder struct {
	*profile
	// now is the recorded time that the chain has reached, and owed the work since its last node.
	now, owed float64
	// awaited is what the chain's next node waits for.
	awaited []int32

	queues []*queue
	// current holds each thread's last stream for work other than NCCL's, and lastCurrent that of any thread.
	current     map[*thread]*queue
	lastCurrent *queue
	// events holds what each recorded event waits for, by its call, and eventStreams the streams of those that are waited for.
	events       map[int64][]int32
	eventStreams map[int64]word
	lastRecord   float64
	inferred     map[*activity][]*activity
	// byEnd holds all activities in order of their ends, and launches counts those that are in the graph or before the trace.
	byEnd    []*activity
	launches int
	err      error
}

// A queue is a stream.
type queue struct {
	name       word
	activities []*activity
	// tail is the nodes that the stream's next activity waits for.
	tail []int32
}

func (p *profile) rebuild(warnings *diag.Warnings) error {
	b := &builder{
		profile: p, current: map[*thread]*queue{}, events: map[int64][]int32{}, eventStreams: map[int64]word{},
		byEnd: slices.SortedStableFunc(slices.Values(p.activities), func(a, b *activity) int { return cmp.Compare(a.end, b.end) }),
	}
	if err := b.countOrphans(warnings); err != nil {
		return err
	}
	for _, w := range p.waits {
		if w.eventCall > 0 {
			b.eventStreams[w.eventCall] = max(b.eventStreams[w.eventCall], w.eventStream)
		}
	}
	b.inferred, p.rank.KernelGap = b.inferWaits(), p.kernelGap()/1e6
	calls := slices.DeleteFunc(slices.Clone(p.calls), func(c *call) bool { return !c.thread.drives || c.kind == otherCall && c.launched == nil })
	whole := p.extent(calls)
	b.now = whole.start
	playUntil := func(time float64) (launched int) {
		for ; len(calls) > 0 && calls[0].start < time && b.err == nil; calls = calls[1:] {
			launched += len(calls[0].launched)
			b.play(calls[0])
		}
		return launched
	}
	for _, s := range p.steps {
		playUntil(s.start)
		start := b.mark(s.start)
		// The profiler's last step is often only the moment in which it stops.
		if playUntil(s.end) > 0 {
			p.rank.Steps = append(p.rank.Steps, gputrace.Step{Number: s.number, Seconds: (s.end - s.start) / 1e6, Start: start, End: b.mark(s.end)})
		}
	}
	playUntil(whole.end + 1)
	b.mark(whole.end)
	return b.err
}

// extent returns the part of the host's time that is replayed. Around any steps it leaves out the profiler's own starting and stopping.
func (p *profile) extent(calls []*call) span {
	if p.steps == nil {
		return p.host
	}
	whole := span{p.steps[0].start, p.steps[len(p.steps)-1].end}
	for _, c := range calls {
		if c.launched != nil {
			whole = span{min(whole.start, c.start), max(whole.end, c.end)}
		}
	}
	return whole
}

// countOrphans deals with the activities that no call launched. Those of the step before the trace are rightly left out.
func (b *builder) countOrphans(warnings *diag.Warnings) error {
	lost, begun := 0, map[word]bool{}
	for _, a := range b.activities {
		switch {
		case a.call != nil:
			begun[a.stream] = true
		case begun[a.stream]:
			lost++
		default:
			b.launches++
		}
	}
	if len(begun) == 0 {
		return b.rank.At().Errorf("the trace has kernels, but none of the calls that launched them").Hint("keep its events of the category cuda_runtime")
	}
	if lost > 0 {
		warnings.Addf("%s: the trace lacks the launches of %s, which are left out, so the time may be too short", b.rank.At(), units.Count(lost, "kernel"))
	}
	return nil
}

// kernelGap returns the median time from one activity to the next on its stream, of those that were launched by then.
func (p *profile) kernelGap() float64 {
	gaps, last := []float64{}, map[word]*activity{}
	for _, a := range p.activities {
		if before := last[a.stream]; before != nil && a.call != nil && a.call.end < before.end && !a.communicates() && !before.communicates() {
			gaps = append(gaps, max(a.start-before.end, 0))
		}
		last[a.stream] = a
	}
	// Among a few, the median may be a wait for another stream.
	const fewest = 20
	if len(gaps) < fewest {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

func (b *builder) add(n gputrace.Node, lane string) int32 {
	slices.Sort(n.After)
	n.After = slices.Compact(n.After)
	index, err := b.trace.Add(b.rank, n, lane)
	b.err = cmp.Or(b.err, err)
	return index
}

// workUntil and waitUntil move the host on to a recorded time.
func (b *builder) workUntil(time float64) {
	b.owed, b.now = b.owed+max(time-b.now, 0), max(b.now, time)
}
func (b *builder) waitUntil(time float64) { b.now = max(b.now, time) }

// hostAt returns nodes that end when the host reaches a recorded time.
func (b *builder) hostAt(time float64) []int32 {
	if b.workUntil(time); b.owed > 0 {
		b.awaited, b.owed = []int32{b.add(gputrace.Node{Kind: gputrace.Host, Name: "host", Seconds: b.owed / 1e6, After: b.awaited}, "host")}, 0
	}
	return slices.Clone(b.awaited)
}

// mark returns a node that ends when the host has reached a time, and the GPU has done all that was launched until then.
func (b *builder) mark(time float64) int32 {
	return b.add(gputrace.Node{Name: "step", After: append(b.hostAt(time), b.allTails()...)}, "steps")
}

func (b *builder) allTails() (nodes []int32) {
	for _, q := range b.queues {
		nodes = append(nodes, q.tail...)
	}
	return nodes
}

func (b *builder) queue(name word) *queue {
	i := slices.IndexFunc(b.queues, func(q *queue) bool { return q.name == name })
	if i < 0 {
		i, b.queues = len(b.queues), append(b.queues, &queue{name: name})
	}
	return b.queues[i]
}

func (b *builder) currentOf(t *thread) *queue { return cmp.Or(b.current[t], b.lastCurrent, new(queue)) }

func (b *builder) play(c *call) {
	w := b.waits[c.id]
	switch c.kind {
	case recordEvent:
		if stream, isAwaited := b.eventStreams[c.id]; isAwaited {
			b.events[c.id] = slices.Clone(b.queue(stream).tail)
		}
		b.lastRecord = c.start
	case streamWait:
		if event := b.events[w.eventCall]; event != nil {
			q := b.queue(w.stream)
			q.tail = slices.Compact(slices.Sorted(slices.Values(append(q.tail, event...))))
		}
	case syncDevice:
		b.block(c, b.allTails())
	case syncStream:
		if tail := b.queue(w.stream).tail; tail != nil {
			b.block(c, tail)
		} else {
			b.block(c, b.guessStream(c))
		}
	case syncEvent:
		if w.eventCall > 0 {
			b.block(c, b.events[w.eventCall])
		} else {
			b.block(c, b.guessEvent(c))
		}
	default:
		b.launch(c)
	}
}

// block makes the host wait in a call for some nodes. Of the call's recorded time, only what followed the GPU's work is its own.
func (b *builder) block(c *call, nodes []int32) {
	b.awaited = append(b.hostAt(c.start), nodes...)
	if last := b.lastToEnd(c.span); last != nil {
		b.waitUntil(last.end)
	} else if c.end-c.start > longestCall {
		b.waitUntil(c.end) // It waited for work from before the trace, or the two clocks disagree.
	}
}

// longestCall is the most that a synchronisation takes when it has nothing to wait for (assumed).
const longestCall = 100

// endedBy counts the activities that had ended at a time.
func (b *builder) endedBy(time float64) int {
	return sort.Search(len(b.byEnd), func(i int) bool { return b.byEnd[i].end > time })
}

// lastToEnd returns the last activity that ended during a span, or nil.
func (b *builder) lastToEnd(during span) *activity {
	if ended := b.endedBy(during.end); ended > 0 && b.byEnd[ended-1].end > during.start {
		return b.byEnd[ended-1]
	}
	return nil
}

// fullQueue is the backlog from which a launch is taken to have waited for room (assumed: half of the 1,024 that CUDA queues).
const fullQueue = 512

func (b *builder) launch(c *call) {
	if last := b.lastToEnd(c.span); last != nil && b.launches-b.endedBy(c.start) >= fullQueue {
		b.block(c, last.nodes)
	}
	first := c.launched[0]
	if first.holdsHost() {
		b.enqueue(first, b.hostAt(c.start))
		b.block(c, first.nodes)
		return
	}
	host := b.hostAt(min(c.end, max(c.start, first.start)))
	for _, a := range c.launched {
		b.enqueue(a, host)
	}
}

// holdsHost reports whether an activity is a copy to or from the host whose call returned only when it was done.
func (a *activity) holdsHost() bool {
	if a.isKernel || len(a.call.launched) > 1 {
		return false
	}
	return strings.Contains(a.name, "-> Pageable") || (strings.Contains(a.name, "DtoH") || strings.Contains(a.name, "HtoD")) && a.end <= a.call.end
}

func (b *builder) enqueue(a *activity, host []int32) {
	q := b.queue(a.stream)
	after := slices.Concat(host, q.tail)
	for _, other := range b.inferred[a] {
		after = append(after, other.nodes...)
	}
	parts := a.parts
	if !a.communicates() {
		start := a.start
		if len(q.activities) > 0 { // A kernel may begin while the one before it ends.
			start = min(max(start, q.activities[len(q.activities)-1].end), a.end)
		}
		parts = []gputrace.Node{{Kind: gputrace.Kernel, Name: a.name, ID: uint64(a.id), Seconds: (a.end - start) / 1e6}}
		b.current[a.call.thread], b.lastCurrent = q, q
	}
	for _, n := range parts {
		n.After = slices.Clone(after)
		a.nodes = append(a.nodes, b.add(n, "stream "+string(a.stream)))
	}
	q.activities, q.tail = append(q.activities, a), slices.Clone(a.nodes)
	b.launches++
}
