package otf2

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// head is as otf2-print has it for Score-P: three ranks, of which the first has a second thread, and ticks of 1 us.
const head = `
=== OTF2-PRINT ===

Content of OTF2 anchor file:
Creator                        Score-P 8.4
Property name                  OTF2::MPI_COMMUNICATION_COMPLETE
Property value                 true

=== Global Definitions =========================================================

Definition                            ID  Attributes
--------------------------------------------------------------------------------
CLOCK_PROPERTIES                          Ticks per Seconds: 1000000, Global Offset: 0, Length: 900, Date: UNDEFINED
LOCATION  0  Name: "Master thread" <1>, Type: CPU_THREAD, # Events: 4, Group: "MPI Rank 0" <0>
LOCATION  1  Name: "Master thread" <1>, Type: CPU_THREAD, # Events: 4, Group: "MPI Rank 1" <1>
LOCATION  2  Name: "Master thread" <1>, Type: CPU_THREAD, # Events: 4, Group: "MPI Rank 2" <2>
LOCATION  4294967296  Name: "OMP thread 1" <2>, Type: CPU_THREAD, # Events: 0, Group: "MPI Rank 0" <0>
GROUP  0  Name: "" <0>, Type: COMM_LOCATIONS, Paradigm: "MPI" <4>, Flags: NONE, 3 Members: "Master thread" <0>, "Master thread" <1>, "Master thread" <2>
GROUP  1  Name: "" <0>, Type: COMM_LOCATIONS, Paradigm: "OpenMP" <3>, Flags: NONE, 1 Member: "OMP thread 1" <4294967296>
GROUP  2  Name: "" <0>, Type: COMM_GROUP, Paradigm: "MPI" <4>, Flags: NONE, 3 Members: 0 ("Master thread" <0>), 1 ("Master thread" <1>), 2 ("Master thread" <2>)
GROUP  3  Name: "" <0>, Type: COMM_GROUP, Paradigm: "MPI" <4>, Flags: NONE, 2 Members: 2 ("Master thread" <2>), 0 ("Master thread" <0>)
GROUP  4  Name: "" <0>, Type: COMM_SELF, Paradigm: "MPI" <4>, Flags: NONE, 0 Members
GROUP  5  Name: "" <0>, Type: COMM_GROUP, Paradigm: "MPI" <4>, Flags: NONE, 1 Member: 1 ("Master thread" <1>)
COMM  0  Name: "MPI_COMM_WORLD" <3>, Group: "" <2>, Parent: UNDEFINED, Flags: NONE
COMM  1  Name: "odd, Tag: "name"" <4>, Group: "" <3>, Parent: "MPI_COMM_WORLD" <0>, Flags: NONE
COMM  2  Name: "MPI_COMM_SELF" <5>, Group: "" <4>, Parent: UNDEFINED, Flags: NONE
INTER_COMM  3  name: "" <0>, Group A: "" <3>, Group B: "" <5>, Common Communicator: "MPI_COMM_WORLD" <0>, Flags: NONE
`

const (
	world = `Communicator: "MPI_COMM_WORLD" <0>`
	pair  = `Communicator: "odd, Tag: "name"" <1>`
)

