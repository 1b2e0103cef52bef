package actions

import (
	"reflect"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

func TestActionsComeBackAsTheyWereAppended(t *testing.T) {
	action := func(rank, i int) Action {
		if i%3 == 0 {
			return Action{Kind: Collective, Line: i, Amount: 0.5, Call: collective.Call{Op: collective.Alltoallv, Root: rank, Parts: []int64{5 << 30, 0}}}
		}
		return Action{Kind: Exchange, Line: i, Request: i, Peer: rank, Source: Any, Tag: -7, Call: collective.Call{Bytes: int64(i) << 20}}
	}
	const count = 3000
	trace := &Trace{Ranks: make([]Rank, 2)}
	for i := range count {
		for rank := range trace.Ranks {
			if err := trace.Append(rank, new(action(rank, i))); err != nil {
				t.Fatal(err)
			}
		}
	}
	for rank := range trace.Ranks {
		reader := trace.Read(rank)
		for i := range count + 1 {
			var got Action
			if more, err := reader.Next(&got); err != nil || more != (i < count) || more && !reflect.DeepEqual(got, action(rank, i)) {
				t.Fatalf("rank %d, action %d: got %+v, %v, %v", rank, i, got, more, err)
			}
		}
	}
}
