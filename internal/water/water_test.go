package water

import (
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestPairsEqualADoubleLoop(t *testing.T) {
	for seed := range uint64(60) {
		r := sim.NewRandom(seed, "test")
		b := &Box{Vector{1 + r.Fraction(), 1 + 2*r.Fraction(), 1 + 5*r.Fraction()}, make([]Molecule, r.Below(200))}
		for i := range b.Molecules {
			for axis, side := range b.Size {
				b.Molecules[i][0][axis] = side * (1 - r.Fraction())
			}
		}
		cutoff := slices.Min(b.Size[:]) / 2 * min(1, 1.5*r.Fraction())
		var want []Pair
		for i, m := range b.Molecules {
			for image := range uint8(Images) {
				for j := i + 1; j < len(b.Molecules); j++ {
					if length(minus(plus(m[0], b.Shift(image)), b.Molecules[j][0])) < cutoff {
						want = append(want, Pair{int32(i), int32(j), image})
					}
				}
			}
		}
		if got := b.Pairs(cutoff); !slices.Equal(got, want) {
			t.Errorf("seed %d: %d pairs, want %d", seed, len(got), len(want))
		}
	}
}

func TestSharedBoxes(t *testing.T) {
	table, err := os.ReadFile(testkit.Shared(t, "data/water/expected.csv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Fields(string(table))[1:] {
		cells := strings.Split(row, ",")
		b, err := Read(t.Context(), testkit.Shared(t, "data/water/"+cells[0]), diag.Pos{})
		if err != nil {
			t.Fatal(err)
		}
		want, model := numbers(cells[2:5]), Models[cells[1]]
		pairs, lists, energy, padded := b.Pairs(want[0]), map[Pair]int{}, 0.0, 0
		for _, p := range pairs {
			s6 := math.Pow(model.Sigma/length(minus(plus(b.Molecules[p.I][0], b.Shift(p.Image)), b.Molecules[p.J][0])), 6)
			energy += 4 * model.Epsilon * s6 * (s6 - 1)
			lists[Pair{I: p.I, Image: p.Image}]++
		}
		for _, n := range lists {
			padded += (n + 7) / 8 * 8
		}
		testkit.Near(t, float64(len(pairs)), want[1], 0, "pairs of %s", cells[0])
		testkit.Near(t, energy, want[2], 1e-8, "Lennard-Jones energy of %s", cells[0])
		t.Logf("%s: %d lists, of total length %d when padded to eights", cells[0], len(lists), padded)
	}
}

func TestGenerate(t *testing.T) {
	for _, n := range []int{1, 2, 217, 900} {
		b := Generate(n, Vector{1, 2, 3}, 7)
		testkit.Near(t, float64(len(b.Molecules))/(6*math.Pow(b.Size[0], 3)), Density, 1e-12, "density")
		if !reflect.DeepEqual(b, Generate(n, Vector{1, 2, 3}, 7)) || len(b.Pairs(0.15)) > 0 {
			t.Errorf("%d molecules differ between runs, or overlap", n)
		}
		for _, m := range b.Molecules {
			testkit.Near(t, length(minus(m[1], m[0])), bond, 1e-9, "bond")
			testkit.Near(t, length(minus(m[1], m[2])), 0.1633, 1e-4, "distance between hydrogens")
			if b.whole(m)[0] != m[0] {
				t.Errorf("%v is outside the box", m[0])
			}
		}
	}
}

const (
	groAtoms = "    1SOL     OW    1  -0.0100   0.5000   0.5000  0.1000  0.1000  0.1000\n" +
		"    1SOL    HW1    2   0.0900   0.5000   0.5000\n    1SOL    HW2    3   1.9900   0.6000   0.5000\n"
	xyzAtoms = "O -0.1 5 5\nH\t0.9 5 5 \nH 19.9 6 5\n"
)

func TestRead(t *testing.T) {
	for _, text := range []string{
		"title\n3\n" + groAtoms + "2 2 2", "\n3\n" + groAtoms + "2 2 2 0 0 0 0 0 0\n\n",
		"\ufeff3\r\ncell: 20 20 20\r\n" + xyzAtoms, "3\nLattice=\"20 0 0 0 20 0 0 0 2e1\" pbc=\"T T T\"\n\n" + xyzAtoms,
	} {
		b, err := Read(t.Context(), testkit.Files(t, "box", text), diag.Pos{})
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range (Molecule{{1.99, 0.5, 0.5}, {2.09, 0.5, 0.5}, {1.99, 0.6, 0.5}}) {
			if got := b.Molecules[0][i]; length(minus(got, want)) > 1e-12 {
				t.Errorf("%q: atom %d is at %v, want %v", text, i, got, want)
			}
		}
	}
}

func TestBadFiles(t *testing.T) {
	const cell = "\ncell: 20 20 20\n"
	for _, c := range [][2]string{
		{"", ":1: the file ends"},
		{"a\nb\n", ":1: this is neither"},
		{"t\n999999999999\n" + groAtoms, ":5: the file ends before"},
		{"t\n3\n" + groAtoms, ":5: the file ends without a box"},
		{"t\n3\n" + groAtoms + "2 2", ":6: the last line is not a box"},
		{"t\n3\n" + groAtoms + "2 2 2 0 0 1 0 0 0", ":6: the box is triclinic"},
		{"t\n3\n" + groAtoms + "0 0 0", ":6: a side"},
		{"t\n4\n" + groAtoms + "    1SOL     MW    4   0.000   0.500   0.500\n2 2 2", ":6: MW is an extra site"},
		{"t\n1\n    1SOL     OW    1   0.000   0.5\n2 2 2", ":3: this is not an atom"},
		{"3\nwater\n" + xyzAtoms, ":2: the line after the count gives no box"},
		{"3\n\n" + xyzAtoms, "gives no box"},
		{"3" + cell + xyzAtoms + "3\n", ":6: the file goes on"},
		{"1" + cell + "C 0 0 0", `:3: found the atom "C"`},
		{"1" + cell + "O 0 NaN 0", ":3: this is not an atom"},
		{"1" + cell + "O 0 0 0", ":3: the last molecule"},
		{"3" + cell + "O 0 0 0\nH 0.1 0 0\nH 0 0.1 0", ":4: this hydrogen is 0.01 nm"},
	} {
		_, err := Read(t.Context(), testkit.Files(t, "box", c[0]), diag.Pos{})
		testkit.ErrorHas(t, err, c[1])
	}
}
