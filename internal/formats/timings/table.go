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
	headerWord  = regexp.MustCompile(`[\pL\d]+`)
	timeColumn  = regexp.MustCompile(`^(?:(seconds)|(time|mean|one_way|latency|round_trip)_(s|ms|us|µs|μs|ns))$`)
	// cellError is what a spreadsheet writes for a formula that failed.
	cellError = regexp.MustCompile(`^#(n/a|[a-z/0]+[!?])$`)
	timeUnits = map[string]float64{"": 1, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9}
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
		fields[i] = strings.ToLower(strings.Trim(fields[i], " \t\""))
	}
	return row{fields: fields, at: at}
}

// decimalMarks returns those that the numbers in the rows show, or else the one that goes with the separator.
func (t *table) decimalMarks(rows []row) (marks string) {
	columns := append([]int{t.time}, t.find("per_mnk_s fixed_s sd_per_mnk_s")...)
	whole := t.find("bytes ranks nodes m n k")
	for _, r := range rows {
		for i, field := range r.fields {
			if isWhole := slices.Contains(whole, i); isWhole || slices.Contains(columns, i) {
				if mark := decimalMark(field, isWhole); !strings.Contains(marks, mark) {
					marks += mark
				}
			}
		}
	}
	if marks != "" {
		return marks
	}
	usual, other := ".", ","
	if t.separator == ';' {
		usual, other = other, usual
	}
	if slices.ContainsFunc(rows, func(r row) bool {
		return slices.ContainsFunc(r.fields, func(field string) bool { return strings.Contains(field, other) && eitherWay.MatchString(field) })
	}) {
		return ""
	}
	return usual
}

// find returns those of some columns that there are.
func (t *table) find(names string) (columns []int) {
	for name := range strings.FieldsSeq(names) {
		if t.has(name) {
			columns = append(columns, t.columns[name])
		}
	}
	return columns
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
		// People write "One way (us)" for one_way_us.
		if name = strings.Join(headerWord.FindAllString(name, -1), "_"); name != "" && t.has(name) {
			return header.Errorf("there are two columns called %s", name).Hint("keep one")
		}
		if t.columns[name] = i; t.time < 0 && timeColumn.MatchString(name) {
			found := timeColumn.FindStringSubmatch(name)
			t.time, t.called, t.unit = i, found[2], timeUnits[found[3]]
		}
	}
	add, err := t.kind(header)
	if err != nil {
		return err
	}
	var rows []row
	for i := first + 1; i < len(lines); i++ {
		r := t.split(lines[i], diag.Pos{File: file, Line: i + 1, Text: lines[i]})
		isRemark := strings.Join(r.fields, "") == "" || strings.HasPrefix(r.fields[0], "#") && !cellError.MatchString(r.fields[0])
		if !isRemark && !slices.Equal(r.fields, names) {
			rows = append(rows, r)
		}
	}
	if rows == nil {
		return header.Errorf("no timing follows this header: the file is empty, or was cut short").Hint("give the whole file")
	}
	named, marks := len(names), t.decimalMarks(rows)
	for names[named-1] == "" {
		named--
	}
	for _, r := range rows {
		switch r.marks = marks; {
		case len(r.fields) < named:
			r.number(len(r.fields))
		case strings.Join(r.fields[min(len(names), len(r.fields)):], "") != "":
			r.err = r.at.Errorf("this line has more values than there are columns").Hint("write decimals with a point, or separate the columns with semicolons")
		default:
			add(s, t, &r)
		}
		if r.err != nil {
			return r.err
		}
	}
	return nil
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

// optional reads a column that may be left out or empty.
func optional[N int64 | float64](t *table, r *row, name string, read func(int) N) N {
	if !t.has(name) || r.fields[t.columns[name]] == "" {
		return 0
	}
	return read(t.columns[name])
}

func (s *Set) addSocket(t *table, r *row) {
	if r.fields[t.columns["node"]] == "" {
		r.err = r.at.Errorf("this line names no node").Hint("give its number, or its host's name")
	}
	s.Sockets = append(s.Sockets, Socket{
		Node: r.fields[t.columns["node"]], Socket: int(r.whole(t.columns["socket"])), At: r.at,
		Fixed: optional(t, r, "fixed_s", r.number), PerMNK: r.positive(t.columns["per_mnk_s"]), Deviation: optional(t, r, "sd_per_mnk_s", r.number),
	})
}

func (s *Set) addProduct(t *table, r *row) {
	side := func(name string) float64 { return float64(r.whole(t.columns[name])) }
	p := Product{side("m"), side("n"), side("k"), r.positive(t.time) * t.unit, r.at}
	if p.M*p.N*p.K > 0 {
		s.Products = append(s.Products, p)
	}
}

func (s *Set) addTiming(t *table, r *row) {
	timing := Timing{
		Call: OneWay, Bytes: r.whole(t.columns["bytes"]), Seconds: r.positive(t.time) * t.unit, At: r.at,
		Ranks: int(optional(t, r, "ranks", r.whole)), Nodes: int(optional(t, r, "nodes", r.whole)), IsBesideCompute: optional(t, r, "beside_compute", r.number) != 0,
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
