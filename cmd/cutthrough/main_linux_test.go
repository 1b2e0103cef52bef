package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// A bench runs the real program by lines of sh, in which it is $CT.
type bench struct {
	*testing.T
	binary, dir string
}

type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (b bench) command(line string) *process {
	p := &process{Cmd: exec.CommandContext(b.Context(), "sh", "-c", line)}
	p.Dir, p.Env, p.Stdout, p.Stderr = b.dir, append(os.Environ(), "CT="+b.binary), &p.stdout, &p.stderr
	return p
}

func (b bench) start(p *process) *process {
	if err := p.Start(); err != nil {
		b.Fatal(err)
	}
	return p
}

// end waits until every process that shares the output has gone. Beside warnings, the only line on stderr must have a text.
func (b bench) end(p *process, status int, text string) {
	b.Helper()
	_ = p.Wait()
	var lines []string
	for line := range strings.Lines(p.stderr.String()) {
		if !strings.HasPrefix(line, "warning: ") && !strings.HasPrefix(line, "   ") {
			lines = append(lines, line)
		}
	}
	if p.ProcessState.ExitCode() != status || len(lines) != min(len(text), 1) || !strings.Contains(strings.Join(lines, ""), text) {
		b.Errorf("%s ends with %v, want %d and %q:\n%s", p.Args[2], p.ProcessState, status, text, &p.stderr)
	}
}

// startBlocked returns once a command has opened the pipe "input", and gives it that text. It also returns the supervised process.
func (b bench) startBlocked(line, input string) (p *process, child int) {
	pipe := filepath.Join(b.dir, "input")
	if err := syscall.Mkfifo(pipe, 0o666); err != nil {
		b.Fatal(err)
	}
	p = b.start(b.command("exec " + line))
	if err := os.WriteFile(pipe, []byte(input), 0); err != nil {
		b.Fatal(err)
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if status, _ := os.ReadFile("/proc/" + entry.Name() + "/status"); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.Process.Pid)) {
			child, _ = strconv.Atoi(entry.Name())
		}
	}
	if child == 0 {
		b.Fatal("nothing is supervised")
	}
	return p, child
}

// endless is a model whose one step, inside a built-in, takes hours and looks at no context.
const endless = `cutthrough: 1
include: fat-tree
workload: {kind: script, ranks: 1, step_limit: 1e15, source: "def main(rank, ranks): max(range(10000000000000))"}`

func TestTheProcess(t *testing.T) {
	binary := testkit.BuildCommand(t)
	for name, test := range map[string]func(bench){
		"out of memory": runsOutOfMemory, "silent under a limit": isSilentUnderALimit, "Ctrl-C": stopsOnCtrlC, "killed": isKilled,
		"supervisor killed": endsWithItsSupervisor, "descriptors": keepsTheUsersDescriptors, "not writable": refusesWhatItCannotWrite,
	} {
		t.Run(name, func(t *testing.T) { test(bench{t, binary, t.TempDir()}) })
	}
}

func runsOutOfMemory(b bench) {
	alltoall := filepath.Join(testkit.Root(), "cmd/cutthrough/testdata/wide-alltoall.yaml")
	// The first grows by steps, and the second asks for 2 GB at once.
	const zeros = `merrimac --set machine.node.stream.dram.size=8GB --set 'workload={kind: stream, source: "def program(): zeros(250000000)"}'`
	for _, inputs := range []string{alltoall, zeros} {
		b.end(b.start(b.command("ulimit -v 1900000; $CT run "+inputs)), 1, "out of memory: this needs more than the 1.946 GB of address space")
		b.end(b.start(b.command("ulimit -d 600000; $CT run "+inputs)), 1, "ulimit -d")
	}
}

func isSilentUnderALimit(b bench) {
	// Under the second, Starlark's 4 GiB would leave nothing.
	for _, kibibytes := range []string{"3000000", "5600000"} {
		b.end(b.start(b.command("ulimit -v "+kibibytes+"; $CT --version && $CT run fat-tree halo --set hosts=2048 --set workload.steps=1")), 0, "")
	}
}

func stopsOnCtrlC(b bench) {
	p, child := b.startBlocked("$CT run input --report why.html", endless)
	time.Sleep(300 * time.Millisecond) // It is likely to be inside the built-in then, but must stop wherever it is.
	for _, id := range []int{p.Process.Pid, child, p.Process.Pid} {
		_ = syscall.Kill(id, syscall.SIGINT) // A terminal signals both.
	}
	b.end(p, 1, "interrupted")
	if left, _ := os.ReadDir(b.dir); len(left) != 1 {
		b.Errorf("it leaves %v", left)
	}
}

// This is what the kernel does when a control group or the machine has no memory left.
func isKilled(b bench) {
	p, child := b.startBlocked("$CT run input", endless)
	_ = syscall.Kill(child, syscall.SIGKILL)
	b.end(p, 1, "killed, most likely for lack of memory")
}

func endsWithItsSupervisor(b bench) {
	p, _ := b.startBlocked("$CT run input", endless)
	_ = p.Process.Kill()
	b.end(p, -1, "")
}

func keepsTheUsersDescriptors(b bench) {
	b.end(b.start(b.command("$CT examples blocking | $CT run /dev/stdin --report /dev/fd/3 3>why.html && grep -q '<html' why.html")), 0, "")
	b.end(b.start(b.command("$CT examples deadlock >m; $CT run /dev/fd/4 3</dev/null 4<m")), 3, "deadlock")
}

// The run would take hours, so the refusal comes before it.
func refusesWhatItCannotWrite(b bench) {
	b.end(b.start(b.command("chmod 755 .. "+filepath.Dir(b.binary)+"/..; chmod 777 .; mkdir -m 555 closed; : >kept; chmod 444 kept; echo '"+endless+"' >m")), 0, "")
	for _, line := range []string{"run m --report closed/why.html", "run m --trace kept", "sweep m --vary seed=1 --out closed"} {
		p := b.command("$CT " + line)
		if os.Getuid() == 0 { // Root may write anywhere.
			const nobody = 65534
			p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		b.end(b.start(p), 2, "permission denied")
	}
}
