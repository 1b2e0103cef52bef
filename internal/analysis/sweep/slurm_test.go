package sweep_test

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// TestSlurm runs itself again beside a private Slurm, so it never submits to a site's own.
func TestSlurm(t *testing.T) {
	t.Parallel()
	if os.Getenv("WITH_SLURM_INSIDE") == "" {
		wrapper := testkit.Shared(t, "tools/with-slurm")
		for _, name := range []string{"slurmctld", "slurmd", "sbatch", "munged", "ip"} {
			if _, err := exec.LookPath(name); err != nil || os.Getuid() != 0 {
				testkit.Missing(t, name+", or the right of root to start it,")
			}
		}
		output, err := exec.Command(wrapper, os.Args[0], "-test.run=^TestSlurm$", "-test.v", "-test.timeout=8m").CombinedOutput()
		t.Logf("%s", output)
		if err != nil {
			t.Error(err)
		}
		return
	}
	for name, test := range map[string]func(*desk){
		"same table": slurmGivesTheSameTable, "cancelled task": slurmResubmits, "Ctrl-C": slurmCancels, "detached": slurmDetaches, "always lost": slurmGivesUp,
		"limit on jobs": slurmLimitsJobs, "inside an allocation": slurmInsideAnAllocation, "bare options": slurmTakesBareOptions, "another cluster": slurmElsewhere,
	} {
		t.Run(name, func(t *testing.T) { test(newDesk(t)) })
	}
}

// tasks lists the IDs of the tasks that have not ended.
func (d *desk) tasks() []string {
	return strings.Fields(d.end(d.start("squeue", "--noheader", "--array", "--format=%i"), 0))
}

// The site here allows arrays of 2 tasks, and the user's defaults would hide them all.
func slurmGivesTheSameTable(d *desk) {
	d.write("bin/scontrol", "#!/bin/sh\necho MaxArraySize = 2\n")
	d.env = []string{"PATH=" + filepath.Join(d.dir, "bin") + ":" + os.Getenv("PATH"), "SQUEUE_PARTITION=other"}
	d.dir = filepath.Join(d.dir, `it's $(touch spoilt) "100%j"`)
	d.write("=my model.yaml", "cutthrough: 1\ninclude: deadlock")
	const command = "--vary size=16B,4KiB,16"
	d.finish(d.begin(command+" --slurm --pack=10 --sbatch=--time=5", "=my model.yaml", awkwardValues(), "--sbatch=--comment=$(touch spoilt)"),
		"20 points in 2 tasks", "10 points in 1 task")
	d.hasTableOf(command, "=my model.yaml", awkwardValues())
	d.isUnspoilt()
}

func slurmResubmits(d *desk) {
	const command = "fat-tree halo --set hosts=32 --set workload.steps=4 --vary seed=1..60"
	c := d.begin(command + " --slurm --pack=60")
	d.awaitPoints(2)
	d.end(d.start("scancel", d.tasks()[0]), 0)
	before := d.finished()
	d.finish(c, "submitting again (1 of 2)")
	d.keeps(before)
	d.hasTableOf(command)
}

func slurmCancels(d *desk) {
	c := d.begin(endless + " --slurm --pack=1")
	d.awaitPoints(1)
	// A sweep that is killed leaves its tasks, which keep others out until one takes them over.
	d.must(c.Process.Kill())
	d.end(c, -1)
	d.end(d.begin(endless), 1, "another sweep is writing out", "add --slurm")
	c = &child{Cmd: exec.CommandContext(d.Context(), "cutthrough", strings.Fields("sweep --slurm --out=out "+endless)...)}
	c.Dir = d.dir
	stderr, err := c.StderrPipe()
	d.must(cmp.Or(err, c.Start()))
	lines := bufio.NewReader(stderr)
	for _, want := range []string{"Slurm's job cutthrough-", "Cancelling"} { // A second signal must not leave the tasks.
		if line, _ := lines.ReadString('\n'); !strings.HasPrefix(line, want) {
			d.Fatalf("it says %q, want %q", line, want)
		}
		d.must(c.Process.Signal(os.Interrupt))
	}
	d.end(c, 1)
	d.await("the end of a task that would take hours", func() bool { time.Sleep(100 * time.Millisecond); return len(d.tasks()) == 0 })
}

