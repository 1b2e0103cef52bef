// Package gputraces writes small traces of programs on GPUs.
package gputraces

import (
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Chakra's types of node, and some of its collectives.
const (
	Metadata, Compute, Send, Receive, Collective                      = 1, 4, 5, 6, 7
	AllReduce, AllGather, Broadcast, AllToAll, ReduceScatter, Barrier = 0, 2, 5, 6, 7, 9
)

// A Node is one of Chakra's.
type Node struct {
	ID, Type, Microseconds uint64
	Name, Inputs           string
	Data, Control          []uint64
	// Attributes holds names and values in turn. A value's Go type chooses its type in the file.
	Attributes []any
}

// Kernel returns a node that computes for some time.
func Kernel(id, microseconds uint64, after ...uint64) Node {
	return Node{ID: id, Type: Compute, Microseconds: microseconds, Data: after}
}

// Call returns a collective among all ranks.
func Call(id uint64, op, size int, after ...uint64) Node {
	return Node{ID: id, Type: Collective, Data: after, Attributes: []any{"comm_type", op, "comm_size", size}}
}

func SendTo(id uint64, peer, size int, after ...uint64) Node {
	return Node{ID: id, Type: Send, Data: after, Attributes: []any{"comm_dst", peer, "comm_size", size}}
}

func ReceiveFrom(id uint64, peer, size int, after ...uint64) Node {
	return Node{ID: id, Type: Receive, Data: after, Attributes: []any{"comm_src", peer, "comm_size", size}}
}

// With returns the node with further attributes.
func (n Node) With(attributes ...any) Node {
	n.Attributes = append(n.Attributes[:len(n.Attributes):len(n.Attributes)], attributes...)
	return n
}

type message []byte

func (m message) number(field protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) attributes(field protowire.Number, pairs []any) message {
	for i := 0; i < len(pairs); i += 2 {
		a := message{}.bytes(1, []byte(pairs[i].(string)))
		switch value := pairs[i+1].(type) {
		case float64:
			a = protowire.AppendFixed64(protowire.AppendTag(a, 3, protowire.Fixed64Type), math.Float64bits(value))
		case int:
			a = a.number(9, uint64(value))
		case uint64:
			a = a.number(13, value)
		case int32:
			a = a.number(15, protowire.EncodeZigZag(int64(value)))
		case uint32:
			a = protowire.AppendFixed32(protowire.AppendTag(a, 19, protowire.Fixed32Type), value)
		case bool:
			a = a.number(27, protowire.EncodeBool(value))
		default:
			a = a.bytes(29, fmt.Append(nil, value))
		}
		m = m.bytes(field, a)
	}
	return m
}

// Chakra returns a rank's file.
func Chakra(nodes ...Node) string { return ChakraOf("0.0.4", "", nodes...) }

// ChakraOf returns a rank's file of some version and schema. Its data dependencies are packed, and its others are not.
func ChakraOf(version, schema string, nodes ...Node) string {
	metadata := message{}.bytes(1, []byte(version))
	if schema != "" {
		metadata = metadata.attributes(2, []any{"schema", schema})
	}
	file := protowire.AppendBytes(nil, metadata)
	for _, n := range nodes {
		var packed []byte
		for _, id := range n.Data {
			packed = protowire.AppendVarint(packed, id)
		}
		m := message{}.number(1, n.ID).bytes(2, []byte(n.Name)).number(3, n.Type).bytes(5, packed).number(7, n.Microseconds)
		for _, id := range n.Control {
			m = m.number(4, id)
		}
		file = protowire.AppendBytes(file, m.bytes(8, message{}.bytes(1, []byte(n.Inputs))).attributes(10, n.Attributes))
	}
	return string(file)
}
