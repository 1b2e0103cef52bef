package gravity

import (
	"context"
	"encoding/csv"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

const (
	header = "m,x,y,z,vx,vy,vz"
	// largest keeps the products of a few values finite.
	largest = 1e60
)

// A table is a CSV file that is being read.
type table struct {
	System
	lines     []int
	separator rune
	// columns has the place of each name of the header, and named is how many columns the file has.
	columns []int
	named   int
	// mark is the decimal point or comma, once one has been seen.
	mark byte
}

// Read returns the particles in a CSV file, which was named at a place, and the line of each. What stands above the
// header is skipped, as are comments and further columns.
func Read(ctx context.Context, path string, at diag.Pos) (_ *System, lines []int, err error) {
	t, last := new(table), diag.Pos{File: path, Line: 1}
	err = new(textfile.Scanner).Scan(ctx, path, at, func(number int, line []byte) error {
		here := diag.Pos{File: path, Line: number, Text: string(line)}
		if t.columns != nil {
			return t.addRow(here)
		}
		err := t.tryHeader(here)
		if number == 1 || t.columns != nil {
			last = here
		}
		return err
	})
	switch {
	case err != nil:
		return nil, nil, err
	case t.columns == nil:
		return nil, nil, last.Errorf("no line names the columns of the particles").Hint("begin the file with %s", header)
	case t.lines == nil:
		return nil, nil, last.Errorf("no particle follows this header").Hint("give a line for each, as in 1,0,0,0,0,0,0")
	}
	return &t.System, t.lines, nil
}

func (t *table) split(line string) (fields []string) {
	switch {
	case t.separator == ' ':
		fields = strings.Fields(line)
	case !strings.Contains(line, `"`):
		fields = strings.Split(line, string(t.separator))
	default:
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = t.separator, true, t.separator != '\t'
		fields, _ = reader.Read() // With lazy quotes, any line is a record.
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(strings.Trim(strings.TrimSpace(fields[i]), `"`))
	}
	return fields
}

// tryHeader takes a line for the header if it has most of the names. It may begin with #, as NumPy writes it.
func (t *table) tryHeader(at diag.Pos) error {
	wanted := strings.Split(header, ",")
	line, isComment := strings.CutPrefix(strings.TrimLeft(strings.ToLower(at.Text), " "), "#")
	for _, t.separator = range ",;\t " {
		names := t.split(line)
		var columns []int
		var missing []string
		for i, name := range names {
			if names[i] = strings.NewReplacer("mass", "m", "_", "").Replace(name); name != "" {
				t.named = i + 1
			}
		}
		for _, name := range wanted {
			if columns = append(columns, slices.Index(names, name)); !slices.Contains(names, name) {
				missing = append(missing, name)
			}
		}
		if len(missing) > len(wanted)/2+1 || isComment && (missing != nil || t.named > len(wanted)) {
			continue
		}
		if missing != nil {
			return at.Errorf("the header lacks %s", strings.Join(missing, ", ")).Hint("give the columns %s, in any order", header)
		}
		for i, name := range wanted {
			if slices.Contains(names[columns[i]+1:], name) {
				return at.Errorf("two columns are called %s", name).Hint("remove one, or rename it")
			}
		}
		t.columns = columns
		break
	}
	return nil
}

func (t *table) addRow(at diag.Pos) error {
	fields := t.split(at.Text)
	// A spreadsheet's errors, such as #N/A and #DIV/0!, begin as comments do.
	isComment := len(fields) > 0 && strings.HasPrefix(fields[0], "#") && fields[0] != "#N/A" && !(len(fields) >= t.named && strings.ContainsAny(fields[0], "!?"))
	switch {
	case isComment || strings.Join(fields, "") == "":
		return nil
	case len(fields) <= slices.Max(t.columns) || t.separator == ' ' && len(fields) < t.named:
		return at.Errorf("this line has %s for %d columns", units.Count(len(fields), "value"), t.named).Hint("was the file cut short? Complete the line, or remove it")
	case strings.Join(fields[min(t.named, len(fields)):], "") != "":
		return at.Errorf("this line has more values than there are columns").Hint("write decimals with a point, or separate the columns with semicolons")
	}
	var v [7]float64
	for i, column := range t.columns {
		var err error
		if v[i], err = t.number(fields[column], at); err != nil {
			return err
		}
	}
	if v[0] < 0 {
		return at.Errorf("the mass %s is negative", fields[t.columns[0]]).Hint("give 0 or more")
	}
	t.Particles = append(t.Particles, Particle{Point{Vector(v[1:4]), v[0]}, int32(len(t.Particles))})
	t.Velocities, t.lines = append(t.Velocities, Vector(v[4:])), append(t.lines, at.Line)
	return nil
}

func (t *table) number(field string, at diag.Pos) (float64, error) {
	if field == "" {
		return 0, at.Errorf("a value is missing in this line").Hint("give all of %s, with 0 where that is meant", header)
	}
	text := strings.Replace(field, "−", "-", 2)
	if t.separator != ',' {
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := units.ParseDecimal(text)
	if errors.Is(err, units.ErrComma) {
		return 0, at.Errorf("%q %s", field, err).Hint(units.CommaRemedy)
	}
	if err != nil || !(math.Abs(value) <= largest) {
		return 0, at.Errorf("%q is not a number from -%g to %g", field, largest, largest).Hint("write it as in -1234.5 or 1.2e-3, without a unit or marks between thousands")
	}
	if i := strings.IndexAny(field, ".,"); i >= 0 {
		if t.mark != 0 && t.mark != field[i] {
			return 0, at.Errorf("%q has %q where earlier numbers have %q, so one may mark thousands", field, field[i], t.mark).Hint("use one decimal mark, and none between thousands")
		}
		t.mark = field[i]
	}
	return value, nil
}
