package timings

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
)

var (
	// csvSign is a header's telling name beside a separator. It is a quick test of any file, before one is read.
	csvSign    = regexp.MustCompile(`(?im)(^|[,;\t])[ "]*(bytes|per_mnk_s|k)[ "]*[,;\t]|[,;\t][ "]*(bytes|per_mnk_s|k)[ "]*$`)
	timeColumn = regexp.MustCompile(`^(?:seconds|(time|mean|one_way|latency|round_trip)_(s|ms|us|µs|μs|ns))$`)
	timeUnits  = map[string]float64{"": 1, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9}
)

// csvCalls gives our call for each name that a row may have.
var csvCalls = func() map[string]string {
	known := map[string]string{OneWay: OneWay, Stream: Stream, Send: Send, Isend: Isend, Receive: Receive}
	maps.Copy(known, calls)
	return known
}()

func isCSVHeader(names []string) bool {
	return len(names) > 1 && slices.ContainsFunc(names, func(name string) bool { return name == "bytes" || name == "per_mnk_s" || name == "k" })
}

// A csvFile is a table whose column of times is known, if it has one.
type csvFile struct {
	*table.Table
	time table.Column
	// meaning is the time's name without its unit, which is so many seconds.
	meaning string
	unit    float64
}

// readCSV refuses a file with a bad cell, unlike a log: whoever made the table can correct it.
func (s *Set) readCSV(text []byte, file string, warnings *diag.Warnings) error {
	t, err := table.ReadCSV(text, file, ",;\t", isCSVHeader)
	if err != nil {
		return err
	}
	if t == nil {
		return diag.Pos{File: file, Line: 1}.Errorf("no line names the columns").Hint("begin with one such as bytes,one_way_us")
	}
	f := &csvFile{Table: t, time: table.Absent}
	if i := slices.IndexFunc(t.Names, timeColumn.MatchString); i >= 0 {
		found := timeColumn.FindStringSubmatch(t.Names[i])
		f.time, f.meaning, f.unit = t.Numbers(t.Names[i]), found[1], timeUnits[found[2]]
	}
	add, err := s.rowReader(f)
	if err != nil {
		return err
	}
	return t.Each("timing", warnings, add)
}

func (s *Set) rowReader(f *csvFile) (func(*table.Row), error) {
	isTimed := f.time != table.Absent
	statesCall := f.Has("call") || f.Has("collective") || f.meaning == "one_way" || f.meaning == "latency" || f.meaning == "round_trip"
	switch {
	case f.Has("node", "socket", "per_mnk_s"):
		return s.socketReader(f), nil
	case isTimed && f.Has("m", "n", "k"):
		return s.productReader(f), nil
	case isTimed && f.Has("bytes") && statesCall:
		return s.timingReader(f), nil
	case isTimed && f.Has("bytes"):
		return nil, f.Header.Errorf("the columns do not say whether a time is one way or a round trip").Hint("call it one_way_s or round_trip_s, or add a column call")
	}
	return nil, f.Header.Errorf("these are not the columns of any timings").
		Hint("give bytes,one_way_us; call,bytes,seconds; collective,nodes,ranks,bytes,mean_us; m,n,k,seconds; or node,socket,per_mnk_s")
}

// optional reads a cell that may be empty, or whose column may be absent.
func optional[N int64 | float64](r *table.Row, column table.Column, read func(table.Column) N) N {
	if r.Text(column) == "" {
		return 0
	}
	return read(column)
}

func (s *Set) socketReader(f *csvFile) func(*table.Row) {
	node, socket := f.Texts("node"), f.Counts("socket")
	fixed, perMNK, deviation := f.Numbers("fixed_s"), f.Numbers("per_mnk_s"), f.Numbers("sd_per_mnk_s")
	return func(r *table.Row) {
		if r.Text(node) == "" {
			r.Fail("give its number, or its host's name", "this line names no node")
		}
		s.Sockets = append(s.Sockets, Socket{
			Node: strings.ToLower(r.Text(node)), Socket: int(r.Count(socket)), At: r.At,
			Fixed: optional(r, fixed, r.Amount), PerMNK: positive(r, perMNK), Deviation: optional(r, deviation, r.Amount),
		})
	}
}

func (s *Set) productReader(f *csvFile) func(*table.Row) {
	m, n, k := f.Counts("m"), f.Counts("n"), f.Counts("k")
	return func(r *table.Row) {
		p := Product{float64(r.Count(m)), float64(r.Count(n)), float64(r.Count(k)), positive(r, f.time) * f.unit, r.At}
		if p.M*p.N*p.K > 0 {
			s.Products = append(s.Products, p)
		}
	}
}

func (s *Set) timingReader(f *csvFile) func(*table.Row) {
	size, ranks, nodes, beside := f.Counts("bytes"), f.Counts("ranks"), f.Counts("nodes"), f.Counts("beside_compute")
	call := f.Texts("collective")
	if call == table.Absent {
		call = f.Texts("call")
	}
	unknown := map[string]bool{}
	return func(r *table.Row) {
		name := OneWay
		if call != table.Absent {
			name = strings.TrimPrefix(strings.ToLower(r.Text(call)), "mpi_")
		}
		t := Timing{
			Bytes: r.Count(size), Seconds: positive(r, f.time) * f.unit, At: r.At,
			Ranks: int(optional(r, ranks, r.Count)), Nodes: int(optional(r, nodes, r.Count)), IsBesideCompute: optional(r, beside, r.Amount) != 0,
		}
		t.Call, t.IsVector = lookUp(csvCalls, name)
		if f.meaning == "round_trip" || name == "pingpong" && f.meaning != "one_way" && f.meaning != "latency" {
			t.Seconds /= 2
		}
		switch {
		case t.Call != "":
			s.Timings = append(s.Timings, t)
		case !unknown[name]:
			unknown[name] = true
			s.passOver(r.At.Errorf("the rows of the unknown call %q cannot be fitted", name).Hint("%s", diag.Suggest(name, slices.Sorted(maps.Keys(csvCalls)))))
		}
	}
}
