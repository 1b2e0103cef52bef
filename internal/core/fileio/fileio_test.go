package fileio

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestEveryEncodingGivesTheSameLines(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	w.Write([]byte("\xef\xbb\xbfé\n\nb\n"))
	w.Close()
	for name, content := range map[string]string{
		"plain": "é\n\nb\n", "no final newline": "é\n\nb", "CRLF": "é\r\n\r\nb\r\n", "CR": "é\r\rb\r",
		"mark": "\xef\xbb\xbfé\n\nb\n", "UTF-16": "\xff\xfe\xe9\x00\n\x00\n\x00b\x00", "gzip": zipped.String(),
	} {
		file, err := Open(t.Context(), testkit.Files(t, "f", content))
		if err != nil {
			t.Fatal(err)
		}
		scanner := bufio.NewScanner(iotest.OneByteReader(file))
		scanner.Split(Lines)
		var lines []string
		for scanner.Scan() {
			lines = append(lines, scanner.Text())
		}
		file.Close()
		if !slices.Equal(lines, []string{"é", "", "b"}) {
			t.Errorf("%s: got %q", name, lines)
		}
	}
}
