package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// withheld holds the prefixes of the variables that Slurm's commands do not get. A user's defaults for squeue and scancel
// would hide tasks, and two for sbatch would make it block or go elsewhere. The rest describe the allocation in which the
// sweep was started, and its tasks would take them for their own.
var withheld = []string{
	"SQUEUE_", "SCANCEL_", "SBATCH_WAIT=", "SBATCH_CLUSTERS=",
	"SLURM_MEM_PER_", "SLURM_CPUS_", "SLURM_NTASKS", "SLURM_NPROCS=", "SLURM_TRES_", "SLURM_GPUS", "SLURM_ARRAY_",
}

// runCommand runs one of Slurm's commands, and returns its output.
func runCommand(ctx context.Context, name string, args ...string) (string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(ctx, name, args...)
	command.Env = slices.DeleteFunc(append(os.Environ(), "LANGUAGE=en"), func(setting string) bool {
		return slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(setting, start) })
	})
	stderr := &stderrWatcher{stop: stop}
	command.Stderr, command.WaitDelay = stderr, shortestPause
	output, err := command.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("%s failed: %s", name, cmp.Or(strings.ReplaceAll(strings.TrimSpace(stderr.text), "\n", "\n   "), err.Error()))
	}
	return string(output), nil
}

// A stderrWatcher keeps a command's error output. It stops an sbatch that would try for minutes to add to a full queue.
type stderrWatcher struct {
	text string
	stop func()
}

func (w *stderrWatcher) Write(text []byte) (int, error) {
	w.text += string(text)
	if strings.Contains(w.text, "sleeping and retrying") {
		w.stop()
	}
	return len(text), nil
}

// queueFull is what sbatch says at the cluster's MaxJobCount, or at an account's or a QOS's limit on submitted jobs.
var queueFull = regexp.MustCompile(`sleeping and retrying|Resource temporarily unavailable|(Max|Grp)SubmitJob|job submit limit`)

// reserved holds the options of sbatch that the sweep sets, or that would keep it from following its tasks.
var reserved = regexp.MustCompile(`^(--(array|job-name|output|chdir|wait|wrap|clusters?|test-only|quiet|help|usage|version)(=|$)|-[aJoDWMQhV])`)