// printed spells a trace. A step is "LOCATION FROM TO REGION", and then the events inside, each after a "|". A step
// with a FROM or a TO of "-" only leaves or only enters. Each rank leaves MPI_Init at 10, and enters MPI_Finalize at 900.
func printed(steps ...string) string {
	regions, events, numbers := "", "", map[string]int{}
	all := append([]string{"0 0 10 MPI_Init", "1 0 10 MPI_Init", "2 0 10 MPI_Init"}, steps...)
	for _, step := range append(all, "0 900 901 MPI_Finalize", "1 900 901 MPI_Finalize", "2 900 901 MPI_Finalize") {
		parts := strings.Split(step, "|")
		words := strings.SplitN(parts[0], " ", 4)
		at, from, to, name := words[0], words[1], words[2], words[3]
		if numbers[name] == 0 {
			numbers[name] = len(numbers) + 1
			paradigm := map[bool]string{true: `"MPI" <4>`, false: "COMPILER"}[strings.HasPrefix(name, "MPI_")]
			regions += fmt.Sprintf("REGION  %d  Name: %q <9> (Aka. %[2]q <9>), Descr.: \"\" <0>, Role: FUNCTION, Paradigm: %s, Flags: NONE\n", numbers[name], name, paradigm)
		}
		if from != "-" {
			events += fmt.Sprintf("ENTER  %s  %s  Region: %q <%d>\n", at, from, name, numbers[name])
		}
		for _, inside := range parts[1:] {
			kind, fields, _ := strings.Cut(inside, " ")
			events += fmt.Sprintf("%s  %s  %s  %s\n    ADDITIONAL ATTRIBUTES: (\"x\" <2>; UINT64; 1)\n", kind, at, from, fields)
		}
		if to != "-" {
			events += fmt.Sprintf("LEAVE  %s  %s  Region: %q <%d>\n", at, to, name, numbers[name])
		}
	}
	return head + regions + "=== Events ===\nEvent  Location  Timestamp  Attributes\n-----\n" + events
}

func asEZTrace(text string) string {
	return strings.NewReplacer("Score-P 8.4", "", "MPI_Finalize", endOfEZTrace).Replace(text)
}

func parse(t *testing.T, text string) (*mpitrace.Recording, error) {
	d, err := readDraft(t.Context(), strings.NewReader(text), diag.Pos{File: "traces.otf2"})
	if err != nil {
		return nil, err
	}
	return d.convert(t.Context())
}

