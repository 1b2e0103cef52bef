package calibrate

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/hpl"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
	"github.com/cutthrough-sim/cutthrough/internal/input"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

const benchmarkKinds = "give the output of osu_latency, osu_bw, an OSU collective, IMB-MPI1 or HPL, or timings in CSV"

// evidence is what the benchmarks' files hold.
type evidence struct {
	timings.Set
	runs []hplRun
}

type hplRun struct {
	hpl.Result
	nodes int
}

// read returns the inputs that are machines.
func (c *calibration) read(request Request) (machines []string, _ error) {
	for _, flag := range slices.Concat(request.Ranks, request.Nodes) {
		file, count := splitFlag(flag)
		if count < 1 || file != "" && !slices.ContainsFunc(request.Inputs, func(path string) bool { return names(file, path) }) {
			return nil, diag.Errorf("%q is neither a count nor an input with one", flag).Hint("write --nodes 2, or --nodes FILE=2")
		}
	}
	for _, name := range request.Inputs {
		if input.IsBuiltIn(name) {
			machines = append(machines, name)
			continue
		}
		isMachine, err := c.readFile(name)
		if err != nil {
			return nil, err
		}
		if isMachine {
			machines = append(machines, name)
		}
	}
	if len(machines) == len(request.Inputs) {
		return nil, diag.Pos{File: request.Inputs[len(machines)-1]}.Errorf("no input holds timings").Hint(benchmarkKinds)
	}
	return machines, c.fillInCounts(request)
}

func (c *calibration) readFile(path string) (isMachine bool, _ error) {
	top := diag.Pos{File: path, Line: 1}
	text, err := textfile.Read(c.ctx, path, diag.Pos{}, input.LargestFile)
	switch {
	case err != nil:
		return false, err
	case len(bytes.TrimSpace(text)) == 0:
		return false, top.Errorf("the file is empty: the benchmark may have failed").Hint(benchmarkKinds)
	case input.IsMachine(text):
		return true, nil
	case hpl.IsOutput(text):
		results, err := hpl.ReadOutput(text, path)
		if err != nil {
			return false, err
		}
		for _, result := range results {
			c.runs = append(c.runs, hplRun{Result: result})
		}
	}
	if timings.AreIn(text) {
		return false, c.Read(text, path, c.warnings)
	}
	if hpl.IsOutput(text) {
		return false, nil
	}
	top.Text = textfile.Split(text)[0]
	return false, top.Errorf("this is neither a machine nor the output of a benchmark that can be fitted").Hint(benchmarkKinds)
}

func splitFlag(flag string) (file string, count int) {
	cut := strings.LastIndex(flag, "=")
	count, _ = strconv.Atoi(flag[cut+1:])
	return flag[:max(cut, 0)], count
}

func names(file, path string) bool { return file == path || file == filepath.Base(path) }

// countFor returns what the flags say of a file by its name, or else of all files if that will do, or else 0.
func countFor(flags []string, path string, takesGeneral bool) (found int) {
	for _, flag := range flags {
		if file, count := splitFlag(flag); names(file, path) {
			return count
		} else if file == "" && takesGeneral {
			found = count
		}
	}
	return found
}

func isCollective(t timings.Timing) bool { return model.Algorithms(t.Call) != nil }

func (c *calibration) fillInCounts(request Request) error {
	// A count for all files is meant for a ping-pong only if nothing else can use it.
	isPairsOnly := len(c.runs) == 0 && !slices.ContainsFunc(c.Timings, isCollective)
	for i := range c.Timings {
		t, file := &c.Timings[i], c.Timings[i].At.File
		if !isCollective(*t) {
			t.Ranks, t.Nodes = 2, min(cmp.Or(t.Nodes, countFor(request.Nodes, file, isPairsOnly), 2), 2)
			continue
		}
		t.Ranks, t.Nodes = cmp.Or(t.Ranks, countFor(request.Ranks, file, true)), cmp.Or(t.Nodes, countFor(request.Nodes, file, true))
		if err := checkCounts(t.At, t.Ranks, t.Nodes); err != nil {
			return err
		}
		if t.Ranks < 2 {
			return t.At.Errorf("a collective of one rank sends nothing").Hint("remove it, or correct --ranks")
		}
	}
	for i := range c.runs {
		run := &c.runs[i]
		if run.nodes = countFor(request.Nodes, run.At.File, true); run.Ranks == 1 {
			run.nodes = 1
		}
		if err := checkCounts(run.At, run.Ranks, run.nodes); err != nil {
			return err
		}
	}
	return nil
}

func checkCounts(at diag.Pos, ranks, nodes int) error {
	switch file := filepath.Base(at.File); {
	case ranks == 0:
		return at.Errorf("the file does not say how many ranks ran, or on how many nodes").Hint("add --ranks N --nodes N; or --ranks %s=N for this file alone", file)
	case nodes == 0:
		return at.Errorf("the file does not say on how many nodes its %s ran", units.Count(ranks, "rank")).Hint("add --nodes N; or --nodes %s=N for this file alone", file)
	case nodes > ranks:
		return at.Errorf("%s cannot fill %d nodes", units.Count(ranks, "rank"), nodes).Hint("correct it with --nodes %s=N", file)
	}
	return nil
}

func perNode(ranks, nodes int) int { return units.CeilDiv(ranks, nodes) }

func (e *evidence) where(keeps func(timings.Timing) bool) []timings.Timing {
	return slices.DeleteFunc(slices.Clone(e.Timings), func(t timings.Timing) bool { return !keeps(t) })
}

// of returns the timings of a call between two ranks on so many nodes, which do not compute.
func (e *evidence) of(call string, nodes int) []timings.Timing {
	return e.where(func(t timings.Timing) bool { return t.Call == call && t.Nodes == nodes && !t.IsBesideCompute })
}

// filesOf lists the files that some things stand in, each once.
func filesOf[T any](things []T, placeOf func(T) diag.Pos) (files []string) {
	for _, thing := range things {
		if name := filepath.Base(placeOf(thing).File); !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	return files
}

func sources(all ...[]timings.Timing) []string {
	return filesOf(slices.Concat(all...), func(t timings.Timing) diag.Pos { return t.At })
}

// noteRange records how far the timings reach, so that a run beyond them can say so.
func (c *calibration) noteRange() error {
	var largest int64
	hosts := 1
	for _, t := range c.Timings {
		largest, hosts = max(largest, t.Bytes), max(hosts, t.Nodes)
	}
	for _, run := range c.runs {
		hosts = max(hosts, run.nodes)
	}
	c.put("machine.calibrated", "{message: %s, hosts: %d}", units.Bytes(largest), hosts).Comment = "how far the timings reach"
	c.lacks("node.speed", "computing takes no time", "HPL's output or timings of DGEMM")
	c.lacks("loopback.bandwidth", "a message inside a host is limited only by any node.memory_bandwidth", "a ping-pong on one node")
	c.lacks("loopback.latency", "it is 0", "a ping-pong on one node")
	c.lacks("node.memory_bandwidth", "it is unlimited", "a large allgather or alltoall on one node")
	c.cannotTell("the topology, and what a larger machine's switches add to the latency or take from the bandwidth")
	return nil
}
