package otf2

import (
	"context"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/spool"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

// A draft has each rank's calls as events, which differ from a recording's in three ways. Requests count up from 1, and
// are never used again. What a request's end told lies beside the events. A collective's List is the totals that the
// rank sent and received.
type draft struct {
	definitions
	pauses
	at     diag.Pos
	header *mpitrace.Header
	ranks  []rank
	spool  spool.Spool
	// used has the communicators, and callOf the function of each site, by their places in the header.
	used   map[int]*comm
	sites  map[mpitrace.Site]int
	callOf []*region
	// surplus is the sends less the receives of each channel in which they differ.
	surplus      map[channel]int
	communicates bool
}

type channel struct{ from, to, comm, tag int }

type rank struct {
	number int
	main   *location
	self   *comm
	log    spool.Log

	// caller is the thread of the latest call. The rank has computed since a tick, and for a time before that.
	caller                         *location
	since                          uint64
	computed                       time.Duration
	hasBegun, hasEnded, hasThreads bool
	isPolling, hasTested           bool

	// open gives our number for each of the trace's requests that has not ended.
	open map[uint64]int
	// outcomes has an entry for each request, and late the collectives among them.
	outcomes []outcome
	late     map[int]mpitrace.Event
}

// An outcome is how a request ended, and for a receive with what.
type outcome struct {
	comm, peer, tag             int32
	isReceive, hasEnded, isVoid bool
}

// A location is a thread, or a device.
type location struct {
	process uint64
	// rank is nil outside the ranks' processes.
	rank           *rank
	declared, seen uint64
	// around lists the regions that it is in, outside any call.
	around []*region
	call   call
}

func newDraft(at diag.Pos) *draft {
	return &draft{
		definitions: definitions{regions: map[uint64]*region{}, locations: map[uint64]*location{}, groups: map[uint64]*group{}, comms: map[uint64]*comm{}},
		pauses:      pauses{sent: map[channel]int{}, received: map[channel]int{}, converted: map[channel]int{}},
		at:          at, used: map[int]*comm{}, sites: map[mpitrace.Site]int{}, surplus: map[channel]int{},
	}
}

func (r *rank) newRequest(isReceive bool) int {
	r.outcomes = append(r.outcomes, outcome{isReceive: isReceive})
	return len(r.outcomes)
}

func (d *draft) count(c channel, change int) {
	d.surplus[c] += change
	if d.surplus[c] == 0 {
		delete(d.surplus, c)
	}
}

func (d *draft) between(from, to uint64) time.Duration {
	if to < from {
		return 0
	}
	return time.Duration(min(float64(to-from)*1e9/float64(d.ticksPerSecond)+0.5, 1<<60))
}

// each visits a rank's events, with what the ends of their requests told.
func (d *draft) each(ctx context.Context, r *rank, visit func(*mpitrace.Event) error) error {
	cursor, e := d.spool.Read(&r.log), new(mpitrace.Event)
	for count := 0; ; count++ {
		more, err := cursor.Fill()
		if !more {
			return err
		}
		if cursor.Data, err = e.Decode(cursor.Data); err != nil {
			return err
		}
		if e.Request != 0 && e.Kind != mpitrace.Release {
			r.fillIn(e)
		}
		if err = visit(e); err == nil && count%(1<<16) == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}

func (r *rank) fillIn(e *mpitrace.Event) {
	switch f := r.outcomes[e.Request-1]; {
	case f.isVoid:
		*e = mpitrace.Event{Kind: mpitrace.Local, Continues: e.Continues, Compute: e.Compute, Site: e.Site}
	case f.isReceive && f.hasEnded:
		e.Comm, e.Peer, e.Tag = int(f.comm), int(f.peer), int(f.tag)
	case e.Kind == mpitrace.Unmodelled:
		if late, found := r.late[e.Request]; found && late.Kind != mpitrace.Unmodelled {
			e.Kind, e.Op, e.Comm, e.Peer, e.Took, e.List = late.Kind, late.Op, late.Comm, late.Peer, 0, append(e.List, late.List...)
		}
	}
}

func (d *draft) damaged(format string, args ...any) error {
	return d.at.Errorf("the OTF2 archive is damaged or partial: "+format, args...).Hint(copyAgain)
}

func (d *draft) lacksMPI() error {
	return d.at.Errorf("the OTF2 trace has no MPI communication").
		Hint("trace an MPI program: build it with scorep --mpp=mpi, or run it under eztrace -t openmpi or -t mpich")
}
