package timings

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
)

var (
	osuTitle   = regexp.MustCompile(`(?im)^\s*#\s*OSU\s+MPI\S*\s+(.*?)\s*Test`)
	intelTitle = regexp.MustCompile(`(?i)Intel\s*\(R\)\s+MPI\s+Benchmark|#\s*Benchmarking\s+\w+`)
	intelPart  = regexp.MustCompile(`(?i)^\s*#\s*Benchmarking\s+(\S+)`)
	intelRanks = regexp.MustCompile(`(?i)#processes\s*=\s*(\d+)`)
	intelLimit = regexp.MustCompile(`(?i)Maximum\s+message\s+length\s+in\s+bytes\s*:\s*(\d+)`)
	numbers    = regexp.MustCompile(`(?i)^\s*\d[\d.,]*(\s+-?([\d.,]+|nan|inf))*\s*$|^\s*\d+\s+[\d.,]+\s.*pass\s*$`)
)

// calls gives ours for each benchmark's name in lower case.
var calls = map[string]string{
	"latency": OneWay, "pingpong": OneWay, "bandwidth": Stream, "broadcast": "bcast", "bcast": "bcast", "barrier": "barrier",
	"all-to-all personalized exchange": "alltoall", "alltoall": "alltoall", "allgather": "allgather", "allreduce": "allreduce",
	"reduce": "reduce", "gather": "gather", "scatter": "scatter",
}

// printedRow splits a line of a benchmark's output, in which the last mark is a decimal one.
func printedRow(line, file string, number int) row {
	r := row{fields: strings.Fields(strings.ToLower(line)), at: diag.Pos{File: file, Line: number, Text: line}}
	if last := strings.LastIndexAny(line, ".,"); last >= 0 {
		r.marks = line[last : last+1]
	}
	return r
}

func (s *Set) readOSU(lines []string, file string) error {
	call, title, before, decimals := "", diag.Pos{}, len(s.Timings), 0
	for i, line := range lines {
		r := printedRow(line, file, i+1)
		if found := osuTitle.FindStringSubmatch(line); found != nil {
			name := strings.ToLower(strings.Join(strings.Fields(found[1]), " "))
			if call, title, decimals = calls[strings.TrimSuffix(name, " latency")], r.at, 0; call == "" {
				return title.Errorf("OSU's %s test is not one that can be fitted", found[1]).Hint("give osu_latency, osu_bw, or a blocking collective such as osu_allreduce")
			}
		}
		if intelTitle.MatchString(line) {
			call = ""
		}
		if call == "" || !numbers.MatchString(line) {
			continue
		}
		t, value := Timing{Call: call, At: r.at}, 0
		if call != "barrier" {
			t.Bytes, value = r.whole(0), 1
		}
		if t.Seconds = r.positive(value) * 1e-6; r.err != nil {
			return r.err
		}
		_, fraction, _ := strings.Cut(r.fields[value], cmp.Or(r.marks, "."))
		if i == len(lines)-1 && len(fraction) < decimals {
			return r.at.Errorf("this value has fewer decimals than the others: the file seems to be cut short").Hint("give the whole output, or remove the line")
		}
		if call == Stream && t.Bytes == 0 {
			return r.at.Errorf("messages of 0 B have no bandwidth").Hint("remove the line")
		}
		if decimals = len(fraction); call == Stream {
			t.Seconds = float64(t.Bytes) / (t.Seconds * 1e12)
		}
		s.Timings = append(s.Timings, t)
	}
	if len(s.Timings) == before {
		return title.Errorf("no timing follows this title: the output was cut short, or the run failed").Hint("give the whole output")
	}
	return nil
}

// An intelTable is one benchmark's part of the output.
type intelTable struct {
	call        string
	ranks       int
	size, time  int
	columns     int
	title, last diag.Pos
	largest     int64
}

func (s *Set) readIntel(lines []string, file string, warnings *diag.Warnings) error {
	var tables []*intelTable
	var limit int64
	table := new(intelTable)
	for i, line := range lines {
		r := printedRow(line, file, i+1)
		if found := intelLimit.FindStringSubmatch(line); found != nil {
			limit, _ = strconv.ParseInt(found[1], 10, 64)
		} else if found := intelPart.FindStringSubmatch(line); found != nil {
			if table = (&intelTable{call: calls[strings.ToLower(found[1])], title: r.at}); table.call == "" {
				warnings.Addf("%s: %s is not fitted", r.at, found[1])
			} else {
				tables = append(tables, table)
			}
		} else if osuTitle.MatchString(line) {
			table = new(intelTable)
		} else if found := intelRanks.FindStringSubmatch(line); found != nil {
			table.ranks, _ = strconv.Atoi(found[1])
		} else if time := max(slices.Index(r.fields, "t[usec]"), slices.Index(r.fields, "t_avg[usec]")); time >= 0 {
			table.size, table.time, table.columns = slices.Index(r.fields, "#bytes"), time, len(r.fields)
		} else if table.call != "" && table.columns > 0 && numbers.MatchString(line) {
			if err := s.addIntelRow(table, &r); err != nil {
				return err
			}
		}
	}
	if tables == nil {
		return diag.Pos{File: file, Line: len(lines)}.Errorf("this output of Intel's benchmarks has no table that can be fitted: was it cut short?").
			Hint("give PingPong, or a collective such as Allreduce")
	}
	if last := tables[len(tables)-1]; last.last.File == "" || last.call == OneWay && last.largest < limit && last == table {
		return last.title.Errorf("this table stops before the largest message, of %d B: the output seems to be cut short", limit).Hint("give the whole output")
	}
	return nil
}

func (s *Set) addIntelRow(table *intelTable, r *row) error {
	t := Timing{Call: table.call, Ranks: table.ranks, At: r.at}
	if table.size >= 0 {
		t.Bytes = r.whole(table.size)
	}
	r.number(table.columns - 1)
	table.last, table.largest = r.at, max(table.largest, t.Bytes)
	// A collective of nothing returns at once.
	if t.Bytes > 0 || t.Call == OneWay || t.Call == "barrier" {
		t.Seconds = r.positive(table.time) * 1e-6
		s.Timings = append(s.Timings, t)
	}
	return r.err
}
