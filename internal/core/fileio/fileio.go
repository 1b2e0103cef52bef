// Package fileio opens text as people save it: compressed with gzip, in UTF-16, or with a byte-order mark.
package fileio

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A File yields UTF-8 without a byte-order mark.
type File struct {
	*bufio.Reader
	io.Closer
}

// Open is how every input is read, so that a DepTracker hears of it.
func Open(ctx context.Context, path string) (*File, error) {
	if _, err := Stat(ctx, path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := decode(bufio.NewReader(file))
	if err != nil {
		file.Close()
		return nil, err
	}
	return &File{text, file}, nil
}

// Head returns up to so many first bytes of a regular file, or nil if it cannot be read. It leaves a pipe untouched.
func Head(ctx context.Context, path string, size int) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := Open(ctx, path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := file.Peek(size)
	return head
}

func decode(r *bufio.Reader) (*bufio.Reader, error) {
	start, err := r.Peek(2)
	switch {
	case err == io.EOF:
		return r, nil
	case err != nil:
		return nil, err
	}
	if string(start) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		r = bufio.NewReader(unzipped)
	}
	start, _ = r.Peek(6)
	for magic, kind := range packings {
		if bytes.HasPrefix(start, []byte(magic)) {
			return nil, fmt.Errorf("it is %s, not plain or gzipped text in UTF-8 or UTF-16", kind)
		}
	}
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(start, []byte(mark)) {
			return bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop))), nil
		}
	}
	if found := unmarkedUTF16.FindSubmatch(start); found != nil {
		order := unicode.Endianness(found[1] != nil)
		return bufio.NewReader(transform.NewReader(r, unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder())), nil
	}
	return r, nil
}

var (
	// packings names the files that people take for text, by how they begin.
	packings = map[string]string{
		"PK\x03\x04": "a zip archive or an office document", "\xd0\xcf\x11\xe0": "an office document", "{\\rtf": "rich text", "%PDF-": "a PDF",
		"BZh91": "packed by bzip2", "\xfd7zXZ": "packed by xz", "\x28\xb5\x2f\xfd": "packed by zstd", "\xff\xfe\x00\x00": "in UTF-32",
	}
	// Its group is for little-endian order.
	unmarkedUTF16 = regexp.MustCompile(`^((?:[\t-~]\x00){3})|^(?:\x00[\t-~]){3}`)
)

// Lines splits at LF, CRLF or CR, for a bufio.Scanner.
func Lines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\n':
			return i + 1, data[:i], nil
		case c != '\r':
		case i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case i+1 < len(data) || atEOF:
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Split returns the lines of a text.
func Split(text []byte) []string {
	var lines []string
	for len(text) > 0 {
		advance, line, _ := Lines(text, true)
		lines, text = append(lines, string(line)), text[advance:]
	}
	return lines
}

// Unreadable is the remedy for a file that cannot be opened.
const Unreadable = "check the file's name and permissions, and that it is whole and saved as text"

// Reason returns why a file could not be used, without its path.
func Reason(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// Read returns a whole file, made tidy, which was named at a place, unless it has over so many bytes.
func Read(ctx context.Context, path string, at diag.Pos, most int64) ([]byte, error) {
	var text []byte
	file, err := Open(ctx, path)
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(file, most+1))
	}
	if err != nil {
		return nil, at.Errorf("cannot read %s: %v", path, Reason(err)).Hint(Unreadable)
	}
	if int64(len(text)) > most {
		return nil, at.Errorf("%s passes the limit of %s", path, units.Bytes(most)).Hint("check that it is the right file")
	}
	return Tidy(text), nil
}
