// Package timings reads the output of benchmarks: OSU's, Intel's, and tables in CSV.
package timings

import (
	"bytes"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
)

// The calls that are timed, beside collectives under their own names.
const (
	// OneWay is half a round trip, and Stream the time between messages that are sent back to back.
	OneWay = "one_way"
	Stream = "stream"
	// These three are the time inside one call.
	Send    = "send"
	Isend   = "isend"
	Receive = "recv"
)

// A Timing is that of a message or a collective.
type Timing struct {
	Call    string
	Bytes   int64
	Seconds float64
	// Ranks and Nodes are 0 where the file does not say.
	Ranks, Nodes    int
	IsBesideCompute bool
	At              diag.Pos
}

// A Product is the timing of one DGEMM.
type Product struct {
	M, N, K, Seconds float64
	At               diag.Pos
}

// A Socket is someone's own fit for one socket: a DGEMM takes Fixed + PerMNK * m * n * k, give or take so much of PerMNK.
type Socket struct {
	Node                     string
	Socket                   int
	Fixed, PerMNK, Deviation float64
	At                       diag.Pos
}

// A Set is what files hold.
type Set struct {
	Timings  []Timing
	Products []Product
	Sockets  []Socket
}

// AreIn reports whether a file that begins with head holds timings.
func AreIn(head []byte) bool {
	return osuTitle.Match(unsplit(head)) || intelTitle.Match(unsplit(head)) || tableHeader.Match(head)
}

// unsplit gives a benchmark's output its spaces back, after a spreadsheet has made columns of its words.
func unsplit(text []byte) []byte { return bytes.ReplaceAll(text, []byte(";"), []byte(" ")) }

// Read adds the timings in a file, which may be the log of several benchmarks.
func (s *Set) Read(text []byte, file string, warnings *diag.Warnings) (err error) {
	printed := unsplit(text)
	lines, before := textfile.Split(printed), len(s.Timings)
	hasOSU, hasIntel := slices.ContainsFunc(lines, osuTitle.MatchString), slices.ContainsFunc(lines, intelTitle.MatchString)
	if hasOSU {
		err = s.readOSU(lines, file)
	}
	if hasIntel && err == nil {
		err = s.readIntel(lines, file, warnings)
	}
	if !hasOSU && !hasIntel {
		err = s.readTable(textfile.Split(text), file)
	}
	if err == nil && !bytes.HasSuffix(text, []byte("\n")) {
		err = checkEnd(s.Timings[before:])
	}
	return err
}

// checkEnd looks for a last number that has lost some digits.
func checkEnd(all []Timing) error {
	if len(all) < 2 {
		return nil
	}
	before, last := all[len(all)-2], all[len(all)-1]
	if last.Call == before.Call && last.Nodes == before.Nodes && last.Ranks == before.Ranks && last.Bytes > before.Bytes && last.Seconds < before.Seconds/2 {
		return last.At.Errorf("this last timing is under half that of a smaller size: the file seems to be cut short").
			Hint("give the whole file; or end the line with a line break if it is right")
	}
	return nil
}
