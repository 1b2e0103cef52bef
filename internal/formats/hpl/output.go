package hpl

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
)

var (
	outputSign   = regexp.MustCompile(`(?i)High-Performance Linpack benchmark|T/V[\s;]+N[\s;]+NB[\s;]+P[\s;]+Q`)
	resultLine   = regexp.MustCompile(`(?i)^\s*W([RC])(\d)([0-5])([LCR])(\d+)([LCR])(\d+)\s+(\d+)\s+(\d+)\s+(\d+)\s+(\d+)\s+([\d.]+)\s+([\d.]+e[-+]\d\d+)(\s|$)`)
	resultStart  = regexp.MustCompile(`(?i)^\s*W[RC]\d[0-5][LCR]\d`)
	failure      = regexp.MustCompile(`\.{6}\s*FAILED`)
	plainColumns = strings.NewReplacer(";", " ", ",", ".")
	swapLine     = regexp.MustCompile(`(?i)SWAP\s*:\s*(Binary|Spread|Mix)(?:\s*\(threshold\s*=\s*(\d+))?`)
)

// IsOutput reports whether a file that begins with head is what HPL printed.
func IsOutput(head []byte) bool { return outputSign.Match(head) }

// A Result is one run.
type Result struct {
	// Workload is its keys, in YAML.
	Workload      string
	Ranks         int
	Flops, Gflops float64
	At            diag.Pos
}

// Flops returns those that HPL counts for a matrix of some order.
func Flops(order int) float64 {
	n := float64(order)
	return n * n * (float64(2.0/3*n) + 1.5)
}

// ReadOutput returns the runs that finished.
func ReadOutput(text []byte, file string) (results []Result, _ error) {
	swap, lines := "", textfile.Split(text)
	for i, line := range lines {
		at := diag.Pos{File: file, Line: i + 1, Text: line}
		// The columns may have been through a spreadsheet, or been printed with decimal commas.
		line = plainColumns.Replace(strings.ToUpper(line))
		if found := swapLine.FindStringSubmatch(line); found != nil {
			if swap = fmt.Sprint(", swap: ", strings.Index("BSM", strings.ToUpper(found[1][:1]))); found[2] != "" {
				swap += ", swap_threshold: " + found[2]
			}
		}
		if failure.MatchString(line) {
			return nil, at.Errorf("this run failed HPL's own check, so its time means nothing").Hint("give the output of runs that passed")
		}
		f := resultLine.FindStringSubmatch(line)
		if f == nil && resultStart.MatchString(line) {
			return nil, at.Errorf("this result is not whole: the output seems to be cut short").Hint("give the whole output, or remove the line")
		} else if f == nil {
			continue
		}
		n, _ := strconv.Atoi(f[8])
		p, _ := strconv.Atoi(f[10])
		q, _ := strconv.Atoi(f[11])
		gflops, err := strconv.ParseFloat(f[13], 64)
		if err != nil || gflops <= 0 {
			return nil, at.Errorf("%s is no rate", f[13]).Hint("give the output as HPL wrote it")
		}
		// HPL prints its time to a hundredth of a second.
		if seconds, _ := strconv.ParseFloat(f[12], 64); math.Abs(Flops(n)/gflops/1e9-seconds) > 0.01+0.01*seconds {
			return nil, at.Errorf("this rate does not follow from the order and the time").Hint("give the output as HPL wrote it")
		}
		results = append(results, Result{Ranks: p * q, Flops: Flops(n), Gflops: gflops, At: at, Workload: fmt.Sprintf(
			"{kind: hpl, pmap: %s, depth: %s, bcast: %s, rfact: %d, ndiv: %s, pfact: %d, nbmin: %s, n: %s, nb: %s, p: %d, q: %d%s}",
			map[string]string{"R": "row", "C": "column"}[f[1]], f[2], f[3], strings.Index("LCR", f[4]), f[5], strings.Index("LCR", f[6]), f[7], f[8], f[9], p, q, swap)})
	}
	if results == nil {
		return nil, diag.Pos{File: file, Line: len(lines)}.Errorf("this output of HPL ends before any result: it was cut short, or the run did not finish").
			Hint("give one with a whole line such as WR11C2R4 115584 192 1 1 1012.71 1.01654e+03")
	}
	return results, nil
}
