package tablescsv

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// model puts hosts and roles in the order of the roles' numbers, and entries in that of their indexes. A run depends on
// those orders, and so does not depend on the order of the rows.
func (r *reader) model(header diag.Pos) (*config.Node, error) {
	if len(r.roles) == 0 {
		return nil, header.Errorf("no entry follows this header").Hint("write receive or transmit in the column table of each entry")
	}
	var names []*config.Node
	rolesOf := map[string][]*role{}
	for _, role := range slices.SortedFunc(maps.Values(r.roles), func(a, b *role) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.host, b.host))
	}) {
		if rolesOf[role.host] == nil {
			names = append(names, role.hostName)
		}
		rolesOf[role.host] = append(rolesOf[role.host], role)
	}
	hosts := config.NewMapping(header)
	for _, name := range names {
		roles, err := hostValue(name, rolesOf[name.Text])
		if err != nil {
			return nil, err
		}
		hosts.Fields = append(hosts.Fields, config.Field{Key: name, Value: roles})
	}
	workload := r.workload.With(config.NewScalar("tables", header), "kind").With(hosts, "hosts")
	return config.NewMapping(header).With(workload, "workload"), nil
}

// hostValue returns a host's role, or a list if it has several.
func hostValue(name *config.Node, roles []*role) (*config.Node, error) {
	if err := cmp.Or(sortReceiveTable(name.Text, roles), sortTransmitTables(name.Text, roles)); err != nil {
		return nil, err
	}
	list := config.NewList(name.Pos)
	for _, role := range roles {
		keys := role.keys
		if err := checkSource(name.Text, keys.Get("source")); err != nil {
			return nil, err
		}
		for _, tableName := range both {
			var entries []*config.Node
			for _, e := range role.entries[tableName] {
				entries = append(entries, e.keys)
			}
			if entries != nil {
				keys = keys.With(config.NewList(entries[0].Pos, entries...), tableName)
			}
		}
		list.Items = append(list.Items, keys)
	}
	if len(roles) == 1 {
		return list.Items[0], nil
	}
	return list, nil
}

// checkSource refuses an emptied cell, whose default would make a source emit one block, or all at once.
func checkSource(host string, source *config.Node) error {
	for _, column := range []string{"every", "blocks"} {
		if source != nil && source.Get(column) == nil {
			return source.Pos.Errorf("this role of %s is a source, but none of its rows has a value under %s", host, column).
				Hint("give a source both every and blocks, as in 10 ms and 50; for any other role, empty start, every and blocks")
		}
	}
	return nil
}

func sortByIndex(host, tableName string, entries []entry) error {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
	for i := 1; i < len(entries); i++ {
		if e, before := entries[i], entries[i-1]; e.index == before.index {
			return e.keys.Pos.Errorf("the %s table of %s has index %d twice, first in line %d", tableName, host, e.index, before.keys.Pos.Line).
				Hint("give each entry an index of its own, or remove one of the two rows")
		}
	}
	return nil
}

// sortTransmitTables allows gaps, since these indexes give only the order of sending.
func sortTransmitTables(host string, roles []*role) error {
	for _, role := range roles {
		if err := sortByIndex(host, Transmit, role.entries[Transmit]); err != nil {
			return err
		}
	}
	return nil
}

// sortReceiveTable makes sure that each entry lands at its index, by which senders name it.
func sortReceiveTable(host string, roles []*role) error {
	next := 0
	for _, role := range roles {
		if err := sortByIndex(host, Receive, role.entries[Receive]); err != nil {
			return err
		}
		for _, e := range role.entries[Receive] {
			if e.index != next {
				return e.keys.Pos.Errorf("this is entry %d of the receive table of %s, but its index is %d", next, host, e.index).
					Hint("number a host's receive entries from 0 without gaps, role after role, and change their senders' dest_index to match")
			}
			next++
		}
	}
	return nil
}
