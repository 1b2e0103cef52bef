package simgrid

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	save, manyRanks := testkit.Scratch(f), regexp.MustCompile(`(^|[\r\n])\s*\+?(\d{5,7}\b|[\d.]+[eE]|0[xX])`)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		if IsPlatform(text) {
			testkit.SkipLargeRanges(t, text)
			_, err := readModel(string(text))
			return err
		}
		if bytes.ContainsAny(text, `/\`) || manyRanks.Match(text) {
			t.Skip("it may name a file elsewhere, or have very many ranks")
		}
		_, err := ReadTrace(t.Context(), save(t, text), diag.Pos{File: "model"}, 1, new(diag.Warnings))
		return err
	}, samples.Cluster, samples.Zones, samples.Trace,
		`<platform><cluster id="c" radical="0-7" speed="1f" bw="1Bps" lat="0" topology="DRAGONFLY" topo_parameters="2,1;1,1;2,1;2"/></platform>`,
		"0 alltoallv 2 1 1 2 1 1 0 0\n1 gatherv 1 1 1 0 0 0\n0 ibcast 4 0 0\n0 waitall\n1 reducescatter 1 1 0 0\n1 irecv -555 -444 1 -1\n1 waitAny\n")
}
