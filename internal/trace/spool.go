package trace

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
)

const (
	blockSize = 4 << 10
	// inMemory is how much of a trace is kept in memory. The rest goes to a temporary file.
	inMemory = 32 << 20
)

// A block is whole actions of one rank, either in data or at an offset in the spool's file.
type block struct {
	data         []byte
	offset, size int64
}

type spool struct {
	kept, written int64
	file          *os.File
}

// Append adds an action to the end of a rank.
func (t *Trace) Append(rank int, a *Action) error {
	r := &t.Ranks[rank]
	t.Actions++
	if a.Kind != Sleep {
		t.Flops += a.Amount
	}
	if r.tail = a.appendTo(r.tail); len(r.tail) < blockSize {
		return nil
	}
	b, err := t.store(r.tail)
	if err != nil {
		return fmt.Errorf("cannot keep the trace in a temporary file (set TMPDIR to a folder with room): %w", err)
	}
	r.blocks, r.tail = append(r.blocks, b), r.tail[:0]
	return nil
}

func (t *Trace) store(data []byte) (block, error) {
	s, size := &t.spool, int64(len(data))
	if s.kept < inMemory {
		s.kept += size
		return block{data: bytes.Clone(data)}, nil
	}
	if s.file == nil {
		var err error
		if s.file, err = os.CreateTemp("", "cutthrough-*"); err != nil {
			return block{}, err
		}
		// Most systems let an open file lose its name. On the others it goes when the trace does.
		if os.Remove(s.file.Name()) != nil {
			runtime.AddCleanup(t, func(file *os.File) { file.Close(); os.Remove(file.Name()) }, s.file)
		}
	}
	_, err := s.file.Write(data)
	s.written += size
	return block{offset: s.written - size, size: size}, err
}

// A Reader yields one rank's actions, and holds one block at a time.
type Reader struct {
	trace        *Trace
	blocks       []block
	tail         []byte
	data, buffer []byte
}

func (t *Trace) Read(rank int) Reader {
	return Reader{trace: t, blocks: t.Ranks[rank].blocks, tail: t.Ranks[rank].tail}
}

// Next reads an action, and reports whether there was one.
func (r *Reader) Next(a *Action) (bool, error) {
	switch {
	case len(r.data) > 0:
	case len(r.blocks) > 0:
		b := r.blocks[0]
		if r.blocks, r.data = r.blocks[1:], b.data; b.data == nil {
			r.buffer = append(r.buffer[:0], make([]byte, b.size)...)
			if _, err := r.trace.spool.file.ReadAt(r.buffer, b.offset); err != nil {
				return false, fmt.Errorf("cannot read the trace back from its temporary file: %w", err)
			}
			r.data = r.buffer
		}
	case len(r.tail) > 0:
		r.data, r.tail = r.tail, nil
	default:
		return false, nil
	}
	r.data = a.readFrom(r.data)
	return true, nil
}
