package chakra

import (
	"math"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

// The types of node.
const (
	invalidNode = iota
	metadataNode
	loadNode
	storeNode
	computeNode
	sendNode
	receiveNode
	collectiveNode
)

// collectives is indexed by comm_type.
var collectives = []gputrace.Op{
	gputrace.AllReduce, gputrace.Reduce, gputrace.AllGather, gputrace.Gather, gputrace.Scatter, gputrace.Broadcast,
	gputrace.AllToAll, gputrace.ReduceScatter, gputrace.ReduceScatter, gputrace.Barrier,
}

// addNode adds the record that has just been read.
func (f *rankReader) addNode() (err error) {
	r := &f.record
	n := gputrace.Node{Name: r.name, ID: r.id, Seconds: float64(r.microseconds) / 1e6}
	if _, isTaken := f.index[r.id]; isTaken {
		return f.rank.At().Errorf("%s has the id of an earlier node", &n).Hint("give each node of a file an id of its own")
	}
	var lane string
	switch a := r.attributes; {
	case r.kind > collectiveNode:
		return f.rank.At().Errorf("%s has the unknown type %d", &n, r.kind).Hint("write the trace with an earlier release of Chakra, or use a later release of this program")
	case r.kind <= metadataNode:
		n.Kind, n.Seconds, lane = gputrace.Mark, 0, "metadata"
		if strings.Contains(r.name, groupsNode) {
			err = f.addGroups()
		}
	case a.number("is_cpu_op") != 0 && (r.kind < sendNode || f.isRecorded || !a.has("comm_size")):
		// In a recording, the host's call of a collective has the collective's type too. Only its kernel moves data.
		n.Kind, lane = gputrace.Host, a.lane("host", "thread ", "tid")
	case r.kind < sendNode:
		n.Kind, lane = gputrace.Kernel, a.lane("kernels", "stream ", "stream", "tid")
		n.Work, n.Size = a.number("num_ops"), a.integer("tensor_size")
	default:
		lane, err = a.lane("communication", "stream ", "stream", "tid"), f.addCommunication(&n)
	}
	if err != nil {
		return err
	}
	f.links = append(f.links, links{r.control, r.data, f.Intern(r.attributes.text("pg_name"))})
	f.index[r.id], err = f.Add(f.rank, n, lane)
	return err
}

func (f *rankReader) addCommunication(n *gputrace.Node) error {
	a := f.record.attributes
	lacks := func(attribute string) *diag.Error {
		return f.rank.At().Errorf("%s communicates, but has no %s", n, attribute).Hint("give it that attribute, or convert the trace again with a later release of Chakra")
	}
	n.Size = a.integer("comm_size")
	if f.record.kind == collectiveNode {
		kind := a.integer("comm_type")
		if !a.has("comm_type") {
			return lacks("comm_type")
		} else if kind < 0 || kind >= int64(len(collectives)) {
			return f.rank.At().Errorf("%s has the unknown comm_type %d", n, kind).Hint("give it a number from 0 to %d", len(collectives)-1)
		}
		n.Kind, n.Op = gputrace.Collective, collectives[kind]
	} else {
		peer := "comm_dst"
		if n.Kind = gputrace.Send; f.record.kind == receiveNode {
			n.Kind, peer = gputrace.Receive, "comm_src"
		}
		if !a.has(peer) {
			return lacks(peer + ", so it is unmatched").Hint("PyTorch's converter leaves out the peers of a pipeline: run the profiler's own traces of all ranks instead")
		}
		n.Peer, n.Tag = int32(min(max(a.integer(peer), math.MinInt32), math.MaxInt32)), a.integer("comm_tag")
	}
	if !a.has("comm_size") && n.Op != gputrace.Barrier {
		return lacks("comm_size")
	}
	return nil
}

func (a attributes) has(name string) bool {
	_, has := a[name]
	return has
}

// number is 0 for an attribute that is absent, and NaN for a text that is no number.
func (a attributes) number(name string) float64 {
	v := a[name]
	if !v.isText {
		return v.number
	}
	number, err := strconv.ParseFloat(v.text, 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

// integer is -1 for a value that no integer can hold.
func (a attributes) integer(name string) int64 {
	if number := a.number(name); math.Abs(number) < 1<<62 {
		return int64(number)
	}
	return -1
}

func (a attributes) text(name string) string {
	if v, has := a[name]; has && !v.isText {
		return strconv.FormatFloat(v.number, 'f', -1, 64)
	}
	return a[name].text
}

// lane names a stream or a thread by the first of some attributes that the node has.
func (a attributes) lane(otherwise, prefix string, names ...string) string {
	for _, name := range names {
		if a.has(name) {
			return prefix + a.text(name)
		}
	}
	return otherwise
}
