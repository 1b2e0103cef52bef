package water

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	save := testkit.Scratch(f)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		_, err := Read(t.Context(), save(t, text), diag.Pos{File: "model"})
		return err
	}, samples.Gro, samples.XYZ)
}
