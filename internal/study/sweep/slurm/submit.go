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

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/study/sweep/folder"
	"github.com/cutthrough-sim/cutthrough/internal/study/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/study/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

const (
	// taskLength is how long a task of short points should take, to be worth the scheduler's while.
	taskLength = time.Minute
	// trialLength bounds what a point may take of the login node, where a few are timed.
	trialLength = time.Second
)

// countTasks says over how many tasks to spread some runs.
func (q *Queue) countTasks(ctx context.Context, runs []space.Run) (int, error) {
	if q.Pack > 0 {
		return (len(runs)-1)/q.Pack + 1, nil
	}
	if q.pointLength == 0 {
		if err := q.timePoints(ctx, runs); err != nil {
			return 0, err
		}
	}
	return min((len(runs)-1)/max(int(taskLength/q.pointLength), 1)+1, q.largestArray), nil
}

// timePoints takes the slowest of the first, the middle and the last. One that does not end soon counts as long.
func (q *Queue) timePoints(ctx context.Context, runs []space.Run) error {
	pool := q.Folder.Pool
	pool.Workers, pool.Time = 1, trialLength
	for _, i := range slices.Compact([]int{len(runs) - 1, len(runs) / 2, 0}) {
		began := time.Now()
		err := pool.Each(ctx, []worker.Job{{Run: runs[i]}}, func(_ int, outcome worker.Outcome) error {
			if q.pointLength = max(q.pointLength, time.Since(began), time.Millisecond); outcome.Status == worker.Timeout || outcome.Status == worker.Memory {
				q.pointLength = taskLength
			}
			return nil
		})
		if err != nil || q.pointLength == taskLength {
			return err
		}
	}
	return nil
}

// deal gives runs to tasks in turn, so that each has some from every part of the table.
func deal(runs []space.Run, count int) [][]space.Run {
	tasks := make([][]space.Run, min(count, len(runs)))
	for i, run := range runs {
		tasks[i%len(tasks)] = append(tasks[i%len(tasks)], run)
	}
	return tasks
}

// submit puts runs in the queue, in as many arrays as their tasks need.
func (q *Queue) submit(ctx context.Context, runs []space.Run, tasks int) error {
	dir, err := filepath.Abs(q.Folder.Dir)
	if err != nil {
		return err
	}
	q.claim = &claim{Name: "cutthrough-" + strings.ToLower(rand.Text()[:10]), User: os.Getuid()}
	err = cmp.Or(q.Folder.Forget(runs), os.MkdirAll(q.Folder.Path(folder.Slurm), 0o777), folder.WriteJSON(ctx, claimFile(q.Folder), q.claim))
	if err != nil {
		return err
	}
	for i, array := range slices.Collect(slices.Chunk(deal(runs, tasks), q.largestArray)) {
		p := plan{Format: folder.Format, Build: q.Folder.Pool.Program.Build, Folder: dir, Limits: q.Folder.Pool.Limits, Tasks: array}
		if err := q.submitArray(ctx, p, fmt.Sprintf("%s-%d", q.claim.Name, i)); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) submitArray(ctx context.Context, p plan, name string) error {
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	dir := filepath.Join(p.Folder, folder.Slurm)
	planFile, scriptFile := filepath.Join(dir, name+".json"), filepath.Join(dir, name+".sh")
	err = cmp.Or(folder.WriteJSON(ctx, planFile, p), textfile.WriteString(ctx, scriptFile, script(workDir, q.Folder.Pool.Program.Path, planFile)))
	if err != nil {
		return err
	}
	array := fmt.Sprintf("--array=0-%d", len(p.Tasks)-1)
	if q.AtOnce > 0 {
		array += fmt.Sprintf("%%%d", q.AtOnce)
	}
	// Of two options of one kind the later wins. Slurm's own requeueing is off, since it has no bound.
	output, err := call(ctx, "sbatch", slices.Concat([]string{"--no-requeue"}, q.Sbatch,
		[]string{"--open-mode=append", "--parsable", array, "--job-name=" + q.claim.Name, logOption(dir), scriptFile})...)
	if err != nil {
		return err
	}
	id, _, _ := strings.Cut(strings.TrimSpace(output), ";")
	q.Say(fmt.Sprintf("Submitted Slurm job %s: %s in %s.", diag.Printable(id), units.Count(len(slices.Concat(p.Tasks...)), "point"), units.Count(len(p.Tasks), "task")))
	return nil
}
