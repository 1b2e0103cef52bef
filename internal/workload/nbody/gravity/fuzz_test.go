package gravity

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	save := testkit.Scratch(f)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		_, _, err := Read(t.Context(), save(t, text), diag.Pos{File: "model"}, new(diag.Warnings))
		return err
	}, samples.Particles, "# m x y z vx vy vz\n1 0 0 0 0 0 0\n", "mass;x;y;z;v_x;v_y;v_z\n\"1,5\";0;0;0;0;0;0\n")
}
