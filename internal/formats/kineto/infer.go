package kineto

import (
	"cmp"
	"slices"
	"sort"
)

// By default the profiler records that a stream or the host waited, but not for what. This file infers it from PyTorch's
// habits. No inferred dependency contradicts the recording: what is waited for had ended when the waiting ended.

// skew is how far the GPU's clock may be from the host's (assumed).
const skew = 50

// guessStream returns what a synchronisation with a stream waits for: the thread's current stream, and whatever ended the wait.
func (b *builder) guessStream(c *call) (nodes []int32) {
	if q := b.currentOf(c.thread); len(q.activities) > 0 && q.activities[len(q.activities)-1].end <= c.end+skew {
		nodes = slices.Clone(q.tail)
	}
	if last := b.lastToEnd(c.span); last != nil {
		nodes = append(nodes, last.nodes...)
	}
	return nodes
}

// guessEvent returns what a synchronisation with an event waits for: the latest event on the current stream that it can have been.
func (b *builder) guessEvent(c *call) (nodes []int32) {
	if a := lastDone(b.currentOf(c.thread).activities, b.lastRecord, c.end); a != nil {
		nodes = slices.Clone(a.nodes)
	}
	if last := b.lastToEnd(c.span); last != nil && last.call != nil && last.call.start <= b.lastRecord {
		nodes = append(nodes, last.nodes...)
	}
	return nodes
}

// lastDone returns the last of a stream's activities that was launched by one time and had ended by another, or nil.
func lastDone(stream []*activity, launched, ended float64) *activity {
	if count := sort.Search(len(stream), func(i int) bool { return stream[i].call.start > launched || stream[i].end > ended }); count > 0 {
		return stream[count-1]
	}
	return nil
}

// An inference finds what each activity waited for on other streams.
type inference struct {
	*builder
	waitsOf map[*activity][]*activity
	// streams holds what has been launched, in the order of streamNames.
	streams     map[word][]*activity
	streamNames []word
	// open holds each thread's waits that no kernel has followed yet, and run those since the last collective that one has.
	open map[*thread][]*wait
	run  []*wait
	// pending holds the collectives that nothing has waited for.
	pending []*activity
}

// A wait is a call that holds back what its thread launches next: any collectives, and then a kernel.
type wait struct {
	*call
	held []*activity
}

func (b *builder) inferWaits() map[*activity][]*activity {
	in := &inference{builder: b, waitsOf: map[*activity][]*activity{}, streams: map[word][]*activity{}, open: map[*thread][]*wait{}}
	isNeeded, lastKernel := len(b.eventStreams) == 0, map[*thread]*activity{}
	var lastOfAll *activity
	for _, c := range b.calls {
		if c.kind == streamWait && !c.isInCollective {
			in.open[c.thread] = append(in.open[c.thread], &wait{call: c})
		}
		for _, a := range c.launched {
			waits := in.open[c.thread]
			if waits != nil || len(c.launched) > 1 {
				in.addCause(a)
			}
			for _, w := range waits {
				w.held = append(w.held, a)
			}
			if !a.communicates() {
				in.open[c.thread], lastKernel[c.thread], lastOfAll = nil, a, a
			}
			switch {
			case !isNeeded:
			case a.communicates():
				// PyTorch has a collective wait for the stream that made its input.
				in.add(a, cmp.Or(lastKernel[c.thread], lastOfAll))
				in.pairOff()
				in.pending, b.trace.InfersWaits = append(in.pending, a), true
			case waits != nil:
				in.run = append(in.run, waits...)
				in.addOtherKernels(a, waits[len(waits)-1].start)
			}
			if in.streams[a.stream] == nil {
				in.streamNames = append(in.streamNames, a.stream)
			}
			in.streams[a.stream] = append(in.streams[a.stream], a)
		}
	}
	in.pairOff()
	return in.waitsOf
}

func (in *inference) add(a, awaited *activity) {
	if awaited != nil && awaited.stream != a.stream && awaited.end <= a.start {
		in.waitsOf[a] = append(in.waitsOf[a], awaited)
	}
}

// addCause is for an activity that may have waited. If it was idle until another ended, then that is what it waited for.
func (in *inference) addCause(a *activity) {
	ready := a.call.start
	if stream := in.streams[a.stream]; stream != nil {
		ready = max(ready, stream[len(stream)-1].end)
	}
	in.add(a, in.lastToEnd(span{ready, a.start}))
}

// addOtherKernels has a kernel that follows a wait depend on the other streams' kernels, as far as they had come.
func (in *inference) addOtherKernels(a *activity, waited float64) {
	for _, name := range in.streamNames {
		if other := lastDone(in.streams[name], waited, a.start); other != nil && !other.communicates() {
			in.add(a, other)
		}
	}
}

// pairOff gives a run of waits the latest pending collectives, one each and in order. So a single wait is for the collective
// just launched, as in tensor parallelism, and a wait for each bucket of gradients is for that bucket.
func (in *inference) pairOff() {
	// Older ones were waited for in some way that the trace does not show.
	const mostPending = 1024
	in.pending = in.pending[max(len(in.pending)-mostPending, 0):]
	for i, w := range in.run {
		kernel := w.held[len(w.held)-1]
		mayBe := func(a *activity) bool { return a.call.start <= w.start && a.end <= kernel.start }
		first := max(len(in.pending)-(len(in.run)-i), 0)
		chosen := first + slices.IndexFunc(in.pending[first:], mayBe)
		if chosen < first {
			for chosen = first - 1; chosen >= 0 && !mayBe(in.pending[chosen]); chosen-- {
			}
		}
		if chosen < 0 {
			continue
		}
		awaited := in.pending[chosen]
		for _, a := range w.held {
			in.add(a, awaited)
		}
		in.pending = slices.DeleteFunc(in.pending, func(a *activity) bool { return a.stream == awaited.stream && a.start <= awaited.start })
	}
	in.run = nil
}
