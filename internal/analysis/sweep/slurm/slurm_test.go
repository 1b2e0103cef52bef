package slurm

import (
	"os/exec"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestLargestArray(t *testing.T) {
	for config, want := range map[string]int{
		"MaxArraySize            = 1001\nSchedulerParameters     = (null)\n":                 1001,
		"MaxArraySize = 100001\nSchedulerParameters = defer,max_array_tasks=500,bf_continue": 500,
		"MaxArraySize = 1001\nMaxJobCount = 100\n":                                           50,
		"MaxArraySize = 0\n": 0,
	} {
		if got, err := readConfig(config); got.largestArray != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %+v, %v", config, got, err)
		}
	}
}

func TestPacking(t *testing.T) {
	for _, c := range []struct {
		points, pack int
		length       time.Duration
		tasks        int
	}{
		{10_000, 0, 10 * time.Millisecond, 2},
		{100, 0, taskDuration, 100},
		{10_000, 0, taskDuration, 1001},
		{10_000, 3, 0, 3334},
	} {
		q := Queue{Options: Options{Pack: c.pack}, config: config{largestArray: 1001}, pointDuration: c.length}
		if tasks, err := q.countTasks(t.Context(), make([]space.Run, c.points)); tasks != c.tasks || err != nil {
			t.Errorf("%+v gives %d tasks, %v", c, tasks, err)
		}
	}
}

func TestEveryTaskThatMayYetWriteIsCounted(t *testing.T) {
	got := parseTaskCounts("CLUSTER: a\ntask COMPLETED None\ntask COMPLETING None\ntask SUSPENDED None\ntask TIMEOUT TimeLimit\ntask PENDING launch failed requeued held\n")
	if want := "1 task running, 2 waiting (launch failed requeued held)"; got.String() != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusedOptions(t *testing.T) {
	for option, want := range map[string]string{"--array=1-2": "following", "-Jmine": "following", "--wait": "following", "short": "one option", "-p short": "one option"} {
		testkit.ErrorHas(t, (&Options{Sbatch: []string{"--wait-all-nodes=1", "--comment=a b", option}}).Check(t.Context()), option, want)
	}
}

func TestAnSbatchThatWaitsForRoomIsStopped(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		testkit.Missing(t, "sh")
	}
	_, err := runCommand(t.Context(), "sh", "-c", "echo 'sbatch: error: Slurm job queue full, sleeping and retrying' >&2; exec sleep 100000")
	if err == nil || !queueFull.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