// Check refuses options that cannot work, and a host without Slurm.
func (o *Options) Check(ctx context.Context) error {
	for _, option := range o.Sbatch {
		switch {
		case !strings.HasPrefix(option, "-") || option == "-" || option == "--" || spaceInName.MatchString(option):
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
	for _, option := range o.Sbatch {
		if err := checkHasValue(ctx, option); err != nil {
			return err
		}
	}
	return nil
}

// checkHasValue refuses an option that lacks its value, and so would take the next option for that. Only sbatch knows
// which need one, since plug-ins add their own. Given no script, it submits nothing.
func checkHasValue(ctx context.Context, option string) error {
	if !withoutValue.MatchString(option) {
		return nil
	}
	if _, err := runCommand(ctx, "sbatch", option); err != nil && strings.Contains(err.Error(), "requires an argument") {
		if strings.HasPrefix(option, "--") {
			option += "="
		}
		return diag.Errorf("sbatch's option %s needs a value", strings.TrimSuffix(option, "=")).Hint("write --sbatch=%sVALUE", option)
	}
	return nil
}

var (
	spaceInName  = regexp.MustCompile(`^[^=]*\s`)
	withoutValue = regexp.MustCompile(`^(--[^=]+|-\w)$`)
)

// A config is what a sweep needs to know of a cluster.
type config struct {
	// largestArray bounds the tasks of an array, and mostTasks those that a sweep has in the queue.
	largestArray, mostTasks int
}

// setting finds a value in the output of `scontrol show config`.
func setting(configText, pattern string) string {
	if match := regexp.MustCompile(`(?m)^` + pattern).FindStringSubmatch(configText); match != nil {
		return match[1]
	}
	return ""
}

func readConfig(configText string) (c config, _ error) {
	c.largestArray, _ = strconv.Atoi(setting(configText, `MaxArraySize\s*=\s*(\d+)`))
	if tasks, err := strconv.Atoi(setting(configText, `SchedulerParameters\s*=.*\bmax_array_tasks=(\d+)`)); err == nil {
		c.largestArray = min(c.largestArray, tasks)
	}
	if c.largestArray == 0 {
		return c, errors.New("this Slurm allows no job arrays: see MaxArraySize in `scontrol show config`\n   run the sweep without --slurm, inside one job")
	}
	// Each task counts toward MaxJobCount, which all users share.
	c.mostTasks = math.MaxInt
	if jobs, err := strconv.Atoi(setting(configText, `MaxJobCount\s*=\s*(\d+)`)); err == nil {
		c.mostTasks = max(jobs/2, 1)
	}
	c.largestArray = min(c.largestArray, c.mostTasks)
	return c, nil
}

// clusterIn returns the cluster to which Slurm's commands go, given what `scontrol show config` prints.
func clusterIn(configText string) string {
	return cmp.Or(os.Getenv("SLURM_CLUSTERS"), setting(configText, `ClusterName\s*=\s*(\S+)`))
}

// logOption names the tasks' logs. Slurm expands % in the whole path, unless that has a backslash; then it expands
// nothing, and all tasks share a log.
func logOption(dir string) string {
	if strings.Contains(dir, `\`) {
		return "--output=" + strings.ReplaceAll(dir, `\`, `\\`) + "/tasks.log"
	}
	return "--output=" + strings.ReplaceAll(dir, "%", "%%") + "/%A_%a.log"
}

// A submission records that tasks may be in the queue. They are found by name, which unlike their ID is known before sbatch is called.
type submission struct {
	Name string `json:"job_name"`
	User int    `json:"user"`
	// Cluster is empty in the files of early releases.
	Cluster string `json:"cluster,omitempty"`

	// isElsewhere is set if Slurm's commands would go to another cluster. Naming one needs Slurm's accounting.
	isElsewhere bool
}

func (s submission) filter() []string {
	options := []string{"--name=" + s.Name, "--user=" + strconv.Itoa(s.User)}
	if s.isElsewhere {
		options = append(options, "--clusters="+s.Cluster)
	}
	return options
}

// locate finds whether a stored submission is on another cluster.
func (s *submission) locate(ctx context.Context) error {
	if s.Cluster == "" {
		return nil
	}
	configText, err := runCommand(ctx, "scontrol", "show", "config")
	s.isElsewhere = clusterIn(configText) != s.Cluster
	return err
}

// taskCounts counts the tasks that have not ended.
type taskCounts struct {
	running, waiting int
	// why is Slurm's reason that one of them waits.
	why string
}

func (c taskCounts) isEmpty() bool { return c.running+c.waiting == 0 }

func (c taskCounts) String() string {
	text := fmt.Sprintf("%s running, %d waiting", units.Count(c.running, "task"), c.waiting)
	if c.why != "" && c.why != "None" {
		text += " (" + diag.Printable(c.why) + ")"
	}
	return text
}

var endStates = strings.Fields("BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REVOKED TIMEOUT")

func (s submission) count(ctx context.Context) (taskCounts, error) {
	lines, err := runCommand(ctx, "squeue", append(s.filter(), "--noheader", "--all", "--array", "--states=all", "--format=task %T %r")...)
	return parseTaskCounts(lines), err
}

func parseTaskCounts(lines string) (c taskCounts) {
	for line := range strings.Lines(lines) {
		line, isTask := strings.CutPrefix(strings.TrimSpace(line), "task ") // Others may name a cluster.
		switch state, why, _ := strings.Cut(line, " "); {
		case !isTask || slices.Contains(endStates, state):
		case state == "RUNNING" || state == "COMPLETING":
			c.running++
		default:
			c.waiting++
			c.why = why
		}
	}
	return c
}
