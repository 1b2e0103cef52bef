package mpitrace

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// A file is the magic, a version, and chunks: the header, any number of events, and the end. docs/reference/formats/traces.md has more.
const (
	magic   = "\x89cutthrough trace\r\n\x00"
	Version = 2

	headerChunk = 'H'
	eventsChunk = 'E'
	endChunk    = 'Z'

	// A chunk of events is closed at fullChunk bytes, or sooner if the open ones of all ranks would pass allChunks.
	fullChunk    = 256 << 10
	allChunks    = 64 << 20
	largestChunk = 256 << 20
)

// IsRecording reports whether a file begins as a recording does.
func IsRecording(head []byte) bool { return bytes.HasPrefix(head, []byte(magic[:len(magic)-3])) }

// A frame comes before a chunk's compressed bytes. After them comes the checksum of the file so far, less the earlier
// checksums, so that no chunk can be lost or moved.
type frame struct {
	Kind       byte
	Rank, Size uint32
}

// A Writer makes a file. It does not check that the events make sense: a Builder does.
type Writer struct {
	to       io.Writer
	sum      uint32
	open     [][]byte
	packer   *flate.Writer
	packed   bytes.Buffer
	firstErr error
}

// NewWriter writes the header, which must be complete.
func NewWriter(to io.Writer, h *Header) (*Writer, error) {
	text, err := json.Marshal(h)
	if err = cmp.Or(err, h.check()); err != nil {
		return nil, err
	}
	w := &Writer{to: to, open: make([][]byte, h.Ranks)}
	w.packer, _ = flate.NewWriter(nil, flate.DefaultCompression)
	w.put(append([]byte(magic), Version))
	w.chunk(headerChunk, 0, text)
	return w, w.firstErr
}

// Append adds an event to the end of a rank.
func (w *Writer) Append(rank int, e *Event) error {
	w.open[rank] = e.AppendTo(w.open[rank])
	if len(w.open[rank]) >= min(fullChunk, max(allChunks/len(w.open), 1<<10)) {
		w.flush(rank)
	}
	return w.firstErr
}

// Close ends the file, and leaves what it is written to open.
func (w *Writer) Close() error {
	for rank := range w.open {
		w.flush(rank)
	}
	w.chunk(endChunk, 0, nil)
	return w.firstErr
}

func (w *Writer) flush(rank int) {
	if len(w.open[rank]) > 0 {
		w.chunk(eventsChunk, rank, w.open[rank])
		w.open[rank] = w.open[rank][:0]
	}
}

func (w *Writer) chunk(kind byte, rank int, data []byte) {
	if len(data) > largestChunk {
		w.firstErr = cmp.Or(w.firstErr, errLarge)
	}
	w.packed.Reset()
	w.packer.Reset(&w.packed)
	w.packer.Write(data) // A buffer takes everything.
	w.packer.Close()
	front, _ := binary.Append(nil, binary.LittleEndian, frame{kind, uint32(rank), uint32(w.packed.Len())})
	w.put(front)
	w.put(w.packed.Bytes())
	sum := w.sum
	w.put(binary.LittleEndian.AppendUint32(nil, sum))
	w.sum = sum
}

func (w *Writer) put(data []byte) {
	w.sum = crc32.Update(w.sum, crc32.IEEETable, data)
	if w.firstErr == nil {
		_, w.firstErr = w.to.Write(data)
	}
}

// A Reader yields a file's events in the file's order, and holds one chunk at a time.
type Reader struct {
	Header Header

	from             *bufio.Reader
	sum              uint32
	offset           int64
	frame            frame
	packed, unpacked bytes.Buffer
	unpacker         io.Reader
	events           []byte
}

// A VersionError is the version of a file that is too new for this program.
type VersionError int

func (v VersionError) Error() string {
	return fmt.Sprintf("this program reads versions 1 to %d of traces, not %d", Version, int(v))
}

var (
	errShort = errors.New("it is cut short")
	errLarge = errors.New("a chunk passes the limit of 256 MiB")
)

// NewReader reads the header.
func NewReader(from io.Reader) (*Reader, error) {
	r := &Reader{from: bufio.NewReader(from), unpacker: flate.NewReader(nil)}
	start, err := r.take(int64(len(magic) + 1))
	switch {
	case err != nil:
		return nil, err
	case string(start[:len(magic)]) != magic:
		return nil, errors.New("its first bytes are wrong, as after a transfer as text")
	}
	version := start[len(magic)]
	if version < 1 || version > Version {
		return nil, VersionError(version)
	}
	text, err := r.chunk()
	if err != nil {
		return nil, err
	}
	if r.frame.Kind != headerChunk || json.Unmarshal(text, &r.Header) != nil {
		return nil, errors.New("its header is garbled")
	}
	if version == 1 {
		r.Header.LacksBlocked = true
	}
	return r, r.Header.check()
}

// Next reads an event, and returns its rank. At the end of a whole file the error is io.EOF.
func (r *Reader) Next(e *Event) (rank int, err error) {
	for len(r.events) == 0 {
		if r.frame.Kind == endChunk {
			if _, err := r.from.Peek(1); err != nil {
				return 0, err
			}
			return 0, fmt.Errorf("something follows its end, at byte %d", r.offset)
		}
		if r.events, err = r.chunk(); err != nil {
			return 0, err
		}
		if isEnd := r.frame.Kind == endChunk && len(r.events) == 0; !isEnd && (r.frame.Kind != eventsChunk || int(r.frame.Rank) >= r.Header.Ranks) {
			return 0, fmt.Errorf("the chunk before byte %d is of no known kind or rank", r.offset)
		}
	}
	r.events, err = e.Decode(r.events)
	return int(r.frame.Rank), err
}

func (r *Reader) chunk() ([]byte, error) {
	start := r.offset
	front, err := r.take(int64(binary.Size(r.frame)))
	if err != nil {
		return nil, err
	}
	binary.Decode(front, binary.LittleEndian, &r.frame)
	if r.frame.Size > largestChunk {
		return nil, errLarge
	}
	packed, err := r.take(int64(r.frame.Size))
	if err != nil {
		return nil, err
	}
	var sum uint32
	if binary.Read(r.from, binary.LittleEndian, &sum) != nil {
		return nil, errShort
	}
	r.offset += int64(binary.Size(sum))
	if sum != r.sum {
		return nil, fmt.Errorf("the chunk at byte %d fails its checksum", start)
	}
	r.unpacked.Reset()
	r.unpacker.(flate.Resetter).Reset(bytes.NewReader(packed), nil)
	if size, err := r.unpacked.ReadFrom(io.LimitReader(r.unpacker, largestChunk+1)); err != nil || size > largestChunk {
		return nil, cmp.Or(err, errLarge)
	}
	return r.unpacked.Bytes(), nil
}

// take reads so many bytes, which last until the next call. Memory grows only as they come.
func (r *Reader) take(size int64) ([]byte, error) {
	r.packed.Reset()
	if _, err := io.CopyN(&r.packed, r.from, size); err == io.EOF {
		return nil, errShort
	} else if err != nil {
		return nil, err
	}
	r.sum, r.offset = crc32.Update(r.sum, crc32.IEEETable, r.packed.Bytes()), r.offset+size
	return r.packed.Bytes(), nil
}
