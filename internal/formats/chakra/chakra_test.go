package chakra

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	. "github.com/cutthrough-sim/cutthrough/internal/testkit/gputraces"
)

// read takes the names and the contents of a folder's files in turn.
func read(t *testing.T, files ...string) (*gputrace.Trace, []string, error) {
	warnings := new(diag.Warnings)
	trace, err := Read(t.Context(), filepath.Dir(testkit.Files(t, files...)), "", diag.Pos{}, warnings)
	return trace, warnings.Texts, err
}

func mustRead(t *testing.T, files ...string) *gputrace.Trace {
	t.Helper()
	trace, _, err := read(t, files...)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func ranks(contents ...string) (files []string) {
	for rank, content := range contents {
		files = append(files, fmt.Sprintf("t.%d.et", rank), content)
	}
	return files
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Write([]byte(text))
	w.Close()
	return out.String()
}

func TestAnAttributeMayHaveAnyType(t *testing.T) {
	for _, size := range []any{4096, uint64(4096), int32(4096), uint32(4096), 4096.0, "4096"} {
		file := Chakra(Node{Type: Collective, Attributes: []any{"comm_type", AllGather, "comm_size", size, "pg_name", 0, "is_cpu_op", false}})
		if calls := mustRead(t, "t.0.et", file, "t.1.et.gz", zipped(file)).Calls; len(calls) != 1 || calls[0].Size != 4096 || calls[0].Op != gputrace.AllGather {
			t.Errorf("a %T gives %+v", size, calls)
		}
	}
}

func TestOnlyAGeneratedTraceObeysItsControlDependencies(t *testing.T) {
	nodes := []Node{{ID: 0, Type: Compute, Microseconds: 5, Data: []uint64{9}, Control: []uint64{4, 77}}, Kernel(4, 1), Kernel(9, 1)}
	for schema, want := range map[string][]int32{"": {2, 1}, "1.0.2-chakra.0.0.4": {2}} {
		if got := mustRead(t, ranks(ChakraOf("", schema, nodes...))...).Ranks[0].Nodes[0].After; !slices.Equal(got, want) {
			t.Errorf("schema %q: node 0 waits for %v, want %v", schema, got, want)
		}
	}
}

func TestARecordedCollectiveWaitsForTheKernelBeforeIt(t *testing.T) {
	nodes := []Node{Kernel(1, 5), Kernel(2, 5), Call(3, AllReduce, 8), Kernel(4, 5)}
	for schema, want := range map[string][]int32{"": nil, "1.0.1": {1}} {
		if got := mustRead(t, ranks(ChakraOf("", schema, nodes...))...).Ranks[0].Nodes[2].After; !slices.Equal(got, want) {
			t.Errorf("schema %q: the collective waits for %v, want %v", schema, got, want)
		}
	}
}

func TestGroupsComeFromTheFileOrFromTheMetadata(t *testing.T) {
	call := Call(1, AllReduce, 8).With("pg_name", "3")
	listing := Node{ID: 2, Type: Metadata, Name: "## process_group:init ##",
		Inputs: `['[{"pg_name": "0", "ranks": [], "group_size": 8}, {"pg_name": "3", "ranks": [0, 4], "group_size": 2}]']`}
	for _, files := range [][]string{append(ranks(Chakra(call, listing)), "t.json", `{"traceEvents": []}`), append(ranks(Chakra(call)), "t.json", `{"3": [0, 4], "4": [7]}`)} {
		if trace := mustRead(t, files...); trace.WorldSize != 8 || !slices.Equal(trace.Calls[0].Group.Ranks, []int32{0, 4}) {
			t.Errorf("%d ranks, and a group of %v", trace.WorldSize, trace.Calls[0].Group.Ranks)
		}
	}
}

func TestSendsMatchByTagAndThenByOrder(t *testing.T) {
	trace := mustRead(t, ranks(
		Chakra(SendTo(1, 1, 10).With("comm_tag", 7), SendTo(2, 1, 20), SendTo(3, 1, 30)),
		Chakra(ReceiveFrom(1, 0, 20), ReceiveFrom(2, 0, 30), ReceiveFrom(3, 0, 10).With("comm_tag", 7)))...)
	for i, want := range []int32{1, 2, 0} {
		if got := trace.Ranks[1].Nodes[i].Call; got != want {
			t.Errorf("receive %d joins call %d, want %d", i, got, want)
		}
	}
}

func TestSendsThatWouldDeadlockAreBuffered(t *testing.T) {
	trace, warnings, err := read(t, ranks(Chakra(SendTo(1, 1, 8), ReceiveFrom(2, 1, 8, 1)), Chakra(SendTo(1, 0, 8), ReceiveFrom(2, 0, 8, 1)))...)
	if err != nil || len(trace.Calls) != 2 || len(warnings) != 1 || !strings.Contains(warnings[0], "buffered") {
		t.Errorf("got %v, with warnings %q", err, warnings)
	}
}

func TestBadTracesAreNamed(t *testing.T) {
	reduce := Chakra(Call(1, AllReduce, 8))
	inGroup := func(id uint64, name string, after ...uint64) Node {
		return Call(id, AllReduce, 8, after...).With("pg_name", name)
	}
	for want, files := range map[string][]string{
		"rank 1 is missing: the program has 3":                   {"t.0.et", reduce, "t.2.et", reduce},
		"rank 0 is missing":                                      {"t.1.et", reduce},
		"rank 2 is missing: the program has 4":                   append(ranks(reduce, reduce), "t.json", `{"1": [0, 1, 2, 3]}`),
		"are both of rank 0":                                     {"t.0.et", reduce, "t.0.et.gz", zipped(reduce)},
		"two traces":                                             {"a.0.et", reduce, "b.1.et", reduce},
		"t.0.et: the dependencies form a cycle":                  ranks(Chakra(Kernel(1, 5, 2), Kernel(2, 5, 1))),
		"deadlock in a cycle":                                    append(ranks(Chakra(inGroup(1, "1"), inGroup(2, "2", 1)), Chakra(inGroup(1, "2"), inGroup(2, "1", 1))), "t.json", `{"1": [], "2": []}`),
		"node 1 of rank 1, node 2 of rank 0":                     ranks(Chakra(ReceiveFrom(1, 1, 8), SendTo(2, 1, 8, 1)), Chakra(ReceiveFrom(1, 0, 8), SendTo(2, 0, 8, 1))),
		"t.0.et: node 4 is unmatched: it sends to rank 1":        ranks(Chakra(SendTo(4, 1, 8)), Chakra(Kernel(1, 5))),
		"t.1.et: node 4 is unmatched: it receives from rank 0":   ranks(Chakra(Kernel(1, 5)), Chakra(ReceiveFrom(4, 0, 8))),
		"whose file is missing":                                  ranks(Chakra(SendTo(4, 1, 8))),
		"sends to its own rank":                                  ranks(Chakra(SendTo(4, 0, 8)), reduce),
		"sends to rank -3, which is missing":                     ranks(Chakra(SendTo(4, -3, 8)), reduce),
		"has the size 9, but its other end":                      ranks(Chakra(SendTo(1, 1, 8)), Chakra(ReceiveFrom(1, 0, 9))),
		"has no comm_dst":                                        ranks(Chakra(Node{Type: Send})),
		"has no comm_size":                                       ranks(Chakra(Node{Type: Collective}.With("comm_type", 0))),
		"unknown comm_type 10":                                   ranks(Chakra(Call(1, 10, 8))),
		"unknown type 8":                                         ranks(Chakra(Node{Type: 8})),
		"here node 1 is all-gather of size 8, but on rank 0":     ranks(reduce, Chakra(Call(1, AllGather, 8))),
		"here node 1 is all-reduce of size 9, but on rank 0":     ranks(reduce, Chakra(Call(1, AllReduce, 9))),
		"t.1.et: rank 1 never joins the all-reduce":              ranks(reduce, Chakra(Kernel(1, 5))),
		`group "5", whose ranks are listed nowhere`:              ranks(Chakra(inGroup(1, "5"))),
		"of which rank 0 is no member":                           append(ranks(Chakra(inGroup(1, "5"))), "t.json", `{"5": [1]}`),
		"t.json:2: cannot read the groups":                       append(ranks(reduce), "t.json", "{\n\"1\": [0,]}"),
		"lists a rank twice":                                     append(ranks(reduce), "t.json", `{"1": [0, 0]}`),
		`unknown version "9.0.0"`:                                ranks(ChakraOf("9.0.0", "", Kernel(1, 5))),
		`unknown version "2.0-chakra"`:                           ranks(ChakraOf("", "2.0-chakra", Kernel(1, 5))),
		"t.1.et: the file is truncated: it ends inside record 2": ranks(reduce, reduce[:len(reduce)-3]),
		"t.0.et.gz: the file is truncated":                       {"t.0.et.gz", zipped(reduce)[:30]},
		"t.0.et: the trace is empty: this file has no node":      ranks(""),
		"the trace is empty: no node has a duration":             ranks(Chakra(Kernel(1, 0), Call(2, AllReduce, 0))),
		"depends on node 3, which does not exist":                ranks(Chakra(Kernel(1, 5, 3))),
		"has the id of an earlier node":                          ranks(Chakra(Kernel(1, 5), Kernel(1, 5))),
		"negative or too large":                                  ranks(Chakra(Call(1, AllReduce, -8))),
	} {
		_, _, err := read(t, files...)
		testkit.ErrorHas(t, err, want, "\n")
	}
}

func TestAFileIsRecognisedByItsContent(t *testing.T) {
	if !IsFile("copy", []byte(Chakra(Kernel(1, 5)))) {
		t.Error("a trace is not recognised")
	}
	for _, text := range []string{"", "\n\n\n\n\n\n\n\n\n\n\n\n\ncutthrough: 1\n", "#\n!" + strings.Repeat("x", 200)} {
		if IsFile("model", []byte(text)) {
			t.Errorf("%q is taken for a trace", text)
		}
	}
}

func TestTheRealTrace(t *testing.T) {
	trace, err := Read(t.Context(), testkit.Shared(t, "data/gpu/chakra/real-ddp"), "", diag.Pos{}, new(diag.Warnings))
	if err != nil {
		t.Fatal(err)
	}
	s := trace.Summary()
	want := []gputrace.OpTally{{Op: "broadcast", Count: 2, Size: 212_904}, {Op: "all-reduce", Count: 5, Size: 102_228_128}}
	if nodes := s.Host.Count + s.Kernels.Count + s.Collectives.Count; nodes != 3664 || s.Ranks != 0 || !reflect.DeepEqual(s.Communicators[0].Calls, want) {
		t.Errorf("got %+v", s)
	}
	testkit.Near(t, s.Kernels.Seconds, 0.292828, 1e-9, "the kernels' time")
}
