package simgrid

import (
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

const (
	rackAttributes      = "id prefix suffix radical speed power core bw lat sharing_policy limiter_link"
	zoneRouteAttributes = "src dst gw_src gw_dst symmetrical"
)

// attributesOf lists the attributes of each element that we read.
var attributesOf = map[string]string{
	"zone":      "id routing",
	"AS":        "id routing",
	"prop":      "id value",
	"host":      "id speed power core pstate speed_file availability_file state_file coordinates",
	"router":    "id coordinates",
	"link":      "id bandwidth latency sharing_policy bandwidth_file latency_file state_file",
	"backbone":  "id bandwidth latency",
	"host_link": "id up down",
	"cabinet":   rackAttributes,
	"cluster":   rackAttributes + " topology topo_parameters bb_bw bb_lat bb_sharing_policy loopback_bw loopback_lat router_id",
	"route":     "src dst symmetrical",
	"zoneRoute": zoneRouteAttributes,
	"ASroute":   zoneRouteAttributes,
	"link_ctn":  "id direction",

	"bypassRoute":     "src dst",
	"bypassZoneRoute": "src dst gw_src gw_dst",
	"bypassASroute":   "src dst gw_src gw_dst",
	"trace":           "id file periodicity",
	"trace_connect":   "kind trace element",
}

// wordsOf lists the values of attributes in which any other would pass for the default.
var wordsOf = map[string][]string{
	"symmetrical":       {"YES", "NO"},
	"direction":         {"UP", "DOWN", "NONE"},
	"kind":              {"SPEED", "POWER", "BANDWIDTH", "LATENCY", "HOST_AVAIL", "LINK_AVAIL"},
	"bb_sharing_policy": {"SHARED", "FATPIPE"},
}

func checkAttributes(e element) error {
	known := strings.Fields(attributesOf[e.name])
	if len(known) == 0 {
		return nil
	}
	for _, a := range e.attributes {
		name, value, words := a.name, a.value, wordsOf[a.name]
		if !slices.Contains(known, name) {
			return value.Pos.Errorf("unknown attribute %q of <%s>", name, e.name).Hint("%s", diag.Suggest(name, known))
		}
		if words != nil && !slices.Contains(words, strings.ToUpper(value.Value)) {
			return value.Pos.Errorf("%s cannot be %q", name, value.Value).Hint("choose from %s", strings.Join(words, ", "))
		}
	}
	return nil
}
