package tables

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const headerStart = `/* Transmit and receive tables, written by cutthrough tables. */
#ifndef CUTTHROUGH_TABLES_H
#define CUTTHROUGH_TABLES_H

#include <stddef.h>
#include <stdint.h>

/* The format changes only if a program could break. The revision rises when fields are added at the ends of structs. */
#define CUTTHROUGH_TABLES_FORMAT 1
#define CUTTHROUGH_TABLES_REVISION 2
#define CUTTHROUGH_HOST_COUNT %d
#define CUTTHROUGH_MAX_ROUTE %d
/* In picoseconds; 0 if there is none. */
#define CUTTHROUGH_DEADLINE_PS UINT64_C(%d)

struct cutthrough_transmit {
    const char *stage;
    uint64_t address, size;
    const char *to;
    uint32_t dest_index;
    /* The entry is sent for block b when b %% turns == turn. */
    uint32_t turn, turns;
    /* One port for each switch. A piece that stays in its host has none. */
    uint32_t route_length;
    uint32_t route[CUTTHROUGH_MAX_ROUTE];
    /* See cutthrough_transmit_address. */
    uint32_t buffers;
    uint64_t stride;
    /* An index into the host's roles. */
    uint32_t role;
};

struct cutthrough_receive {
    const char *stage;
    uint64_t address, size;
    /* See cutthrough_receive_address. */
    uint32_t buffers;
    uint64_t stride;
    /* An index into the host's roles. */
    uint32_t role;
    /* One block of the role takes so many of the sender's, from delay blocks earlier. */
    uint32_t takes, delay;
};

struct cutthrough_role {
    const char *stage;
    /* A source emits so many blocks; any other role has 0. */
    uint32_t blocks;
    uint64_t start_ps, every_ps;
    /* What processing a block takes; 0 for what is not given. */
    double bytes_per_s;
    uint64_t time_ps;
    double work_flop;
    /* How many blocks may wait; -1 if any number may. */
    int32_t queue;
};

struct cutthrough_host {
    const char *name;
    size_t transmit_count;
    const struct cutthrough_transmit *transmit;
    size_t receive_count;
    const struct cutthrough_receive *receive;
    size_t role_count;
    const struct cutthrough_role *role;
};

/* Where an entry's piece lies, for a role that has sent so many blocks before. */
static inline uint64_t cutthrough_transmit_address(const struct cutthrough_transmit *entry, uint64_t block) {
    return entry->address + block %% entry->buffers * entry->stride;
}

/* Where a piece is put, for an entry that has received so many before. */
static inline uint64_t cutthrough_receive_address(const struct cutthrough_receive *entry, uint64_t piece) {
    return entry->address + piece %% entry->buffers * entry->stride;
}
`

func (s *Spec) writeC(w io.Writer) error {
	groups, longest := s.byHost(), 1
	for _, route := range s.Routes() {
		longest = max(longest, len(route))
	}
	var text, hosts strings.Builder
	fmt.Fprintf(&text, headerStart, len(groups), longest, s.Deadline)
	for i, actors := range groups {
		var transmit, receive, roles []string
		for role, a := range actors {
			for _, e := range a.out {
				transmit = append(transmit, fmt.Sprintf("%s, %#x, %d, %s, %d, %d, %d, %d, {%s}, %d, %d, %d", cString(a.Name), *cmp.Or(e.Address, new(int64)), e.Size,
					cString(s.fabric.Name(e.to.host)), max(e.index, 0), e.Turn, e.Turns, len(e.route), cmp.Or(s.words(e, ", "), "0"), e.Buffers, e.Stride, role))
			}
			for _, slot := range a.Receive {
				receive = append(receive, fmt.Sprintf("%s, %#x, %d, %d, %d, %d, %d, %d", cString(a.Name), *cmp.Or(slot.Address, new(int64)), slot.Size,
					slot.Buffers, slot.Stride, role, slot.Takes, slot.Delay))
			}
			source := cmp.Or(a.Source, new(Source))
			roles = append(roles, fmt.Sprintf("%s, %d, %d, %d, %s, %d, %s, %d", cString(a.Name), source.Blocks, source.Start, source.Every,
				cDouble(float64(a.Rate)), a.Time, cDouble(float64(a.Work)), *cmp.Or(a.Queue, new(-1))))
		}
		fmt.Fprintf(&hosts, "    {%s, %s, %s, %s},\n", cString(s.fabric.Name(actors[0].host)),
			cArray(&text, "transmit", i, transmit), cArray(&text, "receive", i, receive), cArray(&text, "role", i, roles))
	}
	fmt.Fprintf(&text, "\nstatic const struct cutthrough_host cutthrough_hosts[CUTTHROUGH_HOST_COUNT] = {\n%s};\n", &hosts)
	text.WriteString("\nstatic inline const struct cutthrough_host *cutthrough_host_at(size_t i) { return &cutthrough_hosts[i]; }\n\n#endif\n")
	_, err := io.WriteString(w, text.String())
	return err
}

// cArray defines one table of a host, and returns its length and name.
func cArray(text *strings.Builder, table string, host int, rows []string) string {
	if len(rows) == 0 {
		return "0, NULL"
	}
	name := fmt.Sprintf("cutthrough_%s_%d", table, host)
	fmt.Fprintf(text, "\nstatic const struct cutthrough_%s %s[] = {\n    {%s},\n};\n", table, name, strings.Join(rows, "},\n    {"))
	return fmt.Sprintf("%d, %s", len(rows), name)
}

// cDouble gives a large value an exponent, since it may not fit an integer constant.
func cDouble(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// cString escapes whatever could end a string or form a trigraph.
func cString(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
