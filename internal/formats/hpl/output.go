package hpl

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
)

// The patterns are not anchored, so a launcher may label the lines. All but the first are for lines in upper case.
var (
	outputSign = regexp.MustCompile(`(?i)High-Performance Linpack benchmark|HPL-NVIDIA|HPL ERROR|HPC Challenge Benchmark|T/V[\s;]+(?:\w+[\s;]+)?N[\s;]+NB[\s;]+P[\s;]+Q` +
		`|\bW[RC]\d\w*(?:[ \t;]+\d+){4}[ \t;]+\d+[.,]\d\d[ \t;]+\d`)
	headerLine = regexp.MustCompile(`T/V\s.*\bN\s+NB\s+P\s+Q\b.*`)
	resultLine = regexp.MustCompile(`(?:^|[\s:\]])(W(?:[RC]\d|\d\d[LCR])\w*(?:\s+-?\d.*|\s*$))`)
	// variantCode has the mapping, depth, broadcast, recursive factorisation, NDIV, panel factorisation and NBMIN.
	variantCode    = regexp.MustCompile(`^W([RC]?)(\d\d?)(\w)([LCR])(\d{1,4})([LCR])(\d{1,5})`)
	swapLine       = regexp.MustCompile(`SWAP\s*:\s*(BINARY|SPREAD|MIX)(?:\s*\(THRESHOLD\s*=\s*(\d{1,9}))?`)
	failedCheck    = regexp.MustCompile(`\.{6}\s*FAILED|ERROR CODE RETURNED BY SOLVE`)
	mixedPrecision = regexp.MustCompile(`HPL[-_ ](?:AI|MXP)\s`)
	errorMessage   = regexp.MustCompile(`>>>\s*(.*?)\s*<<<`)
)

// IsOutput reports whether a file that begins with head is what HPL printed.
func IsOutput(head []byte) bool { return outputSign.Match(head) }

// A Result is one run.
type Result struct {
	// Workload is the run's keys, in YAML.
	Workload      string
	Ranks         int
	Flops, Gflops float64
	// IsOnGPUs is set if each rank had a GPU, and IsOwnVariant if a vendor's algorithms ran in place of HPL's.
	IsOnGPUs, IsOwnVariant bool
	At                     diag.Pos
}

// Flops returns the operations that HPL counts for a matrix of some order.
func Flops(order int) float64 {
	n := float64(order)
	return n * n * (float64(2.0/3*n) + 1.5)
}

// An output is read line by line.
type output struct {
	results  []Result
	unusable []*diag.Error
	// columns, swap and isOnGPUs hold for the results that follow.
	columns  []string
	swap     string
	isOnGPUs bool
	// awaited is a header that has had no result yet, and isUnchecked is set from a usable result to the next header.
	awaited     diag.Pos
	isUnchecked bool
}

// ReadOutput returns the runs that finished and passed, and the reason for each part that is passed over.
// There is always one or the other.
func ReadOutput(text []byte, file string) (_ []Result, unusable []*diag.Error) {
	o := &output{columns: strings.Fields("T/V N NB P Q TIME GFLOPS")}
	lines := fileio.Split(text)
	for i, line := range lines {
		o.readLine(diag.Pos{File: file, Line: i + 1, Text: line})
	}
	if o.results == nil && o.unusable == nil && o.awaited.Line == 0 {
		o.awaited = diag.Pos{File: file, Line: max(len(lines), 1)}
	}
	o.endRun()
	return o.results, o.unusable
}

func (o *output) readLine(at diag.Pos) {
	// The columns may have been through a spreadsheet.
	line := strings.ToUpper(strings.ReplaceAll(at.Text, ";", " "))
	header, result, swap := headerLine.FindString(line), resultLine.FindStringSubmatch(line), swapLine.FindStringSubmatch(line)
	message := errorMessage.FindStringSubmatch(at.Text)
	switch {
	case header != "":
		o.endRun()
		o.columns, o.isOnGPUs, o.awaited = strings.Fields(header), strings.Contains(header, "GPU"), at
	case result != nil:
		o.readResult(at, result[1], mixedPrecision.MatchString(line))
	case swap != nil:
		o.swap = fmt.Sprint(", swap: ", strings.Index("BSM", swap[1][:1]))
		if swap[2] != "" {
			o.swap += ", swap_threshold: " + swap[2]
		}
	case failedCheck.MatchString(line) && o.isUnchecked:
		last := len(o.results) - 1
		o.passOver(o.results[last].At.Errorf("this run failed HPL's own check on line %d, so its time means nothing", at.Line).Hint("give the output of runs that passed"))
		o.results, o.isUnchecked = o.results[:last], false
	case message != nil && !strings.Contains(line, "EXITING"):
		o.passOver(at.Errorf("HPL reported an error: %s", message[1]).Hint("correct HPL.dat or the job, and run HPL again"))
	case strings.Contains(line, "HPC CHALLENGE BENCHMARK"):
		o.passOver(at.Errorf("HPC Challenge's tests other than HPL cannot be fitted").Hint("time the network with osu_latency and osu_bw"))
	}
}

