// Package diag describes what is wrong with a user's input: where, what, and how to correct it.
package diag

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The two failures that have an exit status of their own. Test for them with errors.Is.
var (
	ErrInput    = errors.New("bad input")
	ErrDeadlock = errors.New("deadlock")
	ErrPartial  = errors.New("partial result")
)

// Pos is a place in an input. Lines and columns count from 1, in characters; 0 means unknown.
type Pos struct {
	File                string
	Line, Column, Width int
	// Text is the line itself.
	Text string
}

func (p Pos) String() string {
	place := p.File
	if p.Line > 0 {
		place += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			place += ":" + strconv.Itoa(p.Column)
		}
	}
	return Printable(place)
}

// Errorf returns an error at this place.
func (p Pos) Errorf(format string, args ...any) *Error {
	return &Error{Pos: p, Message: fmt.Sprintf(format, args...)}
}

// Errorf returns an error that belongs to no place.
func Errorf(format string, args ...any) *Error { return Pos{}.Errorf(format, args...) }

// An Error is a fault in the input.
type Error struct {
	Pos     Pos
	Message string
	Remedy  string
	// Cause, if any, is the error that this one gives a place.
	Cause error
}

// Hint sets the remedy.
func (e *Error) Hint(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Is(target error) bool { return target == ErrInput }

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	lines := []string{Printable(e.Message)}
	if e.Pos.File != "" {
		lines[0] = e.Pos.String() + ": " + lines[0]
	}
	lines = append(lines, e.Pos.excerpt()...)
	if e.Remedy != "" {
		lines = append(lines, Printable(e.Remedy))
	}
	if note := e.Pos.likelyCause(); note != "" {
		lines = append(lines, note)
	}
	return strings.Join(lines, "\n   ")
}

// likelyCause names what pasting or saving may have done to the line, which would explain any error in it.
func (p Pos) likelyCause() string {
	if !utf8.ValidString(p.Text) {
		return "the line is in another encoding: save the file as UTF-8"
	}
	if strings.HasPrefix(strings.TrimSpace(p.Text), "```") {
		return "the line is a Markdown fence: keep only the lines between the two fences"
	}
	if i := strings.IndexAny(p.Text, "“”„‘’−–—"); i >= 0 {
		return fmt.Sprintf("the line has %.1s, which a word processor puts for a plain quote or hyphen", p.Text[i:])
	}
	return ""
}

// excerpt shows the line, or the part of a long one around the place, with carets beneath.
func (p Pos) excerpt() []string {
	const longest, lead = 110, 40
	text := []rune(Printable(strings.TrimRight(p.Text, " \t\r\n")))
	if len(text) == 0 {
		return nil
	}
	column := min(p.Column-1, len(text))
	if len(text) > longest && column > lead {
		text, column = append([]rune("..."), text[column-lead:]...), lead+len("...")
	}
	if len(text) > longest {
		text = append(text[:longest], []rune("...")...)
	}
	number := ""
	if p.Line > 0 {
		number = strconv.Itoa(p.Line)
	}
	lines := []string{number + " | " + string(text)}
	if column >= 0 {
		carets := strings.Repeat("^", max(1, min(p.Width, len(text)-column)))
		lines = append(lines, strings.Repeat(" ", len(number))+" | "+strings.Repeat(" ", column)+carets)
	}
	return lines
}

// Printable replaces control characters, so that a user's text cannot drive the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A Deadlock says who waits for whom.
type Deadlock struct {
	Summary string   `json:"summary"`
	Details []string `json:"details"`
	// Cycle names the ports that wait for each other, if the network is what is stuck.
	Cycle []string `json:"cycle,omitempty"`
}

func (d *Deadlock) Is(target error) bool { return target == ErrDeadlock }

func (d *Deadlock) Error() string { return withDetails("deadlock: "+d.Summary, d.Details) }

// A Partial is a run that went on without some host or path, and so has figures only for the rest.
type Partial struct {
	Summary string
	Details []string
}

func (p *Partial) Is(target error) bool { return target == ErrPartial }

func (p *Partial) Error() string { return withDetails(p.Summary, p.Details) }

func withDetails(summary string, details []string) string {
	text := Printable(summary)
	for _, line := range details {
		text += "\n   " + Printable(line)
	}
	return text
}
