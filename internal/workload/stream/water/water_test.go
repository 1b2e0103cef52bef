package water

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// The double loop tries far images of the edges as they were given, and of molecules that were not brought into the box.
func TestPairsEqualADoubleLoop(t *testing.T) {
	for seed := range uint64(90) {
		r := sim.NewRandom(seed, "test")
		edges := rectangular(Vector{1 + r.Fraction(), 1 + 2*r.Fraction(), 1 + 5*r.Fraction()})
		if seed%3 > 0 {
			edges[1][0], edges[2][0], edges[2][1], edges[0][2] = 3*r.Fraction()-1.5, 2*r.Fraction()-1, r.Fraction()-0.5, r.Fraction()/4
		}
		var isOpen [3]bool
		if seed%3 == 2 {
			isOpen = [3]bool{r.Below(2) == 0, r.Below(2) == 0, r.Below(2) == 0}
		}
		b, places := newBox(edges, isOpen), make([]Vector, 1+r.Below(60))
		for i := range places {
			for _, edge := range edges {
				places[i] = plus(places[i], times(1.4*r.Fraction()-0.2, edge))
			}
			b.Molecules = append(b.Molecules, b.whole(Molecule{places[i], places[i], places[i]}))
		}
		b.enclose()
		cutoff := min(b.LongestCutoff(), 2) * min(1, 2*r.Fraction())
		got, want := map[[2]int32]float64{}, 0
		pairs := b.Pairs(cutoff)
		for _, p := range pairs {
			got[[2]int32{p.I, p.J}] = length(minus(plus(b.Molecules[p.I][0], b.Shift(p.Image)), b.Molecules[p.J][0]))
		}
		for j := range places {
			for i := range j {
				if distance := nearest(minus(places[i], places[j]), edges[:], isOpen[:]); distance < cutoff {
					want++
					testkit.Near(t, got[[2]int32{int32(i), int32(j)}], distance, 1e-9, "seed %d: from %d to %d", seed, i, j)
				}
			}
		}
		isSorted := slices.IsSortedFunc(pairs, func(p, q Pair) int { return cmp.Or(int(p.I-q.I), int(p.Image)-int(q.Image), int(p.J-q.J)) })
		if len(pairs) != want || !isSorted {
			t.Errorf("seed %d: %d pairs, want %d in order", seed, len(pairs), want)
		}
	}
}

func nearest(d Vector, edges []Vector, isOpen []bool) float64 {
	if len(edges) == 0 {
		return length(d)
	}
	least := math.Inf(1)
	for step := -4.0; step <= 4; step++ {
		if step == 0 || !isOpen[0] {
			least = min(least, nearest(plus(d, times(step, edges[0])), edges[1:], isOpen[1:]))
		}
	}
	return least
}

func TestOtherProgramsBoxes(t *testing.T) {
	for name, want := range map[string]int{"two-frames.gro": 3, "skewed-box.gro": 3, "negative-residue.gro": 2, "open.xyz": 1, "id-first.xyz": 2} {
		var warnings diag.Warnings
		b, err := Read(t.Context(), "testdata/"+name, diag.Pos{}, &warnings)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(b.Pairs(1)); got != want || b.LongestCutoff() < 1.49 {
			t.Errorf("%s: %d pairs, want %d; cutoffs up to %g nm", name, got, want, b.LongestCutoff())
		}
		if name == "two-frames.gro" && (b.Molecules[0][0][2] != 1 || !strings.Contains(strings.Join(warnings.Texts, ""), ":13: only the first frame")) {
			t.Errorf("%s: got %v, %q", name, b.Molecules[0], warnings.Texts)
		}
	}
}

// Two molecules are 0.3 nm apart across the face at x = 0, and two others across that at z = 0.
func TestTheCommentSaysWhichFacesArePeriodic(t *testing.T) {
	atoms := ""
	for _, at := range [][2]int{{1, 15}, {28, 15}, {15, 1}, {15, 28}} {
		atoms += fmt.Sprintf("8 %d 5 %d\n1 %[1]d 6 %[2]d\n1 %[1]d 4 %[2]d\n", at[0], at[1])
	}
	const lattice = `Lattice="30 0 0 0 30 0 0 0 30"`
	for comment, want := range map[string]int{
		lattice: 2, lattice + ` pbc="T T F"`: 1, `pbc=[False, True, True] ` + lattice: 1, lattice + " pbc=F": 0,
		`Lattice="30 0 0 0 30 0 0 0 0" pbc="T T F"`: 1, "Lattice=[[30, 0, 0], [0, 30, 0], [0, 0, 30]]": 2, "lattice={0 30 0 30 90 0 0 0 -30}": 2,
		"Properties=Z:I:1:pos:R:3": 0, `pbc="F F F"`: 0,
	} {
		frame := "12\n" + comment + "\n" + atoms
		b, err := Read(t.Context(), testkit.Files(t, "box", frame+frame), diag.Pos{}, new(diag.Warnings))
		if err != nil || len(b.Pairs(0.5)) != want {
			t.Errorf("%s: want %d pairs, got %v, %v", comment, want, b, err)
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
		b, err := Read(t.Context(), testkit.Shared(t, "data/water/"+cells[0]), diag.Pos{}, new(diag.Warnings))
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
		testkit.Near(t, float64(len(b.Molecules))/(6*math.Pow(b.widths[0], 3)), Density, 1e-12, "density")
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
		b, err := Read(t.Context(), testkit.Files(t, "box", text), diag.Pos{}, new(diag.Warnings))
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
		{"t\n3\n" + groAtoms + "2 2", ":6: the line after the atoms is not a box"},
		{"t\n3\n" + groAtoms + "2 2 0 0 0 0 0 1 1", ":6: a side"},
		{"t\n3\n" + groAtoms + "2 0 2", ":6: a side"},
		{"t\n4\n" + groAtoms + "    1SOL     MW    4   0.000   0.500   0.500\n2 2 2", ":6: MW is an extra site"},
		{"t\n1\n    1SOL     OW    1   0.000   0.5\n2 2 2", ":3: this is not an atom"},
		{"3\nwater\n" + xyzAtoms, ":2: the line after the count gives no box"},
		{"3\n\n" + xyzAtoms, "gives no box"},
		{"3" + cell + xyzAtoms + "O 1 1 1\n", ":6: the file goes on"},
		{"3\npbc=\"T T\" cell: 20 20 20\n" + xyzAtoms, ":2: pbc is not three"},
		{"3\nProperties=id:I:1:pos:R:3\n" + xyzAtoms, ":2: Properties does not give"},
		{"1" + cell + "C 0 0 0", `:3: found the atom "C"`},
		{"1" + cell + "O 0 NaN 0", ":3: this is not an atom"},
		{"1" + cell + "O 0 0 0", ":3: the last molecule"},
		{"3" + cell + "O 0 0 0\nH 0.1 0 0\nH 0 0.1 0", ":4: this hydrogen is 0.01 nm"},
	} {
		_, err := Read(t.Context(), testkit.Files(t, "box", c[0]), diag.Pos{}, new(diag.Warnings))
		testkit.ErrorHas(t, err, c[1])
	}
}
