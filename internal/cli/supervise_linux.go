package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"github.com/cutthrough-sim/cutthrough/internal/core/sysmem"
)

// stderrVariable tells a supervised process the descriptor of the user's standard error.
const stderrVariable = "CUTTHROUGH_STDERR"

// supervise runs the command in a second process, and returns its status. A process cannot outlive an allocation that the
// system refuses, nor being killed, so only another process can put that in plain words.
//
// The second process has the user's own terminal and files, but descriptor 2, to which Go's runtime reports a crash, leads
// here. In that process, and if it cannot be started, supervise leaves the command to its caller.
func supervise() (status int, hasRun bool) {
	if descriptor, err := strconv.Atoi(os.Getenv(stderrVariable)); err == nil {
		os.Unsetenv(stderrVariable)
		syscall.CloseOnExec(descriptor)
		os.Stderr = os.NewFile(uintptr(descriptor), runtimeStderr.Name())
		return 0, false
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	defer signal.Stop(signals)
	var crash bytes.Buffer
	child, err := startSupervised(&crash)
	if err != nil {
		return 0, false
	}
	go func() {
		for received := range signals {
			_ = child.Process.Signal(received) // It may have ended.
		}
	}()
	_ = child.Wait() // Its state says how it ended.
	return reportEnd(child.ProcessState.Sys().(syscall.WaitStatus), crash.Bytes()), true
}

// runtimeStderr is descriptor 2. Holding it keeps the collector from closing it once os.Stderr is another file.
var runtimeStderr = os.Stderr

func startSupervised(crash *bytes.Buffer) (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A child inherits a duplicate under its number, which none of the descriptors that the user passes on can have.
	stderr, err := syscall.Dup(syscall.Stderr)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(stderr)
	// The child is killed when the thread that started it ends, so that thread must last as long as this process.
	runtime.LockOSThread()
	child := &exec.Cmd{
		Path: program, Args: os.Args, Env: append(os.Environ(), fmt.Sprint(stderrVariable, "=", stderr)),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: crash, SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}
	return child, child.Start()
}

func reportEnd(end syscall.WaitStatus, crash []byte) (status int) {
	switch {
	case sysmem.IsCauseOfCrash(crash):
		fmt.Fprintln(os.Stderr, sysmem.Tightest().Exhausted())
	case end.Signal() == syscall.SIGKILL:
		fmt.Fprintln(os.Stderr, sysmem.Killed())
	case end.Signal() == syscall.SIGINT, end.Signal() == syscall.SIGTERM: // It came before the child listened.
		fmt.Fprintln(os.Stderr, errInterrupted)
	case end.Signaled():
		os.Stderr.Write(crash)
		return 128 + int(end.Signal())
	default:
		os.Stderr.Write(crash)
		return end.ExitStatus()
	}
	return exitFailure
}
