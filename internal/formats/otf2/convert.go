package otf2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

// poolTag is that of the messages whose receives name no source, tag or communicator. They match in order of arrival.
const poolTag = -1 << 20

// A converter turns a draft into a recording.
type converter struct {
	*draft
	builder   *mpitrace.Builder
	instances map[int][]instance
	// sourceless counts each rank's receives that the trace never says more of.
	sourceless []int
	// doubted has the functions whose sizes are in doubt. guessed and unawaited count requests whose ends are not traced.
	doubted            map[doubt]map[string]bool
	guessed, unawaited int
}

func (d *draft) convert(ctx context.Context) (_ *mpitrace.Recording, err error) {
	defer func() {
		if errors.As(err, new(mpitrace.InvalidError)) {
			err = d.damaged("%v", err)
		}
	}()
	if err := d.checkWhole(); err != nil {
		return nil, err
	}
	s := &converter{draft: d, doubted: map[doubt]map[string]bool{mayBeInPlace: {}, partsUnknown: {}}}
	if s.builder, err = mpitrace.NewBuilder(d.header); err != nil {
		return nil, err
	}
	if s.instances, err = d.gatherInstances(ctx); err != nil {
		return nil, err
	}
	if err := s.checkMessages(); err != nil {
		return nil, err
	}
	for i := range d.ranks {
		r := &rankConverter{converter: s, rank: &d.ranks[i], numbers: map[int]int{}, collectives: map[int]int{}}
		if err := d.each(ctx, r.rank, r.take); err != nil {
			return nil, err
		}
		if r.hasThreads {
			d.header.Threaded = append(d.header.Threaded, int32(i))
		}
	}
	// OTF2 has only the true source of a receive, so any may have been a wildcard. Sourceless ones fix no order at all.
	d.header.Wildcards = slices.Max(s.sourceless) == 0
	d.header.Library, d.header.IsWallTime, d.header.Caveats = d.creator, true, s.caveats()
	if d.isEZTrace {
		d.header.Library = cmp.Or(d.creator, "EZTrace")
	}
	return s.builder.Finish()
}

