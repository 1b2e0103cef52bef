package water

import (
	"regexp"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

// groAtom matches the residue's number and name, the atom's name and number, and then its place, with the text
// from one decimal point to the next. A number may be negative, or be stars if it was too large for its columns.
var groAtom = regexp.MustCompile(`^[ \d*-]{4}[\d*].{5}(.{5})[ \d*-]{4}[\d*]([^.,]*([.,][^.,]*)[.,].*)`)

// cutBox matches numbers with GROMACS's five decimals, and a last one with fewer.
var cutBox = regexp.MustCompile(`^(\s*-?\d+\.\d{5}){2,8}\s+-?\d+(\.\d{0,4})?$`)

// gro lays out GROMACS's format from the line after its title.
func gro(lines []diag.Pos, warnings *diag.Warnings) layout {
	box := func() (*Box, error) { return readGroBox(lines[1+count(lines[0])], lines[0], warnings) }
	return layout{count: lines[0], body: lines[1:], trailer: 1, box: box, atom: readGroAtom}
}

// readGroBox takes the edges' components in GROMACS's order: the diagonal, and then the others row by row.
func readGroBox(line, count diag.Pos, warnings *diag.Warnings) (*Box, error) {
	v := numbers(fileio.Fields(line.Text))
	if len(v) != 3 && len(v) != 9 {
		return nil, line.Errorf("the line after the atoms is not a box").Hint("give its three sides in nm, as in 1.86 1.86 1.86; or correct the count on line %d", count.Line)
	}
	if cutBox.MatchString(line.Text) {
		return nil, line.Errorf("the last side has fewer decimals than the others: the file seems to be cut short").Hint("give the whole file, or write all sides alike")
	}
	v = append(v, make([]float64, 6)...)
	edges := [3]Vector{{v[0], v[3], v[4]}, {v[5], v[1], v[6]}, {v[7], v[8], v[2]}}
	if edges == [3]Vector{} {
		warnings.Addf("%s: the box is all zeros, so the molecules are taken to have no periodic images", line)
		return boxOn(line, edges, allOpen)
	}
	return boxOn(line, edges, [3]bool{})
}

func isGroAtom(line diag.Pos) bool {
	_, _, err := readGroAtom(line)
	return err == nil
}

// readGroAtom takes the width of a coordinate from the decimal points, as GROMACS does, since numbers may touch.
// Tabs or semicolons take the place of columns.
func readGroAtom(line diag.Pos) (string, Vector, error) {
	if words := fileio.Fields(line.Text); strings.ContainsAny(strings.TrimSpace(line.Text), "\t;") && (len(words) == 6 || len(words) == 9) {
		if v := numbers(words[2:6]); v != nil {
			return words[1], Vector(v[1:]), nil
		}
	}
	if found := groAtom.FindStringSubmatch(line.Text); found != nil && len(found[2]) >= 3*len(found[3]) {
		text, width := found[2], len(found[3])
		if v := numbers([]string{text[:width], text[width : 2*width], text[2*width : 3*width]}); v != nil {
			return strings.TrimSpace(found[1]), Vector(v), nil
		}
	}
	return "", Vector{}, line.Errorf("this is not an atom in the columns of a .gro file").
		Hint("give 5 columns each to the residue's number and name and the atom's name and number, then x, y and z in equal widths")
}
