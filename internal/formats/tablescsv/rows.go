package tablescsv

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A field is a column, and the key of the workload that it gives.
type field struct {
	column, key string
	read        cellReader
	// tables lists those whose entries have the field.
	tables []string
}

var (
	receiving, transmitting, both = []string{Receive}, []string{Transmit}, []string{Receive, Transmit}

	entryFields = []field{
		{"address", "address", row.address, both}, {"size_bytes", "size", row.size, both},
		{"route", "route", row.route, transmitting}, {"to", "to", row.name, transmitting}, {"dest_index", "dest_index", row.count, transmitting},
		{"turn", "turn", row.count, transmitting}, {"turns", "turns", row.count, transmitting},
		{"buffers", "buffers", row.count, both}, {"stride_bytes", "stride", row.size, both},
		{"takes", "takes", row.count, receiving}, {"delay", "delay", row.count, receiving},
	}
	// roleFields are repeated in every row of a role. A key with a dot is a path.
	roleFields = []field{
		{column: "stage", key: "name", read: row.name},
		{column: "start", key: "source.start", read: row.quantity}, {column: "every", key: "source.every", read: row.quantity},
		{column: "blocks", key: "source.blocks", read: row.count},
		{column: "rate", key: "rate", read: row.quantity}, {column: "time", key: "time", read: row.quantity},
		{column: "work", key: "work", read: row.quantity}, {column: "queue", key: "queue", read: row.count},
	}
	deadlineField = field{column: "deadline", key: "deadline", read: row.quantity}
	countColumns  = strings.Fields("index size_bytes dest_index turn turns buffers stride_bytes takes delay role blocks queue format")
)

// A reader gathers rows, which may come in any order, into roles.
type reader struct {
	columns  map[string]table.Column
	warnings *diag.Warnings
	roles    map[roleID]*role
	workload *config.Node
}

type roleID struct {
	host   string
	number int
}

type role struct {
	roleID
	hostName, keys *config.Node
	entries        map[string][]entry
}

type entry struct {
	index int
	keys  *config.Node
}

func newReader(t *table.Table, warnings *diag.Warnings) *reader {
	r := &reader{columns: map[string]table.Column{}, warnings: warnings, roles: map[roleID]*role{}, workload: config.NewMapping(t.Header)}
	for _, name := range Columns {
		if slices.Contains(countColumns, name) {
			r.columns[name] = t.Counts(name)
		} else {
			r.columns[name] = t.Texts(name)
		}
	}
	return r
}

func (r *reader) addRow(cells *table.Row) {
	row := row{cells, r.columns}
	tableName := strings.ToLower(row.cell("table"))
	if row.isNote() {
		r.warnings.Addf("%s: this row names no table, so it is passed over as a note or a total", row.At)
		return
	}
	row.checkFormat()
	if choices := []string{Receive, Transmit, None}; !slices.Contains(choices, tableName) {
		row.Fail(diag.Suggest(tableName, choices), "unknown table %q", row.cell("table"))
	}
	role := r.roleOf(row)
	if role == nil {
		return
	}
	for _, f := range roleFields {
		role.keys = row.agree(role.keys, f, "role")
	}
	r.workload = row.agree(r.workload, deadlineField, "file")
	if keys := row.entryKeys(tableName); tableName != None {
		role.entries[tableName] = append(role.entries[tableName], entry{row.required("index"), keys})
	}
}

// isNote tells a note or a total from an entry that has lost its table, or whose cells have moved.
func (r row) isNote() bool {
	return r.cell("table")+r.cell("to")+r.cell("address") == "" && r.cell("format") != strconv.Itoa(Version) && !mayBeRow.MatchString(r.At.Text)
}

// checkFormat also finds a row that was cut short or whose cells have moved, since format is the last column.
func (r row) checkFormat() {
	switch version, err := (units.Notation{Usual: units.LastMark(r.cell("format"))}).Parse(r.cell("format")); {
	case err != nil:
		r.Fail("put each value under its heading, with "+strconv.Itoa(Version)+" under format",
			"this row has no number in the column format, so it may be cut short, or its cells may have moved")
	case version != Version:
		r.Fail("write "+strconv.Itoa(Version)+" in the column format, or use a later release for a later format",
			"this program reads format %d of tables in CSV, not %q", Version, r.cell("format"))
	}
}

func (r row) required(column string) int {
	value := r.count(column)
	if value == nil {
		r.Fail("fill it in, as in the rows around it", "this row has no %s", column)
		return 0
	}
	number, _ := strconv.Atoi(value.Text)
	return number
}

// roleOf returns nil for a row with a Problem.
func (r *reader) roleOf(row row) *role {
	host, number := row.name("host"), row.required("role")
	if host == nil {
		row.Fail("give every row its host, and merge no cells", "this row has no host")
	}
	if row.Problem != nil {
		return nil
	}
	id := roleID{host.Text, number}
	if r.roles[id] == nil {
		r.roles[id] = &role{id, host, config.NewMapping(row.At), map[string][]entry{}}
	}
	return r.roles[id]
}

// agree adds a value that several rows repeat to the keys of their owner, unless an earlier row gave another.
func (r row) agree(keys *config.Node, f field, owner string) *config.Node {
	path := strings.Split(f.key, ".")
	switch value, earlier := f.read(r, f.column), keys.Get(path...); {
	case value == nil:
	case earlier == nil:
		return keys.With(value, path...)
	case value.Text != earlier.Text && (f.key == "name" || !areEqualQuantities(value.Text, earlier.Text)):
		r.Fail("fill one value into all rows of the "+owner+", or empty that cell in all but one",
			"the column %s has %q here, but %q in line %d, and a %s has only one", f.column, value.Text, earlier.Text, earlier.Pos.Line, owner)
	}
	return keys
}

func areEqualQuantities(a, b string) bool {
	first, errA := units.Parse(a)
	second, errB := units.Parse(b)
	const roundoff = 1e-15
	return errA == nil && errB == nil && first.Dimension == second.Dimension && math.Abs(first.Value-second.Value) <= roundoff*first.Value
}

func (r row) entryKeys(tableName string) *config.Node {
	keys := config.NewMapping(r.At)
	for _, f := range entryFields {
		switch value := f.read(r, f.column); {
		case value == nil:
		case slices.Contains(f.tables, tableName):
			keys.Fields = append(keys.Fields, config.Field{Key: config.NewScalar(f.key, r.At), Value: value})
		default:
			r.Fail("empty the cell, or correct the column table", "%s has no effect in a row whose table is %s", f.column, tableName)
		}
	}
	switch {
	case tableName != None && keys.Get("size") == nil:
		r.Fail("give the size of the piece", "this row has no size_bytes")
	case tableName == Transmit && keys.Get("to") == nil && keys.Get("route") == nil:
		r.Fail("name the receiving host under to, or give a port for each switch under route", "this transmit entry has neither a route nor a receiver")
	}
	switch destination := strings.ToLower(r.cell("dest_table")); {
	case destination != "" && destination != None:
		r.Fail("write none if the receiver has no receive table, or else nothing", "unknown dest_table %q", r.cell("dest_table"))
	case destination == None && keys.Get("dest_index").Is("0"):
		return keys.Without("dest_index")
	}
	return keys
}
