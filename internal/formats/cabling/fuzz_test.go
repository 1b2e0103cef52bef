package cabling

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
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
		case IsDOT(text):
			_, err = ReadDOT(text, "input", warnings)
		}
		return err
	}, samples.InfiniBand, samples.Slurm, samples.DOT, `strict digraph { a -> b [taillabel=1]; b:p2 -> a -> c [length="2 m"] }`)
}
