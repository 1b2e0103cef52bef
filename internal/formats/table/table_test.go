package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// read returns the columns size and time_us of a text as line:size:time, and then its warnings or its error.
func read(text string) string {
	t, err := ReadCSV([]byte(text), "t", ",;\t ", func(names []string) bool { return slices.Contains(names, "size") })
	if err != nil {
		return err.Error()
	}
	var warnings diag.Warnings
	size, time := t.Counts("size"), t.Numbers("time_us")
	all := ""
	err = t.Each("row", &warnings, func(r *Row) { all += fmt.Sprintf("%d:%d:%g ", r.At.Line, r.Count(size), r.Number(time)) })
	if err != nil {
		return err.Error()
	}
	return all + "| " + strings.Join(warnings.Texts, "; ")
}

func TestTablesAsTheyAreSaved(t *testing.T) {
	for _, c := range [][2]string{
		{"Time by size\n\nSize,Time (us)\n8,1.5\n,\n# a note\nSize,Time (us)\n16,-2", "4:8:1.5 8:16:-2 | "},
		{"note,size,\"time\n(us)\"\n\"a,\n\"\"b\"\"\",8,1.5\n5\" disk,16,2\n", "3:8:1.5 5:16:2 | "},
		{"size,time_us\n\"8\" ,\"1,5\"  \n16,2\n", "2:8:1.5 3:16:2 | "},
		{"# size time_us\n8\t1.5\n  16   2 \n", "2:8:1.5 3:16:2 | "},
		{"size;time_us\n8;1,125\n2.000;1.500\n", "2:8:1.125 3:2000:1500 | "},
		{"size,time_us\n8.000,1.125\n", "2:8:1.125 | "},
		{"size,time_us,what\n8,1.5,mean\n16,2,mean\n", "2:8:1.5 3:16:2 | "},
		{"size,time_us,note\n8,1.5\n", "2:8:1.5 | "},
	} {
		if got := read(c[0]); got != c[1] {
			t.Errorf("%q gave %q, want %q", c[0], got, c[1])
		}
	}
}

func TestDoubtfulRowsAreNamed(t *testing.T) {
	const two = "size,time_us,name\n8,1.5,a\n16,2.25,b\n"
	for _, c := range [][2]string{
		{two + "24,3.75,Grand Total\n12,1.9,Average\n", `2:8:1.5 3:16:2.25 | t:4: the row "Grand Total" is passed over`},
		{two + "24,3.75,Cluster 1 Total\n4,0.4,Std dev\n", `2:8:1.5 3:16:2.25 | t:4: the row "Cluster 1 Total" is passed over`},
		{two + "24,3.75,\n12,1.875,\n", "2:8:1.5 3:16:2.25 | t:4: this row and the next are passed over"},
		{two + "Summe:,3.75\n", `2:8:1.5 3:16:2.25 | t:4: the row "Summe:" is passed over`},
		{two + "24,3.75,\n", "2:8:1.5 3:16:2.25 | t:4: this row is passed over, since it is the sum"},
		{"size,time_us\n1,-1\n1,1\n2,0\n", "2:1:-1 3:1:1 4:2:0 | t:4: this row is read as data"},
		{two + "32,3,\"c\n64,4,d\n", "t:4: a quotation mark in this line is not closed"},
		{two + "32,3,\"c\n64,4,5\" disk\n", "t:4: a quotation mark in this line is not closed"},
		{"size,time_us,repeats\n8,1.5,100\n16,100\n", "t:3: this line has 2 values for 3 columns"},
		{"size,time_us,\n8,1,5,\n", "t:2: this line has more values"},
		{"size;time_us\n8;1.5\n10.000;2.5\n", `t:3: "10.000" has a mark that may be`},
	} {
		if got := read(c[0]); !strings.HasPrefix(got, c[1]) {
			t.Errorf("%q gave %q, want %q", c[0], got, c[1])
		}
	}
}
