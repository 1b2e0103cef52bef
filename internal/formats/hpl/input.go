// Package hpl reads the High-Performance Linpack's files: HPL.dat, and the output of a run.
package hpl

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

var (
	inputTitle = regexp.MustCompile(`(?i)HPLinpack[\s;]+benchmark[\s;]+input`)
	sizesLine  = regexp.MustCompile(`(?im)^\s*\d+[\s;].*problems?[\s;]+sizes?[\s;]*\(N\)`)
	// bareStart is two titles, the output's name and device, and the lines of numbers up to the grids.
	bareStart = regexp.MustCompile(`\A(?:.*\n){2}[ \t]*[\w./-]*\.(?i:out|txt|log)\b.*\n(?:[ \t]*\d+(?:[ \t;,#].*)?\n){9}`)
	// leadingInteger is what C's atoi reads of a word, and the rest of the word.
	leadingInteger = regexp.MustCompile(`^([-+]?\d+)(?:[.,]00?$)?(.*)`)
	// moreDigits is a rest that was meant as a part of the number, as in 10,000 or 1e4 or 80k.
	moreDigits = regexp.MustCompile(`(?i)^(?:[.,'’_]\d|e\+?\d|k$)`)
)

// The rules below are those of HPL 2.3's HPL_pdinfo.c.

// mostValues is HPL_MAX_PARAM.
const mostValues = 20

// leastOf gives the values below which HPL refuses to run.
var leastOf = map[string]int{"n": 0, "nb": 1, "p": 1, "q": 1, "nbmin": 1, "ndiv": 2, "depth": 0}

// A choice has the codes from 0 to last. HPL takes any other value for one of them.
type choice struct {
	last, otherwise int
	meaning         string
}

var choices = map[string]choice{
	"pmap":  {1, 0, "row-major order"},
	"pfact": {2, 2, "right-looking"},
	"rfact": {2, 2, "right-looking"},
	"bcast": {5, 1, "the modified ring; a vendor's HPL may have a broadcast of its own there, which is not modelled"},
	"swap":  {2, 1, "the long swap"},
}

// IsInput reports whether a file that begins with head is an HPL.dat.
func IsInput(head []byte) bool {
	return inputTitle.Match(head) || sizesLine.Match(head) || bareStart.Match(head)
}

// An input is read line by line. After a fault it keeps the first error.
type input struct {
	lines    []string
	at       diag.Pos
	spec     *config.Node
	warnings *diag.Warnings
	err      error
}

// ReadInput returns an hpl workload. As in HPL, a line's place gives its meaning, and what follows its values is a comment.
func ReadInput(text []byte, file string, warnings *diag.Warnings) (*config.Node, error) {
	top := diag.Pos{File: file, Line: 1}
	in := &input{lines: fileio.Split(text), at: top, warnings: warnings}
	in.at.Line = slices.IndexFunc(in.lines, sizesLine.MatchString)
	if in.at.Line < 0 {
		// The title, a second one, the output's name and its device come first.
		in.at.Line = min(max(slices.IndexFunc(in.lines, inputTitle.MatchString), 0)+4, len(in.lines))
	}
	in.spec = config.NewMapping(top).With(config.NewScalar("hpl", top), "kind")
	in.putList("n", in.orders())
	in.readLists("nb")
	in.put("pmap", []string{"row", "column"}[in.value("pmap")])
	in.readLists("p", "q")
	in.next("the threshold")
	for _, key := range []string{"pfact", "nbmin", "ndiv", "rfact", "bcast", "depth"} {
		in.readLists(key)
	}
	in.put("swap", strconv.Itoa(in.value("swap")))
	in.put("swap_threshold", strconv.Itoa(in.value("swap_threshold")))
	return config.NewMapping(top).With(in.spec, "workload"), in.err
}

func (in *input) fail(remedy, format string, args ...any) {
	if in.err == nil {
		in.err = in.at.Errorf(format, args...).Hint("%s", remedy)
	}
}

