package gravity

import (
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestEveryFormOfATableGivesTheSameParticles(t *testing.T) {
	for _, text := range []string{
		"m,x,y,z,vx,vy,vz\n0.5,1,2,3,4,5,-6.25\n2,0,0,0,0,0,0",
		"\ufeffVZ, Mass, X, Y, Z, V_x, V_y\r\n-6.25, 5e-1, 1, 2, 3, 4, 5\r\n\r\n0,2,0,0,0,0,0\r\n,,,,,,\r\n",
		"sep=;\nm;x;y;z;vx;vy;vz;\n0,5;1;2;3;4;5;−6,25;\n2;0;0;0;0;0;0;\n",
		"Two stars\n# the mass m at x y z moves at vx vy vz\nname,m,x,y,z,vx,vy,vz\n\"a, b\",\"0.5\",1,2,3,4,5,-6.25\n# Why not?\nc,2,0,0,0,0,0,0\n",
		"# m x y z vx vy vz\n0.5  1 2 3 4 5 -6.25\n 2 0 0 0 0 0 0\n",
		"m\tx\ty\tz\tvx\tvy\tvz\tnote\r0.5\t1\t2\t3\t4\t5\t-6.25\t\r2\t0\t0\t0\t0\t0\t0\r",
	} {
		s, _, err := Read(t.Context(), testkit.Files(t, "p.csv", text), diag.Pos{}, new(diag.Warnings))
		if err != nil || !slices.Equal(s.Particles, []Particle{{Point{Vector{1, 2, 3}, 0.5}, 0}, {Point{Mass: 2}, 1}}) || !slices.Equal(s.Velocities, []Vector{{4, 5, -6.25}, {}}) {
			t.Errorf("%q gives %v, %v", text, s, err)
		}
	}
}

func TestABadTableIsRefusedWithItsLine(t *testing.T) {
	const good = header + "\n1,0,0,0,0,0,0\n"
	for _, c := range [][]string{
		{"", "p.csv:1", "no line names the columns"},
		{"1,0,0,0,0,0,0\n", "p.csv:1", "begin the file with " + header},
		{"title\n" + header + "\n", "p.csv:2", "no particle follows"},
		{"m,x,y,z\n1,0,0,0\n", "p.csv:1", "lacks vx, vy, vz"},
		{header + ",X\n", "p.csv:1", "two columns called x"},
		{good + "1,0,0,0,0", "p.csv:3", "5 values for 7 columns", "cut short"},
		{good + "0,5,0,0,0,0,0,0", "p.csv:3", "more values", "semicolons"},
		{good + "1,,0,0,0,0,0", "p.csv:3", "missing"},
		{good + "1,NaN,0,0,0,0,0", "p.csv:3", `"NaN" is not a number`},
		{good + "1,1e99,0,0,0,0,0", "p.csv:3", `"1e99" is not a number from`},
		{good + "#DIV/0!,1,0,0,0,0,0", "p.csv:3", "is not a number"},
		{good + `"1,000",1,0,0,0,0,0`, "p.csv:3", "thousands"},
		{good + "-1,1,0,0,0,0,0", "p.csv:3", "negative"},
		{"m;x;y;z;vx;vy;vz\n0,5;1.000;0.25;0;0;0;0", "p.csv:2", "does not show which"},
	} {
		_, _, err := Read(t.Context(), testkit.Files(t, "p.csv", c[0]), diag.Pos{}, new(diag.Warnings))
		testkit.ErrorHas(t, err, c[1:]...)
	}
}

func TestThousandsAreReadOrRefused(t *testing.T) {
	_, _, err := Read(t.Context(), "testdata/thousands.csv", diag.Pos{}, new(diag.Warnings))
	testkit.ErrorHas(t, err, "thousands.csv:2", `"2.000"`, "separate thousands")
	s, _, err := Read(t.Context(), testkit.Files(t, "p.csv", "m;x;y;z;vx;vy;vz\n2.000;-1.500;0;0;0;0;0\n500;30,5;0;0;0;1;0"), diag.Pos{}, new(diag.Warnings))
	if err != nil || s.Particles[0].Point != (Point{Vector{-1500, 0, 0}, 2000}) {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestATotalIsNoParticle(t *testing.T) {
	var warnings diag.Warnings
	_, lines, err := Read(t.Context(), "testdata/total-row.csv", diag.Pos{}, &warnings)
	if err != nil || !slices.Equal(lines, []int{2, 3, 4}) || len(warnings.Texts) != 1 || !strings.Contains(warnings.Texts[0], `total-row.csv:5: the row "Total"`) {
		t.Errorf("got lines %v, %v, %q", lines, err, warnings.Texts)
	}
}
