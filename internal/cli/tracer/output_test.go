//go:build linux

package tracer_test

import (
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/cli/tracer"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// oldTrace returns the path of a copy of a trace, and its content.
func oldTrace(t *testing.T) (path, content string) {
	content = read(t, filepath.Join(testkit.Root(), "internal/formats/mpitrace/testdata/version-1.trace"))
	return testkit.Files(t, "a.trace", content), content
}

func TestATraceHasOnlyTheProgramsName(t *testing.T) {
	program := openMPI.build(t, "habits.c")
	r, _ := trace(t, append([]string{"env", "TOKEN=secret"}, openMPI.run(t, 2, "-x", "KEY=secret", program, "phases", "--password", "secret")...))
	const headerOffset = 20 + 1 + 9
	header, err := io.ReadAll(flate.NewReader(strings.NewReader(read(t, r.Path)[headerOffset:])))
	if err != nil || !bytes.Contains(header, []byte(`"program":"program"`)) {
		t.Fatalf("%v: %s", err, header)
	}
	for _, leak := range []string{"secret", "mpirun", "/"} {
		if bytes.Contains(header, []byte(leak)) {
			t.Errorf("%q is in %s", leak, header)
		}
	}
}

func TestAnOutputIsRefusedBeforeTheProgramRuns(t *testing.T) {
	input := testkit.Files(t, "input.dat", "precious")
	ran := filepath.Join(t.TempDir(), "ran")
	for output, want := range map[string]string{
		input:                           "would destroy a file that is not a trace",
		filepath.Dir(input):             "it is a folder",
		filepath.Join(input, "a.trace"): "there is no folder",
		"/proc/a.trace":                 "a folder that you may write",
	} {
		_, err := try(t, tracer.Options{Command: []string{"touch", ran}, Output: output})
		testkit.ErrorHas(t, err, want)
		if _, absent := os.Stat(ran); absent == nil || !errors.Is(err, cutthrough.ErrInput) || read(t, input) != "precious" {
			t.Errorf("%s: the command ran, the error is not of the input, or the input has changed", output)
		}
	}
}

func TestARunReplacesNoFile(t *testing.T) {
	command := mpich.run(t, 1, mpich.build(t, "habits.c"), "0")
	path, old := oldTrace(t)
	r, err := try(t, tracer.Options{Command: command, Output: path})
	if err != nil || r.Path != path || read(t, path+".earlier-1") != old || cutthrough.Check(load(t, r, "flow")).Trace.Ranks != 1 {
		t.Fatalf("got %+v and %v", r, err)
	}

	path = filepath.Join(t.TempDir(), "out")
	r, err = try(t, tracer.Options{Command: []string{"sh", "-c", strings.Join(command, " ") + "; echo result >" + path}, Output: path})
	if err != nil || r.Path != path+".new-1" || read(t, path) != "result\n" {
		t.Errorf("got %+v and %v", r, err)
	}
}

func TestATraceThatCannotBeWrittenIsResumed(t *testing.T) {
	kept, gone := t.TempDir(), filepath.Join(t.TempDir(), "gone")
	if err := os.Mkdir(gone, 0o755); err != nil {
		t.Fatal(err)
	}
	script := strings.Join(mpich.run(t, 2, mpich.build(t, "habits.c"), "0"), " ") + "; rmdir " + gone
	_, err := try(t, tracer.Options{Command: []string{"sh", "-c", script}, Output: filepath.Join(gone, "a.trace"), Folder: kept})
	testkit.ErrorHas(t, err, "cannot write", "--resume "+kept)

	_, folder, _ := strings.Cut(err.Error(), "--resume ")
	r, err := tracer.Resume(t.Context(), folder, filepath.Join(t.TempDir(), "a.trace"))
	if _, absent := os.Stat(folder); err != nil || r.Ranks != 2 || r.Calls != 2 || absent == nil {
		t.Errorf("got %+v and %v, or the folder is still there", r, err)
	}
	_, err = tracer.Resume(t.Context(), kept, r.Path)
	testkit.ErrorHas(t, err, "is not a folder of ranks' files")
}

// The command ignores the signal, and would go on for ten minutes.
func TestAnInterruptDoesNotWaitForTheCommand(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	script := strings.Join(mpich.run(t, 1, mpich.build(t, "habits.c"), "0"), " ") + "; trap '' TERM; echo $$ >" + pidFile + "; echo; exec sleep 600"
	r, _ := tracer.Run(ctx, tracer.Options{
		Command: []string{"sh", "-c", script}, Output: filepath.Join(t.TempDir(), "a.trace"), Stdout: cancelOnWrite(cancel), Stderr: io.Discard,
	})
	pid, err := strconv.Atoi(strings.TrimSpace(read(t, pidFile)))
	if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil || r.Status != 130 {
		t.Errorf("the command had ended, or the status is not 130: %+v", r)
	}
}
