package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/folder"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

// TaskCommand is the hidden command that calls RunTask.
const TaskCommand = "sweep-task"

// A plan is what the tasks of one array do. Users' values are here, and never in the batch script.
type plan struct {
	Format int           `json:"format"`
	Build  string        `json:"build"`
	Folder string        `json:"folder"`
	Limits worker.Limits `json:"limits"`
	Tasks  [][]space.Run `json:"tasks"`
}

// script returns a batch script, all of whose paths are absolute.
func script(workDir, program, planFile string) string {
	return fmt.Sprintf("#!/bin/sh\ncd %s || exit 1\nexec %s \"$SLURM_ARRAY_TASK_ID\"\n",
		fileio.ShellWords([]string{workDir}), fileio.ShellWords([]string{program, TaskCommand, planFile}))
}

// RunTask makes those of one task's runs that the folder lacks, on all the cores that Slurm gave it.
func RunTask(ctx context.Context, planFile string, index int) error {
	var p plan
	if err := folder.ReadJSON(planFile, &p); err != nil {
		return fmt.Errorf("cannot read the plan %s: %w", planFile, fileio.Reason(err))
	}
	program, err := worker.Self()
	switch {
	case err != nil:
		return err
	case program.Build != p.Build:
		return fmt.Errorf("%s is not the build that submitted this task\n   run the sweep's command again", program.Path)
	case index < 0 || index >= len(p.Tasks):
		return fmt.Errorf("%s has no task %d", planFile, index)
	}
	pool := worker.Pool{Program: program, Workers: int(max(envNumber("SLURM_CPUS_ON_NODE"), 1)), Limits: p.Limits}
	if megabytes := cmp.Or(envNumber("SLURM_MEM_PER_NODE"), envNumber("SLURM_MEM_PER_CPU")*int64(pool.Workers)); pool.Memory == 0 && megabytes > 0 {
		pool.Memory = max(megabytes<<20/10*9, worker.LeastMemory) // The rest is for this process.
	}
	f := folder.Attach(p.Folder, pool)
	err = f.RunPoints(ctx, slices.DeleteFunc(p.Tasks[index], f.Has), func() {})
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted; the points that had ended are saved")
	}
	return err
}

// envNumber returns a number that Slurm has put in the environment, or 0.
func envNumber(name string) int64 {
	number, _ := strconv.ParseInt(os.Getenv(name), 10, 64)
	return number
}
