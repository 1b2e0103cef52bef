// Package tablescsv reads transmit and receive tables from CSV, as `cutthrough tables` writes them and as spreadsheets save them.
// It also holds what a writer must agree on: the columns, and the spelling of names and quantities.
package tablescsv

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// Version is what every row has in the column format. Version 1 had no such column, and ended with turns.
const Version = 2

// Columns lists the columns in order. Programs read them by position, so new ones go at the end.
var Columns = strings.Fields(`host stage table index address size_bytes route to dest_index turn turns
	buffers stride_bytes takes delay dest_table role start every blocks rate time work queue deadline format`)

// The values of the column table. None is also that of dest_table, for a receiver without a receive table.
const (
	Receive  = "receive"
	Transmit = "transmit"
	// None marks the one row of a role that has no entries.
	None = "none"
)

const separators = ",;\t"

var (
	mayBeHeader = regexp.MustCompile(`(?im)^[^#\n].*(size.{1,2}bytes|dest.index).*|^(size.{1,2}bytes|dest.index).*`)
	mayBeRow    = regexp.MustCompile(`(?i)[,;\t]"?(receive|transmit)"?[,;\t].*\d|^"?(receive|transmit)"?[,;\t].*\d`)
)

// isHeader lets one of the telling columns be missing, so that an error can name it.
func isHeader(names []string) bool {
	telling := []string{"host", "table", "size_bytes", "dest_index"}
	return len(slices.DeleteFunc(telling, func(name string) bool { return slices.Contains(names, name) })) <= 1
}

// Recognises reports whether a tidy text begins as such tables do, in any version.
func Recognises(head []byte) bool {
	return slices.ContainsFunc(mayBeHeader.FindAll(head, -1), func(line []byte) bool {
		t, _ := table.ReadCSV(line, "", separators, isHeader)
		return t != nil
	})
}

// Read returns a model that has the tables for its workload. Each value has the place of its row.
func Read(text []byte, file string, warnings *diag.Warnings) (*config.Node, error) {
	t, err := table.ReadCSV(text, file, separators, isHeader)
	switch {
	case err != nil:
		return nil, err
	case t == nil:
		return nil, diag.Pos{File: file, Line: 1}.Errorf("no line names the columns of the tables").Hint("begin the file with: %s", strings.Join(Columns, ","))
	}
	if err := checkHeader(t, text); err != nil {
		return nil, err
	}
	r := newReader(t, warnings)
	if err := t.EachAsWritten("entry", r.addRow); err != nil {
		return nil, err
	}
	return r.model(t.Header)
}

func checkHeader(t *table.Table, text []byte) error {
	for i, line := range fileio.Split(text)[:t.Header.Line-1] {
		if mayBeRow.MatchString(line) && !strings.HasPrefix(line, "#") {
			return diag.Pos{File: t.Header.File, Line: i + 1, Text: line}.Errorf("this entry stands above the header, which is in line %d", t.Header.Line).
				Hint("move the header to the top, and leave it out when you sort")
		}
	}
	if !t.Has("format") && !t.Has("role") && !t.Has("blocks") {
		return t.Header.Errorf("these tables are from an earlier release, whose CSV has no sources, rates or deadline, so they cannot be run").
			Hint("export them again from the model, and repeat any edits there: cutthrough tables MODEL -o new.csv")
	}
	for _, name := range Columns {
		if !t.Has(name) {
			return t.Header.Errorf("the column %s is missing", name).Hint("put it back under that name, even if its cells are empty")
		}
	}
	return nil
}
