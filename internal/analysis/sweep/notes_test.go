package sweep

import (
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/folder"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
)

func TestNotesAreGroupedByKind(t *testing.T) {
	var table Table
	for _, text := range []string{
		`{"findings": [{"kind": "slow-link", "text": "a is slow", "cost_s": 2}, {"kind": "slow-link", "text": "b is slow"}], "warnings": ["1 message never arrived, in 900 us"]}`,
		`{"findings": [{"kind": "slow-link", "text": "c is slow"}], "warnings": ["c is slow", "1,200 messages never arrived, in 1.5 ms", "the box is empty"]}`,
		`{"findings": [{"kind": "uneven-work", "text": "one rank lags"}, {"kind": "overloaded", "text": "it cannot keep up"}], "warnings": ["it cannot keep up"]}`,
	} {
		var row Row
		if err := row.read(folder.Record{Status: worker.OK}, []byte(text)); err != nil {
			t.Fatal(err)
		}
		table.Rows = append(table.Rows, row)
	}
	if got := []string{table.Rows[0].Status, table.Rows[1].Status, table.Rows[2].Status}; !slices.Equal(got, []string{"ok", "ok", "overloaded"}) {
		t.Errorf("the statuses are %q", got)
	}
	if f := table.Findings(); len(f) != 2 || f[0].Points != 2 || f[0].Text != "a is slow" || f[0].Example != 0 || f[1].Topic != "uneven-work" {
		t.Errorf("the findings are %+v", f)
	}
	want := []string{"1,200 messages never arrived, in 1.5 ms (2 points, with differing figures)", "the box is empty (1 point)"}
	if got := table.Warnings(); !slices.Equal(got, want) {
		t.Errorf("the warnings are %q, want %q", got, want)
	}
}