func slurmDetaches(d *desk) {
	const command = "blocking --vary seed=1..5"
	d.dir = filepath.Join(d.dir, `back\slash%j`)
	d.must(os.Mkdir(d.dir, 0o755))
	first := d.finish(d.begin(command+" --slurm --detach --sbatch=--hold"), "5 points in 1 task")
	if second := d.sweep(command + " --slurm --detach"); !first.Detached || !second.Detached || len(d.tasks()) != 1 {
		d.Fatalf("%+v, then %+v, with the tasks %v", first, second, d.tasks())
	}
	d.end(d.start("scontrol", "release", d.tasks()[0]), 0)
	d.await("the task", func() bool { time.Sleep(100 * time.Millisecond); return len(d.tasks()) == 0 })
	if s := d.sweep(command + " --slurm --detach"); s.Detached || s.Kept != 5 {
		d.Errorf("%+v", s)
	}
	d.hasTableOf(command)
}

func slurmGivesUp(d *desk) {
	const command = "blocking --vary seed=1,2 --slurm --pack=2 "
	d.end(d.begin(command+"--sbatch=--partition=none"), 1, "sbatch failed", "partition")
	// No task can start without a place for its errors.
	d.end(d.begin(command+"--retries=1 --sbatch=--error="+filepath.Join(d.dir, "no", "such")), 1, "(1 of 1)", "lacks 2 lost points")
	if row := d.rows()[0]; row["status"] != "lost" || row["time_s"] != "" {
		d.Errorf("the row is %v", row)
	}
}

// wrap puts a script before one of Slurm's commands, which it then runs.
func (d *desk) wrap(name, script string) {
	real, err := exec.LookPath(name)
	d.must(err)
	d.write("bin/"+name, "#!/bin/sh\n"+script+"\nexec "+real+` "$@"`)
	d.env = []string{"PATH=" + filepath.Join(d.dir, "bin") + ":" + os.Getenv("PATH")}
}

// Such a limit needs Slurm's accounting, so sbatch is made to refuse as it would with MaxSubmitJobs=3.
func slurmLimitsJobs(d *desk) {
	const command = "blocking --vary seed=1..7"
	d.wrap("sbatch", `last=$(echo "$@" | sed 's/.*--array=0-\([0-9]*\).*/\1/')
if [ $((last + 1 + $(squeue --noheader --array | wc -l))) -gt 3 ]; then
  echo 'sbatch: error: AssocMaxSubmitJobLimit' >&2
  exit 1
fi`)
	d.finish(d.begin(command+" --slurm --pack=1 --retries=0"), "3 points in 3 tasks", "no room yet")
	d.hasTableOf(command)
}

func slurmInsideAnAllocation(d *desk) {
	d.env = []string{"SLURM_MEM_PER_NODE=1", "SLURM_MEM_PER_CPU=1"}
	if s := d.sweep("fat-tree halo --set hosts=32768 --set workload.steps=1 --network flow --vary seed=1 --slurm --pack=1"); s.Statuses["ok"] != 1 {
		d.Errorf("%+v", s)
	}
}

func slurmTakesBareOptions(d *desk) {
	const command = "blocking --vary seed=1 --slurm --pack=1 --sbatch --exclusive --sbatch=-O "
	d.end(d.begin(command+"--sbatch=--comment"), 2, "--comment needs a value", "--sbatch=--comment=VALUE")
	d.end(d.begin(command+"--sbatch=-p"), 2, "--sbatch=-pVALUE")
	d.sweep(command)
}

// The tasks of a detached sweep are not taken for ended on a cluster that has never had them.
func slurmElsewhere(d *desk) {
	const command = "blocking --vary seed=1 --slurm --pack=1 --detach --sbatch=--hold"
	d.sweep(command)
	held := d.tasks()
	defer func() { d.end(d.start("scancel", held...), 0) }()
	d.wrap("scontrol", "echo ClusterName = other; echo MaxArraySize = 9; exit")
	d.end(d.begin(command), 1, "cannot tell whether", "on the cluster test")
	if tasks := d.tasks(); len(tasks) != 1 {
		d.Errorf("the tasks are %v", tasks)
	}
}
