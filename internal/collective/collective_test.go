package collective

import (
	"math/big"
	"reflect"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// play runs every rank's schedule with synchronous messages. It returns the ranks whose input has reached each rank,
// and the bytes that each has received.
func play(t *testing.T, call Call, algorithms *model.Collectives, ranks int) (knows []big.Int, received []int64) {
	type state struct {
		schedule Schedule
		next     int
		round    Round
		// before is what the rank knew when its round began.
		before big.Int
	}
	states := make([]state, ranks)
	knows, received = make([]big.Int, ranks), make([]int64, ranks)
	for rank := range states {
		states[rank].schedule = Plan(call, algorithms, rank, ranks)
		knows[rank].SetBit(&knows[rank], rank, 1)
	}
	for moved := true; moved; {
		moved = false
		for rank := range states {
			s := &states[rank]
			if len(s.round.Sends)+len(s.round.Receives) == 0 && s.next < s.schedule.Rounds {
				s.schedule.Fill(s.next, &s.round)
				s.before.Set(&knows[rank])
				s.next, moved = s.next+1, true
			}
			var unmatched []Send
			for _, send := range s.round.Sends {
				peer := &states[send.To].round
				i := 0
				for i < len(peer.Receives) && peer.Receives[i] != rank {
					i++
				}
				if i == len(peer.Receives) || send.To == rank {
					unmatched = append(unmatched, send)
					continue
				}
				peer.Receives, moved = append(peer.Receives[:i], peer.Receives[i+1:]...), true
				knows[send.To].Or(&knows[send.To], &s.before)
				received[send.To] += send.Bytes
			}
			s.round.Sends = unmatched
		}
	}
	for rank, s := range states {
		if len(s.round.Sends)+len(s.round.Receives) > 0 {
			t.Fatalf("%s of %d ranks: rank %d is stuck with %v", call, ranks, rank, s.round)
		}
	}
	return knows, received
}

// choices returns a set of algorithms for each name that any collective allows, with the others at their defaults.
func choices() map[string]*model.Collectives {
	all := map[string]*model.Collectives{}
	fields := reflect.VisibleFields(reflect.TypeFor[model.Collectives]())
	for _, field := range fields {
		for name := range strings.FieldsSeq(field.Tag.Get("oneof")) {
			if all[name] == nil {
				all[name] = new(model.Collectives)
				for _, other := range fields {
					reflect.ValueOf(all[name]).Elem().FieldByIndex(other.Index).SetString(other.Tag.Get("default"))
				}
			}
			reflect.ValueOf(all[name]).Elem().FieldByIndex(field.Index).SetString(name)
		}
	}
	return all
}

func TestEveryAlgorithmBringsEachRankWhatItNeeds(t *testing.T) {
	const size = 720720
	for name, algorithms := range choices() {
		for _, ranks := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 21, 27, 33} {
			for op := range Alltoallv + 1 {
				call, others := Call{Op: op, Bytes: size}, int64(ranks-1)
				if strings.Contains(call.String(), "root") {
					call.Root = ranks * 2 / 3
				}
				knows, received := play(t, call, algorithms, ranks)
				for rank := range ranks {
					// The rank needs the inputs of ranks first to last, and at least so many bytes.
					first, last, least := 0, ranks-1, min(others, 1)*size
					isRoot := rank == call.Root
					switch {
					case op == Barrier:
						least = 0
					case op == Scan || op == Exscan:
						last, least = rank, min(int64(rank), 1)*size
					case (op == Bcast || op == Scatter || op == Scatterv) && !isRoot:
						first, last = call.Root, call.Root
					case op == Bcast || op == Scatter || op == Scatterv || (op == Reduce || op == Gather || op == Gatherv) && !isRoot:
						continue
					case op >= Gather:
						if least = others * size; received[rank] != least {
							t.Fatalf("%s %s of %d ranks: rank %d gets %d B, want %d", name, op, ranks, rank, received[rank], least)
						}
					}
					for from := first; from <= last; from++ {
						if knows[rank].Bit(from) == 0 || received[rank] < least {
							t.Fatalf("%s %s of %d ranks: rank %d gets %d B, from %b", name, op, ranks, rank, received[rank], &knows[rank])
						}
					}
				}
			}
		}
	}
}

func TestUnequalPartsReachTheirRanks(t *testing.T) {
	parts := []int64{1, 20, 300, 0, 5000}
	for name, algorithms := range choices() {
		for op, want := range map[Op][]int64{
			Allgatherv: {5320, 5301, 5021, 5321, 321}, Scatterv: {0, 20, 300, 0, 5000}, Alltoallv: {4, 80, 1200, 0, 20000},
		} {
			if _, got := play(t, Call{Op: op, Parts: parts}, algorithms, len(parts)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s %s: ranks get %v B, want %v", name, op, got, want)
			}
		}
	}
}
