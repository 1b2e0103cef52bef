package cabling

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// A token's kind is one of these, or else its own text: a keyword in lower case, or a sign.
const (
	nameToken   = "a name"
	quotedToken = "a quoted text"
	endToken    = "the end of the file"
)

var dotKeywords = []string{"strict", "graph", "digraph", "subgraph", "node", "edge"}

type token struct {
	kind, text string
	// line counts from 1, and offset is in the whole text.
	line, offset int
}

// A scanner cuts DOT into tokens. After a fault it gives only the end of the file, so that its users need check only once.
type scanner struct {
	file, text string
	lines      []string
	// next is the token that is yet to be taken. The scanner stands after it, at an offset and a line.
	next         token
	offset, line int
	err          error
}

const quoteRemedy = `put quotes around names and values such as "n-1" and "100 Gb/s"`

func newScanner(text, file string) *scanner {
	s := &scanner{file: file, text: text, lines: strings.Split(text, "\n"), line: 1}
	if i := slices.IndexFunc(s.lines, func(line string) bool { return !utf8.ValidString(line) }); i >= 0 {
		s.stop(s.place(i + 1).Errorf("not valid DOT").Hint("DOT is in UTF-8"))
	}
	s.take()
	return s
}

func (s *scanner) place(line int) diag.Pos {
	return diag.Pos{File: s.file, Line: line, Text: s.lines[line-1]}
}

// stop keeps the first fault.
func (s *scanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.offset, s.next.kind = len(s.text), endToken
}

// fail stops at the next token.
func (s *scanner) fail(problem, remedy string) {
	if s.err != nil {
		return
	}
	at, before := s.place(s.next.line), s.text[:s.next.offset]
	at.Column = 1 + utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])
	s.stop(at.Errorf("not valid DOT: %s", problem).Hint("%s", remedy))
}

// take returns the next token, and scans the one after.
func (s *scanner) take() token {
	taken := s.next
	s.skipGap()
	s.next = token{line: s.line, offset: s.offset}
	switch rest := s.text[s.offset:]; {
	case rest == "":
		s.next.kind = endToken
	case strings.HasPrefix(rest, "/*"):
		s.fail("this comment is not closed", "end it with */")
	case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "->"):
		s.next.kind = s.advance(2)
	case rest[0] == '"':
		s.scanQuoted(rest)
	case rest[0] == '<':
		s.scanHTML(rest)
	case isInWord(rest[0]) || rest[0] == '-':
		s.scanWord(rest)
	default:
		s.next.kind = s.advance(1)
	}
	return taken
}

func (s *scanner) advance(length int) string {
	passed := s.text[s.offset : s.offset+length]
	s.offset += length
	s.line += strings.Count(passed, "\n")
	return passed
}

// skipGap passes over spaces and comments.
func (s *scanner) skipGap() {
	for {
		rest := s.text[s.offset:]
		switch trimmed := strings.TrimLeft(rest, " \t\n"); {
		case len(trimmed) < len(rest):
			s.advance(len(rest) - len(trimmed))
		case strings.HasPrefix(rest, "#"), strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			s.advance(len(comment))
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			s.advance(strings.Index(rest[2:], "*/") + len("/**/"))
		default:
			return
		}
	}
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, "\\\n", "").Replace

func (s *scanner) scanQuoted(rest string) {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			s.next.kind, s.next.text = quotedToken, unescape(s.advance(i + 1)[1:i])
			return
		}
	}
	s.fail("this quote is not closed", `end the text with "; look for a missing quote above too`)
}

func (s *scanner) scanHTML(rest string) {
	depth := 0
	for i, c := range rest {
		switch c {
		case '<':
			depth++
		case '>':
			depth--
		}
		if depth == 0 {
			s.next.kind, s.next.text = quotedToken, s.advance(i + 1)[1:i]
			return
		}
	}
	s.fail("this < is not closed", "give each < of an HTML text its >")
}

// scanWord refuses words such as n-1 and 2b, which Graphviz would take for two nodes.
func (s *scanner) scanWord(rest string) {
	length := 1
	for length < len(rest) && (isInWord(rest[length]) || rest[length] == '-' && length+1 < len(rest) && isInWord(rest[length+1])) {
		length++
	}
	word := rest[:length]
	isName := !strings.ContainsAny(word, "-.") && !isDigit(word[0])
	number := strings.Replace(strings.TrimPrefix(word, "-"), ".", "", 1)
	switch lower := strings.ToLower(word); {
	case slices.Contains(dotKeywords, lower):
		s.next.kind = lower
	case isName, number != "" && strings.Trim(number, "0123456789") == "":
		s.next.kind, s.next.text = nameToken, word
	default:
		s.fail(word+" is neither a name nor a number", quoteRemedy)
		return
	}
	s.advance(length)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isInWord(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '.' || c >= utf8.RuneSelf
}
