package simgrid

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// defaultRules are SimGrid's, as keys of machine.mpi.
var defaultRules = [][2]string{
	{"library", model.SimGrid}, {"rendezvous", model.SimGrid}, {"eager_limit", "65535 B"}, {"envelope", "16 B"},
}

// algorithms maps SimGrid's names for each collective's algorithms to ours.
var algorithms = map[string]map[string]string{
	"barrier":    {"ompi_recursivedoubling": "recursive-doubling", "ompi_bruck": "dissemination", "ompi_basic_linear": "linear"},
	"bcast":      {"binomial_tree": "binomial", "flattree": "linear", "scatter_LR_allgather": "ring"},
	"reduce":     {"binomial": "binomial", "ompi_basic_linear": "sequential", "scatter_gather": "rabenseifner", "rab": "rabenseifner"},
	"allreduce":  {"rdb": "recursive-doubling", "redbcast": "reduce-bcast", "lr": "ring", "rab_rdb": "rabenseifner", "rab": "rabenseifner", "smp_rdb": "hierarchical"},
	"gather":     {"ompi_binomial": "binomial", "ompi_basic_linear": "sequential"},
	"scatter":    {"ompi_binomial": "binomial", "ompi_basic_linear": "sequential"},
	"allgather":  {"ring": "pairwise", "NTSLR": "ring", "bruck": "bruck", "rdb": "recursive-doubling"},
	"allgatherv": {"ring": "pairwise", "mpich_ring": "ring"},
	"alltoall":   {"ring": "pairwise", "pair": "pairwise-xor", "basic_linear": "linear", "bruck": "bruck"},
	"alltoallv":  {"ring": "pairwise-xor", "pair": "pairwise-xor", "ompi_basic_linear": "linear"},
}

// plainValues are the values at which settings that we lack make no difference.
var plainValues = map[string]string{
	"network/model": "CM02", "network/TCP-gamma": "0", "network/crosstraffic": "0", "network/latency-factor": "1",
	"network/bandwidth-factor": "1", "network/weight-S": "0", "smpi/iprobe": "0", "smpi/test": "0",
	"smpi/coll-selector": "default", "smpi/ois": "0",
}

func (p *platform) readSettings(settings []element, top diag.Pos) {
	for _, rule := range defaultRules {
		p.set("machine.mpi."+rule[0], rule[1], top)
	}
	namesModel := false
	var tables []table
	for _, setting := range settings {
		id, value := strings.ToLower(setting.attributes["id"].Value), setting.attributes["value"]
		id = cmp.Or(map[string]string{"network/tcp-gamma": "network/TCP-gamma", "network/weight-s": "network/weight-S"}[id], id)
		namesModel = namesModel || id == "network/model"
		choices := algorithms[strings.TrimPrefix(id, "smpi/")]
		for name := range choices {
			if strings.EqualFold(name, value.Value) {
				value.Value = name
			}
		}
		plain, hasPlain := plainValues[id]
		switch {
		case id == "smpi/async-small-thresh":
			p.set("machine.mpi.async_below", strconv.Itoa(p.count(value, 0))+" B", value.Pos)
		case id == "smpi/send-is-detached-thresh":
			p.set("machine.mpi.eager_limit", strconv.Itoa(max(p.count(value, 0)-1, 0))+" B", value.Pos)
		case pieceKeys[id] != nil && !sameValue(plain, value.Value):
			tables = append(tables, p.readTable(pieceKeys[id], value))
		case id == "smpi/host-speed": // It matters only while recording.
		case choices[value.Value] != "":
			p.set("machine.mpi.collectives."+strings.TrimPrefix(id, "smpi/"), choices[value.Value], value.Pos)
		case choices != nil && value.Value != "default":
			p.warnings.Ignore(setting.pos, id+"="+value.Value, "the algorithms are "+strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
		case choices == nil && !(hasPlain && sameValue(plain, value.Value)):
			p.warnings.Ignore(setting.pos, id+"="+value.Value, "nothing in the model stands for it")
		}
	}
	if p.setPieces(tables); !namesModel {
		p.warnings.Addf("%s: links run at their stated speeds, without the corrections of SimGrid's default network/model", top)
	}
}

func sameValue(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return strings.EqualFold(a, b) || errA == nil && errB == nil && x == y
}
