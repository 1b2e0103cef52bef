package chakra

import (
	"errors"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// A field is one of a protobuf message. It has a number or some bytes, according to its type.
type field struct {
	id     protowire.Number
	kind   protowire.Type
	number uint64
	bytes  []byte
}

var errType = errors.New("a field has the wrong type")

func eachField(message []byte, visit func(field) error) error {
	for len(message) > 0 {
		id, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return errors.New("it is not a protobuf message")
		}
		_, _, tag := protowire.ConsumeTag(message)
		f := field{id: id, kind: kind}
		switch value := message[tag:length]; kind {
		case protowire.VarintType:
			f.number, _ = protowire.ConsumeVarint(value)
		case protowire.Fixed32Type:
			number, _ := protowire.ConsumeFixed32(value)
			f.number = uint64(number)
		case protowire.Fixed64Type:
			f.number, _ = protowire.ConsumeFixed64(value)
		case protowire.BytesType:
			f.bytes, _ = protowire.ConsumeBytes(value)
		}
		if err := visit(f); err != nil {
			return err
		}
		message = message[length:]
	}
	return nil
}

func (f field) expect(kind protowire.Type) error {
	if f.kind != kind {
		return errType
	}
	return nil
}

// appendTo adds the values of a repeated integer, which may be packed or not.
func (f field) appendTo(list *[]uint64) error {
	if f.kind != protowire.BytesType {
		*list = append(*list, f.number)
		return f.expect(protowire.VarintType)
	}
	for rest := f.bytes; len(rest) > 0; {
		number, length := protowire.ConsumeVarint(rest)
		if length < 0 {
			return errors.New("a list of dependencies is damaged")
		}
		*list, rest = append(*list, number), rest[length:]
	}
	return nil
}

// A value is an attribute's. Writers disagree on types, so a number of any type will do for any other.
type value struct {
	number float64
	text   string
	isText bool
}

type attributes map[string]value

func (a attributes) add(message []byte) error {
	const name, double, float, text, bytes = 1, 3, 5, 29, 31
	const signed32, signed64, zigzag32, zigzag64, fixed32, fixed64 = 7, 9, 15, 17, 23, 25
	var key string
	var v value
	err := eachField(message, func(f field) error {
		switch f.id {
		case name:
			key = string(f.bytes)
		case double:
			v.number = math.Float64frombits(f.number)
		case float:
			v.number = float64(math.Float32frombits(uint32(f.number)))
		case signed32, signed64, fixed64:
			v.number = float64(int64(f.number))
		case fixed32:
			v.number = float64(int32(f.number))
		case zigzag32, zigzag64:
			v.number = float64(protowire.DecodeZigZag(f.number))
		case text, bytes:
			v.text, v.isText = string(f.bytes), true
		default: // An unsigned number or a bool. Descriptions and lists are of no use here.
			if f.kind != protowire.BytesType {
				v.number = float64(f.number)
			}
		}
		return nil
	})
	a[key] = v
	return err
}

// A metadata is a file's first record.
type metadata struct {
	version    string
	attributes attributes
}

func parseMetadata(message []byte) (metadata, error) {
	const version, attribute = 1, 2
	m := metadata{attributes: attributes{}}
	err := eachField(message, func(f field) error {
		switch {
		case f.kind != protowire.BytesType:
			return errType
		case f.id == version:
			m.version = string(f.bytes)
		case f.id == attribute:
			return m.attributes.add(f.bytes)
		}
		return nil
	})
	return m, err
}

// A record is a node as its file has it.
type record struct {
	id, kind, microseconds uint64
	name                   string
	control, data          []uint64
	// inputs is a message, and is valid only until the next record is read.
	inputs     []byte
	attributes attributes
}

// parse replaces the record, and reuses its map.
func (r *record) parse(message []byte) error {
	const id, name, kind, control, data, duration, inputs, attribute = 1, 2, 3, 4, 5, 7, 8, 10
	clear(r.attributes)
	*r = record{attributes: r.attributes}
	return eachField(message, func(f field) error {
		switch f.id {
		case id:
			r.id = f.number
		case kind:
			r.kind = f.number
		case duration:
			r.microseconds = f.number
		case control:
			return f.appendTo(&r.control)
		case data:
			return f.appendTo(&r.data)
		case name:
			r.name = string(f.bytes)
			return f.expect(protowire.BytesType)
		case inputs:
			r.inputs = f.bytes
			return nil
		case attribute:
			return r.attributes.add(f.bytes)
		default:
			return nil
		}
		return f.expect(protowire.VarintType)
	})
}

// inputValues returns the printed list of the node's inputs.
func (r *record) inputValues() (text string, err error) {
	const values = 1
	err = eachField(r.inputs, func(f field) error {
		if f.id == values {
			text = string(f.bytes)
		}
		return nil
	})
	return text, err
}
