package property

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

var (
	awkwardHosts  = []string{"=1+1", `a "b"??/`, "é*/", "007", "#5", "'q", "total", "1e3", "12", "a;b", "r0/b1"}
	awkwardStages = append([]string{"sum", "max", " padded ", `"quoted"`, `a" ,b`, "two\nlines", "tab\t", "no\u00a0break", "${x}", "TRUE", "mar-1", `\u{41}`, `'\u{41}`,
		"x,cutthrough: 1", "transmit", "null", "-", "\x1b[1m"}, awkwardHosts...)
)

type object = map[string]any

func anyOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func someOf(r *rand.Rand, count int, names []string) (some []string) {
	for _, i := range r.Perm(len(names))[:count] {
		some = append(some, config.Literal(names[i]))
	}
	return some
}

// graphWithAwkwardNames returns a model whose rates balance: each stage has one block in every 1, 2 or 4 ms.
func graphWithAwkwardNames(r *rand.Rand) string {
	hosts, names := someOf(r, 6, awkwardHosts), someOf(r, 3+r.IntN(4), awkwardStages)
	sources, periods, stages := 1+r.IntN(2), []int{}, []object{}
	for i, name := range names {
		stage := object{"name": name, "hosts": someOf(r, 1+r.IntN(3), hosts)}
		if r.IntN(4) == 0 {
			stage["queue"] = r.IntN(3)
		}
		stages = append(stages, stage)
		if i < sources {
			periods = append(periods, 1<<i)
			stage["source"] = object{"every": fmt.Sprint(periods[i], " ms"), "size": fmt.Sprint(3000+r.IntN(9000), " B"), "start": fmt.Sprint(r.IntN(2)*r.IntN(1e9), " ps")}
			continue
		}
		inputs := r.Perm(i)[:1+r.IntN(2)%i]
		if i == sources {
			inputs = r.Perm(i)
		}
		period := anyOf(r, 1, 1, 2, 4)
		for _, input := range inputs {
			period = max(period, periods[input])
		}
		periods = append(periods, period)
		var from []object
		takesTurns := r.IntN(6) == 0
		edge := func(input, delay int) {
			exchange := anyOf(r, "scatter", "gather", "broadcast", "corner-turn")
			if takesTurns {
				exchange = "round-robin"
			}
			from = append(from, object{"stage": names[input], "exchange": exchange, "takes": period / periods[input], "delay": delay})
		}
		for _, input := range inputs {
			edge(input, anyOf(r, 0, 0, 0, 1, 2))
		}
		if r.IntN(5) == 0 {
			edge(i, 1+r.IntN(2))
		}
		stage["from"] = from
		for _, cost := range [][2]string{
			{"rate", anyOf(r, "20 MB/s", "1.125 GB/s", fmt.Sprint(1e7+1e8*r.Float64(), " B/s"))},
			{"time", fmt.Sprint(1+r.IntN(3e8), " ps")},
			{"work", anyOf(r, "100 kflop", "123.456 flop", fmt.Sprint(1e6*r.Float64(), " flop"))},
		} {
			if r.IntN(2) == 0 {
				stage[cost[0]] = cost[1]
			}
		}
	}
	workload := object{"kind": "pipeline", "blocks": 12, "stages": stages}
	if r.IntN(2) == 0 {
		workload["deadline"] = fmt.Sprint(1+r.IntN(4e6), " ns")
	}
	text, _ := json.Marshal(object{"cutthrough": 1, "workload": workload, "machine": object{
		"link": object{"bandwidth": "100 MB/s", "latency": "70 ns"}, "node": object{"speed": "1 Gflop/s"},
		"topology": anyOf(r, object{"kind": "star", "hosts": hosts}, object{"kind": "torus", "shape": []int{6}, "hosts": hosts}),
	}})
	return string(text)
}

// An exportedRun is the result of some inputs as JSON, and their tables by extension.
type exportedRun map[string]string

