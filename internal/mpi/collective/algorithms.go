package collective

import "github.com/cutthrough-sim/cutthrough/internal/core/units"

// fromRoot sends to all members at once if linear, to one after another if sequential, and otherwise down a binomial tree.
// Cost of a bcast: (p-1)(α + nβ), or by the tree lg p (α + nβ). Of a scatter: (p-1)α or lg p α, + (p-1)/p nβ.
func (t team) fromRoot(algorithm string, root int, of payloadFunc) Schedule {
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
	return Schedule{t.log2Size(), func(round int, r *Round) {
		switch stride := 1 << (t.log2Size() - 1 - round); {
		case place%(2*stride) == stride:
			t.receive(r, t.ahead(-stride))
		case place%(2*stride) == 0 && place+stride < t.size:
			t.sendAndWait(r, t.ahead(stride), of(t.ahead(stride), min(stride, t.size-place-stride)))
		}
	}}
}

// toRoot is fromRoot in reverse, at the same cost. In a reduce, nβ becomes n(β + γ).
func (t team) toRoot(algorithm string, root int, of payloadFunc) Schedule {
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
	return Schedule{t.log2Size(), func(round int, r *Round) {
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

// disseminate sends 2^k places ahead in round k, with what the receiver lacks of the members behind it. It is the dissemination
// barrier (Hensgen, Finkel and Manber, IJPP, 1988) and Bruck's allgather. Cost: lg p α + (p-1)/p nβ.
func (t team) disseminate(of payloadFunc) Schedule {
	return Schedule{t.log2Size(), func(round int, r *Round) {
		stride := 1 << round
		count := min(stride, t.size-stride)
		t.send(r, t.ahead(stride), of(t.ahead(1-count), count))
		t.receive(r, t.ahead(-stride))
	}}
}

// alltoallByBruck moves each part 2^k places in round k, if its distance has that bit (Bruck, Ho, Kipnis, Upfal and
// Weathersby, IEEE TPDS, 1997). Cost: lg p (α + n/2 β).
func (t team) alltoallByBruck(part int64) Schedule {
	return Schedule{t.log2Size(), func(round int, r *Round) {
		bit := 1 << round
		withBit := t.size/(2*bit)*bit + max(t.size%(2*bit)-bit, 0)
		t.send(r, t.ahead(bit), Payload{Bytes: part * int64(withBit), Destinations: t.size, Bit: bit})
		t.receive(r, t.ahead(-bit))
	}}
}

// scan sends to all later members if direct, along a chain if linear, and otherwise by recursive doubling (Hillis and
// Steele, "Data parallel algorithms", CACM, 1986). Cost: (p-1)(α + nβ + nγ), or by doubling lg p (α + nβ + nγ).
func (t team) scan(algorithm string, of payloadFunc) Schedule {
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
	return Schedule{t.log2Size(), func(round int, r *Round) {
		if t.me+1<<round < t.size {
			t.send(r, t.me+1<<round, of(t.me, 1))
		}
		if t.me >= 1<<round {
			t.receive(r, t.me-1<<round)
		}
	}}
}

// aroundRing passes parts to the next member, beginning with that of the member so many places behind.
// Cost of an allgather: (p-1)α + (p-1)/p nβ. A reduce-scatter adds (p-1)/p nγ.
func (t team) aroundRing(behind int, of payloadFunc) Schedule {
	return t.stretch(Ring, t.size-1, func(round int, r *Round) {
		t.send(r, t.ahead(1), of(t.ahead(-behind-round), 1))
		t.receive(r, t.ahead(-1))
	})
}

// exchangeWithNeighbours is the allgather of Chen, Zhang, Yuan and Guo (HPC Asia 2005). Members pair off, and then pass the
// parts of one pair at a time to their two neighbours in turn. An odd number use a ring. Cost: p/2 α + (p-1)/p nβ.
func (t team) exchangeWithNeighbours(of payloadFunc) Schedule {
	if t.size%2 != 0 {
		return t.aroundRing(0, of)
	}
	// The partner is ahead of an even member, and behind an odd one.
	toPartner, pair := 1-2*(t.me%2), -(t.me % 2)
	pairOff := Schedule{1, func(_ int, r *Round) {
		t.send(r, t.ahead(toPartner), of(t.me, 1))
		t.receive(r, t.ahead(toPartner))
	}}
	return pairOff.then(t.stretch(Neighbours, t.size/2-1, func(round int, r *Round) {
		peer, first := t.ahead(-toPartner), t.ahead(pair+toPartner*round)
		if round%2 == 1 {
			peer, first = t.ahead(toPartner), t.ahead(pair-toPartner*(round+1))
		}
		t.send(r, peer, of(first, 2))
		t.receive(r, peer)
	}))
}

// upBinaryTree has each member receive from its two children, and send to its parent. Cost: at most 2 lg p (α + nβ + nγ).
func (t team) upBinaryTree(root int, of payloadFunc) Schedule {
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
// batched, and otherwise to one in each round (pairwise exchange). By pairwise-xor, a power of two of members pair off
// anew in each round. Cost: at most (p-1)α + (p-1)/p nβ. A reduce-scatter adds (p-1)/p nγ.
func (t team) exchange(algorithm string, of payloadFunc) Schedule {
	if algorithm == pairwiseXOR && isPowerOfTwo(t.size) {
		return t.stretch(XOR, t.size-1, func(round int, r *Round) {
			partner := t.me ^ (round + 1)
			t.send(r, partner, of(partner, 1))
			t.receive(r, partner)
		})
	}
	peers := 1
	switch algorithm {
	case linear:
		peers = t.size
	case batched:
		peers = batchPeers
	}
	fill := func(round int, r *Round) {
		for places := round*peers + 1; places <= min((round+1)*peers, t.size-1); places++ {
			t.send(r, t.ahead(places), of(t.ahead(places), 1))
			t.receive(r, t.ahead(-places))
		}
	}
	// Batches are no stretch: members drift further apart in each, so that later ones meet more contention.
	if peers > 1 {
		return Schedule{units.CeilDiv(t.size-1, peers), fill}
	}
	return t.stretch(Shift, t.size-1, fill)
}
