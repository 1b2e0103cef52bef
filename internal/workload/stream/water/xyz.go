package water

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

const angstrom = 0.1 // nm

// keyPattern matches a key of extended XYZ, whose value is a word or stands in quotes, braces or brackets.
func keyPattern(key string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[\s;"])` + key + `"?\s*=\s*("[^"]*"?|'[^']*'|\{[^}]*\}|\[\s*\[.*?\]\s*\]|\[[^\]]*\]|[^\s;]+)`)
}

var (
	xyzKey                            = regexp.MustCompile(`(?i)\b(?:(?:lattice|properties|pbc)"?\s*=|cell\s*:[\s;]*[-+.\d])`)
	latticeKey, propertiesKey, pbcKey = keyPattern("lattice"), keyPattern("properties"), keyPattern("pbc")
	cellSides                         = regexp.MustCompile(`(?i)\bcell\s*:([-+.,;\de\s]*\d\.?)`)
	brackets                          = strings.NewReplacer(`"`, " ", "'", " ", "{", " ", "}", " ", "[", " ", "]", " ")
	// elements has those of water by their atomic numbers, which may stand for their symbols.
	elements = map[string]string{"1": "H", "8": "O"}
)

// valueOf returns the words of a key's value, or nil if the comment lacks the key.
func valueOf(key *regexp.Regexp, comment diag.Pos) []string {
	found := key.FindStringSubmatch(comment.Text)
	if found == nil {
		return nil
	}
	value := found[1]
	if strings.HasPrefix(value, "[") || !strings.ContainsAny(value, " \t;") { // Elsewhere a comma is a decimal point.
		value = strings.ReplaceAll(value, ",", " ")
	}
	return append([]string{}, fileio.Fields(brackets.Replace(value))...)
}

// xyz lays out a file whose comment line gives the box.
func xyz(lines []diag.Pos) layout {
	comment, body := lines[1], lines[2:]
	if comment.Line > lines[0].Line+1 && !xyzKey.MatchString(comment.Text) { // the comment is blank
		body = lines[1:]
	}
	name, place, err := xyzColumns(comment)
	atom := func(line diag.Pos) (string, Vector, error) {
		if err != nil {
			return "", Vector{}, err
		}
		return readXYZAtom(line, name, place)
	}
	return layout{count: lines[0], body: body, box: func() (*Box, error) { return readXYZBox(comment) }, atom: atom}
}

// readXYZBox follows extended XYZ, in which a file is periodic if it has a lattice, unless pbc says otherwise.
func readXYZBox(comment diag.Pos) (*Box, error) {
	lattice, pbc := valueOf(latticeKey, comment), valueOf(pbcKey, comment)
	if found := cellSides.FindStringSubmatch(comment.Text); found != nil && lattice == nil {
		lattice = fileio.Fields(found[1])
	}
	if pbc == nil {
		pbc = []string{strconv.FormatBool(lattice != nil || valueOf(propertiesKey, comment) == nil)}
	}
	isOpen, isValid := openEdges(pbc)
	if !isValid {
		return nil, comment.Errorf("pbc is not three of T and F").Hint(`say whether the box is periodic along each edge, as in pbc="T T F"`)
	}
	switch v := numbers(lattice); {
	case isOpen == allOpen:
		return boxOn(comment, [3]Vector{}, isOpen)
	case len(v) == 3:
		return boxOn(comment, rectangular(times(angstrom, Vector(v))), isOpen)
	case len(v) == 9:
		return boxOn(comment, [3]Vector{times(angstrom, Vector(v)), times(angstrom, Vector(v[3:])), times(angstrom, Vector(v[6:]))}, isOpen)
	}
	return nil, comment.Errorf("the line after the count gives no box").
		Hint(`write its sides there in angstroms, as in cell: 20 20 20 or Lattice="20 0 0 0 20 0 0 0 20"; or pbc="F F F" if it is not periodic`)
}

// openEdges reads the value of pbc, in which one word may stand for all three.
func openEdges(pbc []string) (isOpen [3]bool, isValid bool) {
	if len(pbc) != 1 && len(pbc) != 3 {
		return isOpen, false
	}
	for axis := range isOpen {
		isPeriodic, err := strconv.ParseBool(pbc[axis%len(pbc)])
		if err != nil {
			return isOpen, false
		}
		isOpen[axis] = !isPeriodic
	}
	return isOpen, true
}

// xyzColumns returns the column of an atom's element and the first of its place. Properties lists a name, a type and a
// count of columns for each thing in a line.
func xyzColumns(comment diag.Pos) (element, place int, _ error) {
	properties := valueOf(propertiesKey, comment)
	if properties == nil {
		return 0, 1, nil
	}
	first, column := map[string]int{}, 0
	for triple := range slices.Chunk(strings.Split(strings.ToLower(strings.Join(properties, "")), ":"), 3) {
		count, err := strconv.ParseUint(triple[len(triple)-1], 10, 16)
		if err != nil || len(triple) < 3 {
			break
		}
		first[triple[0]], column = column, column+int(count)
	}
	find := func(names ...string) int {
		for _, name := range names {
			if column, isListed := first[name]; isListed {
				return column
			}
		}
		return -1
	}
	element, place = find("species", "element", "symbols", "z", "numbers"), find("pos", "positions")
	if element < 0 || place < 0 {
		return 0, 0, comment.Errorf("Properties does not give the columns of both species and pos").Hint("write it as in Properties=id:I:1:species:S:1:pos:R:3")
	}
	return element, place, nil
}

func readXYZAtom(line diag.Pos, element, place int) (string, Vector, error) {
	if words := fileio.Fields(line.Text); len(words) > max(element, place+2) {
		if v := numbers(words[place : place+3]); v != nil {
			return cmp.Or(elements[words[element]], words[element]), times(angstrom, Vector(v)), nil
		}
	}
	return "", Vector{}, line.Errorf("this is not an atom").Hint("give its element in column %d, and x, y and z in angstroms from column %d on", element+1, place+1)
}
