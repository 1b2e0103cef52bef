package summary

import (
	"fmt"
	"slices"
)

// A Document is text that is ready to read. The terminal and the pages only lay it out.
type Document []Section

type Section struct {
	// ID names the section for a page, which may give it a place of its own.
	ID     string  `json:"id"`
	Title  string  `json:"title,omitempty"`
	Blocks []Block `json:"blocks"`
}

// A Block is either a paragraph or a table. A paragraph of code keeps its lines and its spaces.
type Block struct {
	Paragraph *Cell  `json:"paragraph,omitempty"`
	Table     *Table `json:"table,omitempty"`
}

// A Table has rows of equal length.
type Table struct {
	Header []string `json:"header,omitempty"`
	Rows   [][]Cell `json:"rows"`
	// Shown is how many rows the terminal shows, if not all. A page may show more.
	Shown int `json:"shown,omitempty"`
	// Prose is set if each row reads as one line of text, and so needs no columns.
	Prose bool `json:"prose,omitempty"`
}

// A Cell is a piece of text, with what a page may link it to.
type Cell struct {
	Text string `json:"text"`
	// Place is the name of a port or a host.
	Place string `json:"place,omitempty"`
	Range *Range `json:"range,omitempty"`
	// Code is text to copy, such as the flags of a command.
	Code bool `json:"code,omitempty"`
}

// A Range is a stretch of simulated time.
type Range struct {
	From float64 `json:"from_s"`
	To   float64 `json:"to_s"`
}

// NewDocument leaves out the sections that have nothing to say.
func NewDocument(sections ...Section) Document {
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Blocks) == 0 })
}

// Say adds a paragraph, unless it is empty.
func (s *Section) Say(text string) {
	if text != "" {
		s.AddParagraph(Cell{Text: text})
	}
}

func (s *Section) Sayf(format string, args ...any) { s.Say(fmt.Sprintf(format, args...)) }

func (s *Section) AddParagraph(paragraph Cell) {
	s.Blocks = append(s.Blocks, Block{Paragraph: &paragraph})
}

// AddTable adds a table, unless it has no rows.
func (s *Section) AddTable(table Table) {
	if len(table.Rows) > 0 {
		s.Blocks = append(s.Blocks, Block{Table: &table})
	}
}

// Add adds a row of plain text.
func (t *Table) Add(texts ...string) {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.AddCells(row...)
}

func (t *Table) AddCells(row ...Cell) { t.Rows = append(t.Rows, row) }
