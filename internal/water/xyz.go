package water

import (
	"regexp"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
)

const angstrom = 0.1 // nm

var xyzBox = regexp.MustCompile(`(?i)\b(?:lattice\s*=\s*"|cell\s*:)([-+.,;\de\s]*\d\.?)`)

// xyz lays out a file whose comment line gives the box.
func xyz(lines []diag.Pos) layout {
	size := func() (Vector, error) {
		var v []float64
		if found := xyzBox.FindStringSubmatch(lines[1].Text); found != nil {
			v = numbers(textfile.Fields(found[1]))
		}
		switch len(v) {
		case 3:
			return rectangular(lines[1], times(angstrom, Vector(v)))
		case 9:
			return rectangular(lines[1], times(angstrom, Vector{v[0], v[4], v[8]}), v[1], v[2], v[3], v[5], v[6], v[7])
		}
		return Vector{}, lines[1].Errorf("the line after the count gives no box").
			Hint(`write its sides there in angstroms, as in cell: 20 20 20 or Lattice="20 0 0 0 20 0 0 0 20"`)
	}
	body := lines[2:]
	if lines[1].Line > lines[0].Line+1 && !xyzBox.MatchString(lines[1].Text) { // the comment is blank
		body = lines[1:]
	}
	return layout{count: lines[0], body: body, size: size, atom: readXYZAtom}
}

func readXYZAtom(line diag.Pos) (string, Vector, error) {
	if words := textfile.Fields(line.Text); len(words) >= 4 {
		if v := numbers(words[1:4]); v != nil {
			return words[0], times(angstrom, Vector(v)), nil
		}
	}
	return "", Vector{}, line.Errorf("this is not an atom").Hint("give its element, then x, y and z in angstroms")
}