func (d *draft) checkWhole() error {
	if d.ranks == nil {
		return d.damaged("%s lists no events", printer)
	}
	for _, id := range slices.Sorted(maps.Keys(d.locations)) {
		switch at := d.locations[id]; {
		case at.seen < at.declared:
			return d.damaged("location %d has %d of its %d events", id, at.seen, at.declared)
		case at.call.region != nil:
			return d.damaged("rank %d stops inside %s", at.rank.number, at.call.region.name)
		}
	}
	if d.lacksCalls && !d.hasPaused {
		return d.at.Errorf("the trace lacks some kinds of MPI call, since recording was off for them").
			Hint("trace the program without SCOREP_MPI_ENABLE_GROUPS, or with all groups")
	}
	if !d.communicates {
		return d.lacksMPI()
	}
	for i := range d.ranks {
		switch r := &d.ranks[i]; {
		case r.hasEnded:
		case r.since != never:
			return d.damaged("rank %d stops before MPI_Finalize", i)
		default:
			if err := d.endPaused(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkMessages makes sure that each receive has its send.
func (s *converter) checkMessages() error {
	s.sourceless = make([]int, len(s.ranks))
	spare, lacking := make([]int, len(s.ranks)), make([]int, len(s.ranks))
	for c, surplus := range s.surplus {
		spare[c.to], lacking[c.to] = spare[c.to]+max(surplus, 0), lacking[c.to]+max(-surplus, 0)
	}
	for i := range s.ranks {
		for _, f := range s.ranks[i].outcomes {
			if f.isReceive && !f.hasEnded {
				s.sourceless[i]++
			}
		}
		switch {
		case lacking[i] > 0:
			return s.at.Errorf("rank %d receives %s that the trace has no send for", i, units.Count(lacking[i], "message")).
				Hint("copy the archive again, or trace the program with `cutthrough record`")
		case spare[i] == 0 || s.lacksCalls:
			// No message is left for them, so they came to nothing, or else they ended while recording was off.
			s.sourceless[i] = 0
		case s.sourceless[i] > 0 && s.sourceless[i] != spare[i]:
			return s.at.Errorf("the trace names no source for %s of rank %d, and has %s for them, as when some are cancelled or from MPI_PROC_NULL",
				units.Count(s.sourceless[i], "immediate receive"), i, units.Count(spare[i], "message")).Hint("trace the program with `cutthrough record`")
		}
	}
	return nil
}

// A rankConverter converts the events of one rank.
type rankConverter struct {
	*converter
	*rank
	// numbers gives the recording's number for each open request of the draft, and free those to use again.
	numbers map[int]int
	free    []int
	// untraced lists the open requests whose ends the trace lacks, oldest first.
	untraced []int64
	// collectives counts the rank's collectives by communicator.
	collectives map[int]int
}

func (s *rankConverter) take(e *mpitrace.Event) error {
	switch {
	case e.Kind.IsSend() && !s.isReceived(channel{s.number, e.Peer, e.Comm, e.Tag}):
		e.Kind = mpitrace.Local
	case e.Kind.IsSend() && s.isPooled(channel{s.number, e.Peer, e.Comm, e.Tag}):
		e.Comm, e.Tag = 0, poolTag
	case e.Kind == mpitrace.Receive && e.Peer == mpitrace.Any && s.sourceless[s.number] == 0:
		e.Kind, e.Peer, e.Tag = mpitrace.Local, 0, 0
	case e.Kind == mpitrace.Receive && (e.Peer == mpitrace.Any || s.isPooled(channel{e.Peer, s.number, e.Comm, e.Tag})):
		e.Comm, e.Peer, e.Tag = 0, mpitrace.Any, poolTag
	case e.Kind == mpitrace.Collective || e.Kind == mpitrace.Setup:
		m := &s.instances[e.Comm][s.collectives[e.Comm]]
		s.collectives[e.Comm]++
		if doubt := m.size(e, s.used[e.Comm].member[int32(s.number)], s.isEZTrace); doubt != none {
			s.doubted[doubt][s.header.Sites[e.Site].Call] = true
		}
	case e.Kind == mpitrace.Wait:
		if err := s.wait(e); err != nil {
			return err
		}
	case e.Kind == mpitrace.Release:
		e.Request = s.close(e.Request)
		if e.Request == 0 {
			e.Kind = mpitrace.Local
		}
		return s.builder.Append(s.number, e)
	}
	if e.Request == 0 {
		return s.builder.Append(s.number, e)
	}
	return s.start(e)
}

func (s *converter) isPooled(c channel) bool { return s.sourceless[c.to] > 0 && s.surplus[c] > 0 }

// start appends an event that makes a request.
func (s *rankConverter) start(e *mpitrace.Event) error {
	request, isTraced := e.Request, s.outcomes[e.Request-1].hasEnded
	if !isTraced && s.isEZTrace {
		s.untraced = append(s.untraced, int64(request))
	}
	if e.Kind == mpitrace.Local || e.Kind == mpitrace.Unmodelled {
		e.Request = 0
		return s.builder.Append(s.number, e)
	}
	e.Request = len(s.numbers) + 1
	if len(s.free) > 0 {
		e.Request, s.free = s.free[len(s.free)-1], s.free[:len(s.free)-1]
	} else if e.Request > mpitrace.MostRequests {
		return s.at.Errorf("the open requests of rank %d pass the limit of %d", s.number, mpitrace.MostRequests).Hint("trace a shorter run")
	}
	s.numbers[request] = e.Request
	if !isTraced && s.isEZTrace {
		s.guessed++
	} else if !isTraced {
		s.unawaited++
	}
	return s.builder.Append(s.number, e)
}

// close frees a request's number, which is 0 if the recording has no such request.
func (s *rankConverter) close(request int) int {
	number := s.numbers[request]
	if number != 0 {
		delete(s.numbers, request)
		s.free = append(s.free, number)
	}
	return number
}

// wait gives a wait the requests that the trace says it ended, and those of untraced that it probably did.
func (s *rankConverter) wait(e *mpitrace.Event) error {
	switch call := s.callOf[e.Site]; {
	case len(s.untraced) == 0:
	case call.call == "waitall":
		e.List, s.untraced = append(e.List, s.untraced...), s.untraced[:0]
	case len(e.List) > 0:
	case call.call == "wait" || call.call == "waitany":
		e.List, s.untraced = append(e.List, s.untraced[0]), s.untraced[1:]
	default:
		return s.at.Errorf("EZTrace does not say which requests an %s ended, and rank %d calls it with %d open", call.name, s.number, len(s.untraced)).Hint(useRecord)
	}
	numbers := e.List[:0]
	for _, request := range e.List {
		if number := s.close(int(request)); number != 0 {
			numbers = append(numbers, int64(number))
		}
	}
	e.List = numbers
	if len(numbers) == 0 {
		e.Kind = mpitrace.Local
	}
	return nil
}

// caveats says where the recording may differ from the program.
func (s *converter) caveats() (all []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	calls := func(d doubt) string { return diag.List(slices.Sorted(maps.Keys(s.doubted[d])), 5) }
	sourceless := 0
	for _, count := range s.sourceless {
		sourceless += count
	}
	add(true, "computing in an OTF2 trace is the wall time between MPI calls, with the tracer's cost in it: it is too long if ranks shared cores")
	add(s.hasPaused, "recording was off for a part of the run: a replay has only the rest, and is not the whole program's time")
	add(s.unpaired > 0, "a replay leaves out %s whose send or receive came while recording was off", units.Count(s.unpaired, "message"))
	add(s.isEZTrace, "EZTrace does not see MPI_Exscan, MPI_Reduce_scatter_block, MPI_Alltoallw, neighbourhood collectives, MPI-IO or the synchronising of windows: any time in them counts as computing")
	add(!s.isEZTrace && !s.isScoreP(), "the trace is from neither Score-P nor EZTrace: the sizes of its collectives are read by Score-P's conventions")
	add(sourceless > 0, "the trace names no source for %s: a replay gives them the messages that are left over, in order of arrival", units.Count(sourceless, "immediate receive"))
	add(s.guessed > 0, "EZTrace does not say which wait ended %s: a replay has MPI_Waitall end all that are open, and MPI_Wait or MPI_Waitany the oldest, so overlap may be wrong",
		units.Count(s.guessed, "request"))
	add(s.unawaited > 0, "the trace has no end for %s: a replay does not wait for them", units.Count(s.unawaited, "request"))
	add(len(s.doubted[partsUnknown]) > 0, "the trace has only each rank's totals for %s: a replay spreads them over all ranks, which misleads if the parts were very uneven", calls(partsUnknown))
	add(len(s.doubted[mayBeInPlace]) > 0, "the totals of %s fit calls with MPI_IN_PLACE and without: a replay assumes without, so among n ranks their sizes may be 1/n too small", calls(mayBeInPlace))
	return all
}