func (in *input) put(key, text string) {
	in.spec = in.spec.With(config.NewScalar(text, in.at), key)
}

func (in *input) putList(key string, values []int) {
	in.spec = in.spec.With(config.NewScalars(in.at, values...), key)
}

// readLists reads a count, and then a line of so many values for each key.
func (in *input) readLists(keys ...string) {
	count := in.count(keys[0])
	for _, key := range keys {
		in.putList(key, in.values(key, count))
	}
}

// orders returns the matrices' orders, but for those of 0, which HPL runs in no time.
func (in *input) orders() []int {
	all := in.values("n", in.count("n"))
	count := len(all)
	all = slices.DeleteFunc(all, func(order int) bool { return order == 0 })
	if len(all) == 0 {
		in.fail("give an order of 1 or more", "a matrix of order 0 has nothing to factor")
	} else if len(all) < count {
		in.warnings.Addf("%s: the runs of order 0 are left out, since they have nothing to factor", in.at)
	}
	return all
}

// next returns the words of the next line that has any.
func (in *input) next(what string) []string {
	for in.err == nil && in.at.Line < len(in.lines) {
		in.at.Text = in.lines[in.at.Line]
		in.at.Line++
		if words := fileio.Fields(in.at.Text); len(words) > 0 {
			return words
		}
	}
	in.fail("an HPL.dat has 31 lines; was it cut short?", "the file ends before the line for %s", what)
	return nil
}

func (in *input) values(key string, count int) (values []int) {
	words := in.next(key)
	if in.err == nil && (len(words) < count || !leadingInteger.MatchString(words[0])) {
		in.fail("make it agree with the count above it, and look for a line that is missing or extra",
			"this line must begin with %s for %s", units.Count(count, "whole number"), key)
	}
	for i := 0; i < count && in.err == nil; i++ {
		values = append(values, in.inRange(key, in.integer(key, words[i])))
	}
	return values
}

// integer reads a word as HPL does, unless that would lose some of a number's digits.
func (in *input) integer(key, word string) int {
	found := leadingInteger.FindStringSubmatch(word)
	if found == nil {
		if leastOf[key] > 0 {
			in.fail("make it agree with the count above it", "%q stands where the count above asks for another value of %s", word, key)
		}
		in.warnings.Addf("%s: %q stands where the count above asks for another value of %s; it is taken for 0, as in HPL", in.at, word, key)
		return 0
	}
	value, err := strconv.ParseInt(found[1], 10, 32)
	switch {
	case err != nil:
		in.fail("give a smaller value", "%s is too large for HPL's integers", word)
	case moreDigits.MatchString(found[2]):
		in.fail("write each value in digits alone, with spaces between them", "HPL would read %q as %d, which is probably not meant", word, value)
	}
	return int(value)
}

func (in *input) inRange(key string, value int) int {
	if least, isBounded := leastOf[key]; isBounded && value < least {
		in.fail("give "+strconv.Itoa(least)+" or more", "HPL refuses %d for %s", value, key)
	}
	if c, isChoice := choices[key]; isChoice && (value < 0 || value > c.last) {
		in.warnings.Addf("%s: there is no %s %d, so as in HPL 2.3 it is taken for %d, %s", in.at, key, value, c.otherwise, c.meaning)
		return c.otherwise
	}
	if key == "swap_threshold" && value < 0 {
		in.warnings.Addf("%s: a negative swapping threshold is taken for 0, as in HPL", in.at)
		return 0
	}
	return value
}

func (in *input) value(key string) int { return append(in.values(key, 1), 0)[0] }

func (in *input) count(key string) int {
	count := in.value("the count of " + key)
	if count < 1 {
		in.fail("give at least one", "there are no values of %s", key)
	} else if count > mostValues {
		in.warnings.Addf("%s: all %d values of %s are run here, but HPL 2.3 refuses more than %d", in.at, count, key, mostValues)
	}
	return count
}
