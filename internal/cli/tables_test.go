package cli

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const headerUser = `#include <stdio.h>
#include "tables.h"
int main(void) {
    const struct cutthrough_host *h = cutthrough_host_at(0);
    const struct cutthrough_transmit *t = &h->transmit[1];
    printf("%s %s %s %lu %u", h->name, t->stage, t->to, (unsigned long)t->size, (unsigned)t->route[t->route_length - 1]);
    return 0;
}
`

func TestTheHeaderCompilesAndKeepsNamesAsText(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		testkit.Missing(t, "a C compiler, cc,")
	}
	const name = `"\é*/??/`
	dir := filepath.Dir(testkit.Files(t, "user.c", headerUser))
	run := func(command ...string) string {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
		return string(output)
	}
	run("cutthrough", "tables", "hpsc", "-o", "tables.h", "--set", "workload.stages.range.from='"+name+"'", "--set", "workload.stages.adc.name='"+name+"'")
	run("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o", "user", "user.c")
	if got, want := run("./user"), "io/n0 "+name+" r0/b0/n1 71428 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
