package cli

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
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

// compiledWith exports the tables of some inputs, and returns what a C program prints with them.
func compiledWith(t *testing.T, program string, inputs ...string) string {
	if _, err := exec.LookPath("cc"); err != nil {
		testkit.Missing(t, "a C compiler, cc,")
	}
	dir := filepath.Dir(testkit.Files(t, "user.c", program))
	run := func(command ...string) string {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
		return string(output)
	}
	run(append([]string{"cutthrough", "tables", "-o", "tables.h"}, inputs...)...)
	run("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o", "user", "user.c")
	return run("./user")
}

func TestTheHeaderCompilesAndKeepsNamesAsText(t *testing.T) {
	const name = `"\é*/??/`
	got := compiledWith(t, headerUser, "hpsc", "--set", "workload.stages.range.from='"+name+"'", "--set", "workload.stages.adc.name='"+name+"'")
	if want := "io/n0 " + name + " r0/b0/n1 71428 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

const graphUser = `#include <inttypes.h>
#include <stdio.h>
#include "tables.h"
int main(void) {
    const struct cutthrough_host *source = cutthrough_host_at(0), *filter = cutthrough_host_at(1), *sum = cutthrough_host_at(2);
    const struct cutthrough_receive *r = &sum->receive[1];
    const struct cutthrough_role *role = &sum->role[r->role];
    printf("%" PRIx64 " %" PRIx64 " %" PRIx64 "\n", cutthrough_transmit_address(source->transmit, 2), cutthrough_transmit_address(source->transmit, 3),
        cutthrough_receive_address(r, 8));
    printf("%" PRIu32 " %" PRIu32 " %s %g %" PRIu64 " %" PRId32 "\n", r->takes, r->delay, role->stage, role->bytes_per_s, role->time_ps, role->queue);
    printf("%" PRIu32 " %" PRIu64 " %g %" PRId32 " %" PRIu64 "\n", source->role->blocks, source->role->every_ps, filter->role->work_flop, filter->role->queue,
        CUTTHROUGH_DEADLINE_PS);
    return 0;
}
`

func TestTheHeaderOfAGraphHasItsRolesAndEachBlocksAddress(t *testing.T) {
	machine := testkit.Files(t, "machine.yaml", "cutthrough: 1\nmachine: {link: {bandwidth: 1 GB/s}, node: {speed: 1 Gflop/s}, topology: {kind: star, hosts: 3}}")
	got := compiledWith(t, graphUser, machine, testkit.Files(t, "tables.csv", samples.Tables))
	if want := "40000000 4000fa00 70101194\n2 1 sum 8e+07 25000000 -1\n4 2000000000 1.5e+06 3 9000000000\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
