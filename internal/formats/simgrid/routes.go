package simgrid

import (
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// newRoute returns a route that leads one way.
func newRoute(from, to string, at diag.Pos, links []string) *config.Node {
	return newTwoWayRoute(from, to, at, links).With(config.NewScalar("true", at), "one_way")
}

func newTwoWayRoute(from, to string, at diag.Pos, links []string) *config.Node {
	return config.NewMapping(at).With(config.NewScalar(from, at), "from").With(config.NewScalar(to, at), "to").With(config.NewScalars(at, links...), "links")
}

func withGateways(route *config.Node, from, to config.Text) *config.Node {
	if from.Value+to.Value == "" {
		return route
	}
	return route.With(scalar(from), "from_gateway").With(scalar(to), "to_gateway")
}

func (z *zone) addRoute(from, to string, at diag.Pos, links ...string) {
	z.routes.Items = append(z.routes.Items, newRoute(from, to, at, links))
}

// An attachment is the links of one of a cluster's hosts.
type attachment struct {
	host, up, down string
	limiter        []string
	pos            diag.Pos
}

func (z *zone) attach(a attachment) {
	z.addRoute(a.host, z.top(), a.pos, slices.Concat(a.limiter, []string{a.up})...)
	z.addRoute(z.bottom(), a.host, a.pos, slices.Concat([]string{a.down}, a.limiter)...)
	z.attached = append(z.attached, a)
}

// closeCluster adds the backbone's route, and one from each host to itself: over the loopback if there is one, and
// otherwise up to the backbone and down again.
func (z *zoneReader) closeCluster(own *zone, at diag.Pos, loopback string) {
	own.addRoute(own.top(), own.bottom(), at, own.backbone...)
	for _, a := range own.attached {
		links := []string{loopback}
		if loopback == "" {
			links = slices.Concat(a.limiter, []string{a.up}, own.backbone)
		}
		if loopback == "" && a.down != a.up { // SimGrid counts a link once.
			links = append(links, a.down)
		}
		if _, isStated := z.stated[routeName(a.host, a.host)]; !isStated {
			own.addRoute(a.host, a.host, a.pos, links...)
		}
		z.hasLoops = true
	}
}

func routeName(from, to string) string { return "the route from " + from + " to " + to }

// readLinks returns a route's links, and those of the way back.
func (z *zoneReader) readLinks(route element) (there, back []string) {
	for _, step := range route.children {
		id := step.attribute("id").Value
		switch direction := strings.ToUpper(step.attribute("direction").Value); {
		case step.name != "link_ctn":
			z.fail(step.pos.Errorf("<%s> cannot stand in a route", step.name).Hint(`name each link as in <link_ctn id="..."/>`))
		case z.declared[id+"_UP"] != 0 && direction == "DOWN":
			there, back = append(there, id+"_DOWN"), append(back, id+"_UP")
		case z.declared[id+"_UP"] != 0 && direction == "UP":
			there, back = append(there, id+"_UP"), append(back, id+"_DOWN")
		case z.declared[id+"_UP"] != 0:
			z.fail(step.pos.Errorf("link %s is SPLITDUPLEX, and needs a direction", id).Hint(`add direction="UP" or "DOWN"`))
		default:
			there, back = append(there, id), append(back, id)
		}
	}
	slices.Reverse(back)
	return there, back
}

func (z *zoneReader) readRoute(in *zone, e element) {
	z.need(e, "src", "dst")
	const remedy = `keep one; a route also leads back, unless it has symmetrical="NO"`
	from, to := e.attribute("src").Value, e.attribute("dst").Value
	exit, entry := e.attribute("gw_src"), e.attribute("gw_dst")
	there, back := z.readLinks(e)
	z.once(e, routeName(from, to), remedy)
	z.hasLoops = z.hasLoops || from == to
	if from == to || strings.EqualFold(e.attribute("symmetrical").Value, "NO") {
		in.routes.Items = append(in.routes.Items, withGateways(newRoute(from, to, e.pos, there), exit, entry))
		return
	}
	z.once(e, routeName(to, from), remedy)
	if isReverseOf(back, there) {
		in.routes.Items = append(in.routes.Items, withGateways(newTwoWayRoute(from, to, e.pos, there), exit, entry))
		return
	}
	in.routes.Items = append(in.routes.Items, withGateways(newRoute(from, to, e.pos, there), exit, entry), withGateways(newRoute(to, from, e.pos, back), entry, exit))
}

func isReverseOf(back, there []string) bool {
	reversed := slices.Clone(there)
	slices.Reverse(reversed)
	return slices.Equal(back, reversed)
}

// readBypass adds a bypass route, which leads only one way, as in SimGrid.
func (z *zoneReader) readBypass(in *zone, e element) {
	z.need(e, "src", "dst")
	from, to := e.attribute("src").Value, e.attribute("dst").Value
	z.once(e, "the bypass from "+from+" to "+to, "keep one")
	links, _ := z.readLinks(e)
	if links == nil {
		z.fail(e.pos.Errorf("this bypass has no links").Hint(`name each link as in <link_ctn id="..."/>`))
	}
	in.bypasses.Items = append(in.bypasses.Items, withGateways(newRoute(from, to, e.pos, links), e.attribute("gw_src"), e.attribute("gw_dst")))
}
