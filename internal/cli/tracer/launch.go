package tracer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

const (
	folderVariable  = "CUTTHROUGH_RECORD"
	preloadVariable = "LD_PRELOAD"
)

// launch runs a command to its end, or until soon after ctx ends, and returns its status.
func (c *command) launch(ctx context.Context, o Options, f family, library, folder string) (int, error) {
	words := c.words
	variables := []string{folderVariable + "=" + folder, preloadVariable + "=" + strings.TrimPrefix(os.Getenv(preloadVariable)+":"+library, ":")}
	// A thread that spins until another gets a core would have that wait recorded as computing.
	const waitPolicy = "OMP_WAIT_POLICY"
	if os.Getenv(waitPolicy) == "" && c.localRanks() >= runtime.NumCPU() {
		variables = append(variables, waitPolicy+"=passive")
	}
	if f == openMPI {
		words, variables = c.forward(variables, folder)
	}
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	groupSignalled, stopWatching := watchGroup()
	defer stopWatching()
	command.Cancel = func() error {
		// Ctrl-C has reached the launcher too, and a second signal would make Open MPI's skip its cleaning up.
		select {
		case <-groupSignalled:
		case <-time.After(stopAfter):
			command.Process.Signal(syscall.SIGTERM)
		}
		return nil
	}
	command.Stdin, command.Stdout, command.Stderr = o.Stdin, o.Stdout, o.Stderr
	command.Env = append(os.Environ(), variables...)
	if err := command.Start(); err != nil {
		return 0, cmp.Or[error](ctx.Err(), diag.Errorf("cannot run %s: %v", words[0], fileio.Reason(err)))
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	waiting, stop := withGracePeriod(ctx, abandonAfter)
	defer stop()
	select {
	case err := <-ended:
		if command.ProcessState == nil {
			return 0, err
		}
	case <-waiting.Done():
		// A launcher takes seconds to stop its ranks. Killing it would leave them, and their shared memory, behind.
		fmt.Fprintf(o.Stderr, "%s (process %d) has been told to stop, and is left to finish stopping.\n", filepath.Base(words[0]), command.Process.Pid)
		return 128 + int(syscall.SIGINT), nil
	}
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signal() > 0 {
		return 128 + int(status.Signal()), nil
	}
	return command.ProcessState.ExitCode(), nil
}

// watchGroup distinguishes a signal to the whole process group, as from a terminal, from one to this process alone. It keeps an
// idle process in the group, and closes the channel when that ends.
func watchGroup() (signalled <-chan struct{}, stop func()) {
	idle := exec.Command("cat")
	input, err := idle.StdinPipe()
	if err != nil || idle.Start() != nil {
		return nil, func() {}
	}
	ended := make(chan struct{})
	go func() {
		idle.Wait()
		close(ended)
	}()
	return ended, func() { input.Close() }
}

// forward has Open MPI pass our variables to other nodes, as other launchers do unasked.
func (c *command) forward(variables []string, folder string) (words, more []string) {
	// Open MPI refuses -x beside its own list of variables.
	const list, optionsFile = "mca_base_env_list", "OMPI_MCA_mca_base_envar_file_prefix"
	flags, path := []string{"-x", preloadVariable, "-x", folderVariable}, filepath.Join(folder, "options")
	switch launcher, listed := slices.Index(c.words, c.launcher.word), os.Getenv("OMPI_MCA_"+list); {
	case listed != "":
		variables = append(variables, "OMPI_MCA_"+list+"="+listed+";"+preloadVariable+";"+folderVariable)
	case strings.Contains(strings.Join(c.words, " "), list):
	case c.launcher.family == openMPI && launcher >= 0:
		for i, word := range c.words {
			// Each program of several, after a colon, has its own flags.
			words = append(words, word)
			if i == launcher || i > launcher && word == ":" {
				words = append(words, flags...)
			}
		}
		return words, variables
	case os.Getenv(optionsFile) == "" && !strings.ContainsAny(path, ",:") && os.WriteFile(path, []byte(strings.Join(flags, " ")+"\n"), 0o644) == nil:
		variables = append(variables, optionsFile+"="+path) // The launcher is inside a script.
		// Open MPI 5 takes no such flags from a file. It passes on the variables that match this list.
		const patterns = "PMIX_MCA_pmdl_ompi_include_envars"
		variables = append(variables, patterns+"="+cmp.Or(os.Getenv(patterns), "OMPI_*,OPAL_*")+","+preloadVariable+","+folderVariable)
	}
	return c.words, variables
}
