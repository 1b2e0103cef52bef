package matrixmarket

import (
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	save := testkit.Scratch(f)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		m, err := Read(t.Context(), save(t, text), diag.Pos{File: "model"})
		if err == nil && len(m.Row) > 0 && (slices.Max(m.Row) >= float64(m.Rows) || slices.Max(m.Column) >= float64(m.Columns)) {
			t.Errorf("an entry lies outside %v", m)
		}
		return err
	}, samples.Matrix, "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n", "%%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 2\n")
}