func mustParse(t *testing.T, text string) *mpitrace.Recording {
	t.Helper()
	r, err := parse(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// eventsOf leaves out sites, and MPI_Finalize.
func eventsOf(t *testing.T, r *mpitrace.Recording, rank int) (all []mpitrace.Event) {
	err := r.Each(rank, func(e *mpitrace.Event) {
		kept := *e
		kept.Site, kept.List = 0, append([]int64(nil), e.List...)
		all = append(all, kept)
	})
	if err != nil {
		t.Fatal(err)
	}
	return all[:len(all)-1]
}

func expect(t *testing.T, r *mpitrace.Recording, rank int, want ...mpitrace.Event) {
	t.Helper()
	if got := eventsOf(t, r, rank); !reflect.DeepEqual(got, want) {
		t.Errorf("rank %d has\n%+v, want\n%+v", rank, got, want)
	}
}

func warningsOf(r *mpitrace.Recording) error {
	var warnings diag.Warnings
	r.Tally.Warn(r.Header, &warnings)
	return errors.New(strings.Join(warnings.Texts, "\n"))
}

const us = time.Microsecond

var messages = printed(
	"0 11 - solve(int, char)",
	"0 20 21 MPI_Irecv|MPI_IRECV_REQUEST Request: 71",
	"0 21 25 MPI_Comm_rank",
	"0 30 31 MPI_Irecv|MPI_IRECV_REQUEST Request: 72",
	"0 31 32 MPI_Test|MPI_REQUEST_TEST Request: 71",
	"0 32 33 MPI_Test|MPI_REQUEST_TEST Request: 71",
	`2 40 41 MPI_Issend|MPI_ISEND Receiver: 1 ("Master thread" <0>), `+pair+", Tag: 5, Length: 800, Request: 1",
	"2 41 42 MPI_Request_free|MPI_ISEND_COMPLETE Request: 1",
	`0 35 50 MPI_Waitall|MPI_IRECV Sender: 0 ("Master thread" <2>), `+pair+", Tag: 5, Length: 800, Request: 71|MPI_REQUEST_CANCELLED Request: 72",
	"0 - 51 solve(int, char)",
	"1 15 - TRACE BUFFER FLUSH|BUFFER_FLUSH Stop Time: 55",
	"1 - 55 TRACE BUFFER FLUSH",
	`1 60 70 MPI_Sendrecv|MPI_SEND Receiver: 0 ("Master thread" <2>), Communicator: "" <3>, Tag: 1, Length: 8|MPI_RECV Sender: 0 ("Master thread" <1>), Communicator: "MPI_COMM_SELF" <2>, Tag: 2, Length: 4`,
	`2 60 70 MPI_Recv|MPI_RECV Sender: 0 ("Master thread" <1>), Communicator: "" <3>, Tag: 1, Length: 8`,
	`1 70 71 MPI_Bsend|MPI_SEND Receiver: 0 ("Master thread" <1>), Communicator: "MPI_COMM_SELF" <2>, Tag: 2, Length: 4`,
	"4294967296 80 87 MPI_Win_fence",
)

func TestMessages(t *testing.T) {
	r := mustParse(t, messages)
	if want := [][]int32{{}, {2, 0}, {2, 0, 1}, {1}}; !reflect.DeepEqual(r.Comms, want) {
		t.Errorf("the communicators are %v", r.Comms)
	}
	expect(t, r, 0,
		mpitrace.Event{Kind: mpitrace.Receive, Compute: 10 * us, Comm: 1, Peer: 2, Tag: 5, Request: 1},
		mpitrace.Event{Kind: mpitrace.Local, Compute: 9 * us},
		mpitrace.Event{Kind: mpitrace.Local},
		mpitrace.Event{Kind: mpitrace.Wait, Compute: 2 * us, List: []int64{1}},
		mpitrace.Event{Kind: mpitrace.Unmodelled, Compute: 30 * us, Took: 7 * us})
	expect(t, r, 1,
		mpitrace.Event{Kind: mpitrace.Send, Compute: 10 * us, Comm: 2, Peer: 2, Tag: 1, Bytes: 8, Request: 1},
		mpitrace.Event{Kind: mpitrace.Receive, Continues: true, Comm: 3, Peer: 1, Tag: 2, Request: 2},
		mpitrace.Event{Kind: mpitrace.Wait, Continues: true, List: []int64{1, 2}},
		mpitrace.Event{Kind: mpitrace.BufferedSend, Comm: 3, Peer: 1, Tag: 2, Bytes: 4})
	expect(t, r, 2,
		mpitrace.Event{Kind: mpitrace.SyncSend, Compute: 30 * us, Comm: 1, Tag: 5, Bytes: 800, Request: 1},
		mpitrace.Event{Kind: mpitrace.Release, Request: 1},
		mpitrace.Event{Kind: mpitrace.Receive, Compute: 18 * us, Comm: 2, Peer: 1, Tag: 1})
	if !r.Wildcards || mustParse(t, sourceless).Wildcards {
		t.Error("only known sources may hide wildcards")
	}
	if got := r.Sites[0].String(); got != "MPI_Irecv at solve(int, char)" {
		t.Errorf("the first site is %s", got)
	}
	testkit.ErrorHas(t, warningsOf(r), "wall time", "MPI_Win_fence (1 call, 7 us)", "several threads call MPI in 1 rank")
}

// among has each rank report a collective of the world, whose root is 1, with its totals sent and received.
func among(operation string, totals [6]int) string {
	var steps []string
	for rank := range 3 {
		steps = append(steps, fmt.Sprintf("%d 10 20 MPI_Call|MPI_COLLECTIVE_BEGIN|MPI_COLLECTIVE_END Operation: %s, %s, Root: 1 (\"Master thread\" <1>), Sent: %d, Received: %d",
			rank, operation, world, totals[2*rank], totals[2*rank+1]))
	}
	return printed(steps...)
}

func TestEachWritersTotalsGiveTheSameCall(t *testing.T) {
	for _, c := range []struct {
		operation string
		// The totals are Score-P's, Score-P's in place, and EZTrace's.
		totals [][6]int
		bytes  int64
		parts  []int64
	}{
		{"BCAST", [][6]int{{0, 7, 21, 7, 0, 7}, {0, 7, 14, 0, 0, 7}, {7, 7, 7, 7, 7, 7}}, 7, nil},
		{"REDUCE", [][6]int{{7, 0, 7, 21, 7, 0}, {7, 0, 0, 14, 7, 0}, {7, 7, 7, 7, 7, 7}}, 7, nil},
		{"GATHER", [][6]int{{7, 0, 7, 21, 7, 0}, {7, 0, 0, 14, 7, 0}, {7, 0, 0, 7, 7, 0}}, 7, nil},
		{"SCATTER", [][6]int{{0, 7, 21, 7, 0, 7}, {0, 7, 14, 0, 0, 7}, {0, 7, 7, 0, 0, 7}}, 7, nil},
		{"ALLREDUCE", [][6]int{{21, 21, 21, 21, 21, 21}, {14, 14, 14, 14, 14, 14}, {7, 7, 7, 7, 7, 7}}, 7, nil},
		{"ALLGATHER", [][6]int{{21, 21, 21, 21, 21, 21}, {14, 14, 14, 14, 14, 14}, {0, 7, 0, 7, 0, 7}}, 7, nil},
		{"SCAN", [][6]int{{21, 7, 14, 14, 7, 21}, {14, 0, 7, 7, 0, 14}, {7, 7, 7, 7, 7, 7}}, 7, nil},
		{"GATHERV", [][6]int{{1, 0, 2, 7, 4, 0}}, 2, nil},
		{"SCATTERV", [][6]int{{0, 1, 7, 2, 0, 4}}, 0, []int64{1, 2, 4}},
		{"ALLGATHERV", [][6]int{{3, 7, 6, 7, 12, 7}, {2, 6, 4, 5, 8, 3}, {1, 7, 2, 7, 4, 7}}, 0, []int64{1, 2, 4}},
		{"REDUCE_SCATTER", [][6]int{{7, 3, 7, 6, 7, 12}, {6, 2, 5, 4, 3, 8}}, 0, []int64{1, 2, 4}},
	} {
		for i, totals := range c.totals {
			text := among(c.operation, totals)
			if i == 2 {
				text = asEZTrace(text)
			}
			r, op := mustParse(t, text), operations[c.operation]
			want := collective.Call{Op: op, Bytes: c.bytes, Parts: c.parts}
			if op.HasRoot() {
				want.Root = 1
			}
			if got := eventsOf(t, r, 1)[0].Call(); !reflect.DeepEqual(got, want) || strings.Contains(warningsOf(r).Error(), "totals") {
				t.Errorf("%s of %v: got %v, want %v; %v", c.operation, totals, got, want, warningsOf(r))
			}
		}
	}
}

func TestSizesInDoubtAreWarnedOf(t *testing.T) {
	r := mustParse(t, among("ALLTOALLV", [6]int{10, 0, 100, 30, 10, 90}))
	expect(t, r, 1, mpitrace.Event{Kind: mpitrace.Collective, Op: collective.Alltoallv, List: []int64{0, 25, 75}})
	testkit.ErrorHas(t, warningsOf(r), "only each rank's totals for MPI_Call")

	r = mustParse(t, among("ALLREDUCE", [6]int{24, 24, 24, 24, 24, 24}))
	expect(t, r, 1, mpitrace.Event{Kind: mpitrace.Collective, Op: collective.Allreduce, Bytes: 8})
	testkit.ErrorHas(t, warningsOf(r), "MPI_IN_PLACE")
}

var overlapping = func() string {
	var steps []string
	for _, rank := range []string{"0", "2"} {
		steps = append(steps,
			rank+" 10 11 MPI_Comm_split|MPI_COLLECTIVE_END Operation: CREATE_HANDLE, "+pair+", Root: NONE, Sent: 0, Received: 0",
			rank+" 11 12 MPI_Ibcast|NON_BLOCKING_COLLECTIVE_REQUEST Request: 9",
			rank+" 12 13 MPI_Barrier|MPI_COLLECTIVE_END Operation: BARRIER, "+pair+", Root: NONE, Sent: 0, Received: 0",
			rank+" 20 21 MPI_Wait|NON_BLOCKING_COLLECTIVE_COMPLETE Operation: BCAST, "+pair+`, Root: 1 ("Master thread" <0>), Sent: 0, Received: 64, Request: 9`)
	}
	return printed(steps...)
}()

func TestAnImmediateCollectiveBeginsWhereItIsCalled(t *testing.T) {
	expect(t, mustParse(t, overlapping), 2,
		mpitrace.Event{Kind: mpitrace.Setup, Op: collective.Allgather, Comm: 1, Bytes: 8},
		mpitrace.Event{Kind: mpitrace.Collective, Op: collective.Bcast, Comm: 1, Peer: 1, Bytes: 64, Request: 1},
		mpitrace.Event{Kind: mpitrace.Collective, Op: collective.Barrier, Comm: 1},
		mpitrace.Event{Kind: mpitrace.Wait, Compute: 7 * us, List: []int64{1}})
}

var sourceless = asEZTrace(printed(
	"0 10 11 MPI_Irecv|MPI_IRECV_REQUEST Request: 140000",
	"0 11 12 MPI_Ibarrier|MPI_COLLECTIVE_BEGIN",
	`0 12 13 MPI_Isend|MPI_ISEND Receiver: 1 ("P#1T#0" <1>), `+world+", Tag: 3, Length: 8, Request: 140008",
	"0 13 14 MPI_Wait",
	"0 14 15 MPI_Wait",
	"0 15 16 MPI_Waitall",
	`1 10 11 MPI_Recv|MPI_RECV Sender: 0 ("P#0T#0" <0>), `+world+", Tag: 3, Length: 8",
	`2 10 11 MPI_Send|MPI_SEND Receiver: 1 ("P#0T#0" <0>), `+pair+", Tag: 4, Length: 16",
))

func TestWhatEZTraceOmitsIsFilledInWithAWarning(t *testing.T) {
	r := mustParse(t, sourceless)
	expect(t, r, 0,
		mpitrace.Event{Kind: mpitrace.Receive, Peer: mpitrace.Any, Tag: poolTag, Request: 1},
		mpitrace.Event{Kind: mpitrace.Unmodelled, Took: us},
		mpitrace.Event{Kind: mpitrace.Send, Peer: 1, Tag: 3, Bytes: 8, Request: 2},
		mpitrace.Event{Kind: mpitrace.Wait, List: []int64{1}},
		mpitrace.Event{Kind: mpitrace.Local},
		mpitrace.Event{Kind: mpitrace.Wait, List: []int64{2}})
	expect(t, r, 2, mpitrace.Event{Kind: mpitrace.Send, Tag: poolTag, Bytes: 16})
	testkit.ErrorHas(t, warningsOf(r), "no source for 1 immediate receive", "which wait ended 2 requests", "MPI_Ibarrier", "MPI_Exscan")
}

func TestRefusals(t *testing.T) {
	barrier := among("BARRIER", [6]int{})
	changed := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	for want, text := range map[string]string{
		"lists no events":                     head,
		"no MPI communication":                printed("0 20 30 solve"),
		"does not define its clock":           changed(messages, "CLOCK_PROPERTIES", "OTHER"),
		"gives no size for any":               changed(among("ALLREDUCE", [6]int{}), "Score-P 8.4", "Another"),
		"only 2 of 3 ranks recorded":          paused(changed(barrier, "MPI_COLLECTIVE_END", "OTHER"), "MEASUREMENT_ON_OFF  0  950  Mode: OFF"),
		"recording was off":                   changed(messages, "true", "false"),
		"location 0 has 6 of its 400 events":  changed(printed("0 20 30 solve"), "Events: 4", "Events: 400"),
		"rank 2 stops inside MPI_Finalize":    messages[:strings.LastIndex(messages, "LEAVE")],
		"rank 2 stops before MPI_Finalize":    messages[:strings.LastIndex(messages, "ENTER")],
		"cannot understand line":              changed(messages, "Length: 800", "Length: many"),
		"impossible size":                     changed(messages, "Length: 800", "Length: 18446744073709551615"),
		"names rank 2, in a communicator of":  changed(messages, "Receiver: 1", "Receiver: 2"),
		"that the trace does not define":      changed(messages, "COMM  1 ", "COMM  8 "),
		"that the trace has no send for":      changed(messages, "Tag: 5", "Tag: 6"),
		"only 2 of 3 ranks call the barrier":  changed(barrier, "MPI_COLLECTIVE_END", "OTHER"),
		"calls barrier where others call":     changed(barrier, "BARRIER", "SCAN"),
		"limit of 1 PiB":                      changed(barrier, "Sent: 0", "Sent: 2000000000000000"),
		"SCOREP_ENABLE_UNWINDING":             changed(messages, "ENTER", "CALLING_CONTEXT_ENTER"),
		"no size for MPI_Sendrecv":            asEZTrace(printed("1 20 30 MPI_Sendrecv")),
		"which requests an MPI_Testall ended": strings.ReplaceAll(sourceless, "MPI_Waitall", "MPI_Testall"),
		"2 immediate receives of rank 0":      changed(sourceless, "MPI_COLLECTIVE_BEGIN  0  11  ", "MPI_IRECV_REQUEST  0  11  Request: 1"),
	} {
		_, err := parse(t, text)
		testkit.ErrorHas(t, err, "traces.otf2", want)
	}
}

func TestALongLineIsRefused(t *testing.T) {
	_, err := readDraft(t.Context(), io.MultiReader(strings.NewReader(head), strings.NewReader(strings.Repeat("x", longestLine))), diag.Pos{})
	testkit.ErrorHas(t, err, "64 MiB")
}

// paused marks a trace as Score-P does if its recording was ever off, and adds a last event.
func paused(text, event string) string {
	return strings.Replace(text, "true", "false", 1) + event + "\n"
}

// Each step receives what the step before sent, so the first receive and the last send have lost their other ends.
func TestMessagesAcrossAPauseAreLeftOut(t *testing.T) {
	const message = ` ("Master thread" <0>), ` + world + ", Tag: 3, Length: 8"
	r := mustParse(t, paused(printed(
		"0 12 - main|MEASUREMENT_ON_OFF Mode: OFF",
		"0 100 - loop|MEASUREMENT_ON_OFF Mode: ON",
		"1 101 102 MPI_Recv|MPI_RECV Sender: 0"+message,
		"0 105 106 MPI_Send|MPI_SEND Receiver: 1"+message,
		"1 111 112 MPI_Recv|MPI_RECV Sender: 0"+message,
		"1 112 113 MPI_Irecv|MPI_IRECV_REQUEST Request: 4",
		"0 115 116 MPI_Send|MPI_SEND Receiver: 1"+message,
	), ""))
	expect(t, r, 0,
		mpitrace.Event{Kind: mpitrace.Send, Compute: 7 * us, Peer: 1, Tag: 3, Bytes: 8},
		mpitrace.Event{Kind: mpitrace.Local, Compute: 9 * us, Peer: 1, Tag: 3, Bytes: 8})
	expect(t, r, 1,
		mpitrace.Event{Kind: mpitrace.Local, Compute: 91 * us},
		mpitrace.Event{Kind: mpitrace.Receive, Compute: 9 * us, Tag: 3},
		mpitrace.Event{Kind: mpitrace.Local})
	testkit.ErrorHas(t, warningsOf(r), "recording was off for a part", "leaves out 2 messages")
}

func TestAnAlltoallvInPlaceUnderEZTraceHasItsSize(t *testing.T) {
	r := mustParse(t, asEZTrace(among("ALLTOALLV", [6]int{0, 24, 0, 24, 0, 24})))
	expect(t, r, 1, mpitrace.Event{Kind: mpitrace.Collective, Op: collective.Alltoallv, List: []int64{8, 8, 8}})
}

func TestNoFolderOrCommandLineIsKept(t *testing.T) {
	text := strings.ReplaceAll(messages, "solve(int, char)", "operator/(lambda at /home/ada/app/a.cpp:7)")
	r := mustParse(t, strings.Replace(text, "Score-P 8.4", "/home/ada/bin/convert 1.2 --password secret", 1))
	if r.Library != "convert 1.2" || r.Sites[0].Place != "operator/(lambda at a.cpp:7)" {
		t.Errorf("got %q and %q", r.Library, r.Sites[0].Place)
	}
}
