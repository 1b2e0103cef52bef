package script

import (
	"cmp"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
)

// A request is a script's handle on an operation.
type request struct {
	config.Opaque
	isDone, isAwaited bool
	// isReported is set once a wait has accounted for it.
	isReported bool
	// set is the last that it was put in, if any, under a slot.
	set  *waitSet
	slot int
	// from is nil unless it is a receive.
	from   *comm
	status mpi.Status
}

// finish waits for requests, and returns the first one's result.
func (c *call) finish(requests ...*request) starlark.Value {
	if c.err == nil {
		c.err = c.awaitAll(requests)
	}
	if c.err != nil {
		return nil
	}
	return requests[0].result()
}

func (r *request) result() starlark.Value {
	if r.from == nil {
		return starlark.None
	}
	return starlarkstruct.FromStringDict(starlark.String("message"), starlark.StringDict{
		"source": starlark.MakeInt(r.from.memberOf(r.status.Source)), "tag": starlark.MakeInt(r.status.Tag), "size": starlark.MakeInt64(r.status.Bytes),
	})
}

// listOf takes a single value for a list of one.
func listOf(value starlark.Value) starlark.Indexable {
	if list, ok := value.(starlark.Indexable); ok {
		return list
	}
	return starlark.Tuple{value}
}

func (c *call) refuseAsRequest(value starlark.Value) {
	c.refuse("%s is not a request, such as isend returns", value)
}

func (c *call) requestsIn(value starlark.Value) (requests []*request) {
	list := listOf(value)
	for i := range list.Len() {
		r, ok := list.Index(i).(*request)
		if !ok {
			c.refuseAsRequest(list.Index(i))
			return nil
		}
		requests = append(requests, r)
	}
	return requests
}

func (c *call) wait() starlark.Value {
	var value starlark.Value
	if !c.unpack("requests", &value) {
		return nil
	}
	requests := c.requestsIn(value)
	if _, isOne := value.(*request); isOne {
		return c.finish(requests...)
	}
	c.err = cmp.Or(c.err, c.awaitAll(requests))
	results := make([]starlark.Value, len(requests))
	for i := 0; i < len(requests) && c.err == nil; i++ {
		results[i] = requests[i].result()
	}
	return starlark.NewList(results)
}

// waitAny passes over requests that were already waited for, and returns None if no other is left, as MPI_Waitany does.
func (c *call) waitAny() starlark.Value {
	var value starlark.Value
	if !c.unpack("requests", &value) {
		return nil
	}
	set := c.setOf(listOf(value))
	if other := set.update(); other != nil {
		c.refuseAsRequest(other)
		return nil
	}
	for c.err == nil && set.hasUnreported() {
		if index, found := set.takeFirstDone(); found {
			return starlark.MakeInt(index)
		}
		c.err = c.awaitAny(set)
	}
	return nil
}