// runAndExport leaves out the warnings, which name places in files.
func runAndExport(t *testing.T, inputs ...string) (exportedRun, error) {
	s, err := simulation.Load(t.Context(), inputs, simulation.Options{})
	if err != nil {
		return nil, err
	}
	result := e2e.Run(t, nil, inputs...)
	result.Warnings = nil
	text, err := json.MarshalIndent(result, "", " ")
	run := exportedRun{"result": string(text)}
	for extension, export := range tables.Exporters {
		var file strings.Builder
		err = cmp.Or(err, export(s.Workload.(tables.Provider).Tables(), &file))
		run[extension] = file.String()
	}
	return run, err
}

// rearranged shuffles the rows and the columns of a CSV file, changes its separator, and drops the empty cells that end a row.
func rearranged(t *testing.T, r *rand.Rand, text string) string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	r.Shuffle(len(rows)-1, func(i, j int) { rows[i+1], rows[j+1] = rows[j+1], rows[i+1] })
	var file strings.Builder
	w, order := csv.NewWriter(&file), r.Perm(len(rows[0]))
	w.Comma = anyOf(r, ',', ';', '\t')
	for _, row := range rows {
		var cells []string
		for _, column := range order {
			cells = append(cells, row[column])
		}
		for cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		w.Write(cells)
	}
	w.Flush()
	return file.String()
}

func linesOnlyIn(text, other string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return strings.Contains(other, line) }), "")
}

// checkReruns also compares the tables, since a result does not show addresses.
func checkReruns(t *testing.T, r *rand.Rand, model string, want exportedRun, compared ...string) {
	t.Helper()
	for _, file := range [][2]string{{"tables.yaml", want[".yaml"]}, {"tables.csv", want[".csv"]}, {"sorted.csv", rearranged(t, r, want[".csv"])}} {
		got, err := runAndExport(t, model, testkit.Files(t, file[0], file[1]))
		if err != nil {
			t.Fatalf("%v\n%s", err, file[1])
		}
		for _, part := range compared {
			if got[part] != want[part] {
				t.Fatalf("from %s, the %s has\n%s\nin place of\n%s", file[0], part, linesOnlyIn(got[part], want[part]), linesOnlyIn(want[part], got[part]))
			}
		}
	}
}

func TestRandomGraphsRerunFromTheirExportedTables(t *testing.T) {
	const cases = 60
	var exported []string
	for seed := range uint64(cases) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			text := graphWithAwkwardNames(r)
			model := testkit.Files(t, "graph.json", text)
			want, err := runAndExport(t, model)
			if err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			exported = append(exported, want[".yaml"])
			checkReruns(t, r, model, want, "result", ".yaml", ".csv", ".h")
		})
	}
	for _, key := range []string{"takes:", "delay:", "turns:", "buffers:", "work:", "queue:", "deadline:", "- name:"} {
		if !slices.ContainsFunc(exported, func(text string) bool { return strings.Contains(text, key) }) {
			t.Errorf("no graph's tables have %s", key)
		}
	}
}

// These have what no pipeline derives: bare routes, receivers without tables, roles without entries, and one that emits and receives.
const writtenTables = `cutthrough: 1
machine:
  link: {bandwidth: 100 MB/s}
  nic: {mtu: 1 kB}
  topology: {kind: torus, shape: [5], hosts: [a, b, c, d, e]}
workload:
  kind: tables
  hosts:
    d: {name: last, rate: 1 MB/s}
    b:
      source: {every: 1 ms, blocks: 3}
      receive: [{size: 2 kB, address: 0x7000000000000001}]
      time: 1 ms
      transmit: [{size: 30 kB, route: [1, 1, 0]}, {size: 0 B, to: e}]
    a:
      source: {every: 1 ms, blocks: 3}
      transmit: [{size: 40 kB, to: c}, {size: 2 kB, to: b, dest_index: 0}]
`

func TestWrittenTablesRerunFromTheirExports(t *testing.T) {
	for _, model := range []string{"blocking", "hpsc", testkit.Files(t, "written.yaml", writtenTables)} {
		want, err := runAndExport(t, model)
		if err != nil {
			t.Fatal(err)
		}
		checkReruns(t, rand.New(rand.NewPCG(1, 0)), model, want, "result", ".csv", ".h")
	}
}
