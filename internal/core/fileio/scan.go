package fileio

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	blockSize   = 64 << 10
	longestLine = 64 << 20
)

// A Scanner reads files of any size line by line. Its zero value is ready, and may read many files in turn.
type Scanner struct {
	// block holds whole lines, since it is much faster to tidy and check many together.
	block bytes.Buffer
	file  bufio.Reader
}

// Scan visits each tidy line of a file, which was named at a place. A line is valid only until visit returns.
func (s *Scanner) Scan(ctx context.Context, path string, at diag.Pos, visit func(number int, line []byte) error) error {
	file, err := Open(ctx, path)
	if err != nil {
		return CannotRead(path, at, err)
	}
	defer file.Close()
	s.file.Reset(file)
	for number := 1; ctx.Err() == nil; {
		readErr := s.readBlock()
		text := s.block.Bytes()
		// ScanLines itself takes CRLF, much faster than Tidy does.
		if mayHaveOddSpaces(text) || bytes.Count(text, []byte("\r")) > bytes.Count(text, []byte("\r\n")) {
			text = Tidy(text)
		}
		if err := CheckText(text, path, number); err != nil {
			return err
		}
		switch end := (diag.Pos{File: path, Line: number + bytes.Count(text, []byte("\n"))}); {
		case readErr == bufio.ErrBufferFull:
			return end.Errorf("this line passes the limit of %s", units.Bytes(longestLine)).Hint("check that it is the right file, and that its lines end in LF or CRLF")
		case readErr != nil && readErr != io.EOF:
			return end.Errorf("cannot read past this line: %v", Reason(readErr)).Hint("the file is damaged or cut short; copy it again")
		}
		for ; len(text) > 0; number++ {
			length, line, _ := bufio.ScanLines(text, true)
			if err := visit(number, line); err != nil {
				return err
			}
			text = text[length:]
		}
		if readErr == io.EOF {
			return nil
		}
	}
	return ctx.Err()
}

// readBlock reads at least blockSize bytes, up to the end of a line. The error is bufio.ErrBufferFull if that line is too long.
func (s *Scanner) readBlock() error {
	s.block.Reset()
	if _, err := io.CopyN(&s.block, &s.file, blockSize); err != nil {
		return err
	}
	for {
		rest, err := s.file.ReadSlice('\n')
		s.block.Write(rest)
		if err != bufio.ErrBufferFull || s.block.Len() > blockSize+longestLine {
			return err
		}
	}
}
