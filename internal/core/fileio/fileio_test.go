package fileio

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func scan(t *testing.T, path string) (lines []string, err error) {
	err = new(Scanner).Scan(t.Context(), path, diag.Pos{}, func(number int, line []byte) error {
		if number != len(lines)+1 {
			t.Fatalf("line %d follows line %d", number, len(lines))
		}
		lines = append(lines, string(line))
		return nil
	})
	return lines, err
}

func TestScanTidiesAcrossTheEndOfABlock(t *testing.T) {
	for _, odd := range []string{"\r\n", "\r", "\u00a0", "\u202f", "\u2009", "\u200b", "\ufeff"} {
		for before := blockSize - 3; before <= blockSize+1; before++ {
			text := strings.Repeat("a", before) + odd + "b\nc" + odd + "d"
			lines, err := scan(t, testkit.Files(t, "f", text))
			if err != nil || !slices.Equal(lines, Split(Tidy([]byte(text)))) || strings.Contains(strings.Join(lines, ""), odd) {
				t.Errorf("%q after %d bytes gave %d lines, and %v", odd, before, len(lines), err)
			}
		}
	}
}

func TestWhatIsNotPlainTextIsRefusedAtItsLine(t *testing.T) {
	for line, want := range map[string][2]string{
		"a\x00":           {"NUL bytes", "save it as UTF-8 text or CSV"},
		"\x1b[1ma\x1b[0m": {"colour codes", "perl -pi"},
		"```yaml":         {"Markdown fence", "keep only the lines between"},
	} {
		path := testkit.Files(t, "f", strings.Repeat("a\r\n", blockSize)+line+"\n")
		_, scanErr := scan(t, path)
		_, readErr := Read(t.Context(), path, diag.Pos{}, 1<<20)
		for _, err := range []error{scanErr, readErr} {
			testkit.ErrorHas(t, err, fmt.Sprintf("f:%d:", blockSize+1), want[0], want[1])
		}
	}
	if err := CheckText([]byte("description: |\n  ```\n  a\n  ```\n"), "f", 1); err != nil {
		t.Errorf("a fence inside a text is refused: %v", err)
	}
}

func TestEveryEncodingGivesTheSameLines(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	w.Write([]byte("\xef\xbb\xbfé\n\nb\n"))
	w.Close()
	for name, content := range map[string]string{
		"plain": "é\n\nb\n", "no final newline": "é\n\nb", "CRLF": "é\r\n\r\nb\r\n", "CR": "é\r\rb\r",
		"mark": "\xef\xbb\xbfé\n\nb\n", "UTF-16": "\xff\xfe\xe9\x00\n\x00\n\x00b\x00", "gzip": zipped.String(),
	} {
		path := testkit.Files(t, "f", content)
		lines, err := scan(t, path)
		text, readErr := Read(t.Context(), path, diag.Pos{}, 100)
		if err != nil || readErr != nil || !slices.Equal(lines, Split(text)) {
			t.Errorf("%s: scanned %q, %v; read %q, %v", name, lines, err, text, readErr)
		}
		if !slices.Equal(lines, []string{"é", "", "b"}) {
			t.Errorf("%s: got %q", name, lines)
		}
	}
}
