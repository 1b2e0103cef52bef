package cli

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/gputraces"
)

var update = flag.Bool("update", false, "rewrite the transcripts' expected output")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cutthrough": func() { os.Exit(Main()) }})
}

func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TRACE", filepath.Join(testkit.Root(), "internal", "formats", "mpitrace", "testdata", "version-1.trace"))
			step := gputraces.Chakra(gputraces.Kernel(1, 100), gputraces.Call(2, gputraces.AllReduce, 1<<20, 1))
			env.Setenv("CHAKRA", filepath.Dir(testkit.Files(t, "step.0.et", step, "step.1.et", step)))
			env.Setenv("PROFILE", testkit.Files(t, "rank0.json", gputraces.DataParallel(0, 2, 1<<20).String()))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

// status runs a command, which must exit with the status in the first argument.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
