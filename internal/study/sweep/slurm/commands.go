package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// call runs one of Slurm's commands, and returns its output.
func call(ctx context.Context, name string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, name, args...)
	// A user's defaults for squeue and scancel would hide tasks, and the others would make sbatch block or go elsewhere.
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return slices.ContainsFunc([]string{"SQUEUE_", "SCANCEL_", "SBATCH_WAIT=", "SBATCH_CLUSTERS="}, func(start string) bool { return strings.HasPrefix(setting, start) })
	})
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed: %s", name, cmp.Or(strings.ReplaceAll(strings.TrimSpace(stderr.String()), "\n", "\n   "), err.Error()))
	}
	return string(output), nil
}

// reserved holds the options of sbatch that the sweep sets, or that would keep it from following its tasks.
var reserved = regexp.MustCompile(`^(--(array|job-name|output|chdir|wait|wrap|clusters?|test-only|quiet|help|usage|version)(=|$)|-[aJoDWMQhV])`)

// Check refuses options that cannot work, and a host without Slurm.
func (o *Options) Check() error {
	for _, option := range o.Sbatch {
		switch {
		case !strings.HasPrefix(option, "-") || option == "-" || option == "--" || spaced.MatchString(option):
			return diag.Errorf("--sbatch %q is not one option with its value", option).Hint("give each by itself, as in --sbatch=--partition=short --sbatch=--time=30")
		case reserved.MatchString(option):
			return diag.Errorf("sbatch's option %s would keep the sweep from following its tasks", option).
				Hint("leave it out; --pack and --jobs shape the array, the logs are in the folder, and SLURM_CLUSTERS chooses a cluster")
		}
	}
	for _, name := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if _, err := exec.LookPath(name); err != nil {
			return diag.Errorf("--slurm needs Slurm's %s, which is not on the PATH", name).Hint("run this on a login node, or leave out --slurm")
		}
	}
	return nil
}

var (
	spaced     = regexp.MustCompile(`^[^=]*\s`)
	arraySize  = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)`)
	arrayTasks = regexp.MustCompile(`(?m)^SchedulerParameters\s*=.*\bmax_array_tasks=(\d+)`)
)

// largestArray finds the most tasks that an array may have, in the output of `scontrol show config`.
func largestArray(config string) (int, error) {
	most := 0
	if match := arraySize.FindStringSubmatch(config); match != nil {
		most, _ = strconv.Atoi(match[1])
	}
	if match := arrayTasks.FindStringSubmatch(config); match != nil {
		tasks, _ := strconv.Atoi(match[1])
		most = min(most, tasks)
	}
	if most == 0 {
		return 0, errors.New("this Slurm allows no job arrays: see MaxArraySize in `scontrol show config`\n   run the sweep without --slurm, inside one job")
	}
	return most, nil
}

// logOption names the tasks' logs. Slurm expands % in the whole path, unless that has a backslash; then it expands
// nothing, and all tasks share a log.
func logOption(dir string) string {
	if strings.Contains(dir, `\`) {
		return "--output=" + strings.ReplaceAll(dir, `\`, `\\`) + "/tasks.log"
	}
	return "--output=" + strings.ReplaceAll(dir, "%", "%%") + "/%A_%a.log"
}

// A claim says that tasks may be in the queue. They go by name, which unlike their ID is known before sbatch is called.
type claim struct {
	Name string `json:"job_name"`
	User int    `json:"user"`
}

func (c claim) filter() []string {
	return []string{"--name=" + c.Name, "--user=" + strconv.Itoa(c.User)}
}

// A census counts the tasks that have not ended.
type census struct {
	running, waiting int
	// why is Slurm's reason that one of them waits.
	why string
}

func (c census) isEmpty() bool { return c.running+c.waiting == 0 }

func (c census) String() string {
	text := fmt.Sprintf("%s running, %d waiting", units.Count(c.running, "task"), c.waiting)
	if c.why != "" && c.why != "None" {
		text += " (" + diag.Printable(c.why) + ")"
	}
	return text
}

var endStates = strings.Fields("BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REVOKED TIMEOUT")

func (c claim) count(ctx context.Context) (census, error) {
	lines, err := call(ctx, "squeue", append(c.filter(), "--noheader", "--all", "--array", "--states=all", "--format=task %T %r")...)
	return readCensus(lines), err
}

func readCensus(lines string) (c census) {
	for line := range strings.Lines(lines) {
		line, isTask := strings.CutPrefix(strings.TrimSpace(line), "task ") // Others may name a cluster.
		switch state, why, _ := strings.Cut(line, " "); {
		case !isTask || slices.Contains(endStates, state):
		case state == "RUNNING" || state == "COMPLETING":
			c.running++
		default:
			c.waiting, c.why = c.waiting+1, why
		}
	}
	return c
}
