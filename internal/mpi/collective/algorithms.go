package collective

import "github.com/cutthrough-sim/cutthrough/internal/core/units"

// fromRoot sends to all members at once if linear, to one after another if sequential, and otherwise down a binomial tree.
func (t team) fromRoot(algorithm string, root int, of load) Schedule {
	if algorithm == sequential {
		return t.meetRootInTurn(root, func(r *Round, other int) {
			if t.me == root {
				t.sendAndWait(r, other, of(other, 1))
			} else {
				t.receive(r, root)
			}
		})
	}
	if algorithm == linear {
		return Schedule{1, func(_ int, r *Round) {
			if t.me != root {
				t.receive(r, root)
				return
			}
			for places := 1; places < t.size; places++ {
				t.send(r, t.ahead(places), of(t.ahead(places), 1))
			}
		}}
	}
	place := t.ahead(-root)
	return Schedule{t.doublings(), func(round int, r *Round) {
		switch stride := 1 << (t.doublings() - 1 - round); {
		case place%(2*stride) == stride:
			t.receive(r, t.ahead(-stride))
		case place%(2*stride) == 0 && place+stride < t.size:
			t.sendAndWait(r, t.ahead(stride), of(t.ahead(stride), min(stride, t.size-place-stride)))
		}
	}}
}

// toRoot is fromRoot in reverse.
func (t team) toRoot(algorithm string, root int, of load) Schedule {
	if algorithm == sequential {
		return t.meetRootInTurn(root, func(r *Round, other int) {
			if t.me == root {
				t.receive(r, other)
			} else {
				t.sendAndWait(r, root, of(other, 1))
			}
		})
	}
	if algorithm == linear {
		return Schedule{1, func(_ int, r *Round) {
			if t.me != root {
				t.send(r, root, of(t.me, 1))
				return
			}
			for places := 1; places < t.size; places++ {
				t.receive(r, t.ahead(places))
			}
		}}
	}
	place := t.ahead(-root)
	return Schedule{t.doublings(), func(round int, r *Round) {
		switch stride := 1 << round; {
		case place%(2*stride) == stride:
			t.sendAndWait(r, t.ahead(-stride), of(t.me, min(stride, t.size-place)))
		case place%(2*stride) == 0 && place+stride < t.size:
			t.receive(r, t.ahead(stride))
		}
	}}
}

// meetRootInTurn gives the root a round with each other member, in order.
func (t team) meetRootInTurn(root int, meet func(r *Round, other int)) Schedule {
	if t.me != root {
		return Schedule{1, func(_ int, r *Round) { meet(r, t.me) }}
	}
	return Schedule{t.size, func(other int, r *Round) {
		if other != root {
			meet(r, other)
		}
	}}
}

// disseminate sends 2^k places ahead in round k, with what the receiver lacks of the members behind it.
func (t team) disseminate(of load) Schedule {
	return Schedule{t.doublings(), func(round int, r *Round) {
		stride := 1 << round
		count := min(stride, t.size-stride)
		t.send(r, t.ahead(stride), of(t.ahead(1-count), count))
		t.receive(r, t.ahead(-stride))
	}}
}

// alltoallByBruck moves each part 2^k places in round k, if its distance has that bit.
func (t team) alltoallByBruck(part int64) Schedule {
	return Schedule{t.doublings(), func(round int, r *Round) {
		bit := 1 << round
		withBit := t.size/(2*bit)*bit + max(t.size%(2*bit)-bit, 0)
		t.send(r, t.ahead(bit), Cargo{Bytes: part * int64(withBit), Destinations: t.size, Bit: bit})
		t.receive(r, t.ahead(-bit))
	}}
}

func (t team) scan(algorithm string, of load) Schedule {
	if algorithm == direct {
		return Schedule{1, func(_ int, r *Round) {
			for earlier := range t.me {
				t.receive(r, earlier)
			}
			for later := t.me + 1; later < t.size; later++ {
				t.send(r, later, of(t.me, 1))
			}
		}}
	}
	if algorithm == linear {
		return Schedule{2, func(round int, r *Round) {
			if round == 0 && t.me > 0 {
				t.receive(r, t.me-1)
			} else if round == 1 && t.me+1 < t.size {
				t.sendAndWait(r, t.me+1, of(t.me, 1))
			}
		}}
	}
	return Schedule{t.doublings(), func(round int, r *Round) {
		if t.me+1<<round < t.size {
			t.send(r, t.me+1<<round, of(t.me, 1))
		}
		if t.me >= 1<<round {
			t.receive(r, t.me-1<<round)
		}
	}}
}

// circulate passes shares to the next member, beginning with that of the member so many places behind.
func (t team) circulate(behind int, of load) Schedule {
	return Schedule{t.size - 1, func(round int, r *Round) {
		t.send(r, t.ahead(1), of(t.ahead(-behind-round), 1))
		t.receive(r, t.ahead(-1))
	}}
}

// exchangeWithNeighbours is the allgather of Chen, Zhang, Yuan and Guo (2005). Members pair off, and then pass the
// shares of one pair at a time to their two neighbours in turn. An odd number of members use a ring.
func (t team) exchangeWithNeighbours(of load) Schedule {
	if t.size%2 != 0 {
		return t.circulate(0, of)
	}
	// The partner is ahead of an even member, and behind an odd one.
	toPartner, pair := 1-2*(t.me%2), -(t.me % 2)
	return Schedule{t.size / 2, func(round int, r *Round) {
		peer, cargo := t.ahead(toPartner), of(t.me, 1)
		switch {
		case round%2 == 1:
			peer, cargo = t.ahead(-toPartner), of(t.ahead(pair+toPartner*(round-1)), 2)
		case round > 0:
			cargo = of(t.ahead(pair-toPartner*round), 2)
		}
		t.send(r, peer, cargo)
		t.receive(r, peer)
	}}
}

// upBinaryTree has each member hear from its two children, and then send to its parent.
func (t team) upBinaryTree(root int, of load) Schedule {
	place := t.ahead(-root)
	return Schedule{2, func(round int, r *Round) {
		if round == 0 {
			for child := 2*place + 1; child < min(2*place+3, t.size); child++ {
				t.receive(r, t.ahead(child-place))
			}
		} else if place > 0 {
			t.send(r, t.ahead((place-1)/2-place), of(t.me, 1))
		}
	}}
}

// batchPeers is how many peers a batched alltoall serves at once: MPICH's MPIR_CVAR_ALLTOALL_THROTTLE.
const batchPeers = 32

// exchange sends to every other member, in order of distance: to all at once if linear, to a batch in each round if
// batched, and otherwise to one in each round. By pairwise-xor, a power of two of members pair off anew in each round.
func (t team) exchange(algorithm string, of load) Schedule {
	if algorithm == pairwiseXOR && isPowerOfTwo(t.size) {
		return Schedule{t.size - 1, func(round int, r *Round) {
			partner := t.me ^ (round + 1)
			t.send(r, partner, of(partner, 1))
			t.receive(r, partner)
		}}
	}
	peers := 1
	switch algorithm {
	case linear:
		peers = t.size
	case batched:
		peers = batchPeers
	}
	return Schedule{units.CeilDiv(t.size-1, peers), func(round int, r *Round) {
		for places := round*peers + 1; places <= min((round+1)*peers, t.size-1); places++ {
			t.send(r, t.ahead(places), of(t.ahead(places), 1))
			t.receive(r, t.ahead(-places))
		}
	}}
}
