package otf2

import (
	"regexp"
	"strings"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

// A role says what a function of MPI amounts to where the trace has no event inside it.
type role uint8

const (
	// computes is that of local calls, such as MPI_Pack.
	computes role = iota
	opens
	closes
	transfers
	waits
	polls
	// probes leave the waiting to the receive that follows.
	probes
	unmodelled
	// unmodelledRequest also makes a request.
	unmodelledRequest
)

const collectives = `(barrier|bcast|(all)?(gatherv?|reduce)|scatterv?|alltoall[vw]?|reduce_scatter(_block)?|(ex)?scan|neighbor_all(gatherv?|toall[vw]?))`

var roles = [...]string{
	opens:             `init|init_thread`,
	closes:            `finalize`,
	transfers:         `i?[bsrm]?(send|recv|sendrecv|sendrecv_replace)|start|startall`,
	waits:             `wait(all|any|some)?`,
	polls:             `test(all|any|some)?|im?probe|request_get_status`,
	probes:            `m?probe`,
	unmodelledRequest: `i` + collectives + `|comm_idup.*|r(put|get|accumulate|get_accumulate)|file_i(read|write).*`,
	unmodelled: collectives + `|put|get|(get_)?accumulate|fetch_and_op|compare_and_swap|p(send|recv|ready|arrived).*` +
		`|win_(create|create_dynamic|allocate.*|free|fence|start|complete|post|wait|test|(un)?lock.*|flush.*)|file_(open|close|sync|read.*|write.*|set_.*|preallocate|seek_shared)` +
		`|comm_(dup.*|split.*|create|create_group|create_from_group|spawn.*|accept|connect|join|disconnect)|cart_(create|sub)|(dist_)?graph_create.*|intercomm_.*`,
}

var rolePatterns = func() (patterns [len(roles)]*regexp.Regexp) {
	for i, names := range roles {
		patterns[i] = regexp.MustCompile(`^(` + names + `)$`)
	}
	return patterns
}()

func roleOf(call string) role {
	for i, pattern := range rolePatterns {
		if pattern.MatchString(call) {
			return role(i)
		}
	}
	return computes
}

// pollingGap is the longest time between two polls that counts as waiting, as in `cutthrough record`.
const pollingGap = time.Microsecond

// A call is the region of MPI that a thread is in.
type call struct {
	region *region
	began  uint64
	// depth counts the regions inside it.
	depth  int
	events []mpitrace.Event
	ended  []int64
}

func (d *draft) enterRegion(at *location, r *region, now uint64) error {
	switch {
	case at.call.region != nil:
		at.call.depth++
	case r.call != "":
		at.call = call{region: r, began: now, events: at.call.events[:0], ended: at.call.ended[:0]}
	case r.name == endOfEZTrace:
		return d.finishEZTrace(at, now)
	default:
		at.around = append(at.around, r)
	}
	return nil
}

func (d *draft) leaveRegion(at *location, r *region, now uint64) error {
	switch {
	case at.call.depth > 0:
		at.call.depth--
	case at.call.region != nil:
		if r != at.call.region {
			return d.damaged("rank %d enters %s, and leaves %s", at.rank.number, at.call.region.name, r.name)
		}
		return d.finishCall(at, now)
	case len(at.around) > 0:
		at.around = at.around[:len(at.around)-1]
	}
	return nil
}

// finishEZTrace stands in for MPI_Finalize, for which EZTrace has no region.
func (d *draft) finishEZTrace(at *location, now uint64) error {
	at.call = call{region: &region{name: "MPI_Finalize", role: closes}, began: now}
	return d.finishCall(at, now)
}

// finishCall adds a call to its rank's draft.
func (d *draft) finishCall(at *location, now uint64) error {
	r, c := at.rank, at.call
	at.call.region = nil
	isEmpty := len(c.events) == 0 && len(c.ended) == 0
	switch role := c.region.role; {
	case r.hasEnded && isEmpty, role == computes && isEmpty:
		return nil
	case role == opens:
		r.since, r.computed = max(r.since, now), 0
		return nil
	case role == closes:
		r.hasEnded = true
	case isEmpty && d.isEZTrace && role == transfers:
		return d.at.Errorf("EZTrace wrote no peer and no size for %s, which rank %d calls, so a replay would lack its messages", c.region.name, r.number).Hint(useRecord)
	}
	if c.region.role != closes {
		r.hasThreads = r.hasThreads || r.caller != nil && r.caller != at
		r.caller = at
	}
	gap := d.between(r.since, c.began)
	if r.isPolling && c.region.role == polls && gap < pollingGap {
		d.header.Polling += gap.Seconds()
		gap = 0
	}
	r.since, r.computed = max(r.since, now), min(r.computed+gap, 1<<60)
	r.isPolling = c.region.role == polls && isEmpty
	// Of failed tests in a row, the first stands for all. A failed probe leaves no event.
	if r.isPolling && (r.hasTested || !strings.HasPrefix(c.region.call, "test")) {
		return nil
	}
	r.hasTested = r.isPolling
	site := d.site(at, c.region)
	for i, e := range c.complete(r) {
		e.Site, e.Continues, e.Compute = site, i > 0, r.computed
		r.computed = 0
		if e.Kind == mpitrace.Unmodelled {
			e.Took = d.between(c.began, now)
		}
		if err := d.spool.Append(&r.log, e.AppendTo); err != nil {
			return err
		}
	}
	return nil
}

// complete returns all the events of a call: at least one.
func (c *call) complete(r *rank) []mpitrace.Event {
	role, isImmediate := c.region.role, strings.HasPrefix(c.region.call, "i")
	for i := range c.events {
		// The halves of an MPI_Sendrecv overlap. And an older Score-P may write an immediate send as a blocking one.
		if e := &c.events[i]; e.Request == 0 && (e.Kind.IsSend() || e.Kind == mpitrace.Receive) && (len(c.events) > 1 || isImmediate) {
			e.Request = r.newRequest(false)
			if !isImmediate {
				r.outcomes[e.Request-1].hasEnded, c.ended = true, append(c.ended, int64(e.Request))
			}
		}
	}
	switch {
	case c.region.call == "request_free":
		for _, request := range c.ended {
			c.events = append(c.events, mpitrace.Event{Kind: mpitrace.Release, Request: int(request)})
		}
	case len(c.ended) > 0 || role == waits || role == polls:
		c.events = append(c.events, mpitrace.Event{Kind: mpitrace.Wait, List: c.ended})
	}
	switch {
	case len(c.events) > 0:
		return c.events
	case role == unmodelledRequest:
		return append(c.events, mpitrace.Event{Kind: mpitrace.Unmodelled, Request: r.newRequest(false)})
	case role == unmodelled:
		return append(c.events, mpitrace.Event{Kind: mpitrace.Unmodelled})
	}
	return append(c.events, mpitrace.Event{Kind: mpitrace.Local})
}

// site names a call by the region around it.
func (d *draft) site(at *location, call *region) int {
	site := mpitrace.Site{Call: call.name}
	if n := len(at.around); n > 0 && !(d.isEZTrace && at.around[n-1].name == allOfEZTrace) {
		site.Place = at.around[n-1].name
	}
	number, isKnown := d.sites[site]
	if !isKnown {
		number, d.sites[site] = len(d.header.Sites), len(d.header.Sites)
		d.header.Sites, d.callOf = append(d.header.Sites, site), append(d.callOf, call)
	}
	return number
}
