package mpitrace

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

var seedEvents = []Event{
	{Kind: Mark, Tag: 1},
	{Kind: Receive, Peer: Any, Tag: Any, Request: 1, Compute: time.Millisecond},
	{Kind: Send, Peer: 1, Bytes: 8, Request: 2},
	{Kind: Matched, Peer: 1, Tag: 3, Request: 1},
	{Kind: Cancelled, Request: 2},
	{Kind: Wait, List: []int64{1, 2}, Continues: true},
	{Kind: Collective, Op: collective.Alltoallv, List: []int64{4, 8}},
	{Kind: Setup, Op: collective.Allreduce, Comm: 1, Bytes: 8, Request: 1},
	{Kind: Release, Request: 1},
	{Kind: Unmodelled, Took: time.Second},
	{Kind: Send, Request: 1, Blocked: time.Second},
	{Kind: Test, List: []int64{1}},
	{Kind: Wait, List: []int64{1}},
}

// use loads a file. What is accepted must then be readable to its end.
func use(t *testing.T, path string) error {
	r, err := Load(t.Context(), path, diag.Pos{File: "model"})
	if err != nil {
		return err
	}
	r.Tally.Warn(r.Header, new(diag.Warnings))
	if _, err := r.Summary(); err != nil {
		t.Errorf("it was accepted, and then: %v", err)
	}
	return nil
}

func FuzzFile(f *testing.F) {
	save := testkit.Scratch(f)
	testkit.Fuzz(f, func(t *testing.T, data []byte) error { return use(t, save(t, data)) }, string(file(f, nil, seedEvents)))
}

// FuzzContent gets behind the checksums. Its text is the header, and then chunks: each a separator, a rank and events.
func FuzzContent(f *testing.F) {
	const separator = "\n\n"
	seed, _ := json.Marshal(header(2))
	seed = append(seed, separator+"\x01"...)
	for _, e := range seedEvents {
		seed = e.AppendTo(seed)
	}
	save := testkit.Scratch(f)
	packer, _ := flate.NewWriter(nil, flate.NoCompression)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		chunks := bytes.Split(text, []byte(separator))
		var h Header
		if json.Unmarshal(chunks[0], &h) == nil && h.Ranks > 1000 && h.Ranks <= mostRanks {
			t.Skip("it has very many ranks")
		}
		var out bytes.Buffer
		w := &Writer{to: &out, packer: packer}
		w.put(append([]byte(magic), Version))
		w.chunk(headerChunk, 0, chunks[0])
		for _, chunk := range chunks[1:] {
			if len(chunk) > 0 {
				w.chunk(eventsChunk, int(chunk[0]), chunk[1:])
			}
		}
		w.chunk(endChunk, 0, nil)
		err := use(t, save(t, out.Bytes()))
		if err != nil && bytes.Equal(text, seed) {
			t.Errorf("the seed is refused: %v", err)
		}
		return err
	}, string(seed))
}
