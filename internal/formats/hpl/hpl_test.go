package hpl

import (
	"os"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// readChanged returns the values of a key, and the warnings, of an HPL.dat with some lines replaced.
func readChanged(t *testing.T, key string, changes map[int]string) (values, warned string, _ error) {
	text, err := os.ReadFile("testdata/bcast6-HPL.dat")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	for number, line := range changes {
		lines[number-1] = line
	}
	var warnings diag.Warnings
	tree, err := ReadInput([]byte(strings.Join(lines, "\n")), "HPL.dat", &warnings)
	node := tree.Get("workload", key)
	values = node.Text
	for _, item := range node.Items {
		values += " " + item.Text
	}
	return strings.TrimSpace(values), strings.Join(warnings.Texts, "\n"), err
}

func TestValuesOutOfRangeAreTakenAsHPLTakesThem(t *testing.T) {
	type lines = map[int]string
	for _, c := range []struct {
		key           string
		changes       lines
		want, warning string
	}{
		{"bcast", nil, "1", ":23: there is no bcast 6"},
		{"swap", lines{26: "3"}, "1", ":26: there is no swap 3"},
		{"swap", lines{26: "-1"}, "1", ":26: there is no swap -1"},
		{"pmap", lines{9: "2"}, "row", ":9: there is no pmap 2"},
		{"pfact", lines{15: "3"}, "2", ":15: there is no pfact 3"},
		{"rfact", lines{21: "-1"}, "2", ":21: there is no rfact -1"},
		{"swap_threshold", lines{27: "-5"}, "0", ":27: a negative swapping threshold"},
		{"n", lines{5: "3", 6: "+4096, 0 8192#large"}, "4096 8192", ":6: the runs of order 0"},
		{"pfact", lines{14: "2", 15: "1 PFACTs"}, "1 0", `:15: "PFACTs" stands where`},
		{"depth", lines{24: "21", 25: strings.Repeat("1 ", 21)}, strings.Repeat("1 ", 20) + "1", "refuses more than 20"},
	} {
		got, warned, err := readChanged(t, c.key, c.changes)
		if err != nil || got != c.want || !strings.Contains(warned, c.warning) {
			t.Errorf("%v gave %s %q, %v, and warned of %q", c.changes, c.key, got, err, warned)
		}
	}
	for want, changes := range map[string]lines{
		":6: HPL refuses -1 for n": {6: "-1"}, ":6: a matrix of order 0": {6: "0"}, ":8: HPL refuses 0 for nb": {8: "0"}, ":12: HPL refuses 0 for q": {12: "0"},
		":17: HPL refuses 0 for nbmin": {17: "0"}, ":19: HPL refuses 1 for ndiv": {19: "1"}, ":25: HPL refuses -1 for depth": {25: "-1"},
		`:6: HPL would read "10.000" as 10`: {6: "10.000"}, `:8: "sizes" stands where`: {7: "2", 8: "256 sizes"}, ":7: there are no values": {7: "0"},
	} {
		_, _, err := readChanged(t, "n", changes)
		testkit.ErrorHas(t, err, want)
	}
}

func TestEveryRunThatPassedIsReadAndTheRestAreNamed(t *testing.T) {
	const (
		header = "T/V N NB P Q Time Gflops\n"
		good   = "WR11C2R4 3000 100 1 2 1.80 1.0008e+01\n"
		sizes  = "{kind: hpl, n: 3000, nb: 100, p: 1, q: 2"
	)
	for _, c := range [][3]string{
		{"[1,0]<stdout>:" + header + "[1,0]<stdout>:WC05L3C8 3000 100 1 2 1.80 1.0008e+01", sizes + ", pmap: column, depth: 0, rfact: 0, ndiv: 3, pfact: 1, nbmin: 8, bcast: 5}"},
		{header + "WC0 3000 100 1 2 1.80 1.001e+01 ( 5.004e+00)", sizes + ", pmap: column}"},
		{header + "WR0XR8C48;3.000;100;1;2;1,8;10,008", sizes + ", depth: 0, rfact: 2, ndiv: 8, pfact: 1, nbmin: 48}"},
		{"T/V SWP N NB P Q Time Gflops\nWR07R8C48o 3 3000 100 1 2 1.80 1.0008e+01", sizes + ", depth: 0, rfact: 2, ndiv: 8, pfact: 1, nbmin: 48}"},
		{"WALL 750 750 80 80 1 2 0.00 PASSED 2.961 0.00", ""},
		{header + good + "...... FAILED\n...... FAILED", "", ":4: this run failed HPL's own check on line 5"},
		{header + "WR11C2R4 3000 100 1 2 1.80 1.0008e+0", "", ":4: this rate does not follow"},
		{header + "WR11C2R4 30", "", "cut short"},
		{header, "", ":3: this output of HPL ends before its result"},
		{header + "WR11C2R4 29 1 1 2 0.00 1.0e-01", "", "under a hundredth of a second"},
		{header + "HPL_AI " + good, "", "mixed precision"},
		{">>> [0,0] Memory allocation failed for A, x and b. Skip. <<<", "", ":3: HPL reported an error: [0,0] Memory allocation failed"},
	} {
		results, unusable := ReadOutput([]byte(header+good+c[0]), "out")
		workloads, reasons := "", ""
		for _, result := range results[1:] {
			workloads += result.Workload
		}
		for _, reason := range unusable {
			reasons += reason.Error()
		}
		if results[0].At.Line != 2 || workloads != c[1] || !strings.Contains(reasons, c[2]) || c[2] == "" && reasons != "" {
			t.Errorf("%q gave %s and %q", c[0], workloads, reasons)
		}
	}
}

func TestAnInputWithoutTheStockWordsIsRead(t *testing.T) {
	text, err := os.ReadFile("testdata/bcast6-HPL.dat")
	if err != nil {
		t.Fatal(err)
	}
	bare := "Acceptance run\nsecond try\n"
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[2:] {
		bare += strings.Fields(line)[0] + "\n"
	}
	tree, err := ReadInput([]byte(bare), "HPL.dat", new(diag.Warnings))
	if !IsInput([]byte(bare)) || err != nil || tree.Get("workload", "n").Items[0].Text != "4096" {
		t.Errorf("got %v from\n%s", err, bare)
	}
}

func TestATracesIndexOfNumberedFilesIsNoInput(t *testing.T) {
	if IsInput([]byte(strings.Repeat("1.txt\n", 16))) {
		t.Error("it is taken for an HPL.dat")
	}
}
