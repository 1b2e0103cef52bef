package tracer

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"path/filepath"
	"strings"
)

// A symboliser turns addresses into places in the source. It holds the programs and libraries that it has read, by path.
type symboliser map[string]*object

type object struct {
	// lines is nil without debugging information.
	lines   *dwarf.Data
	symbols []elf.Symbol
	found   map[uint64]string
}

// find says where the call is that returns to an address: by line, or else by function, or else by file.
func (s symboliser) find(path string, address uint64) string {
	// Calls that come from MPI's own bindings are the program's, but their place in it is unknown.
	if path == "" || strings.HasPrefix(filepath.Base(path), "libmpi") {
		return ""
	}
	if s[path] == nil {
		s[path] = openObject(path)
	}
	o := s[path]
	if o.found[address] == "" {
		o.found[address] = cmp.Or(o.line(address-1), o.function(address-1), fmt.Sprintf("%s+%#x", filepath.Base(path), address-1))
	}
	return o.found[address]
}

func openObject(path string) *object {
	o := &object{found: map[uint64]string{}}
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		o.lines, _ = file.DWARF()
		if o.symbols, err = file.Symbols(); err != nil {
			o.symbols, _ = file.DynamicSymbols()
		}
	}
	return o
}

// line reads the whole of a unit's table, since a compiler need not keep its sequences in order.
func (o *object) line(address uint64) string {
	if o.lines == nil {
		return ""
	}
	unit, err := o.lines.Reader().SeekPC(address)
	if err != nil {
		return ""
	}
	rows, _ := o.lines.LineReader(unit)
	for row, next := (dwarf.LineEntry{EndSequence: true}), (dwarf.LineEntry{}); rows != nil && rows.Next(&next) == nil; row = next {
		if !row.EndSequence && row.File != nil && row.Address <= address && address < next.Address {
			return fmt.Sprintf("%s:%d", filepath.Base(row.File.Name), row.Line)
		}
	}
	return ""
}

func (o *object) function(address uint64) string {
	for _, s := range o.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && address-s.Value < s.Size {
			return fmt.Sprintf("%s+%#x", s.Name, address-s.Value)
		}
	}
	return ""
}
