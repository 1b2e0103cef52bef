package tables

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func (b *binder) checkTables() error {
	for host, table := range b.receiveTables {
		name := b.fabric.Name(int32(host))
		var extents []extent
		for index, entry := range table {
			if entry.Address != nil {
				extents = entry.appendExtents(extents, extent{*entry.Address, int64(entry.Size), entry.At("address")})
			}
			switch {
			case len(entry.senders) == 0 && entry.actor.hasWork():
				return entry.At().Errorf("nothing is sent to entry %d of %s, so its blocks would never be whole", index, name).
					Hint("send to it with dest_index: %d, or remove it", index)
			case len(entry.senders) == 0:
				b.warnings.Addf("%s: nothing is sent to this entry of a receive table", entry.At())
			case len(entry.senders) > 1 && entry.senders[0].Turns == 1:
				b.warnings.Addf("%s: several pieces go to this entry of a receive table, and would overwrite each other", entry.At())
			}
		}
		if err := checkOverlap(extents, "receive table of "+name); err != nil {
			return err
		}
	}
	for _, a := range b.actors {
		if err := checkTransmitAddresses(a, b.fabric.Name(a.host)); err != nil {
			return err
		}
	}
	return nil
}

// An extent is the memory of one entry.
type extent struct {
	start, size int64
	at          diag.Pos
}

// appendExtents adds the memory of all an entry's buffers.
func (b Buffering) appendExtents(extents []extent, first extent) []extent {
	for range b.Buffers {
		extents = append(extents, first)
		first.start += int64(b.Stride)
	}
	return extents
}

// checkTransmitAddresses allows entries that take the very same bytes, as those of a broadcast do.
func checkTransmitAddresses(a *actor, host string) error {
	var extents []extent
	seen := map[extent]bool{}
	for _, e := range a.out {
		if e.Address != nil && !seen[extent{start: *e.Address, size: int64(e.Size)}] {
			seen[extent{start: *e.Address, size: int64(e.Size)}] = true
			extents = e.appendExtents(extents, extent{*e.Address, int64(e.Size), e.At("address")})
		}
	}
	return checkOverlap(extents, "transmit table of "+host)
}

func checkOverlap(extents []extent, table string) error {
	extents = slices.DeleteFunc(extents, func(e extent) bool { return e.size == 0 })
	slices.SortStableFunc(extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(extents); i++ {
		if before, e := extents[i-1], extents[i]; e.start-before.start < before.size {
			return e.at.Errorf("addresses overlap in the %s: %#x lies inside the entry at %s", table, e.start, before.at).
				Hint("begin at %#x or later, and give an entry of several buffers a stride that clears them", uint64(before.start)+uint64(before.size))
		}
	}
	return nil
}

// checkFlow makes sure that blocks can reach every actor that transmits.
func (b *binder) checkFlow() error {
	checked := make([]bool, len(b.actors))
	var visit func(a *actor, path []*actor) error
	visit = func(a *actor, path []*actor) error {
		name := b.fabric.Name(a.host)
		switch loop := slices.Index(path, a); {
		case checked[a.id]:
			return nil
		case loop >= 0:
			var names []string
			for _, other := range path[loop:] {
				names = append(names, b.fabric.Name(other.host))
			}
			return a.At().Errorf("%s each wait for a block from the next, in a loop", strings.Join(names, ", ")).
				Hint("give one of its receive entries a delay, or end the loop in a second role")
		case a.Source != nil && len(a.out) == 0:
			return a.At("source").Errorf("the workload is empty at %s: its source has no transmit table", name).
				Hint("add transmit: [{size: 1 kB, route: [1]}]")
		case a.Source == nil && len(a.in) == 0 && a.hasWork():
			return a.At().Errorf("%s would never get a block: it has no source, and receives nothing", name).Hint("add source: {blocks: 1}")
		}
		for _, e := range a.in {
			if !isPrompt(e) {
				continue
			}
			if err := visit(e.from, append(path, a)); err != nil {
				return err
			}
		}
		checked[a.id] = true
		return nil
	}
	for _, a := range b.actors {
		if err := visit(a, nil); err != nil {
			return err
		}
	}
	return nil
}

func (a *actor) hasWork() bool { return a.computes() || len(a.out) > 0 }

func (b *binder) checkVolume() error {
	var bytesABlock float64
	blocks, sendsAny := 0, false
	for _, e := range b.edges {
		bytesABlock += float64(e.Size) / float64(e.Turns)
		if source := e.from.Source; source != nil {
			blocks = max(blocks, source.Blocks)
			sendsAny = sendsAny || e.Turn < source.Blocks
		}
	}
	switch {
	case !sendsAny:
		return b.At("hosts").Errorf("the workload is empty: no source ever sends anything").Hint("add source: {blocks: 1} to a host that transmits")
	case bytesABlock*float64(blocks) > 1<<62:
		return b.At().Errorf("the workload sends over 4 EiB, which is the limit").Hint("check its sizes and its number of blocks")
	}
	return nil
}

// checkMemory refuses blocks that can never be put together. It counts the pieces that come for every block.
func (b *binder) checkMemory() error {
	f := b.fabric
	if f.Memory == 0 || f.HasBus {
		return nil
	}
	known := map[*actor]bool{}
	var alwaysSent func(e *edge) bool
	alwaysSent = func(e *edge) bool {
		if _, ok := known[e.from]; !ok {
			known[e.from] = e.from.Source != nil || slices.ContainsFunc(e.from.in, func(e *edge) bool { return isPrompt(e) && alwaysSent(e) })
		}
		return e.Turns == 1 && known[e.from]
	}
	for _, a := range b.actors {
		var together, largest units.Bytes
		for _, e := range a.in {
			if e.isLocal() {
				continue
			}
			largest = max(largest, e.Size)
			if alwaysSent(e) {
				together += e.Size * units.Bytes(e.takes)
			}
		}
		if need := max(together, largest); int64(need) > f.Memory {
			return a.At().Errorf("%s cannot put together a block of %s in its interface's %s", f.Name(a.host), need, units.Bytes(f.Memory)).
				Hint("raise nic.memory, use smaller blocks, or give the interface a bus")
		}
	}
	return nil
}
