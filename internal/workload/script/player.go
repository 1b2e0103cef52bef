package script

import (
	"errors"
	"fmt"
	"iter"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// A player is the program of one rank. It runs main as a coroutine, which yields whenever it waits.
type player struct {
	*run
	task   *exec.Task
	thread *starlark.Thread
	all    *comm
	dice   sim.Random
	line   int

	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()
	// requests holds those that are open, by token. It waits until so many of them that it has marked have ended.
	requests sim.Slots[*request]
	awaited  int
}

const playerKey = "player"

func (p *player) Where() diag.Pos { return p.program.Line(p.line) }

func (p *player) Begin(t *exec.Task) {
	p.task, p.dice = t, sim.NewRandom(p.env.Seed, "script").For(uint64(t.ID))
	p.all = &comm{Comm: p.world.All, member: int(t.ID)}
	p.thread = &starlark.Thread{Print: func(_ *starlark.Thread, text string) { p.print(text) }}
	p.thread.SetLocal(playerKey, p)
	p.resume, p.stop = iter.Pull(func(yield func(struct{}) bool) {
		p.yield = yield
		_, err := starlark.Call(p.thread, p.main, starlark.Tuple{starlark.MakeInt(int(t.ID)), starlark.MakeInt(p.Size())}, nil)
		if p.ended++; err != nil {
			p.fail(err)
		}
	})
	p.proceed()
}

func (p *player) Ended(_ *exec.Task, token int) {
	r := p.requests.Take(int32(token))
	if r.isDone = true; r.isAwaited && p.awaited > 0 {
		if p.awaited--; p.awaited == 0 {
			p.proceed()
		}
	}
}

func (p *player) proceed() {
	if p.hasFailed {
		return
	}
	before := p.thread.Steps
	p.thread.SetMaxExecutionSteps(before + max(p.limit-min(p.spent, p.limit), 1))
	p.resume()
	p.spent += p.thread.Steps - before
}

func (p *player) fail(err error) {
	problem := p.program.Explain(err)
	if problem.Message = fmt.Sprintf("rank %d: %s", p.task.ID, problem.Message); document.IsOutOfSteps(err) {
		problem.Message = fmt.Sprintf("rank %d: the script passes its limit of %d steps", p.task.ID, p.limit)
		problem.Hint("look for a loop that never ends, or raise workload.step_limit")
	}
	p.hasFailed = true
	p.env.Fail(problem)
}

func (p *player) print(text string) {
	const mostPrinted = 50
	if len(p.env.Warnings.Texts) < mostPrinted {
		p.env.Warnings.Addf("rank %d prints, at %s: %s", p.task.ID, p.env.Now(), text)
	} else {
		p.env.Warnings.Addf("the script prints more than is shown")
	}
}

func (p *player) close() {
	if p.stop != nil {
		p.stop()
	}
}

// open returns a new request, and the token under which to issue its operation.
func (p *player) open() (*request, int) {
	r := new(request)
	return r, int(p.requests.Put(r))
}

var errStopped = errors.New("the run has ended")

func (p *player) awaitAll(requests []*request) error {
	for _, r := range requests {
		r.isSpent = true
	}
	return p.await(len(requests), requests)
}

// await returns when so many more of the requests are done, or all are.
func (p *player) await(count int, requests []*request) error {
	pending := 0
	for _, r := range requests {
		if !r.isDone && !r.isAwaited {
			pending++
		}
		r.isAwaited = true
	}
	p.awaited = min(count, pending)
	if p.awaited > 0 && !p.yield(struct{}{}) {
		return errStopped
	}
	for _, r := range requests {
		r.isAwaited = false
	}
	return nil
}
