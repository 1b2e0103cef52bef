package worker

import (
	"bufio"
	"context"
	"encoding/gob"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/sysmem"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A Program is the file of this program.
type Program struct {
	Path string
	// Build is its SHA-256, which covers the built-in models too.
	Build string
	file  fs.FileInfo
}

// Self finds the program that is running.
func Self() (p Program, err error) {
	if p.Path, err = os.Executable(); err == nil {
		p.file, err = os.Stat(p.Path)
	}
	if err == nil {
		p.Build, err = fileio.Digest(p.Path)
	}
	if err != nil {
		return p, fmt.Errorf("cannot read this program's own file: %w", err)
	}
	return p, nil
}

// A process is a worker, as its pool sees it.
type process struct {
	command  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	stderr   prefixBuffer
}

func (p Program) start(ctx context.Context, share int64) (*process, error) {
	if now, err := os.Stat(p.Path); err != nil || !fileio.IsUntouched(p.file, now) {
		return nil, fmt.Errorf("%s was replaced while the sweep ran\n   run the same command again", p.Path)
	}
	w := &process{command: exec.CommandContext(ctx, p.Path, Command)}
	// Small points leave small heaps, which the usual GOGC would collect hundreds of times a second.
	w.command.Env = append(os.Environ(), "GOMAXPROCS=1", "GOGC=400", "GOTRACEBACK=single", fmt.Sprint("GOMEMLIMIT=", share/10*softTenths))
	w.command.Stderr = &w.stderr
	in, err := w.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := w.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.requests, w.replies = gob.NewEncoder(in), gob.NewDecoder(bufio.NewReader(out))
	return w, w.command.Start()
}

// do has the worker run a job. If the worker is not alive afterwards, it has been stopped and waited for.
func (w *process) do(job Job, limit time.Duration) (_ Outcome, isAlive bool) {
	inTime := func() bool { return true }
	if limit > 0 {
		inTime = time.AfterFunc(limit, func() { _ = w.command.Process.Kill() }).Stop
	}
	read := fileio.Contents{}
	var reply message
	for err := w.requests.Encode(job); err == nil && reply.Outcome == nil; {
		reply = message{}
		if err = w.replies.Decode(&reply); err == nil && reply.Outcome == nil {
			read[reply.Path] = reply.Content
		}
	}
	wasInTime := inTime()
	isAlive = wasInTime && reply.Outcome != nil
	if !isAlive {
		w.stop()
	}
	if reply.Outcome != nil {
		return *reply.Outcome, isAlive
	}
	outcome := w.diagnoseExit()
	if !wasInTime {
		outcome = failure(Timeout, "it passed the time limit of "+units.FormatSeconds(limit.Seconds()))
	}
	outcome.Read = read
	return outcome, false
}

func (w *process) stop() {
	_ = w.command.Process.Kill() // It may have ended already.
	_ = w.command.Wait()         // Its state says why.
}

// Crashed begins the error of a point whose worker crashed.
const Crashed = "the simulator crashed: "

// diagnoseExit says why a worker ended by itself.
func (w *process) diagnoseExit() Outcome {
	stderr := strings.TrimSpace(string(w.stderr))
	switch {
	case w.command.ProcessState.ExitCode() == exitMemory, sysmem.IsCauseOfCrash(w.stderr):
		return failure(Memory, "it needs more than the memory budget")
	case strings.Contains(stderr, "panic: "), strings.Contains(stderr, "fatal error: "):
		return failure(Failed, Crashed+stderr)
	}
	return failure(Lost, fmt.Sprintf("its process ended with %v\n%s", w.command.ProcessState, stderr))
}

// A prefixBuffer keeps the start of what is written to it.
type prefixBuffer []byte

func (b *prefixBuffer) Write(text []byte) (int, error) {
	const most = 16 << 10
	*b = append(*b, text[:min(len(text), most-len(*b))]...)
	return len(text), nil
}
