package topology_test

import (
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func TestARouteIsGivenOnce(t *testing.T) {
	try := func(routes string) error {
		_, _, err := machines.Try(`topology: {kind: zones, links: {l: {bandwidth: 1 GB/s}}, zones: [{name: z, hosts: [a, b], routes: [` + routes + `]}]}`)
		return err
	}
	const there, back = "{from: a, to: b, links: l},", "{from: b, to: a, links: l},"
	for _, routes := range []string{there + there, there + back} {
		testkit.ErrorHas(t, try(routes), "test.yaml:1:", "given twice", "one_way")
	}
	if err := try(strings.ReplaceAll(there+back, "}", ", one_way: true}")); err != nil {
		t.Error(err)
	}
}