func (o *output) passOver(reason *diag.Error) { o.unusable = append(o.unusable, reason) }

func (o *output) endRun() {
	if o.awaited.Line > 0 {
		o.passOver(o.awaited.Errorf("this output of HPL ends before its result: it was cut short, or the run did not finish").
			Hint("give one with a whole line such as WR11C2R4 115584 192 1 1 1012.71 1.01654e+03"))
	}
	o.isUnchecked = false
}

func (o *output) readResult(at diag.Pos, result string, isMixedPrecision bool) {
	const asWritten = "give the output as HPL wrote it"
	o.awaited, o.isUnchecked = diag.Pos{}, false
	t := table.Printed(at, o.columns, table.Line{Text: result, At: at})
	order, block, rows, columns := t.Counts("n"), t.Counts("nb"), t.Counts("p"), t.Counts("q")
	time, rate := t.Numbers("time"), t.Numbers("gflops")
	if min(order, block, rows, columns, time, rate) == table.Absent {
		o.passOver(at.Errorf("the header above this result lacks one of N, NB, P, Q, Time and Gflops").Hint(asWritten))
		return
	}
	r := &t.Rows()[0]
	n, nb, p, q := r.Count(order), r.Count(block), r.Count(rows), r.Count(columns)
	seconds, gflops := r.Amount(time), r.Amount(rate)
	switch {
	case isMixedPrecision:
		r.Fail("give the output of HPL in double precision", "this run was in mixed precision")
	case n == 0:
		r.Fail("give a run of a large matrix", "a run of order 0 does no work")
	case seconds == 0:
		r.Fail("give a run of a large matrix", "a run of under a hundredth of a second tells nothing of the speed")
	case min(nb, p, q) == 0 || max(p, q) > math.MaxInt32:
		r.Fail(asWritten, "HPL cannot have run with this block size and grid")
	// HPL prints its time to a hundredth of a second.
	case !(math.Abs(Flops(int(n))/gflops/1e9-seconds) <= 0.01+0.01*seconds):
		r.Fail(asWritten, "this rate does not follow from the order and the time: the line was changed, or cut short")
	}
	if r.Problem != nil {
		o.passOver(r.Problem)
		return
	}
	keys, isOwnVariant := variantKeys(r.Text(0))
	o.isUnchecked = true
	o.results = append(o.results, Result{
		Workload: fmt.Sprintf("{kind: hpl, n: %d, nb: %d, p: %d, q: %d%s%s}", n, nb, p, q, keys, o.swap),
		Ranks:    int(p * q), Flops: Flops(int(n)), Gflops: gflops, IsOnGPUs: o.isOnGPUs, IsOwnVariant: isOwnVariant, At: at,
	})
}

// variantKeys spells out a code such as WR11C2R4. What a vendor's code leaves out, as NVIDIA's WC0 does, or fills with
// an algorithm of its own, as AMD's WR0XR8C48 does, keeps the workload's default.
func variantKeys(code string) (keys string, isOwnVariant bool) {
	const factorisations = "LCR"
	if strings.HasPrefix(code, "WC") {
		keys = ", pmap: column"
	}
	found := variantCode.FindStringSubmatch(code)
	if found == nil {
		return keys, true
	}
	keys += fmt.Sprintf(", depth: %s, rfact: %d, ndiv: %s, pfact: %d, nbmin: %s",
		found[2], strings.Index(factorisations, found[4]), found[5], strings.Index(factorisations, found[6]), found[7])
	if !strings.Contains("012345", found[3]) {
		return keys, true
	}
	return keys + ", bcast: " + found[3], false
}
