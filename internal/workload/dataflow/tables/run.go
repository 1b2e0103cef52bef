package tables

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type run struct {
	*Spec
	env     *workload.Env
	workers []*worker
	sinks   []*worker
	pool    sim.Pool[transfer]
	stats
}

// A block is one that a source emitted, or what an actor has of it.
type block struct {
	number  int
	emitted sim.Time
	// kept is how many of its bytes are in the interface's memory.
	bytes, kept int64
	// missing counts the pieces that are yet to come. The block isLost if any piece was dropped or lost.
	missing int
	isLost  bool
}

// shown returns a block's number in a chart, which counts from 1; or 0 if there is no other block to tell it from.
func (r *run) shown(b *block) int32 {
	if r.blocks == 1 {
		return 0
	}
	return int32(b.number + 1)
}

// A worker is an actor in one run. Blocks pass from assembling through inbox and its core to outbox.
type worker struct {
	*actor
	run           *run
	core          *sched.Resource
	assembling    map[int]*block
	inbox, outbox sim.FIFO[*block]
	processing    bool
	// departing counts the pieces that the interface has, all of one block.
	departing int
	// unsent is the bytes of those and of the outbox.
	unsent int64

	// expected is the number of pieces of block expectedFor.
	expected, expectedFor int
	// Every block before oldest has left the interface's memory, as have those in released.
	oldest   int
	released map[int]bool
	// Every block before unassembled has all its pieces, as have those in whole.
	unassembled     int
	whole           map[int]bool
	busy            sim.Time
	maxQueue, drops int
}

type transfer struct {
	network.Message
	sender *worker
	edge   *edge
	block  *block
	sent   sim.Time
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, env: env}
	r.stats = stats{ends: make([]sim.Time, s.fabric.Ends), sent: map[*edge]int64{}, retiring: map[int]*retiringBlock{}}
	for _, a := range s.actors {
		w := &worker{actor: a, run: r, assembling: map[int]*block{}, released: map[int]bool{}, whole: map[int]bool{}, expectedFor: -1}
		r.workers = append(r.workers, w)
		switch {
		case a.Source != nil:
			r.blocks = max(r.blocks, a.Source.Blocks)
			w.emitFrom(0)
		case a.Rate != 0 || a.Time != 0:
			w.core = env.TakeCore(a.host)
		}
		if len(a.out) == 0 {
			r.sinks = append(r.sinks, w)
		}
	}
	return r
}

func (w *worker) emitFrom(number int) {
	at := w.Source.Start + sim.Time(number)*w.Source.Every
	w.run.env.ContinueAt(at, w.host, sched.Func(func() {
		b := &block{number: number, emitted: at}
		if w.admits(b, &w.outbox, w.departing > 0 || w.outbox.Len() > 0) {
			w.unsent += w.outputOf(b)
			w.transmit()
		}
		if number+1 < w.Source.Blocks {
			w.emitFrom(number + 1)
		}
	}))
}

// admits adds a block to a queue, or drops it if it would have to wait and the queue is full.
func (w *worker) admits(b *block, queue *sim.FIFO[*block], mustWait bool) bool {
	if mustWait && w.Queue != nil && queue.Len() >= *w.Queue {
		w.drops++
		w.discard(b)
		return false
	}
	queue.Push(b)
	if mustWait {
		w.maxQueue = max(w.maxQueue, queue.Len())
	}
	return true
}

// discard tells the actors further on not to wait for a block.
func (w *worker) discard(b *block) {
	b.isLost = true
	w.release(b)
	if len(w.out) == 0 {
		w.run.retire(b)
	}
	for _, e := range w.out {
		if e.sends(b.number) {
			w.run.workers[e.to.id].collect(b, &network.Message{})
		}
	}
}

func (e *edge) sends(number int) bool { return number%e.Turns == e.Turn }

