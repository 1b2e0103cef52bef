package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A program is an input that is a whole workload and nothing else, such as a trace, a script or an HPL.dat.
type program struct {
	name     string
	at       diag.Pos
	workload *config.Node
}

func isProgram(tree *config.Node) bool {
	return tree.Get("cutthrough") == nil && tree.Get("machine") == nil && tree.Get("workload", "kind") != nil
}

func (p program) kind() string { return p.workload.Get("kind").Text }

func (p program) isOnGPUs() bool { return p.kind() == "chakra" || p.kind() == "pytorch" }

// isReplacedIn reports whether a merged tree has another kind of workload, or another file.
func (p program) isReplacedIn(tree *config.Node) bool {
	kind := tree.Get("workload", "kind")
	return kind == nil || kind.Text != p.kind() || tree.Get("workload", "file") != p.workload.Get("file")
}

// checkOneProgram refuses several programs among the inputs of one command or one include, since each would replace the one
// before. The remedy is a whole command, made of the command's own inputs and settings.
func checkOneProgram(programs []program, inputs, settings []string) error {
	if len(programs) < 2 {
		return nil
	}
	var names []string
	for _, p := range programs {
		names = append(names, p.name)
	}
	problem := programs[1].at.Errorf("%s and %s are each a whole program, and a run has only one workload", names[0], names[1])
	if slices.ContainsFunc(programs, func(p program) bool { return p.kind() == "tables" }) {
		return problem.Hint("name only one; to compare them, run each with --json and give the two results to cutthrough diff")
	}
	if programs[0].isOnGPUs() && programs[1].isOnGPUs() && areFilesOfOneFolder(names[0], names[1]) {
		return problem.Hint("if they are the ranks of one trace, name their folder instead: %s", fileio.ShellWords([]string{filepath.Dir(names[0])}))
	}
	if programs[1].at.File != "" {
		return problem.Hint("include only one of them, or make each a job of a workload whose kind is jobs")
	}
	others := slices.DeleteFunc(slices.Clone(inputs), func(name string) bool { return slices.Contains(names, name) })
	if len(others) == 0 {
		others = []string{"fat-tree"}
	}
	if slices.ContainsFunc(programs, func(p program) bool { return p.kind() == "stream" }) {
		choices := config.Inline(config.NewScalars(diag.Pos{}, names...))
		words := slices.Concat(others, flagsOf(settings), []string{"--vary", "workload=" + strings.Trim(choices, "[]"), "--out", "both"})
		return problem.Hint("to run one after the other: cutthrough sweep %s", fileio.ShellWords(words))
	}
	jobs := slices.Concat([]string{"workload=" + asJobs(programs)}, forJobs(settings, programs))
	how := "to run them side by side as jobs"
	if slices.ContainsFunc(programs, func(p program) bool { return p.kind() == "script" }) {
		how += ", give each script its ranks in"
	}
	return problem.Hint("%s: cutthrough run %s", how, fileio.ShellWords(append(others, flagsOf(jobs)...)))
}

func areFilesOfOneFolder(a, b string) bool {
	info, err := os.Stat(a)
	return err == nil && !info.IsDir() && filepath.Dir(a) == filepath.Dir(b)
}

func flagsOf(settings []string) (words []string) {
	for _, setting := range settings {
		words = append(words, "--set", setting)
	}
	return words
}

// asJobs writes a workload in which each program is a job.
func asJobs(programs []program) string {
	var jobs *config.Node
	for i, p := range programs {
		workload := p.workload
		if p.kind() == "script" { // Otherwise it would take every host.
			workload = workload.With(config.NewScalar("2", p.at), "ranks")
		}
		jobs = jobs.With(workload, jobName(programs, i))
	}
	return "{kind: jobs, jobs: " + config.Inline(jobs) + "}"
}

// jobName is the name of a program's file, if that is plain and tells it from the others.
func jobName(programs []program, i int) string {
	stem := func(p program) string {
		stem, _, _ := strings.Cut(filepath.Base(p.name), ".")
		return stem
	}
	isShared := slices.ContainsFunc(slices.Delete(slices.Clone(programs), i, i+1), func(p program) bool { return stem(p) == stem(programs[i]) })
	if name := stem(programs[i]); plainName.MatchString(name) && !isShared {
		return name
	}
	return fmt.Sprint("job_", i+1)
}

// forJobs gives each setting of the workload to the last program, which would have had it, and to the others of its kind.
func forJobs(settings []string, programs []program) (moved []string) {
	for _, setting := range settings {
		rest, isOfWorkload := strings.CutPrefix(setting, "workload.")
		if !isOfWorkload {
			moved = append(moved, setting)
			continue
		}
		for i, p := range programs {
			if p.kind() == programs[len(programs)-1].kind() {
				moved = append(moved, "workload.jobs."+jobName(programs, i)+"."+rest)
			}
		}
	}
	return moved
}

var plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z\d-]*$`)
