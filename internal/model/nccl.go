package model

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// NCCL describes the library through which GPUs communicate. The defaults are those fitted to the H100 on InfiniBand.
type NCCL struct {
	config.Origin
	Algorithm        string          `key:"algorithm" needs:"nccl-algorithm" default:"auto" oneof:"auto ring tree nvls pat" help:"the algorithm of every collective that can use it, like NCCL_ALGO; auto chooses as NCCL does"`
	Protocol         string          `key:"protocol" needs:"nccl-protocol" default:"auto" oneof:"auto ll ll128 simple" help:"the protocol of every call that can use it, like NCCL_PROTO; auto chooses as NCCL does"`
	Channels         int             `key:"channels,positive" default:"24" max:"64" help:"the most channels of a call; each occupies one of a GPU's multiprocessors"`
	ChannelRate      units.Bandwidth `key:"channel_rate,positive,auto" needs:"nccl-collectives" default:"auto" help:"the rate at which one channel of a collective copies data with the simple protocol; auto suits the GPU's links"`
	ExchangeRate     units.Bandwidth `key:"exchange_rate,positive,auto" needs:"nccl-exchanges" default:"auto" help:"the same for a channel of sends and receives, as in an all-to-all"`
	Startup          sim.Time        `key:"startup" scales:"overhead" default:"5.1 us" max:"1 h" help:"the GPU's time to start and end the kernel of a call"`
	Step             sim.Time        `key:"step" scales:"overhead" needs:"nccl-scale-up" default:"0.12 us" max:"1 h" help:"what software adds to the latency of a hop between the GPUs of a domain, with the ll protocol"`
	NetworkStep      sim.Time        `key:"network_step" scales:"overhead" needs:"nccl-scale-out" default:"3.5 us" max:"1 h" help:"the same for a hop from NIC to NIC"`
	NetworkGap       sim.Time        `key:"network_gap" scales:"overhead" needs:"nccl-scale-out" default:"1 us" max:"1 h" help:"the least time between a channel's messages through a NIC, with the ll protocol"`
	LinkEfficiency   float64         `key:"link_efficiency,positive" needs:"nccl-scale-up" default:"0.85" max:"1" help:"the share of a scale-up link's bandwidth that is left for data"`
	NVLSEfficiency   float64         `key:"nvls_efficiency,positive" needs:"nvls" default:"0.7" max:"1" help:"the same when the switch reduces and multicasts"`
	NICEfficiency    float64         `key:"nic_efficiency,positive" needs:"nccl-scale-out" default:"0.98" max:"1" help:"the share of the scale-out network's bandwidth that is left for data"`
	LLNetworkRate    units.Bandwidth `key:"ll_network_rate,positive,unlimited" needs:"nccl-scale-out" default:"unlimited" help:"the most that one channel sends through a NIC with the ll protocol, whose buffers are in the host's memory"`
	LL128OverNetwork bool            `key:"ll128_over_network" needs:"nccl-scale-out" default:"true" help:"whether the path to the NICs keeps 128 bytes in order, without which NCCL does not use ll128 between domains"`
	PXN              bool            `key:"pxn" needs:"nccl-exchanges nccl-scale-out" default:"true" help:"whether a send first moves to the GPU of its own domain that is on the receiver's rail"`
}