// pieces returns how many pieces of a block come to an actor. A source has one of each of its own.
func (w *worker) pieces(number int) int {
	if w.expectedFor != number {
		w.expected, w.expectedFor = 0, number
		if w.Source != nil && number < w.Source.Blocks {
			w.expected = 1
		}
		for _, e := range w.in {
			if e.sends(number) && w.run.workers[e.from.id].pieces(number) > 0 {
				w.expected++
			}
		}
	}
	return w.expected
}

// collect takes in one piece of a sender's block.
func (w *worker) collect(sent *block, m *network.Message) {
	b := w.assembling[sent.number]
	if b == nil {
		b = &block{number: sent.number, emitted: sent.emitted, missing: w.pieces(sent.number)}
		w.assembling[b.number] = b
	}
	b.emitted = min(b.emitted, sent.emitted)
	b.bytes += m.Bytes
	b.kept += m.Kept
	b.isLost = b.isLost || sent.isLost || m.Status.IsLoss()
	b.missing--
	if b.missing > 0 {
		return
	}
	delete(w.assembling, b.number)
	defer w.assembled(b.number)
	if b.isLost {
		w.discard(b)
	} else if w.admits(b, &w.inbox, w.inbox.Len() > 0 || !w.canBegin(b)) {
		w.process()
	}
}

func (w *worker) process() {
	for w.inbox.Len() > 0 && w.canBegin(*w.inbox.At(0)) {
		b := w.inbox.Pop()
		w.release(b)
		if w.core == nil {
			w.passOn(b)
			continue
		}
		seconds := w.Time.Seconds() + workload.Ratio(float64(b.bytes), float64(w.Rate))
		duration := min(w.run.env.Price(cpu.Work{Seconds: seconds}, w.core), sim.Horizon+1)
		w.processing = true
		w.busy += duration
		stage := sched.Activity{Part: timeline.Compute, Label: cmp.Or(w.Name, "processing")}
		w.run.env.Use(w.core, duration, stage.Of(w.run.shown(b)), sched.Func(func() {
			w.processing = false
			w.passOn(b)
			w.process()
		}))
	}
}

func (w *worker) passOn(b *block) {
	w.run.markEnd(w.host)
	if len(w.out) == 0 {
		w.run.retire(b)
		return
	}
	w.outbox.Push(b)
	w.unsent += w.outputOf(b)
	w.transmit()
}

// transmit gives the interface the next block's pieces, once those of the last have left.
func (w *worker) transmit() {
	for w.departing == 0 && w.outbox.Len() > 0 && w.maySend(*w.outbox.At(0)) {
		b := w.outbox.Pop()
		for _, e := range w.out {
			if e.sends(b.number) {
				w.send(e, b)
			}
		}
	}
}

func (w *worker) send(e *edge, b *block) {
	t := w.run.pool.Get()
	*t = transfer{sender: w, edge: e, block: b, sent: w.run.env.Now(), Message: network.Message{
		Src: w.host, Dst: e.to.host, Bytes: int64(e.Size), Route: e.route, Connection: int64(w.id) + 1,
		Keep: true, Listener: t, Wants: network.Departed,
	}}
	w.departing++
	w.run.sent[e]++
	w.run.env.Tracer.Sent(t.Flow(), t.Bytes)
	w.run.env.OfHosts.Send(&t.Message)
}

func (t *transfer) CarriedBlock() int32 { return t.sender.run.shown(t.block) }

func (t *transfer) Notify(notice network.Notice) {
	r := t.sender.run
	if notice == network.Departed {
		r.markEnd(t.Src)
		t.sender.departing--
		t.sender.unsent -= t.Bytes
		t.sender.transmit()
		t.sender.process()
		return
	}
	r.markEnd(t.Dst)
	if tracer := r.env.Tracer; tracer.KeepsSpans() && !t.Status.IsLoss() {
		tracer.Arrived(timeline.Message{Subject: t.Subject(), Sent: t.sent, Arrived: r.env.Now()}, 1)
	}
	r.workers[t.edge.to.id].collect(t.block, &t.Message)
	r.pool.Put(t)
}

func (r *run) markEnd(host int32) {
	r.ends[host] = r.env.Now()
	r.env.Tracer.MarkEnd()
}
