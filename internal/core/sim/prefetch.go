package sim

// PrefetchBatch is how many independent loads are worth issuing together.
const PrefetchBatch = 16

// longRound is the fewest events at one instant that suggest a machine too large for the cache.
const longRound = 2048

// A Prefetcher loads what an event will need into the processor's cache, and changes nothing. Go has no prefetch
// instruction, so the function returns a value that depends on its loads, which keeps the compiler from removing them.
type Prefetcher func(entity, arg int32) int64

// OnPrefetch speeds up a kind of event on large machines. In a long round each batch of events is prefetched before any
// of them runs, so that their cache misses overlap.
func (engine *Engine) OnPrefetch(kind Kind, p Prefetcher) { engine.prefetchers[kind] = p }

// PrefetchAhead also prefetches the events that are due soon, for a large machine whose events seldom share an instant.
func (engine *Engine) PrefetchAhead() { engine.prefetchesAhead = true }

func (engine *Engine) prefetchRound(batch []key) {
	for _, what := range batch {
		if p := engine.prefetchers[what>>56]; p != nil {
			p(what.entity(), int32(what))
		}
	}
}

func (engine *Engine) prefetchFuture(events []event) {
	for _, e := range events {
		if p := engine.prefetchers[e.what>>56]; p != nil {
			p(e.what.entity(), int32(e.what))
		}
	}
}
