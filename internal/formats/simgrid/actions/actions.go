// Package actions holds the recorded actions of an MPI program in a compact form that replays as a stream.
package actions

import (
	"encoding/binary"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/spool"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

type Kind uint8

const (
	Compute Kind = iota
	Sleep
	Send
	SyncSend
	BufferedSend
	Receive
	// Exchange sends to Peer and receives from Source at once.
	Exchange
	Collective
	// Wait is for one request. WaitAll and WaitAny are for the requests that no Wait names.
	Wait
	WaitAll
	WaitAny
)

// Any is the wildcard for a source or a tag.
const Any = -1

// An Action is one step of a rank. Each kind uses only some of the fields.
type Action struct {
	Kind Kind
	Line int
	// Request numbers a non-blocking action, from 1 in each rank, or says which one a Wait is for.
	Request      int
	Peer, Source int
	Tag          int
	// Amount is flops, or a Sleep's seconds. A Collective's flops follow its messages.
	Amount float64
	// Call.Bytes is also the size of a send.
	Call collective.Call
}

// An action is stored in a head of fixed size, which is read without a branch to guess: its kind and operation, five
// numbers of 32 bits, and its bytes. Some have their amount and their parts behind that.
const headSize = 1 + 5*4 + 8

func (a *Action) appendTo(data []byte) []byte {
	data = append(data, byte(a.Kind)|byte(a.Call.Op)<<4)
	for _, field := range [...]int{a.Line, a.Request, a.Peer, a.Source, a.Tag} {
		data = binary.LittleEndian.AppendUint32(data, uint32(field))
	}
	data = binary.LittleEndian.AppendUint64(data, uint64(a.Call.Bytes))
	if !a.hasAmount() {
		return data
	}
	data = binary.LittleEndian.AppendUint64(data, math.Float64bits(a.Amount))
	data = binary.AppendVarint(binary.AppendVarint(data, int64(a.Call.Root)), int64(len(a.Call.Parts)))
	for _, part := range a.Call.Parts {
		data = binary.AppendVarint(data, part)
	}
	return data
}

func (a *Action) readFrom(data []byte) (rest []byte) {
	head := (*[headSize]byte)(data)
	field := func(i int) int { return int(int32(binary.LittleEndian.Uint32(head[1+4*i:]))) }
	*a = Action{Kind: Kind(head[0] & 15), Line: field(0), Request: field(1), Peer: field(2), Source: field(3), Tag: field(4)}
	a.Call.Op, a.Call.Bytes = collective.Op(head[0]>>4), int64(binary.LittleEndian.Uint64(head[headSize-8:]))
	data = data[headSize:]
	if !a.hasAmount() {
		return data
	}
	a.Amount, data = math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
	next := func() int64 {
		value, size := binary.Varint(data)
		data = data[size:]
		return value
	}
	a.Call.Root = int(next())
	for range next() {
		a.Call.Parts = append(a.Call.Parts, next())
	}
	return data
}

func (a *Action) hasAmount() bool {
	return a.Kind == Compute || a.Kind == Sleep || a.Kind == Collective
}

// A Trace is the actions of every rank. It does not change once it is written, and runs may read it side by side.
type Trace struct {
	Ranks []Rank
	// Actions counts the actions of all ranks, and Flops adds up their work.
	Actions int64
	Flops   float64
	// HasDerivedTypes is set if some sizes rest on that of a derived datatype, which the trace lacks.
	HasDerivedTypes bool
	// Uneven holds the pairs of ranks whose Exchanges do not simply meet each other.
	Uneven map[Pair]Halves
	spool  spool.Spool
}

type Rank struct {
	// File is where its lines are.
	File string
	// Named holds the requests that a Wait is for.
	Named spool.Set
	log   spool.Log
}

// Append adds an action to the end of a rank.
func (t *Trace) Append(rank int, a *Action) error {
	t.Actions++
	if a.Kind != Sleep {
		t.Flops += a.Amount
	}
	return t.spool.Append(&t.Ranks[rank].log, a.appendTo)
}

// A Reader yields one rank's actions.
type Reader struct{ cursor spool.Cursor }

func (t *Trace) Read(rank int) Reader { return Reader{t.spool.Read(&t.Ranks[rank].log)} }

// Next reads an action, and reports whether there was one.
func (r *Reader) Next(a *Action) (bool, error) {
	more, err := r.cursor.Fill()
	if more {
		r.cursor.Data = a.readFrom(r.cursor.Data)
	}
	return more, err
}

type Pair struct{ From, To int }

// Halves describes the parts of Exchanges that go from one rank to another. Usually they meet each other, with tag 0.
type Halves struct {
	// AnyTag is set if some meet plain sends or receives, whose tags an Exchange does not record.
	AnyTag bool
	// So many of the first sends, or receives, meet nothing and are left out.
	OrphanSends, OrphanReceives int
}
