// Package hpl reads the High-Performance Linpack's files: HPL.dat, and the output of a run.
package hpl

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

var (
	inputTitle = regexp.MustCompile(`(?i)HPLinpack[\s;]+benchmark[\s;]+input`)
	sizesLine  = regexp.MustCompile(`(?im)^\s*\d+[\s;][^\r\n]*problems?[\s;]+sizes?[\s;]*\(N\)`)
	number     = regexp.MustCompile(`^\d+$`)
)

// IsInput reports whether a file that begins with head is an HPL.dat.
func IsInput(head []byte) bool { return inputTitle.Match(head) || sizesLine.Match(head) }

// An input is read line by line. After a fault it keeps the first error.
type input struct {
	lines []string
	at    diag.Pos
	err   error
}

// ReadInput returns an hpl workload. As in HPL, a line's place gives its meaning, and what follows its values is a comment.
func ReadInput(text []byte, file string, _ *diag.Warnings) (*document.Node, error) {
	in := &input{lines: textfile.Split(text), at: diag.Pos{File: file}}
	if in.at.Line = slices.IndexFunc(in.lines, sizesLine.MatchString); in.at.Line < 0 {
		// The title, a second one, the output's name and its device come first.
		in.at.Line = min(slices.IndexFunc(in.lines, inputTitle.MatchString)+4, len(in.lines))
	}
	top := diag.Pos{File: file, Line: 1}
	spec := document.NewMapping(top).With(document.NewScalar("hpl", top), "kind")
	lists := func(keys ...string) {
		count := in.count(keys[0])
		for _, key := range keys {
			spec = spec.With(in.values(key, count), key)
		}
	}
	lists("n")
	lists("nb")
	mapping := in.value("pmap")
	if mapping.Text = map[string]string{"0": "row", "1": "column"}[mapping.Text]; mapping.Text == "" && in.err == nil {
		in.err = in.at.Errorf("the process mapping is neither 0 nor 1").Hint("write 0 for row-major, or 1 for column-major")
	}
	lists("p", "q")
	in.next("the threshold")
	for _, key := range []string{"pfact", "nbmin", "ndiv", "rfact", "bcast", "depth"} {
		lists(key)
	}
	spec = spec.With(mapping, "pmap").With(in.value("swap"), "swap").With(in.value("swap_threshold"), "swap_threshold")
	return document.NewMapping(top).With(spec, "workload"), in.err
}

// next returns the words of the next line that has any.
func (in *input) next(what string) []string {
	for in.err == nil && in.at.Line < len(in.lines) {
		in.at.Text, in.at.Line = in.lines[in.at.Line], in.at.Line+1
		if words := textfile.Fields(in.at.Text); len(words) > 0 {
			return words
		}
	}
	if in.err == nil {
		in.err = in.at.Errorf("the file ends before the line for %s", what).Hint("an HPL.dat has 31 lines; was it cut short?")
	}
	return nil
}

func (in *input) values(key string, count int) *document.Node {
	words := in.next(key)
	list := document.NewList(in.at)
	for i := 0; i < count && in.err == nil; i++ {
		if i == len(words) || !number.MatchString(words[i]) {
			in.err = in.at.Errorf("this line must begin with %s for %s", units.Count(count, "whole number"), key).
				Hint("make it agree with the count above it, and look for a line that is missing or extra")
			break
		}
		list.Items = append(list.Items, document.NewScalar(words[i], in.at))
	}
	return list
}

func (in *input) value(key string) *document.Node {
	return append(in.values(key, 1).Items, document.NewScalar("0", in.at))[0]
}

func (in *input) count(key string) int {
	count, _ := strconv.Atoi(in.value("the count of " + key).Text)
	if count == 0 && in.err == nil {
		in.err = in.at.Errorf("there are no values of %s", key).Hint("give at least one")
	}
	return count
}
