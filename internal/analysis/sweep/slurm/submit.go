package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/folder"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	// taskDuration is how long a task of short points should take, so that scheduling it is worthwhile.
	taskDuration = time.Minute
	// trialLimit bounds the time that a point may take on the login node, where a few are timed.
	trialLimit = time.Second
	// roomWait is how long to wait for room in the queue. Tasks that have ended count for MinJobAge, by default 5 minutes.
	roomWait = 15 * time.Minute
)

// countTasks says over how many tasks to spread some runs.
func (q *Queue) countTasks(ctx context.Context, runs []space.Run) (int, error) {
	if q.Pack > 0 {
		return (len(runs)-1)/q.Pack + 1, nil
	}
	if q.pointDuration == 0 {
		if err := q.timePoints(ctx, runs); err != nil {
			return 0, err
		}
	}
	return min((len(runs)-1)/max(int(taskDuration/q.pointDuration), 1)+1, q.largestArray), nil
}

// timePoints times the last, the middle and the first point, and keeps the longest time. A point that does not end soon counts as long.
func (q *Queue) timePoints(ctx context.Context, runs []space.Run) error {
	pool := q.Folder.Pool
	pool.Workers, pool.Time = 1, trialLimit
	for _, i := range slices.Compact([]int{len(runs) - 1, len(runs) / 2, 0}) {
		began := time.Now()
		err := pool.Each(ctx, []worker.Job{{Run: runs[i]}}, func(_ int, outcome worker.Outcome) error {
			q.pointDuration = max(q.pointDuration, time.Since(began), time.Millisecond)
			if outcome.Status == worker.Timeout || outcome.Status == worker.Memory {
				q.pointDuration = taskDuration
			}
			return nil
		})
		if err != nil || q.pointDuration == taskDuration {
			return err
		}
	}
	return nil
}

// distribute gives runs to tasks round-robin, so that each has some from every part of the table.
func distribute(runs []space.Run, count int) [][]space.Run {
	tasks := make([][]space.Run, min(count, len(runs)))
	for i, run := range runs {
		tasks[i%len(tasks)] = append(tasks[i%len(tasks)], run)
	}
	return tasks
}

// submit puts as many tasks in the queue as Slurm takes, and returns the others. It fails only if Slurm takes none.
func (q *Queue) submit(ctx context.Context, tasks [][]space.Run) (left [][]space.Run, err error) {
	q.submission = &submission{Name: "cutthrough-" + strings.ToLower(rand.Text()[:10]), User: os.Getuid(), Cluster: q.cluster}
	if err := cmp.Or(os.MkdirAll(q.Folder.Path(folder.Slurm), 0o777), folder.WriteJSON(ctx, submissionFile(q.Folder), q.submission)); err != nil {
		return tasks, err
	}
	for began := time.Now(); ; {
		taken, refusal := q.submitArrays(ctx, tasks[:min(len(tasks), q.mostTasks)])
		switch {
		case ctx.Err() != nil:
			return tasks, ctx.Err()
		case taken > 0:
			q.hasSubmitted = true
			if taken < len(tasks) {
				q.Say(fmt.Sprintf("Slurm has no room yet for %s more, which will be submitted once these have ended.", units.Count(len(tasks)-taken, "task")))
			}
			return tasks[taken:], nil
		case !queueFull.MatchString(refusal.Error()):
			return tasks, refusal
		case !q.hasSubmitted || time.Since(began) > roomWait:
			return tasks, fmt.Errorf("%w\n   Slurm accepted no task; check the --sbatch options against your limits, or run the same command again when the queue has fewer jobs", refusal)
		}
		q.Show("waiting for room in Slurm's queue")
		if err := pause(ctx, began); err != nil {
			return tasks, err
		}
	}
}

// submitArrays returns how many of the tasks Slurm has taken, and why it took no more. Each task counts toward Slurm's limits
// on jobs, so an array for which there is no room is tried again at half its size.
func (q *Queue) submitArrays(ctx context.Context, tasks [][]space.Run) (taken int, refusal error) {
	dir, err := filepath.Abs(q.Folder.Dir)
	if err != nil {
		return 0, err
	}
	for size, arrays := q.largestArray, 0; taken < len(tasks); {
		size = min(size, len(tasks)-taken)
		p := plan{Format: folder.Format, Build: q.Folder.Pool.Program.Build, Folder: dir, Limits: q.Folder.Pool.Limits, Tasks: tasks[taken : taken+size]}
		switch err := q.submitArray(ctx, p, fmt.Sprintf("%s-%d", q.submission.Name, arrays)); {
		case err == nil:
			taken, arrays = taken+size, arrays+1
		case size > 1 && queueFull.MatchString(err.Error()):
			size /= 2
		default:
			return taken, err
		}
	}
	return taken, nil
}

func (q *Queue) submitArray(ctx context.Context, p plan, name string) error {
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	dir := filepath.Join(p.Folder, folder.Slurm)
	planFile, scriptFile := filepath.Join(dir, name+".json"), filepath.Join(dir, name+".sh")
	err = cmp.Or(folder.WriteJSON(ctx, planFile, p), fileio.WriteString(ctx, scriptFile, script(workDir, q.Folder.Pool.Program.Path, planFile)))
	if err != nil {
		return err
	}
	array := fmt.Sprintf("--array=0-%d", len(p.Tasks)-1)
	if q.AtOnce > 0 {
		array += fmt.Sprintf("%%%d", q.AtOnce)
	}
	// Of two options of one kind the later wins. Slurm's own requeueing is off, since it has no bound.
	output, err := runCommand(ctx, "sbatch", slices.Concat([]string{"--no-requeue"}, q.Sbatch,
		[]string{"--open-mode=append", "--parsable", array, "--job-name=" + q.submission.Name, logOption(dir), scriptFile})...)
	if err != nil {
		return err
	}
	id, _, _ := strings.Cut(strings.TrimSpace(output), ";")
	q.Say(fmt.Sprintf("Submitted Slurm job %s: %s in %s.", diag.Printable(id), units.Count(len(slices.Concat(p.Tasks...)), "point"), units.Count(len(p.Tasks), "task")))
	return nil
}
