package chakra

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"regexp"

	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

// A rankReader reads one file.
type rankReader struct {
	*reader
	rank   *gputrace.Rank
	file   *bufio.Reader
	buffer bytes.Buffer
	// count is the number of the record that is being read, from 1.
	count  int
	record record
	// isRecorded is set for a trace that was converted from PyTorch's.
	isRecorded bool
	// own holds the groups that the file lists for itself.
	own map[string][]int32
	// index finds a node by its id, and links holds each node's references until all ids and groups are known.
	index map[uint64]int32
	links []links
}

type links struct {
	control, data []uint64
	group         string
}

func (r *reader) readRank(ctx context.Context, rank *gputrace.Rank) error {
	file, err := fileio.Open(ctx, rank.File)
	if err != nil {
		return fileio.CannotRead(rank.File, rank.At(), err)
	}
	defer file.Close()
	r.Ranks = append(r.Ranks, rank)
	f := &rankReader{
		reader: r, rank: rank, file: bufio.NewReader(file),
		record: record{attributes: attributes{}}, own: map[string][]int32{}, index: map[uint64]int32{},
	}
	for ctx.Err() == nil {
		switch message, err := f.next(); {
		case err == io.EOF && len(rank.Nodes) == 0:
			return rank.At().Errorf("the trace is empty: this file has no node").Hint("copy the file again, or check the program that wrote it")
		case err == io.EOF:
			return f.resolve()
		case err != nil:
			return err
		default:
			if err := f.add(message); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// next returns a record, which is valid until the next call, or io.EOF after the last.
func (f *rankReader) next() ([]byte, error) {
	f.count++
	f.buffer.Reset()
	length, err := binary.ReadUvarint(f.file)
	switch {
	case err == io.EOF:
		return nil, err
	case err == nil && length > gputrace.LargestRecord:
		return nil, f.damaged(errors.New("its length passes the limit of " + units.Bytes(gputrace.LargestRecord).String()))
	case err == nil:
		_, err = io.CopyN(&f.buffer, f.file, int64(length))
	}
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return nil, f.rank.At().Errorf("the file is truncated: it ends inside record %d", f.count).Hint("copy it again, or check that the program that wrote it ran to its end")
	} else if err != nil {
		return nil, f.damaged(err)
	}
	return f.buffer.Bytes(), nil
}

func (f *rankReader) damaged(reason error) error {
	return f.rank.At().Errorf("cannot read record %d: %v", f.count, reason).Hint("the file is damaged, or is not a Chakra trace in protobuf; copy or convert it again")
}

func (f *rankReader) add(message []byte) error {
	if f.count == 1 {
		return f.readMetadata(message)
	}
	if err := f.record.parse(message); err != nil {
		return f.damaged(err)
	}
	return f.addNode()
}

const symbolicSchema = "symbolic_tensor_network"

var (
	// A change of the first number would be one that older readers cannot follow.
	knownVersion = regexp.MustCompile(`^$|^[01](\.|$)`)
	numbered     = regexp.MustCompile(`^\d`)
)

func (f *rankReader) readMetadata(message []byte) error {
	m, err := parseMetadata(message)
	if err != nil {
		return f.rank.At().Errorf("the file does not begin with a Chakra trace's metadata: it is damaged, or of an unknown version").
			Hint("convert or generate it again, with Chakra 0.0.4 or later")
	}
	schema := m.attributes["schema"].text
	if numbered.MatchString(schema) && knownVersion.MatchString(m.version) {
		m.version = schema // PyTorch's converter gives its version here.
	}
	switch {
	case !knownVersion.MatchString(m.version):
		return f.rank.At().Errorf("the trace has the unknown version %q; this program reads versions 0.x and 1.x", m.version).
			Hint("write it with an earlier release of Chakra, or use a later release of this program")
	case schema != "" && schema != symbolicSchema && !numbered.MatchString(schema):
		f.warnings.Addf("%s: the schema %q is unknown, so sizes are taken to be bytes and num_ops to be flops; if they are elements and multiply-adds, set workload.sizes=elements",
			f.At(), schema)
	}
	if len(f.Ranks) > 1 && f.CountsElements != (schema == symbolicSchema) {
		return f.rank.At().Errorf("this file and %s come from different generators", f.Ranks[0].File).Hint("give each trace a folder of its own")
	}
	f.CountsElements = schema == symbolicSchema
	f.isRecorded = m.attributes.has("pid") || numbered.MatchString(schema)
	return nil
}

// resolve turns the ids of dependencies into nodes, which may come later in the file, and the names of groups into groups.
func (f *rankReader) resolve() (err error) {
	groups := map[string]*gputrace.Group{}
	for i, l := range f.links {
		n := &f.rank.Nodes[i]
		for _, id := range l.data {
			before, exists := f.index[id]
			if !exists {
				return f.rank.At().Errorf("%s depends on node %d, which does not exist", n, id).Hint("if the file was cut short, copy it again; otherwise remove the dependency")
			}
			n.After = append(n.After, before)
		}
		for _, id := range l.control {
			// PyTorch's converter uses these to say which call encloses which, and leaves many of them dangling.
			if before, exists := f.index[id]; exists && !f.isRecorded {
				n.After = append(n.After, before)
			}
		}
		if n.Kind == gputrace.Collective {
			if n.Group = groups[l.group]; n.Group == nil {
				n.Group, err = f.findGroup(l.group, n)
			}
			groups[l.group] = n.Group
		}
		if err != nil {
			return err
		}
	}
	if f.isRecorded && !f.rank.WaitsForCommunication() {
		f.tieCollectivesToKernels()
	}
	return nil
}

// tieCollectivesToKernels has each collective wait for the kernel launched before it, as it does in PyTorch. Some converters
// tie it only to the host, which runs far ahead of the GPU. This makes no cycle so long as no work waits for a collective.
func (f *rankReader) tieCollectivesToKernels() {
	last := -1
	for i := range f.rank.Nodes {
		if n := &f.rank.Nodes[i]; n.Kind == gputrace.Kernel {
			last = i
		} else if n.Kind == gputrace.Collective && last >= 0 {
			n.After = append(n.After, int32(last))
		}
	}
}
