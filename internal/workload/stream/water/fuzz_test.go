package water

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	save := testkit.Scratch(f)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		b, err := Read(t.Context(), save(t, text), diag.Pos{File: "model"}, new(diag.Warnings))
		if err == nil {
			b.Pairs(min(b.LongestCutoff(), 1))
		}
		return err
	}, samples.Gro, samples.XYZ, "3\nLattice=\"9 0 0 40 9 0 0 0 0\" pbc=\"T T F\" Properties=Z:I:1:pos:R:3\n8 0 0 0\n1 1 0 0\n1 0 1 0\n")
}
