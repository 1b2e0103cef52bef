package tables

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

const headerStart = `/* Transmit and receive tables, written by cutthrough tables. */
#ifndef CUTTHROUGH_TABLES_H
#define CUTTHROUGH_TABLES_H

#include <stddef.h>
#include <stdint.h>

#define CUTTHROUGH_TABLES_FORMAT 1
#define CUTTHROUGH_HOST_COUNT %d
#define CUTTHROUGH_MAX_ROUTE %d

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
};

struct cutthrough_receive {
    const char *stage;
    uint64_t address, size;
};

struct cutthrough_host {
    const char *name;
    size_t transmit_count;
    const struct cutthrough_transmit *transmit;
    size_t receive_count;
    const struct cutthrough_receive *receive;
};
`

func (s *Spec) writeC(w io.Writer) error {
	groups, longest := s.byHost(), 1
	for _, route := range s.Routes() {
		longest = max(longest, len(route))
	}
	var text, hosts strings.Builder
	fmt.Fprintf(&text, headerStart, len(groups), longest)
	for i, actors := range groups {
		var transmit, receive []string
		for _, a := range actors {
			for _, e := range a.out {
				transmit = append(transmit, fmt.Sprintf("%s, %#x, %d, %s, %d, %d, %d, %d, {%s}", cString(a.Name), *cmp.Or(e.Address, new(int64)), e.Size,
					cString(s.fabric.Name(e.to.host)), max(e.index, 0), e.Turn, e.Turns, len(e.route), cmp.Or(s.words(e, ", "), "0")))
			}
			for _, slot := range a.Receive {
				receive = append(receive, fmt.Sprintf("%s, %#x, %d", cString(a.Name), *cmp.Or(slot.Address, new(int64)), slot.Size))
			}
		}
		fmt.Fprintf(&hosts, "    {%s, %s, %s},\n", cString(s.fabric.Name(actors[0].host)),
			cArray(&text, "transmit", i, transmit), cArray(&text, "receive", i, receive))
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
