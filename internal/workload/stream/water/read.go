package water

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A layout says where a file keeps its parts, and how it writes them.
type layout struct {
	count diag.Pos
	// body begins with the atoms, and the frame has so many lines after them.
	body    []diag.Pos
	trailer int
	box     func() (*Box, error)
	atom    func(line diag.Pos) (name string, place Vector, err error)
}

const (
	largestFile = 256 << 20
	// farthest keeps a coordinate precise enough to be brought into its box.
	farthest = 1e9
)

// Read returns the first frame of a .gro or .xyz file, which was named at a place. The content tells which it is.
func Read(ctx context.Context, path string, at diag.Pos, warnings *diag.Warnings) (*Box, error) {
	text, err := fileio.Read(ctx, path, at, largestFile)
	if err != nil {
		return nil, err
	}
	var lines []diag.Pos
	for i, line := range fileio.Split(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, diag.Pos{File: path, Line: i + 1, Text: line})
		}
	}
	// A count before an atom or a box shows where the data begins, under a title of any length.
	for i := 1; i < len(lines); i++ {
		switch {
		case count(lines[i-1]) < 0:
		case xyzKey.MatchString(lines[i].Text):
			return xyz(lines[i-1:]).read(warnings)
		case isGroAtom(lines[i]):
			return gro(lines[i-1:], warnings).read(warnings)
		}
	}
	switch {
	case len(lines) < 2:
		return nil, diag.Pos{File: path, Line: 1}.Errorf("the file ends before its atoms").Hint("give a whole .gro or .xyz file")
	case count(lines[1]) >= 0:
		return gro(lines[1:], warnings).read(warnings)
	case count(lines[0]) >= 0:
		return xyz(lines).read(warnings)
	}
	return nil, lines[0].Errorf("this is neither a .gro nor an .xyz file").Hint("the count of atoms is the second line of a .gro, and the first of an .xyz")
}

// count returns the number that is alone on a line, or else a negative one.
func count(line diag.Pos) int {
	n, err := strconv.Atoi(strings.Trim(line.Text, " \t;"))
	if err != nil {
		return -1
	}
	return n
}

func (l layout) read(warnings *diag.Warnings) (*Box, error) {
	atoms := count(l.count)
	switch {
	case atoms == 0:
		return nil, l.count.Errorf("there are no atoms").Hint("give a box with at least one molecule")
	case len(l.body) < atoms:
		last := append([]diag.Pos{l.count}, l.body...)[len(l.body)]
		return nil, last.Errorf("the file ends before the last of its %d atoms", atoms).Hint("was it cut short? If not, correct the count on line %d", l.count.Line)
	case len(l.body)-l.trailer < atoms:
		return nil, l.body[atoms-1].Errorf("the file ends without a box after its %d atoms", atoms).Hint("was it cut short? The last line gives the three sides in nm, or 0 0 0 for no periodic images")
	}
	// A box after the atoms proves their count. Without one, only the next frame's count does.
	if rest := l.body[atoms+l.trailer:]; len(rest) > 0 && l.trailer == 0 && count(rest[0]) < 0 {
		return nil, rest[0].Errorf("the file goes on after its %d atoms, and not with another frame", atoms).Hint("remove the rest, or correct the count on line %d", l.count.Line)
	} else if len(rest) > 0 {
		warnings.Addf("%s: only the first frame is read, and the text from here on is passed over", rest[0])
	}
	b, err := l.box()
	if err != nil {
		return nil, err
	}
	for first := 0; first < atoms; first += 3 {
		m, err := l.molecule(b, l.body[first:min(first+3, atoms)])
		if err != nil {
			return nil, err
		}
		b.Molecules = append(b.Molecules, m)
	}
	b.enclose()
	return b, nil
}

func (l layout) molecule(b *Box, lines []diag.Pos) (m Molecule, _ error) {
	const onlyWater, slack = "give only three-site water, each molecule as O, H, H", 0.02
	for i, line := range lines {
		name, place, err := l.atom(line)
		switch upper, element := strings.ToUpper(name), "OHH"[i:i+1]; {
		case err != nil:
			return m, err
		case upper == "M" || strings.HasPrefix(upper, "MW") || strings.HasPrefix(upper, "EP") || strings.HasPrefix(upper, "LP"):
			return m, line.Errorf("%s is an extra site, as in four-site water", name).Hint(onlyWater)
		case !strings.HasPrefix(upper, element):
			return m, line.Errorf("found the atom %q where water has %s", name, element).Hint(onlyWater)
		}
		m[i] = place
	}
	if len(lines) < len(m) {
		return m, lines[len(lines)-1].Errorf("the last molecule lacks a hydrogen").Hint(onlyWater)
	}
	m = b.whole(m)
	for h := 1; h < len(m); h++ {
		if r := length(minus(m[h], m[0])); !(math.Abs(r-bond) <= slack) {
			return m, lines[h].Errorf("this hydrogen is %.3g nm from its oxygen, not about %g nm", r, bond).
				Hint("check the order of the atoms, the box and the unit: nm in a .gro, angstroms in an .xyz")
		}
	}
	return m, nil
}

// numbers returns words as coordinates, or nil if any is not one. A point or a comma is the decimal mark, since no box has thousands.
func numbers(words []string) (values []float64) {
	for _, word := range words {
		v, err := units.ParseWithMark(units.LastMark(word), strings.TrimSpace(word))
		if err != nil || math.Abs(v) > farthest {
			return nil
		}
		values = append(values, v)
	}
	return values
}

// boxOn returns the box that a line gives.
func boxOn(line diag.Pos, edges [3]Vector, isOpen [3]bool) (*Box, error) {
	b := newBox(edges, isOpen)
	for axis, width := range b.widths {
		if !isOpen[axis] && !(width >= bond) {
			return nil, line.Errorf("a side of the box is too short for a molecule, or its edges lie in one plane").Hint("give the three sides of the periodic box")
		}
	}
	return b, nil
}
