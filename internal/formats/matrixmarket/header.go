package matrixmarket

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

// mirrors gives the factor between an entry and its image across the diagonal.
var mirrors = map[string]float64{"symmetric": 1, "hermitian": 1, "skew-symmetric": -1}

// bannerWords lists the choices for each word. Beside NIST's, it has the fields that SciPy reads or writes.
var bannerWords = [][]string{
	{"matrix"}, {"coordinate", "array"}, {"real", "double", "integer", "unsigned-integer", "pattern"}, {"general", "symmetric", "hermitian", "skew-symmetric"},
}

// A header is what the banner and the line of sizes declare.
type header struct {
	format, field, symmetry string
	rows, columns, sizeLine int
	count                   int64
}

// mostEntries is above what a stream program's arrays can hold.
const mostEntries = 100_000_000

func notBanner(at diag.Pos) error {
	return at.Errorf("this is not the first line of a Matrix Market file").Hint("begin with one like %s", "%%MatrixMarket matrix coordinate real general")
}

func (h *header) readBanner(at diag.Pos) error {
	words := fileio.Fields(strings.ToLower(at.Text))
	if len(words) != 5 || strings.TrimLeft(words[0], "%") != "matrixmarket" {
		return notBanner(at)
	}
	h.format, h.field, h.symmetry = words[2], words[3], words[4]
	if h.field == "complex" {
		return at.Errorf("complex matrices are not supported").Hint("give a real, integer or pattern matrix")
	}
	for i, choices := range bannerWords {
		if word := words[i+1]; !slices.Contains(choices, word) {
			return at.Errorf("%q is not supported here", word).Hint("%s", diag.Suggest(word, choices))
		}
	}
	if h.format == "array" && h.field == "pattern" {
		return at.Errorf("an array cannot be a pattern").Hint("declare it coordinate, or real")
	}
	return nil
}

func (h *header) readSize(at diag.Pos, words []string) error {
	parts := []string{"rows", "columns", "entries"}
	if h.format == "array" {
		parts = parts[:2]
	}
	if len(words) != len(parts) {
		return at.Errorf("this is not the matrix's size").Hint("give its numbers of %s", strings.Join(parts, ", "))
	}
	var n [3]int64
	for i, least := range []int64{1, 1, 0}[:len(parts)] {
		var err error
		if n[i], err = strconv.ParseInt(words[i], 10, 32); err != nil || n[i] < least {
			return at.Errorf("a matrix cannot have %s %s", words[i], parts[i]).Hint("give a whole number from %d to %d", least, math.MaxInt32)
		}
	}
	h.rows, h.columns, h.count, h.sizeLine = int(n[0]), int(n[1]), n[2], at.Line
	switch {
	case h.symmetry != "general" && h.rows != h.columns:
		return at.Errorf("a %s matrix must be square", h.symmetry).Hint("correct its size, or declare it general")
	case h.format == "array" && h.symmetry == "general":
		h.count = n[0] * n[1]
	case h.format == "array":
		side := n[0] - int64(h.top(0))
		h.count = side * (side + 1) / 2
	}
	if h.count > mostEntries {
		return at.Errorf("%d entries pass the limit of %d", h.count, mostEntries).Hint("give a part of the matrix")
	}
	return nil
}

// top returns the first row of a column that an array gives.
func (h *header) top(column int) int {
	switch h.symmetry {
	case "symmetric", "hermitian":
		return column
	case "skew-symmetric":
		return column + 1
	}
	return 0
}

// parts names the words of an entry.
func (h *header) parts() []string {
	switch {
	case h.format == "array":
		return []string{"value"}
	case h.field == "pattern":
		return []string{"row", "column"}
	}
	return []string{"row", "column", "value"}
}
