package cabling

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	testkit.Fuzz(f, func(t *testing.T, text []byte) (err error) {
		switch warnings := new(diag.Warnings); {
		case IsInfiniBand(text):
			_, err = ReadInfiniBand(text, "input", warnings)
		case IsSlurm(text):
			testkit.SkipLargeRanges(t, text)
			_, err = ReadSlurm(text, "input", warnings)
		case IsSlurmYAML(text):
			testkit.SkipLargeRanges(t, text)
			_, err = ReadSlurmYAML(text, "input", warnings)
		case IsDOT(text):
			_, err = ReadDOT(text, "input", warnings)
		}
		return err
	}, samples.InfiniBand, samples.Slurm, samples.DOT, `strict digraph { a -> b [taillabel=1]; b:p2 -> a -> c [length="2 m"] }`,
		`graph /* c */ "a" + <b> { subgraph r { a, b:1:n } -- s [key=k]; subgraph r { c } }`,
		"BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n3\nBlockName=c Nodes=n4\nBlockSizes=2,4",
		"- topology: t\n  tree: {switches: [{switch: s, nodes: n1}]}\n- topology: u\n  block: {blocks: [{block: b}]}",
		"CA 2 1 0x1 4x HDR - SW 1 1 0xa ( 'n1 HCA-1' - 's' )\nSW 1 1 0xa 4x ??? - CA 2 1 0x1 ( 's' - 'n1 HCA-1' )")
}
