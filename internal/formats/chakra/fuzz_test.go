package chakra

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	. "github.com/cutthrough-sim/cutthrough/internal/testkit/gputraces"
)

// FuzzRead takes a text as a lone rank, as the partner of a sound rank, and as the file of groups.
func FuzzRead(f *testing.F) {
	sound := Chakra(Kernel(1, 5), Call(2, AllReduce, 8, 1), SendTo(3, 0, 8, 2), ReceiveFrom(4, 0, 8, 3))
	folder := filepath.Dir(testkit.Files(f, "t.1.et", sound))
	input := filepath.Join(folder, "t.0.et")
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		IsFile("input", text)
		if err := os.WriteFile(input, text, 0o644); err != nil {
			t.Fatal(err)
		}
		path, groups := []string{input, folder}[len(text)%2], ""
		if len(text) > 0 && text[0] == '{' {
			path, groups = filepath.Join(folder, "t.1.et"), input
		}
		trace, err := Read(t.Context(), path, groups, diag.Pos{File: "model"}, new(diag.Warnings))
		if err == nil {
			trace.Summary()
		}
		return err
	}, Chakra(Call(1, AllReduce, 8), SendTo(2, 1, 8, 1), ReceiveFrom(3, 1, 8, 2)), Chakra(Call(1, AllReduce, 8), SendTo(2, 1, 8, 1), ReceiveFrom(300, 1, 8, 2)), `{"0": [0, 1]}`,
		ChakraOf("", "1.0.1", Kernel(1, 0).With("num_ops", 1.5, "tid", uint32(7)), Node{ID: 2, Type: Metadata, Name: groupsNode, Inputs: `['[{"pg_name": "0", "ranks": [0]}]']`}))
}
