package otf2

import (
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// event takes a line of the table of events. Those that say nothing of MPI only count.
func (d *draft) event(l *line) error {
	kind := l.word()
	if kind == "Event" || strings.HasPrefix(kind, "---") {
		return nil
	}
	id, tick := l.word(), l.word()
	isMPI := strings.HasPrefix(kind, "MPI_") || strings.HasPrefix(kind, "NON_BLOCKING_COLLECTIVE_")
	at, now := d.locations[l.number(id)], l.number(tick)
	if l.isGarbled || at == nil {
		// The rest of a name or of a program's argument, after a line break, is no event.
		l.isGarbled = isMPI || kind == "ENTER" || kind == "LEAVE"
		return nil
	}
	at.seen++
	r := at.rank
	switch {
	case r == nil && isMPI:
		return d.at.Errorf("location %s calls MPI, but is in no rank's process", id).Hint("trace one job, which spawns no other")
	case r == nil:
		return nil
	case !r.hasBegun:
		r.hasBegun, r.since = true, now
	}
	switch kind {
	case "ENTER", "LEAVE":
		region := d.regions[l.reference(l.last("Region: "))]
		if region == nil {
			return d.damaged("rank %d is in a region that is not defined", r.number)
		} else if kind == "ENTER" {
			return d.enterRegion(at, region, now)
		}
		return d.leaveRegion(at, region, now)
	case "BUFFER_FLUSH":
		if stop := l.number(l.last("Stop Time: ")); at == r.main && at.call.region == nil {
			r.computed, r.since = r.computed+d.between(r.since, now), max(r.since, stop)
		}
	case "MEASUREMENT_ON_OFF":
		d.switchRecording(r, l.last("Mode: ") == "ON", now)
	case "CALLING_CONTEXT_ENTER":
		return d.at.Errorf("the trace has calling contexts in place of regions").Hint("trace the program with SCOREP_ENABLE_UNWINDING=false")
	}
	switch {
	case !isMPI:
		return nil
	case at.call.region == nil:
		return d.damaged("rank %d has an event %s outside any call of MPI", r.number, kind)
	}
	return d.communicate(kind, l, r, &at.call)
}

// communicate adds an event of MPI to the call that it is in.
func (d *draft) communicate(kind string, l *line, r *rank, c *call) (err error) {
	var id uint64
	switch kind {
	case "MPI_ISEND", "MPI_IRECV", "MPI_IRECV_REQUEST", "MPI_ISEND_COMPLETE", "MPI_REQUEST_CANCELLED", "NON_BLOCKING_COLLECTIVE_REQUEST", "NON_BLOCKING_COLLECTIVE_COMPLETE":
		id = l.number(l.last("Request: "))
	}
	start := func(e mpitrace.Event) {
		e.Request = r.newRequest(e.Kind == mpitrace.Receive)
		r.open[id], c.events = e.Request, append(c.events, e)
	}
	// end returns the request's number, or 0 if it is not open, as when EZTrace reports an idle persistent one.
	end := func(with outcome) int {
		request := r.open[id]
		if request != 0 {
			delete(r.open, id)
			with.isReceive, with.hasEnded = r.outcomes[request-1].isReceive, true
			r.outcomes[request-1], c.ended = with, append(c.ended, int64(request))
		}
		return request
	}
	var e mpitrace.Event
	switch kind {
	case "MPI_SEND", "MPI_ISEND":
		e, err = d.message(l, r, "Receiver: ", sendKind(c.region.call))
		if e.Kind.IsSend() {
			d.countSend(channel{r.number, e.Peer, e.Comm, e.Tag})
		}
		if kind == "MPI_ISEND" {
			start(e)
		} else {
			c.events = append(c.events, e)
		}
	case "MPI_RECV", "MPI_IRECV":
		e, err = d.message(l, r, "Sender: ", mpitrace.Receive)
		e.Bytes = 0
		if e.Kind == mpitrace.Receive && !d.countReceive(channel{e.Peer, r.number, e.Comm, e.Tag}) {
			e = mpitrace.Event{Kind: mpitrace.Local}
		}
		if kind == "MPI_RECV" || end(outcome{comm: int32(e.Comm), peer: int32(e.Peer), tag: int32(e.Tag), isVoid: e.Kind == mpitrace.Local}) == 0 {
			c.events = append(c.events, e)
		}
	case "MPI_IRECV_REQUEST":
		start(mpitrace.Event{Kind: mpitrace.Receive, Peer: mpitrace.Any, Tag: mpitrace.Any})
	case "MPI_ISEND_COMPLETE":
		if request := r.open[id]; request != 0 && r.outcomes[request-1].isReceive {
			// A receive that was freed. Its source stays unknown.
			delete(r.open, id)
		} else {
			end(outcome{})
		}
	case "MPI_REQUEST_CANCELLED":
		end(outcome{isVoid: true})
	case "MPI_COLLECTIVE_END":
		e, err = d.collective(l, r, c.region)
		c.events = append(c.events, e)
	case "NON_BLOCKING_COLLECTIVE_REQUEST":
		start(mpitrace.Event{Kind: mpitrace.Unmodelled})
	case "NON_BLOCKING_COLLECTIVE_COMPLETE":
		e, err = d.collective(l, r, c.region)
		if request := end(outcome{}); request != 0 {
			r.late[request] = e
		} else if err == nil && !d.lacksCalls {
			err = d.damaged("rank %d ends a collective that it did not begin", r.number)
		}
	}
	return err
}

func sendKind(call string) mpitrace.Kind {
	switch strings.TrimPrefix(call, "i") {
	case "ssend":
		return mpitrace.SyncSend
	case "bsend":
		return mpitrace.BufferedSend
	}
	return mpitrace.Send
}

// message reads a send or a receive, which is Local if its peer is MPI_PROC_NULL.
func (d *draft) message(l *line, r *rank, peerKey string, kind mpitrace.Kind) (e mpitrace.Event, err error) {
	bytes, tag := l.size(l.last(", Length: ")), l.number(l.last(", Tag: "))
	id, peer := l.reference(l.last(", Communicator: ")), l.last(peerKey)
	// EZTrace writes the library's own value: -1 or -2.
	if peer == "UNDEFINED" || strings.HasPrefix(peer, "4294967294 ") {
		return mpitrace.Event{Kind: mpitrace.Local}, nil
	}
	l.isGarbled = l.isGarbled || tag >= 1<<31
	c, err := d.use(id, r)
	if err != nil {
		return e, err
	}
	e = mpitrace.Event{Kind: kind, Comm: c.number, Tag: int(tag), Bytes: bytes}
	e.Peer, err = d.peer(c, r, l.number(peer))
	d.communicates = true
	return e, err
}

var operations = map[string]collective.Op{
	"BARRIER": collective.Barrier, "BCAST": collective.Bcast, "REDUCE": collective.Reduce, "ALLREDUCE": collective.Allreduce,
	"REDUCE_SCATTER": collective.ReduceScatter, "REDUCE_SCATTER_BLOCK": collective.ReduceScatter, "SCAN": collective.Scan, "EXSCAN": collective.Exscan,
	"GATHER": collective.Gather, "GATHERV": collective.Gatherv, "SCATTER": collective.Scatter, "SCATTERV": collective.Scatterv,
	"ALLGATHER": collective.Allgather, "ALLGATHERV": collective.Allgatherv,
	"ALLTOALL": collective.Alltoall, "ALLTOALLV": collective.Alltoallv, "ALLTOALLW": collective.Alltoallv,
}

func (d *draft) collective(l *line, r *rank, in *region) (e mpitrace.Event, err error) {
	received, sent := l.size(l.last(", Received: ")), l.size(l.last(", Sent: "))
	root, id, operation := l.last(", Root: "), l.reference(l.last(", Communicator: ")), l.last("Operation: ")
	if operation == "DESTROY_HANDLE" || in.role == opens || in.role == closes {
		return mpitrace.Event{Kind: mpitrace.Local}, nil
	}
	c, err := d.use(id, r)
	if err != nil {
		return e, err
	}
	op, isKnown := operations[operation]
	switch {
	case len(c.sides) > 1 || strings.Contains(in.call, "neighbor"):
		return mpitrace.Event{Kind: mpitrace.Unmodelled}, nil
	case operation == "CREATE_HANDLE" && (strings.HasPrefix(in.call, "comm_split") || in.call == "cart_sub"):
		return mpitrace.Event{Kind: mpitrace.Setup, Op: collective.Allgather, Comm: c.number}, nil
	case operation == "CREATE_HANDLE":
		return mpitrace.Event{Kind: mpitrace.Setup, Op: collective.Allreduce, Comm: c.number}, nil
	case !isKnown:
		return mpitrace.Event{Kind: mpitrace.Unmodelled}, nil
	case max(sent, received) > largestTotal:
		return e, d.damaged("a collective of rank %d passes the limit of 1 PiB", r.number)
	}
	e = mpitrace.Event{Kind: mpitrace.Collective, Op: op, Comm: c.number, List: []int64{sent, received}}
	d.communicates = true
	if op.HasRoot() {
		e.Peer, err = d.peer(c, r, l.number(root))
		e.Peer = c.member[int32(e.Peer)]
	}
	return e, err
}
