package table

import (
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// summaries are the labels that people and spreadsheets give to a row that sums up others.
var summaries = strings.Fields(`total totals subtotal sum sums average avg mean median min minimum max maximum stdev stddev std.dev standarddeviation
	summe gesamt gesamtergebnis ergebnis mittelwert somme moyenne totale somma suma promedio totaal 合計 合计 总计 итого`)

// summaryLabel returns the cell by which a row calls itself a summary, such as "Grand total:", or "".
func (r *Row) summaryLabel() string {
	for _, cell := range r.cells {
		if cell == "" || strings.IndexByte("0123456789-+.", cell[0]) >= 0 {
			continue
		}
		words := strings.Fields(strings.ToLower(strings.TrimRight(cell, ":.")))
		// A spreadsheet names a subtotal by its group, as in "Cluster 1 Total".
		isTotal := len(words) == 2 && words[0] == "total" || len(words) > 1 && words[len(words)-1] == "total"
		if isTotal || slices.Contains(summaries, strings.Join(words, "")) {
			return cell
		}
	}
	return ""
}

func (t *Table) withoutTotals(warnings *diag.Warnings) []Row {
	rows := t.rows
	// A label in every row says what was measured, as in a column of "mean".
	if slices.ContainsFunc(rows, func(r Row) bool { return r.summaryLabel() == "" }) {
		rows = slices.DeleteFunc(rows, func(r Row) bool {
			label := r.summaryLabel()
			if label != "" {
				warnings.Addf("%s: the row %q is passed over, as a summary of the others; if it is data, give it another name", r.At, label)
			}
			return label != ""
		})
	}
	if n := len(rows) - 2; n > 1 && t.countSums(rows[:n], rows[n], 1) > 1 && t.countSums(rows[:n], rows[n+1], float64(n)) > 1 {
		warnings.Addf("%s: this row and the next are passed over, since they are the sum and the mean of those above", rows[n].At)
		return rows[:n]
	}
	above, last := rows[:len(rows)-1], rows[len(rows)-1]
	// One sum alone may well be chance, as with a central mass between two halves of it.
	switch sums := t.countSums(above, last, 1); {
	case sums > 1:
		warnings.Addf("%s: this row is passed over, since it is the sum of those above it; if it is data, move it up", last.At)
		return above
	case sums == 1:
		warnings.Addf("%s: this row is read as data, though it is the sum of those above it; if it is a total, remove it", last.At)
	}
	return rows
}

// countSums returns 0 unless each number in a row is the sum of those above it over a divisor. Then it counts the
// columns in which that is telling, because several terms add up to something other than 0.
func (t *Table) countSums(above []Row, last Row, divisor float64) (telling int) {
	const rounding = 1e-3
	for _, column := range t.numeric {
		if last.Text(column) == "" {
			continue
		}
		var sum, magnitude float64
		terms := 0
		for i := range above {
			value, _ := t.notation.Parse(above[i].Text(column)) // A bad cell is refused when its row is read.
			sum, magnitude = sum+value, magnitude+math.Abs(value)
			if value != 0 {
				terms++
			}
		}
		total, err := t.notation.Parse(last.Text(column))
		if err != nil || math.Abs(total*divisor-sum) > rounding*math.Abs(sum)+1e-9*magnitude {
			return 0
		}
		if terms > 1 && total != 0 {
			telling++
		}
	}
	return telling
}
