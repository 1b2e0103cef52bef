package simgrid

import "github.com/cutthrough-sim/cutthrough/internal/formats/simgrid/actions"

// destination and origin return a rank, actions.Any or procNull.
func (r *reader) destination(i int) int {
	if written := r.line.integer(i); written == procNull || written == undefined {
		return procNull
	}
	return r.line.rank(i, len(r.ranks))
}

func (r *reader) origin(i int) int {
	switch r.line.integer(i) {
	case procNull:
		return procNull
	case undefined:
		r.noteRepair(garbledWildcards)
		return actions.Any
	case anySource:
		return actions.Any
	}
	return r.line.rank(i, len(r.ranks))
}

func (r *reader) tag(i int) int {
	tag := r.line.integer(i)
	if tag == anyTag {
		return actions.Any
	}
	if tag < 0 {
		r.line.refuse(i, "is not a tag", "tags count from 0, and -444 stands for any")
	}
	return tag
}

func send(kind actions.Kind, immediate bool) actionParser {
	return func(r *reader) bool {
		if !r.takes(3, 4, "destination tag count [datatype]") {
			return false
		}
		a := &r.action
		a.Kind, a.Peer, a.Tag = kind, r.destination(firstArg), r.tag(firstArg+1)
		a.Call.Bytes = r.bytes(firstArg+2, r.elementSize(firstArg+3))
		if a.Peer == procNull {
			return false
		}
		r.use(r.rank, a.Peer).sends++
		if immediate {
			r.openRequest(requestKey{r.rank, a.Peer, a.Tag})
		}
		return true
	}
}

func receive(immediate bool) actionParser {
	return func(r *reader) bool {
		if !r.takes(3, 4, "source tag count [datatype]") {
			return false
		}
		a := &r.action
		a.Kind, a.Source, a.Tag = actions.Receive, r.origin(firstArg), r.tag(firstArg+1)
		// The count is only the buffer's size: the sender's sets the transfer.
		r.line.real(firstArg + 2)
		r.elementSize(firstArg + 3)
		if a.Source == procNull {
			return false
		}
		r.use(a.Source, r.rank).receives++
		if immediate {
			r.openRequest(requestKey{a.Source, r.rank, a.Tag})
		}
		return true
	}
}

func (r *reader) exchange() bool {
	if !r.takes(4, 6, "send_count destination receive_count source send_datatype receive_datatype") {
		return false
	}
	a := &r.action
	a.Call.Bytes = r.bytes(firstArg, r.elementSize(firstArg+4))
	a.Peer, a.Source = r.destination(firstArg+1), r.origin(firstArg+3)
	switch {
	case a.Peer == procNull && a.Source == procNull:
		return false
	case a.Peer == procNull:
		a.Kind = actions.Receive
	case a.Source == procNull:
		a.Kind = actions.Send
	default:
		a.Kind = actions.Exchange
	}
	r.use(r.rank, a.Peer).exchangeSends++
	r.use(a.Source, r.rank).exchangeReceives++
	return true
}
