// Package slurm runs a sweep's points as job arrays, over a folder that all hosts share.
//
// The folder alone says which points are finished. Slurm is asked only whether tasks are left, so no accounting is needed.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/folder"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	// The queue is polled at intervals of a tenth of the time waited so far, within these bounds, to spare the controller.
	shortestPause, longestPause = 250 * time.Millisecond, 30 * time.Second
	// mostFailedPolls is how often in a row squeue may fail, as it does while the controller restarts.
	mostFailedPolls = 10
	// CancelLimit is how long Slurm may take to answer when tasks are cancelled.
	CancelLimit = 20 * time.Second
	// cancelWait is how long the tasks are then given to go, so that Ctrl-C still takes under a second.
	cancelWait = 800 * time.Millisecond
)

// ErrDetached says that tasks have been left in the queue, as was asked.
var ErrDetached = errors.New("detached")

type Options struct {
	// Sbatch holds further options of sbatch.
	Sbatch []string
	// Pack is the number of points in a task, and AtOnce the number of an array's tasks that may run together. Either may be 0.
	Pack, AtOnce int
	// Retries is how often points that were lost are submitted again.
	Retries int
	Detach  bool
}

// A Queue has Slurm run the points of a folder.
type Queue struct {
	Options
	Folder *folder.Folder
	// Say reports each submission, and Show the state of the tasks.
	Say, Show func(text string)

	// submission is nil while no task can be in the queue.
	submission *submission
	config
	cluster string
	// hasSubmitted is set once Slurm has taken any task.
	hasSubmitted  bool
	pointDuration time.Duration
}

func submissionFile(f *folder.Folder) string { return f.Path(folder.Slurm, "queued.json") }

// Adopt looks for tasks that an earlier sweep of the folder has left, and describes any that have not ended.
func (q *Queue) Adopt(ctx context.Context) (tasks string, err error) {
	var s submission
	var left taskCounts
	if err = folder.ReadJSON(submissionFile(q.Folder), &s); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err == nil {
		err = s.locate(ctx)
	}
	if err == nil {
		left, err = s.count(ctx)
	}
	if err != nil {
		remedy := "if they have ended, remove " + submissionFile(q.Folder)
		if s.isElsewhere {
			remedy = fmt.Sprintf("run this command on the cluster %s, which has them; or %s", diag.Printable(s.Cluster), remedy)
		}
		return "", fmt.Errorf("cannot tell whether Slurm's tasks still write %s: %w\n   %s", q.Folder.Dir, err, remedy)
	}
	q.submission = &s
	if left.isEmpty() {
		return "", q.forgetSubmission()
	}
	return fmt.Sprintf("job %s has %s", s.Name, left), nil
}

func (q *Queue) forgetSubmission() error {
	q.submission = nil
	return os.Remove(submissionFile(q.Folder))
}

// RunPoints makes runs, and calls ended for each that finishes. Those that are missing afterwards were lost every time.
func (q *Queue) RunPoints(ctx context.Context, runs []space.Run, ended func()) (err error) {
	if runs, err = q.wait(ctx, slices.Clone(runs), ended); err != nil || len(runs) == 0 {
		return err
	}
	if err := q.loadConfig(ctx); err != nil {
		return err
	}
	tasks, err := q.countTasks(ctx, runs)
	for try := 0; err == nil && len(runs) > 0 && try <= q.Retries; try++ {
		if try > 0 {
			q.Say(fmt.Sprintf("Tasks ended without %s; submitting again (%d of %d).", units.Count(len(runs), "point"), try, q.Retries))
			// Smaller tasks fit a time limit better, and lose fewer points beside one that ends its task.
			tasks = max(tasks, min(4*tasks, q.largestArray))
		}
		if runs, err = q.runTasks(ctx, runs, tasks, ended); err == nil {
			err = q.Folder.CheckSources(false)
		}
	}
	return err
}

func (q *Queue) loadConfig(ctx context.Context) error {
	if q.largestArray > 0 {
		return nil
	}
	configText, err := runCommand(ctx, "scontrol", "show", "config")
	if err != nil {
		return err
	}
	q.cluster = clusterIn(configText)
	q.config, err = readConfig(configText)
	return err
}

// runTasks gives Slurm as many tasks at a time as it takes, and returns the runs that are missing once all have ended.
func (q *Queue) runTasks(ctx context.Context, runs []space.Run, tasks int, ended func()) (_ []space.Run, err error) {
	if err := q.Folder.RemoveOutdated(runs); err != nil {
		return runs, err
	}
	for left := distribute(runs, tasks); len(left) > 0 && err == nil; {
		if left, err = q.submit(ctx, left); err != nil {
			return runs, errors.Join(err, q.Cancel(ctx)) // Slurm may have taken an array without saying so.
		}
		runs, err = q.wait(ctx, runs, ended)
	}
	return runs, err
}

// pause sleeps until the next poll of a wait that began at the given time.
func pause(ctx context.Context, began time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(max(time.Since(began)/10, shortestPause), longestPause)):
		return nil
	}
}

// wait returns the runs that are missing once the queue is empty.
func (q *Queue) wait(ctx context.Context, runs []space.Run, ended func()) ([]space.Run, error) {
	if q.submission != nil && q.Detach {
		return runs, ErrDetached
	}
	for began, failedPolls := time.Now(), 0; q.submission != nil; {
		if err := pause(ctx, began); err != nil {
			return runs, err
		}
		left, err := q.submission.count(ctx)
		if err != nil {
			failedPolls++
			if failedPolls == mostFailedPolls {
				return runs, fmt.Errorf("%w\n   the tasks are still running; run the same command again to collect them", err)
			}
			continue
		}
		// The folder is read after the queue, so a task that has ended has written all that it will.
		recorded, err := q.Folder.RecordedIDs()
		if err != nil {
			return runs, err
		}
		runs = slices.DeleteFunc(runs, func(run space.Run) bool {
			found := recorded[run.ID()] && q.Folder.Has(run)
			if found {
				ended()
			}
			return found
		})
		q.Show(left.String())
		failedPolls = 0
		if left.isEmpty() {
			return runs, q.forgetSubmission()
		}
	}
	return runs, nil
}

// Cancel ends all tasks, and waits a little for them to go. If they are slow, the submission's file stays for the next sweep to see.
func (q *Queue) Cancel(ctx context.Context) error {
	if q.submission == nil {
		return nil
	}
	if ctx.Err() != nil {
		q.Say("Cancelling Slurm's job " + q.submission.Name + ".")
	}
	ctx = context.WithoutCancel(ctx)
	waiting, stopWaiting := context.WithTimeout(ctx, cancelWait)
	defer stopWaiting()
	cancelling, stop := context.WithTimeout(ctx, CancelLimit)
	defer stop()
	if _, err := runCommand(cancelling, "scancel", q.submission.filter()...); err != nil {
		return fmt.Errorf("%w\n   cancel any tasks with: scancel %s", err, fileio.ShellWords(q.submission.filter()))
	}
	for ; waiting.Err() == nil; time.Sleep(cancelWait / 16) {
		if left, err := q.submission.count(waiting); err == nil && left.isEmpty() {
			return q.forgetSubmission()
		}
	}
	return nil
}
