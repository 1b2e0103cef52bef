package matrixmarket

import (
	"fmt"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func read(t *testing.T, text string) (*Matrix, error) {
	return Read(t.Context(), testkit.Files(t, "m.mtx", "%%MatrixMarket matrix "+text), diag.Pos{})
}

func TestRead(t *testing.T) {
	for _, c := range [][2]string{
		{"coordinate Real general\r\n% note\r\n\r\n2 3 2\r\n2\t1 1D1 \r\n1 3 -.5", "&{2 3 [0 1] [2 0] [-0.5 10]}"},
		{"coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", "&{2 2 [0 1 1] [1 0 1] [1 1 1]}"},
		{"coordinate real general\n2 2 0\n", "&{2 2 [] [] []}"},
		{"coordinate double skew-symmetric\n2 2 2\n1 2 3\n2 2 0\n", "&{2 2 [0 1 1] [1 0 1] [3 -3 0]}"},
		{"coordinate real hermitian\n3 3 2\n1 2 3\n3 1 4\n", "&{3 3 [0 0 1 2] [1 2 0 0] [3 4 3 4]}"},
		{"coordinate real symmetric\n2;2;2\n2;1;2.000\n2;2;0,5\n", "&{2 2 [0 1 1] [1 0 1] [2000 2000 0.5]}"},
		{"coordinate real general\n1 2 2\n1 1 2.000\n1 2 1.125\n", "&{1 2 [0 0] [0 1] [2 1.125]}"},
		{"array integer general\n2 2\n1\n2\n3\n4\n", "&{2 2 [0 0 1 1] [0 1 0 1] [1 3 2 4]}"},
		{"array real symmetric\n2 2\n1\n2\n3\n", "&{2 2 [0 0 1 1] [0 1 0 1] [1 2 2 3]}"},
		{"array real skew-symmetric\n3 3\n1\n2\n3\n", "&{3 3 [0 0 1 1 2 2] [1 2 0 2 0 1] [-1 -2 1 -3 2 3]}"},
	} {
		if m, err := read(t, c[0]); fmt.Sprint(m) != c[1] {
			t.Errorf("%q gave %v, %v; want %s", c[0], m, err, c[1])
		}
	}
}

func TestBadFiles(t *testing.T) {
	const general = "coordinate real general\n"
	for _, c := range [][2]string{
		{"", ":1: this is not the first line"},
		{"coordinate complex general", ":1: complex"},
		{"coordinate real symetric", `did you mean "symmetric"`},
		{"array pattern general", ":1: an array"},
		{general, ":1: the file ends before"},
		{general + "2 2", ":2: this is not the matrix's size"},
		{general + "0 2 1", ":2: a matrix cannot have 0 rows"},
		{general + "2 2 20000000\n1 1 1", ":3: the file ends after 1 of"},
		{general + "2 2 1\n1 1 1\n2 2 1", ":4: there are more"},
		{general + "2 2 1\n0 1 1", ":3: there is no row 0"},
		{general + "2 2 1\n1 3 1", ":3: there is no column 3"},
		{general + "2 2 1\n1 1", ":3: this is not an entry"},
		{general + "2 2 1\n1 1 NaN", `:3: "NaN" is no real`},
		{"array real symmetric\n2 3", ":2: a symmetric matrix must be square"},
		{"coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1", ":2: this symmetric matrix gives both row 1, column 2 and row 2, column 1"},
		{"coordinate real skew-symmetric\n2 2 1\n1 1 1", ":3: a skew-symmetric matrix has only zeros"},
		{"coordinate unsigned-integer general\n2 2 1\n1 1 -1", `:3: "-1" is no unsigned-integer`},
		{general + "2;2;1\n1;1;2.000", `:3: "2.000" has a mark that may be`},
	} {
		_, err := read(t, c[0])
		testkit.ErrorHas(t, err, c[1])
	}
}

func TestOtherProgramsMatrices(t *testing.T) {
	for name, want := range map[string]string{
		"upper.mtx":      "&{3 3 [0 0 1 1 2 2] [0 1 0 2 1 2] [2 5 5 4 4 1]}",
		"scipy-uint.mtx": "&{3 3 [0 1 2] [1 0 2] [5 4 1]}",
	} {
		if m, err := Read(t.Context(), "testdata/"+name, diag.Pos{}); fmt.Sprint(m) != want {
			t.Errorf("%s gave %v, %v; want %s", name, m, err, want)
		}
	}
}
