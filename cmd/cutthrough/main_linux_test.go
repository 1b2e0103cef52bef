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

// A shell runs the real program by lines of sh, in which it is $CT.
type shell struct {
	*testing.T
	binary, dir string
}

type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (sh shell) command(line string) *process {
	p := &process{Cmd: exec.CommandContext(sh.Context(), "sh", "-c", line)}
	p.Dir, p.Env, p.Stdout, p.Stderr = sh.dir, append(os.Environ(), "CT="+sh.binary), &p.stdout, &p.stderr
	return p
}

func (sh shell) start(p *process) *process {
	if err := p.Start(); err != nil {
		sh.Fatal(err)
	}
	return p
}

// end waits until every process that shares the output has gone. Beside warnings, the only line on stderr must have a text.
func (sh shell) end(p *process, status int, text string) {
	sh.Helper()
	_ = p.Wait()
	var lines []string
	for line := range strings.Lines(p.stderr.String()) {
		if !strings.HasPrefix(line, "warning: ") && !strings.HasPrefix(line, "   ") {
			lines = append(lines, line)
		}
	}
	if p.ProcessState.ExitCode() != status || len(lines) != min(len(text), 1) || !strings.Contains(strings.Join(lines, ""), text) {
		sh.Errorf("%s ends with %v, want %d and %q:\n%s", p.Args[2], p.ProcessState, status, text, &p.stderr)
	}
}

// startBlocked returns once a command has opened the pipe "input", and gives it that text. It also returns the supervised process.
func (sh shell) startBlocked(line, input string) (p *process, child int) {
	pipe := filepath.Join(sh.dir, "input")
	if err := syscall.Mkfifo(pipe, 0o666); err != nil {
		sh.Fatal(err)
	}
	p = sh.start(sh.command("exec " + line))
	if err := os.WriteFile(pipe, []byte(input), 0); err != nil {
		sh.Fatal(err)
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if status, _ := os.ReadFile("/proc/" + entry.Name() + "/status"); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.Process.Pid)) {
			child, _ = strconv.Atoi(entry.Name())
		}
	}
	if child == 0 {
		sh.Fatal("nothing is supervised")
	}
	return p, child
}

// endless is a model whose one step, inside a built-in, takes hours and looks at no context.
const endless = `cutthrough: 1
include: fat-tree
workload: {kind: script, ranks: 1, step_limit: 1e15, source: "def main(rank, ranks): max(range(10000000000000))"}`

func TestTheProcess(t *testing.T) {
	binary := testkit.BuildCommand(t)
	for name, test := range map[string]func(shell){
		"out of memory": runsOutOfMemory, "silent under a limit": isSilentUnderALimit, "Ctrl-C": stopsOnCtrlC, "killed": isKilled,
		"supervisor killed": endsWithItsSupervisor, "descriptors": keepsTheUsersDescriptors, "not writable": refusesWhatItCannotWrite,
	} {
		t.Run(name, func(t *testing.T) { test(shell{t, binary, t.TempDir()}) })
	}
}

func runsOutOfMemory(sh shell) {
	alltoall := filepath.Join(testkit.Root(), "cmd/cutthrough/testdata/wide-alltoall.yaml")
	// The first grows by steps, and the second asks for 2 GB at once.
	const zeros = `merrimac --set machine.node.stream.dram.size=8GB --set 'workload={kind: stream, source: "def program(): zeros(250000000)"}'`
	for _, inputs := range []string{alltoall, zeros} {
		sh.end(sh.start(sh.command("ulimit -v 1900000; $CT run "+inputs)), 1, "out of memory: this needs more than the 1.946 GB of address space")
		sh.end(sh.start(sh.command("ulimit -d 600000; $CT run "+inputs)), 1, "ulimit -d")
	}
}

func isSilentUnderALimit(sh shell) {
	// Under the second, Starlark's 4 GiB would leave nothing.
	for _, kibibytes := range []string{"3000000", "5600000"} {
		sh.end(sh.start(sh.command("ulimit -v "+kibibytes+"; $CT --version && $CT run fat-tree halo --set hosts=2048 --set workload.steps=1")), 0, "")
	}
}

func stopsOnCtrlC(sh shell) {
	p, child := sh.startBlocked("$CT run input --report why.html", endless)
	time.Sleep(300 * time.Millisecond) // It is likely to be inside the built-in then, but must stop wherever it is.
	for _, id := range []int{p.Process.Pid, child, p.Process.Pid} {
		_ = syscall.Kill(id, syscall.SIGINT) // A terminal signals both.
	}
	sh.end(p, 1, "interrupted")
	if left, _ := os.ReadDir(sh.dir); len(left) != 1 {
		sh.Errorf("it leaves %v", left)
	}
}

// This is what the kernel does when a control group or the machine has no memory left.
func isKilled(sh shell) {
	p, child := sh.startBlocked("$CT run input", endless)
	_ = syscall.Kill(child, syscall.SIGKILL)
	sh.end(p, 1, "killed, most likely for lack of memory")
}

func endsWithItsSupervisor(sh shell) {
	p, _ := sh.startBlocked("$CT run input", endless)
	_ = p.Process.Kill()
	sh.end(p, -1, "")
}

func keepsTheUsersDescriptors(sh shell) {
	sh.end(sh.start(sh.command("$CT examples blocking | $CT run /dev/stdin --report /dev/fd/3 3>why.html && grep -q '<html' why.html")), 0, "")
	sh.end(sh.start(sh.command("$CT examples deadlock >m; $CT run /dev/fd/4 3</dev/null 4<m")), 3, "deadlock")
}

// The run would take hours, so the refusal comes before it.
func refusesWhatItCannotWrite(sh shell) {
	sh.end(sh.start(sh.command("chmod 755 .. "+filepath.Dir(sh.binary)+"/..; chmod 777 .; mkdir -m 555 closed; : >kept; chmod 444 kept; echo '"+endless+"' >m")), 0, "")
	for _, line := range []string{"run m --report closed/why.html", "run m --trace kept", "sweep m --vary seed=1 --out closed"} {
		p := sh.command("$CT " + line)
		if os.Getuid() == 0 { // Root may write anywhere.
			const nobody = 65534
			p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		sh.end(sh.start(p), 2, "permission denied")
	}
}
