package textfile

import (
	"bufio"
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
)

const longestLine = 64 << 20

// A Scanner reads files of any size line by line. Its zero value is ready, and may read many.
type Scanner struct{ buffer []byte }

// Scan visits each line of a file, which was named at a place. A line is good only until visit returns.
func (s *Scanner) Scan(ctx context.Context, path string, at diag.Pos, visit func(number int, line []byte) error) error {
	text, err := Open(path)
	if err != nil {
		return at.Errorf("cannot read %s: %v", path, Reason(err)).Hint("check the file's name and permissions")
	}
	defer text.Close()
	if s.buffer == nil {
		s.buffer = make([]byte, 64<<10)
	}
	lines, number := bufio.NewScanner(text), 1
	lines.Buffer(s.buffer, longestLine)
	for lines.Split(Lines); lines.Scan(); number++ {
		if number%4096 == 1 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := visit(number, lines.Bytes()); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return diag.Pos{File: path, Line: number}.Errorf("cannot read on: %v", err).Hint("the file is damaged, or is of another kind")
	}
	return nil
}
