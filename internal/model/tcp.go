package model

import "github.com/cutthrough-sim/cutthrough/internal/core/units"

// TCP is what SimGrid's flows keep of that protocol.
type TCP struct {
	Window       units.Bytes `key:"window" default:"0" help:"the TCP window: the most that a flow moves in a round trip, which is twice its route's latency; 0 is no limit"`
	CrossTraffic float64     `key:"cross_traffic" default:"0" max:"1" help:"the share of a flow's rate that its acknowledgements take on the return route; a full link there slows the flow too"`
}
