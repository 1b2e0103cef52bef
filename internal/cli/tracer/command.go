package tracer

import (
	"cmp"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// A family is the MPI libraries that one build of the recorder can serve. It is empty if unknown.
type family string

const (
	openMPI family = "Open MPI"
	mpich   family = "MPICH"
)

var (
	openMPILibrary  = regexp.MustCompile(`^libmpi(_cxx|_mpifh|_usempi\w*)?\.so\.[2-9]0$`)
	mpichLibrary    = regexp.MustCompile(`^libmpi(ch\w*\.so|(fort|cxx)?\.so\.12$)`)
	openMPILauncher = regexp.MustCompile(`^lib(open-rte|open-pal|prrte)\.so`)
)

// An executable is a file that a word of the command names.
type executable struct {
	word, path string
	family     family
}

// A command is what is known about the user's command line before it runs. Any of its executables may be unknown, as inside a script.
type command struct {
	words                     []string
	launcher, program, static executable
}

// inspect refuses a command that cannot be recorded.
func inspect(words []string, output string) (*command, error) {
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, diag.Errorf("cannot run %s: there is no such program, or it is not executable", words[0]).Hint("check its name, and PATH")
	}
	c := &command{words: words}
	existing, _ := os.Stat(output)
	for _, argument := range words {
		// An argument's own words are checked too, for the script that follows sh -c.
		for _, word := range append([]string{argument}, strings.Fields(argument)...) {
			path, err := exec.LookPath(word)
			if err != nil {
				path, err = exec.LookPath("./" + word) // Launchers look there too.
			}
			if err != nil {
				continue
			}
			if info, err := os.Stat(path); err == nil && os.SameFile(info, existing) {
				return nil, diag.Errorf("writing %s would destroy a program that the command runs", output).Hint("choose another name")
			}
			if err := c.identify(executable{word: word, path: path}); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (c *command) identify(e executable) error {
	file, err := elf.Open(e.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	needed, _ := file.ImportedLibraries()
	symbols, _ := file.Symbols()
	target, _ := filepath.EvalSymlinks(e.path)
	note := func(role *executable, f family) {
		e.family = f
		if role.path == "" {
			*role = e
		}
	}
	switch {
	case slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return strings.HasPrefix(s.Name, "PMPI_Init") && s.Section != elf.SHN_UNDEF }):
		return staticError(e)
	case len(needed) == 0:
		note(&c.static, "")
	case slices.ContainsFunc(needed, openMPILibrary.MatchString):
		note(&c.program, openMPI)
	case slices.ContainsFunc(needed, mpichLibrary.MatchString):
		note(&c.program, mpich)
	case slices.ContainsFunc(needed, openMPILauncher.MatchString):
		note(&c.launcher, openMPI)
	case strings.Contains(filepath.Base(target), "hydra"):
		note(&c.launcher, mpich)
	case filepath.Base(target) == "mpirun" && slices.Contains(needed, "libpmix.so.2"):
		// Open MPI 5's mpirun only starts prterun, and may need none of Open MPI's own libraries.
		note(&c.launcher, openMPI)
	}
	return nil
}

var (
	ranksOption = regexp.MustCompile(`\s--?(?:n|np)\s+(\d+)`)
	hostsOption = regexp.MustCompile(`\s--?(?:H|f|hosts?|hostfile|machinefile|rankfile)[\s=]`)
)

// localRanks returns how many ranks the command starts on this machine, or 0 if that is unknown.
func (c *command) localRanks() int {
	line := strings.Join(c.words, " ")
	isInAllocation := cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("PBS_JOBID"), os.Getenv("LSB_JOBID")) != ""
	found := ranksOption.FindStringSubmatch(line)
	if c.launcher.path == "" || isInAllocation || found == nil || hostsOption.MatchString(line) {
		return 0
	}
	ranks, _ := strconv.Atoi(found[1])
	return ranks
}

func staticError(e executable) error {
	return diag.Errorf("%s is linked statically, so the recorder cannot intercept its MPI calls", e.word).Hint("link it to a shared MPI library, without -static")
}

// explainNoTrace explains a run that left no rank's files.
func (c *command) explainNoTrace(status int) error {
	switch {
	case c.static.path != "" && c.program.path == "":
		return staticError(c.static)
	case status != 0:
		return diag.Errorf("nothing was recorded: the command ended with status %d before any process had finished MPI_Init", status).
			Hint("check that it runs without cutthrough")
	}
	return diag.Errorf("nothing was recorded: the command never called MPI_Init or MPI_Session_init").
		Hint("name an MPI program, as in: mpirun -n 4 ./app. It must be linked dynamically, get %s and %s from its launcher, and share the folder of --dir",
			preloadVariable, folderVariable)
}
