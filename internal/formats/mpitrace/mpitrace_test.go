package mpitrace

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func header(ranks int) *Header {
	h := NewHeader(ranks)
	h.Sites, h.Comms = []Site{{Call: "MPI_Send", Place: "a.c:3"}}, append(h.Comms, []int32{1})
	return h
}

func file(t rapid.TB, ranks ...[]Event) []byte {
	var out bytes.Buffer
	w, err := NewWriter(&out, header(len(ranks)))
	if err != nil {
		t.Fatal(err)
	}
	for rank, events := range ranks {
		for _, e := range events {
			err = errors.Join(err, w.Append(rank, &e))
		}
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func load(t *testing.T, data []byte) (*Recording, error) {
	return Load(t.Context(), testkit.Files(t, "a.trace", string(data)), diag.Pos{})
}

func TestEventsComeBackFromAFile(t *testing.T) {
	testkit.Property(t, 50, func(t *rapid.T) {
		ranks := rapid.SliceOfN(rapid.SliceOf(rapid.Make[Event]()), 2, 4).Draw(t, "ranks")
		for _, events := range ranks {
			for i := range events {
				events[i].Kind, events[i].List = 1+events[i].Kind%(kinds-1), append([]int64(nil), events[i].List...)
			}
		}
		r, err := NewReader(bytes.NewReader(file(t, ranks...)))
		for err == nil {
			var e Event
			var rank int
			if rank, err = r.Next(&e); err == nil {
				if !reflect.DeepEqual(e, ranks[rank][0]) {
					t.Fatalf("got %+v, want %+v", e, ranks[rank][0])
				}
				ranks[rank] = ranks[rank][1:]
			}
		}
		if left := len(slices.Concat(ranks...)); err != io.EOF || left > 0 || !reflect.DeepEqual(&r.Header, header(len(ranks))) {
			t.Fatalf("%v, with %d events left and the header %+v", err, left, r.Header)
		}
	})
}

func TestAnyDamageIsRefused(t *testing.T) {
	whole := file(t, []Event{{Kind: Send, Peer: 1, Bytes: 8}}, []Event{{Kind: Receive, Compute: time.Second}})
	if _, err := load(t, whole); err != nil {
		t.Fatal(err)
	}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 0x10
		for what, data := range map[string][]byte{"flipped": flipped, "cut": whole[:i], "inserted": slices.Insert(slices.Clone(whole), i+1, 'E')} {
			if _, err := load(t, data); !errors.Is(err, diag.ErrInput) {
				t.Errorf("byte %d %s: got %v", i, what, err)
			}
		}
	}
	whole[len(magic)]++
	_, err := load(t, whole)
	testkit.ErrorHas(t, err, "versions 1 to 2 of traces, not 3", "later release")
}

func TestInvalidEventsAreRefused(t *testing.T) {
	for want, events := range map[string][]Event{
		"is for rank 2, of 2":          {{Kind: Send, Peer: 2}},
		"is for rank -1":               {{Kind: Send, Peer: Any}},
		"has no known site":            {{Kind: Local, Site: 1}},
		"impossible time":              {{Kind: Local, Compute: -1}},
		"impossible size":              {{Kind: Send, Bytes: -1}},
		"communicator 1, which":        {{Kind: Send, Comm: 1}},
		"alltoallv with 1 parts":       {{Kind: Collective, Op: collective.Alltoallv, List: []int64{1}}},
		"request 3, which is not open": {{Kind: Wait, List: []int64{3}}},
		"request 2, which is not open": {{Kind: Send, Request: 1}, {Kind: Test, List: []int64{1}}, {Kind: Test, List: []int64{2}}},
		"event 2 of rank 0 opens":      {{Kind: Send, Request: 1}, {Kind: Send, Request: 1}},
	} {
		_, err := load(t, file(t, events, nil))
		testkit.ErrorHas(t, err, "a.trace: the trace is damaged", want)
	}
}

func TestACursorHasHindsight(t *testing.T) {
	r, err := load(t, file(t, []Event{
		{Kind: Receive, Peer: Any, Tag: Any, Request: 1}, {Kind: Receive, Peer: Any, Request: 2}, {Kind: Matched, Request: 1, Peer: 1, Tag: 7},
		{Kind: Cancelled, Request: 2}, {Kind: Wait, List: []int64{1, 2}}, {Kind: Receive, Peer: Any, Request: 1},
	}, nil))
	if err != nil {
		t.Fatal(err)
	}
	var got []Event
	for c, e := r.Read(0), (Event{}); len(got) < 6; got = append(got, e) {
		if more, err := c.Next(&e); !more {
			t.Fatal(err)
		}
	}
	if got[0].Peer != 1 || got[0].Tag != 7 || got[1].Kind != Local || got[5].Kind != Receive || got[5].Peer != Any {
		t.Errorf("got %+v", got)
	}
}

// The figures are those that the release reports. It recorded internal/cli/tracer/testdata/counts.c under MPICH.
func TestATraceOfRelease13e472eOpensWhole(t *testing.T) {
	r, err := Load(t.Context(), "testdata/release-13e472e.trace", diag.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := r.Summary()
	if err != nil || s.Ranks != 4 || s.Calls != 242 || s.Communicators != 5 || s.Messages != 61 || s.Bytes != 1984 || s.Library != "MPICH Version: 4.0.2" {
		t.Errorf("got %+v and %v", s, err)
	}
	testkit.Near(t, s.Compute, 1026.015e-6, 1e-9, "the computing")
	testkit.Near(t, s.Polling, 611.985e-6, 1e-9, "the polling")
	testkit.Near(t, s.OtherThreads, 293.607e-6, 1e-9, "the other threads' time")
	if text, _ := json.Marshal(s); !s.LacksBlocked || bytes.Contains(text, []byte("mpirun")) {
		t.Errorf("it does not say that it lacks blocked time, or it shows its command line: %s", text)
	}
}
