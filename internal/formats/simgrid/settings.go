package simgrid

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// SimGrid's own values.
const (
	envelope           = 16
	usualDetachedBelow = 65536
	usualWindow        = "4 MiB"
	crossTraffic       = "0.05"
)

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

// approximated lists the algorithms whose steps differ from those of ours, at least for some sizes or numbers of ranks.
var approximated = strings.Fields(`smpi/reduce=scatter_gather smpi/reduce=rab smpi/allreduce=lr smpi/allreduce=rab smpi/allreduce=smp_rdb
	smpi/scatter=ompi_binomial smpi/allgather=rdb smpi/allgatherv=mpich_ring`)

// plainValues are the values at which settings that we lack make no difference.
var plainValues = map[string]string{
	"network/model": "CM02", "network/latency-factor": "1", "network/weight-S": "0", "smpi/iprobe": "0", "smpi/test": "0",
	"smpi/coll-selector": "default",
}

// A settingsReader gathers the settings that bear on others.
type settingsReader struct {
	*platform
	costs
	detachedBelow int
	namesModel    bool
}

func (p *platform) readSettings(settings []element, top diag.Pos) {
	p.set("machine.mpi.library", model.SimGrid, top)
	p.set("machine.mpi.rendezvous", model.SimGrid, top)
	p.set("machine.mpi.envelope", strconv.Itoa(envelope)+" B", top)
	c := &settingsReader{platform: p}
	c.setDetachedBelow(usualDetachedBelow, top)
	for _, setting := range settings {
		c.read(setting)
	}
	p.setPieces(c.costs, c.detachedBelow)
	// SimGrid's vector forms do not take the algorithm of the plain ones, as ours would.
	for _, name := range []string{"allgather", "alltoall"} {
		if named := p.tree.Get("machine", "mpi", "collectives", name); named != nil {
			p.setDefault("machine.mpi.collectives."+name+"v", "linear", named.Pos)
		}
	}
	if c.namesModel {
		p.setDefault("machine.tcp.window", usualWindow, top)
		p.setDefault("machine.tcp.cross_traffic", crossTraffic, top)
	} else {
		p.warnings.Addf("%s: links run at their stated speeds, without the corrections of SimGrid's default network/model", top)
	}
	if tcp := p.tree.Get("machine", "tcp"); tcp != nil && !slices.ContainsFunc(tcp.Fields, func(f config.Field) bool { return !f.Value.Is("0") }) {
		p.tree = p.tree.Without("machine", "tcp") // So that no level is said to lack what is turned off.
	}
}

func (p *platform) setDefault(path, value string, at diag.Pos) {
	if p.tree.Get(strings.Split(path, ".")...) == nil {
		p.set(path, value, at)
	}
}

func (c *settingsReader) setDetachedBelow(bytes int, at diag.Pos) {
	c.detachedBelow = bytes
	c.set("machine.mpi.eager_limit", strconv.Itoa(max(bytes-1, 0))+" B", at)
}

func (c *settingsReader) read(setting element) {
	id, value := strings.ToLower(setting.attribute("id").Value), setting.attribute("value")
	id = cmp.Or(map[string]string{"network/tcp-gamma": "network/TCP-gamma", "network/weight-s": "network/weight-S"}[id], id)
	value.Pos = cmp.Or(value.Pos, setting.pos)
	c.namesModel = c.namesModel || id == "network/model"
	switch id {
	case "smpi/async-small-thresh":
		c.set("machine.mpi.async_below", strconv.Itoa(c.count(value, 0))+" B", value.Pos)
	case "smpi/send-is-detached-thresh":
		c.setDetachedBelow(c.count(value, 0), value.Pos)
	case "smpi/os":
		c.send, c.pos = c.readOverheads(value), value.Pos
	case "smpi/ois":
		c.isend, c.pos = c.readOverheads(value), value.Pos
	case "smpi/or":
		c.receive, c.pos = c.readOverheads(value), value.Pos
	case "smpi/bw-factor", "network/bandwidth-factor":
		if factors := c.readFactors(value); factors != nil {
			c.bandwidth, c.pos = factors, value.Pos
		}
	case "network/TCP-gamma":
		c.set("machine.tcp.window", c.windowOf(value), value.Pos)
	case "network/crosstraffic":
		c.set("machine.tcp.cross_traffic", c.crossTrafficOf(value), value.Pos)
	case "smpi/host-speed": // It matters only while recording.
	default:
		plain, hasPlain := plainValues[id]
		if collective := strings.TrimPrefix(id, "smpi/"); algorithms[collective] != nil {
			c.readAlgorithm(setting, collective, value)
		} else if !hasPlain || !sameValue(plain, value.Value) {
			c.warnings.Ignore(setting.pos, id+"="+value.Value, "nothing in the model stands for it")
		}
	}
}

func (p *platform) windowOf(value config.Text) string {
	bytes, err := strconv.ParseFloat(strings.TrimSpace(value.Value), 64)
	if err != nil || !(bytes >= 0) {
		p.fail(value.Pos.Errorf("%q is not a number of bytes", value.Value).Hint("try 4194304, or 0 for no limit"))
	}
	if bytes == 0 {
		return "0"
	}
	return units.FormatExact(math.Ceil(bytes)) + " B"
}

func (p *platform) crossTrafficOf(value config.Text) string {
	switch strings.ToLower(strings.TrimSpace(value.Value)) {
	case "1", "yes", "on", "true":
		return crossTraffic
	case "0", "no", "off", "false":
	default:
		p.fail(value.Pos.Errorf("%q is neither on nor off", value.Value).Hint("write 1 or 0"))
	}
	return "0"
}

func (p *platform) readAlgorithm(setting element, collective string, value config.Text) {
	names := slices.Sorted(maps.Keys(algorithms[collective]))
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, value.Value) })
	if i < 0 {
		if value.Value != "default" {
			p.warnings.Ignore(setting.pos, "smpi/"+collective+"="+value.Value, "the algorithms are "+strings.Join(names, ", "))
		}
		return
	}
	ours := algorithms[collective][names[i]]
	p.set("machine.mpi.collectives."+collective, ours, value.Pos)
	if written := "smpi/" + collective + "=" + names[i]; slices.Contains(approximated, written) {
		p.warnings.Addf("%s: %s runs as %s, whose steps differ from SimGrid's, so its time may too", setting.pos, written, ours)
	}
}

// nameOwnSettings names the settings that a host or a cluster has for itself alone.
func (p *platform) nameOwnSettings(e element) {
	for _, child := range e.children {
		if id := child.attribute("id").Value; child.name == "prop" && strings.HasPrefix(id, "smpi/") && !slices.Contains(p.warnings.Ignored, id) {
			p.warnings.Ignore(child.pos, id, "it is read only in <config>, for all hosts alike")
		}
	}
}

func sameValue(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return strings.EqualFold(a, b) || errA == nil && errB == nil && x == y
}
