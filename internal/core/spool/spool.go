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

// A Spool holds the bytes of many Logs.
type Spool struct {
	kept, written int64
	file          *os.File
}

// A Log is one rank's records, in order.
type Log struct {
	blocks []block
	tail   []byte
}

// A block is whole records of one log, either in data or at an offset in the spool's file.
type block struct {
	data         []byte
	offset, size int64
}

// Append adds a record to the end of a log.
func (s *Spool) Append(l *Log, appendTo func([]byte) []byte) error {
	// A log that has filled a quarter gets its whole block at once, since growing by steps would leave twice that behind.
	if len(l.tail) > blockSize/4 && cap(l.tail) < blockSize {
		l.tail = slices.Grow(l.tail, blockSize)
	}
	l.tail = appendTo(l.tail)
	if len(l.tail) < blockSize {
		return nil
	}
	b, err := s.store(l.tail)
	if err != nil {
		return fmt.Errorf("cannot keep the trace in a temporary file (set TMPDIR to a folder with room): %w", err)
	}
	l.blocks, l.tail = append(l.blocks, b), l.tail[:0]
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

// A Cursor reads a log, and holds one block at a time.
type Cursor struct {
	// Data is the rest of that block. Whoever reads a record cuts it off.
	Data   []byte
	spool  *Spool
	rest   Log
	buffer []byte
}

func (s *Spool) Read(l *Log) Cursor { return Cursor{spool: s, rest: *l} }

// Fill reports whether a record is left, and if so leaves it at the front of Data.
func (c *Cursor) Fill() (bool, error) {
	switch {
	case len(c.Data) > 0:
	case len(c.rest.blocks) > 0:
		b := c.rest.blocks[0]
		c.rest.blocks, c.Data = c.rest.blocks[1:], b.data
		if b.data == nil {
			c.buffer = append(c.buffer[:0], make([]byte, b.size)...)
			if _, err := c.spool.file.ReadAt(c.buffer, b.offset); err != nil {
				return false, fmt.Errorf("cannot read the trace back from its temporary file: %w", err)
			}
			c.Data = c.buffer
		}
	default:
		c.Data, c.rest.tail = c.rest.tail, nil
	}
	return len(c.Data) > 0, nil
}
