package timings

import (
	"encoding/csv"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
)

var (
	tableHeader = regexp.MustCompile(`(?im)(^|[\r,;\t])[ "]*(bytes|per_mnk_s|k)[ "]*[,;\t]|[,;\t][ "]*(bytes|per_mnk_s|k)[ "]*(\r|$)`)
	timeColumn  = regexp.MustCompile(`^(?:(seconds)|(time|mean|one_way|latency|round_trip)_(s|ms|us|µs|ns))$`)
	// cellError is what a spreadsheet writes for a formula that failed.
	cellError = regexp.MustCompile(`^#(n/a|[a-z/0]+[!?])$`)
	timeUnits = map[string]float64{"": 1, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
)

// A table knows its columns by their names in lower case.
type table struct {
	separator rune
	columns   map[string]int
	// time is the column of the timings, which are what it is called, in some unit of seconds.
	time   int
	called string
	unit   float64
}

func (t *table) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { _, ok := t.columns[name]; return !ok })
}

func (t *table) split(line string, at diag.Pos) row {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes = t.separator, true
	fields, _ := reader.Read()
	for i := range fields {
		if fields[i] = strings.ToLower(strings.Trim(fields[i], ` "`)); t.separator != ',' {
			fields[i] = strings.Replace(fields[i], ",", ".", 1)
		}
	}
	return row{fields: fields, at: at}
}

func (s *Set) readTable(lines []string, file string) error {
	first := slices.IndexFunc(lines, func(line string) bool {
		return tableHeader.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "#")
	})
	if first < 0 {
		return diag.Pos{File: file, Line: 1}.Errorf("no line names the columns").Hint("begin with one such as bytes,one_way_us")
	}
	header := diag.Pos{File: file, Line: first + 1, Text: lines[first]}
	t := &table{separator: rune(lines[first][strings.IndexAny(lines[first], ",;\t")]), columns: map[string]int{}, time: -1}
	names := t.split(lines[first], header).fields
	for i, name := range names {
		if t.columns[name] = i; t.time < 0 && timeColumn.MatchString(name) {
			found := timeColumn.FindStringSubmatch(name)
			t.time, t.called, t.unit = i, found[2], timeUnits[found[3]]
		}
	}
	add, err := t.kind(header)
	rows := 0
	for i := first + 1; i < len(lines) && err == nil; i++ {
		r := t.split(lines[i], diag.Pos{File: file, Line: i + 1, Text: lines[i]})
		switch {
		case strings.Join(r.fields, "") == "" || strings.HasPrefix(r.fields[0], "#") && !cellError.MatchString(r.fields[0]):
		case len(r.fields) < len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })):
			r.number(len(r.fields), 0)
		case strings.Join(r.fields[min(len(names), len(r.fields)):], "") != "":
			r.err = r.at.Errorf("this line has more values than there are columns").Hint("write decimals with a point, or separate the columns with semicolons")
		default:
			add(s, t, &r)
			rows++
		}
		err = r.err
	}
	if err == nil && rows == 0 {
		return header.Errorf("no timing follows this header: the file is empty, or was cut short").Hint("give the whole file")
	}
	return err
}

func (t *table) kind(header diag.Pos) (func(*Set, *table, *row), error) {
	switch {
	case t.has("node", "socket", "per_mnk_s"):
		return (*Set).addSocket, nil
	case t.time >= 0 && t.has("m", "n", "k"):
		return (*Set).addProduct, nil
	case t.time >= 0 && t.has("bytes") && (t.has("call") || t.has("collective") || t.called == "one_way" || t.called == "latency" || t.called == "round_trip"):
		return (*Set).addTiming, nil
	case t.time >= 0 && t.has("bytes"):
		return nil, header.Errorf("the columns do not say whether a time is one way or a round trip").Hint("call it one_way_s or round_trip_s, or add a column call")
	}
	return nil, header.Errorf("these are not the columns of any timings").
		Hint("give bytes,one_way_us; call,bytes,seconds; collective,nodes,ranks,bytes,mean_us; m,n,k,seconds; or node,socket,per_mnk_s")
}

func (t *table) optional(r *row, name string) float64 {
	if !t.has(name) || r.fields[t.columns[name]] == "" {
		return 0
	}
	return r.number(t.columns[name], 0)
}

func (s *Set) addSocket(t *table, r *row) {
	if r.fields[t.columns["node"]] == "" {
		r.err = r.at.Errorf("this line names no node").Hint("give its number, or its host's name")
	}
	s.Sockets = append(s.Sockets, Socket{
		Node: r.fields[t.columns["node"]], Socket: r.count(t.columns["socket"], 0), At: r.at,
		Fixed: t.optional(r, "fixed_s"), PerMNK: r.positive(t.columns["per_mnk_s"]), Deviation: t.optional(r, "sd_per_mnk_s"),
	})
}

func (s *Set) addProduct(t *table, r *row) {
	p := Product{r.number(t.columns["m"], 0), r.number(t.columns["n"], 0), r.number(t.columns["k"], 0), r.positive(t.time) * t.unit, r.at}
	if p.M*p.N*p.K > 0 {
		s.Products = append(s.Products, p)
	}
}

func (s *Set) addTiming(t *table, r *row) {
	timing := Timing{
		Call: OneWay, Bytes: int64(r.number(t.columns["bytes"], 0)), Seconds: r.positive(t.time) * t.unit, At: r.at,
		Ranks: int(t.optional(r, "ranks")), Nodes: int(t.optional(r, "nodes")), IsBesideCompute: t.optional(r, "beside_compute") != 0,
	}
	isRoundTrip := t.called == "round_trip"
	for _, column := range []string{"call", "collective"} {
		if !t.has(column) {
			continue
		}
		name, known := r.fields[t.columns[column]], map[string]string{OneWay: OneWay, Stream: Stream, Send: Send, Isend: Isend, Receive: Receive}
		maps.Copy(known, calls)
		if timing.Call = known[strings.TrimPrefix(name, "mpi_")]; (timing.Call == "" || name == "bandwidth") && r.err == nil {
			r.err = r.at.Errorf("unknown call %q", name).Hint("%s", diag.Suggest(name, slices.Sorted(maps.Keys(known))))
		}
		isRoundTrip = isRoundTrip || name == "pingpong" && t.called != "one_way" && t.called != "latency"
	}
	if isRoundTrip {
		timing.Seconds /= 2
	}
	s.Timings = append(s.Timings, timing)
}
