package tables

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func (b *binder) checkPlaces(warnings *diag.Warnings) error {
	for host, table := range b.places {
		name := b.fabric.Name(int32(host))
		for index, p := range table {
			switch {
			case len(p.senders) == 0 && p.station.hasWork():
				return p.At().Errorf("nothing is sent to entry %d of %s, so its blocks would never be whole", index, name).
					Hint("send to it with dest_index: %d, or remove it", index)
			case len(p.senders) == 0:
				warnings.Addf("%s: nothing is sent to this entry of a receive table", p.At())
			case len(p.senders) > 1 && p.senders[0].Turns == 1:
				warnings.Addf("%s: several pieces go to this entry of a receive table, and would overwrite each other", p.At())
			}
		}
		if err := checkAddresses(table, name); err != nil {
			return err
		}
	}
	for _, st := range b.stations {
		if err := checkTransmitAddresses(st, b.fabric.Name(st.host)); err != nil {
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

func checkAddresses(table []*place, host string) error {
	var extents []extent
	for _, p := range table {
		if p.Address != nil {
			extents = append(extents, extent{*p.Address, int64(p.Size), p.At("address")})
		}
	}
	return checkOverlap(extents, "receive table of "+host)
}

// checkTransmitAddresses allows entries that take the very same bytes, as those of a broadcast do.
func checkTransmitAddresses(st *station, host string) error {
	var extents []extent
	seen := map[extent]bool{}
	for _, p := range st.out {
		if p.Address != nil && !seen[extent{start: *p.Address, size: int64(p.Size)}] {
			seen[extent{start: *p.Address, size: int64(p.Size)}] = true
			extents = append(extents, extent{*p.Address, int64(p.Size), p.At("address")})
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
				Hint("begin at %#x or later", uint64(before.start)+uint64(before.size))
		}
	}
	return nil
}

// checkFlow makes sure that blocks can reach every station that transmits.
func (b *binder) checkFlow() error {
	checked := make([]bool, len(b.stations))
	var visit func(st *station, path []*station) error
	visit = func(st *station, path []*station) error {
		name := b.fabric.Name(st.host)
		switch loop := slices.Index(path, st); {
		case checked[st.id]:
			return nil
		case loop >= 0:
			var names []string
			for _, other := range path[loop:] {
				names = append(names, b.fabric.Name(other.host))
			}
			return st.At().Errorf("%s each wait for a block from the next, in a loop", strings.Join(names, ", ")).
				Hint("give one of them a source, or end the loop in a second role")
		case st.Source != nil && len(st.out) == 0:
			return st.At("source").Errorf("the workload is empty at %s: its source has no transmit table", name).
				Hint("add transmit: [{size: 1 kB, route: [1]}]")
		case st.Source == nil && len(st.in) == 0 && st.hasWork():
			return st.At().Errorf("%s would never get a block: it has no source, and receives nothing", name).Hint("add source: {blocks: 1}")
		}
		for _, p := range st.in {
			if err := visit(p.from, append(path, st)); err != nil {
				return err
			}
		}
		checked[st.id] = true
		return nil
	}
	for _, st := range b.stations {
		if err := visit(st, nil); err != nil {
			return err
		}
	}
	return nil
}

func (st *station) hasWork() bool { return st.Rate != 0 || st.Time != 0 || len(st.out) > 0 }

func (b *binder) checkVolume() error {
	var bytesABlock float64
	blocks, sendsAny := 0, false
	for _, st := range b.stations {
		for _, p := range st.out {
			bytesABlock += float64(p.Size) / float64(p.Turns)
			if st.Source != nil {
				blocks, sendsAny = max(blocks, st.Source.Blocks), sendsAny || p.Turn < st.Source.Blocks
			}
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
	known := map[*station]bool{}
	var alwaysSent func(p *piece) bool
	alwaysSent = func(p *piece) bool {
		if _, ok := known[p.from]; !ok {
			known[p.from] = p.from.Source != nil || slices.ContainsFunc(p.from.in, alwaysSent)
		}
		return p.Turns == 1 && known[p.from]
	}
	for _, st := range b.stations {
		var together, largest units.Bytes
		for _, p := range st.in {
			if p.isLocal() {
				continue
			}
			largest = max(largest, p.Size)
			if alwaysSent(p) {
				together += p.Size
			}
		}
		if need := max(together, largest); int64(need) > f.Memory {
			return st.At().Errorf("%s cannot put together a block of %s in its interface's %s", f.Name(st.host), need, units.Bytes(f.Memory)).
				Hint("raise nic.memory, use smaller blocks, or give the interface a bus")
		}
	}
	return nil
}
