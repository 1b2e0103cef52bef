// Package spool stores long sequences of records, in memory at first and then in a temporary file.
package spool

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
)

const (
	blockSize = 4 << 10
	// inMemory is how much of a trace is kept in memory. The rest goes to a temporary file.
	inMemory = 32 << 20
)

// A Spool holds the bytes of many Tapes.
type Spool struct {
	kept, written int64
	file          *os.File
}

// A Log is one rank's records, in order.
type Log struct {
	blocks []block
	tail   []byte
}

// A block is whole records of one tape, either in data or at an offset in the spool's file.
type block struct {
	data         []byte
	offset, size int64
}

// Append adds a record to the end of a tape.
func (s *Spool) Append(t *Log, appendTo func([]byte) []byte) error {
	// A tape that has filled a quarter gets its whole block at once, since growing by steps would leave twice that behind.
	if len(t.tail) > blockSize/4 && cap(t.tail) < blockSize {
		t.tail = slices.Grow(t.tail, blockSize)
	}
	t.tail = appendTo(t.tail)
	if len(t.tail) < blockSize {
		return nil
	}
	b, err := s.store(t.tail)
	if err != nil {
		return fmt.Errorf("cannot keep the trace in a temporary file (set TMPDIR to a folder with room): %w", err)
	}
	t.blocks, t.tail = append(t.blocks, b), t.tail[:0]
	return nil
}

func (s *Spool) store(data []byte) (block, error) {
	size := int64(len(data))
	if s.kept < inMemory {
		s.kept += size
		return block{data: bytes.Clone(data)}, nil
	}
	if s.file == nil {
		var err error
		if s.file, err = os.CreateTemp("", "cutthrough-*"); err != nil {
			return block{}, err
		}
		// Most systems let an open file lose its name. On the others it goes when the spool does.
		if os.Remove(s.file.Name()) != nil {
			runtime.AddCleanup(s, func(file *os.File) { file.Close(); os.Remove(file.Name()) }, s.file)
		}
	}
	_, err := s.file.Write(data)
	s.written += size
	return block{offset: s.written - size, size: size}, err
}

// A Cursor reads a tape, and holds one block at a time.
type Cursor struct {
	// Data is the rest of that block. Whoever reads a record cuts it off.
	Data   []byte
	spool  *Spool
	rest   Log
	buffer []byte
}

func (s *Spool) Read(t *Log) Cursor { return Cursor{spool: s, rest: *t} }

// Fill reports whether a record is left, and if so leaves it at the front of Data.
func (h *Cursor) Fill() (bool, error) {
	switch {
	case len(h.Data) > 0:
	case len(h.rest.blocks) > 0:
		b := h.rest.blocks[0]
		h.rest.blocks, h.Data = h.rest.blocks[1:], b.data
		if b.data == nil {
			h.buffer = append(h.buffer[:0], make([]byte, b.size)...)
			if _, err := h.spool.file.ReadAt(h.buffer, b.offset); err != nil {
				return false, fmt.Errorf("cannot read the trace back from its temporary file: %w", err)
			}
			h.Data = h.buffer
		}
	default:
		h.Data, h.rest.tail = h.rest.tail, nil
	}
	return len(h.Data) > 0, nil
}
