// Package worker runs points in long-lived copies of this program, so that one which crashes, spins or fills the memory
// ends only its own process. A worker writes no file, and ends when its standard input does.
package worker

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// Command is the hidden command that calls Serve.
const Command = "sweep-worker"

// The statuses of a point.
const (
	OK       = "ok"
	Invalid  = "invalid"
	Deadlock = "deadlock"
	Timeout  = "timeout"
	Memory   = "memory"
	// Failed is for a crash, a partial run, and any other error.
	Failed = "failed"
	// Lost is for a process that was ended from outside, which says nothing of the point.
	Lost = "lost"
)

// A Job is a run, or only the loading of its inputs.
type Job struct {
	space.Run
	LoadOnly bool
}

// A Product is what a job gives. One that fails may still have a Setup.
type Product struct {
	Output []byte
	Setup
}

// A Setup says what a point simulated, which its JSON does not.
type Setup struct {
	Parts []simulation.Part `json:"parts,omitempty"`
	Work  workload.Work     `json:"work,omitzero"`
}

// An Outcome is how a job ended.
type Outcome struct {
	Status string
	// Reason is the first line of Error.
	Reason, Error string
	// Setting is the one at fault, if the error is in one; InKey is set if it is in its key rather than its value.
	Setting string
	InKey   bool
	Product
	Read fileio.Contents
}

// Loaded is the output, in JSON, of a job that only loads.
type Loaded struct {
	Level string
	// Metrics names all that a run may give. A * stands for any text.
	Metrics []string
}

// Loaded is empty unless the job has loaded its inputs.
func (o Outcome) Loaded() (l Loaded) {
	_ = json.Unmarshal(o.Output, &l) // Any other outcome has no output.
	return l
}

// A message either reports a file that the worker has just read, or carries a job's outcome.
type message struct {
	Path, Content string
	Outcome       *Outcome
}

// Serve does the jobs that come on standard input.
func Serve(do func(context.Context, Job) (Product, error)) error {
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // The pool's process gets these signals too, and acts on them.
	memory := memoryShare()
	go watchMemory(memory)
	jobs := make(chan Job)
	go func() {
		for requests := gob.NewDecoder(os.Stdin); ; {
			var job Job
			if requests.Decode(&job) != nil {
				os.Exit(0)
			}
			jobs <- job
		}
	}()
	replies := gob.NewEncoder(os.Stdout)
	deps := &fileio.DepTracker{Noted: func(path, content string) {
		_ = replies.Encode(message{Path: path, Content: content}) // The outcome will fail too.
	}}
	for ctx := deps.Watch(context.Background()); ; {
		product, err := do(ctx, <-jobs)
		outcome := classify(err)
		outcome.Product, outcome.Read = product, deps.Take()
		if err := replies.Encode(message{Outcome: &outcome}); err != nil {
			return err
		}
		releaseMemory(memory)
	}
}

func classify(err error) Outcome {
	switch {
	case err == nil:
		return Outcome{Status: OK}
	case errors.Is(err, diag.ErrDeadlock):
		return failure(Deadlock, err.Error())
	case !errors.Is(err, diag.ErrInput):
		return failure(Failed, err.Error())
	}
	outcome := failure(Invalid, err.Error())
	if problem, ok := errors.AsType[*diag.Error](err); ok && problem.Pos.File == "--set" {
		outcome.Setting, outcome.InKey = problem.Pos.Text, problem.Pos.Column == 1
	}
	return outcome
}

func failure(status, text string) Outcome {
	reason, _, _ := strings.Cut(text, "\n")
	return Outcome{Status: status, Reason: diag.Printable(reason), Error: text}
}
