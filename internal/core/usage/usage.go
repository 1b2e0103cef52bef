// Package usage keeps the account of what a run has used, so that the run can name the settings that had no effect, and
// say how much of its time rests on typical values.
//
// A key's tag "needs" names the mechanisms without which the key does nothing. The code of each mechanism marks it in
// the run's Record.
package usage

import (
	"slices"
	"strings"
)

// A Mechanism is a part of the simulator that a run may or may not exercise.
type Mechanism uint8

// These depend only on the machine and the level of detail, so they are known before a run.
const (
	Buffers Mechanism = iota
	Losses
	Flows
	LogGPLevel
	LogGPValues
	Fabric
	RouteLatency
	RouteBandwidth
	MPIOverheads
	EagerLimit
	Loopback
	StopGo
	SimGridRendezvous
	Mapper
	firstOfRun
)

// These depend on what the workload does.
const (
	Network Mechanism = firstOfRun + iota
	Switches
	Trunks
	Contention
	FairShares
	WholeMachine
	AutoHosts
	Costs
	PacketBytes
	CarriedByCores
	SeveralChips
	Rails
	InHost
	MPI
	MPIBetweenHosts
	PiecesBetweenHosts
	PiecesWithinHost
	Isend
	Async
	BesideCompute
	SendBuffer
	Placement
	Deployment
	LibraryChoice
	Reductions
	Cores
	Work
	Flops
	Products
	Memory
	Cache
	Capacity
	Cards
	CardProducts
	CardKernels
	StreamProcessor
	LinearAlgebra
	Factoring
	// Collective is the first of one for each collective, in the order of collective.Op.
	Collective
)

type description struct{ name, lack string }

// descriptions give each mechanism's name in tags, and what it means that a run lacks it.
var descriptions = append([]description{
	Buffers:           {"buffers", "this level has no buffers, and nothing in it blocks"},
	Losses:            {"losses", "this level loses no packet"},
	Flows:             {"flows", "only the flow level honours it"},
	LogGPLevel:        {"loggp-level", "it is for the loggp level"},
	LogGPValues:       {"loggp", "it is for the loggp level"},
	Fabric:            {"fabric", "machine.loggp gives all the costs of a message"},
	RouteLatency:      {"route-latency", "machine.loggp gives the latency"},
	RouteBandwidth:    {"route-bandwidth", "machine.loggp gives the time for each byte"},
	MPIOverheads:      {"mpi-overheads", "machine.loggp gives the overhead"},
	EagerLimit:        {"eager-limit", "machine.loggp gives the eager limit"},
	Loopback:          {"loopback", "with no topology, messages inside a host cost what others do"},
	StopGo:            {"stop-go", "it is for flow_control: stop-go"},
	SimGridRendezvous: {"simgrid-rendezvous", "it is for rendezvous: simgrid"},
	Mapper:            {"mapper", "the routing is not the mapper's"},

	Network:            {"network", "no message leaves its host"},
	Switches:           {"switches", "no message crosses a switch"},
	Trunks:             {"trunks", "no message goes from one switch to another"},
	Contention:         {"contention", "no two messages are ever in the network together"},
	FairShares:         {"fair-shares", "only flows share links by a rule, and there are none"},
	WholeMachine:       {"whole-machine", "the workload states its own size"},
	AutoHosts:          {"auto-hosts", "the topology's hosts are not auto"},
	Costs:              {"costs", "the machine states no power and no price"},
	PacketBytes:        {"packet-bytes", "only the mapper and the command packet read a packet's own bytes"},
	CarriedByCores:     {"carried-by-cores", "no message follows LogGOPSim's rules"},
	SeveralChips:       {"several-chips", "a card has only one chip"},
	Rails:              {"rails", "no message leaves a host that has several ports"},
	InHost:             {"in-host", "no message stays inside a host"},
	MPI:                {"mpi", "the workload sends no MPI message"},
	MPIBetweenHosts:    {"mpi-between-hosts", "no MPI message leaves its host"},
	PiecesBetweenHosts: {"pieces-between-hosts", "no MPI message between hosts has a size that it covers"},
	PiecesWithinHost:   {"pieces-within-host", "no MPI message inside a host has a size that it covers"},
	Async:              {"async", "no message below that size is sent before its receive is posted"},
	Isend:              {"isend", "no message that it covers is sent by MPI_Isend or MPI_Sendrecv"},
	BesideCompute:      {"beside-compute", "no MPI message of such a size leaves its host while a core computes"},
	SendBuffer:         {"send-buffer", "no send to another host has a handshake, or waits for data that fits in the buffer"},
	Placement:          {"placement", "the workload does not place its ranks by it"},
	Deployment:         {"deployment", "the workload's ranks are placed by other keys"},
	LibraryChoice:      {"library-choice", "the library chooses no collective's algorithm"},
	Reductions:         {"reductions", "the workload reduces nothing"},
	Cores:              {"cores", "no core does anything"},
	Work:               {"work", "the workload does not compute"},
	Flops:              {"flops", "no work is priced by a core's speed"},
	Products:           {"products", "no core multiplies matrices"},
	Memory:             {"memory", "no core's work moves bytes in its host's memory, and no message waits for that memory"},
	Cache:              {"cache", "no matrix product would be held back by memory, in the cache or out of it"},
	Capacity:           {"capacity", "the workload does not say how much memory it needs"},
	Cards:              {"cards", "the workload does not use the cards"},
	CardProducts:       {"card-products", "no card multiplies matrices"},
	CardKernels:        {"card-kernels", "no card runs a kernel"},
	StreamProcessor:    {"stream-processor", "the workload is no stream program"},
	LinearAlgebra:      {"linear-algebra", "the workload multiplies no matrices"},
	Factoring:          {"factoring", "the workload factors no matrix"},
}, describeCollectives()...)

func describeCollectives() (all []description) {
	for name := range strings.FieldsSeq("barrier bcast reduce allreduce reduce-scatter scan exscan gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv") {
		all = append(all, description{name, "no " + name + " follows it"})
	}
	return all
}

// Named returns the mechanism that a tag names. It panics on a wrong name, which a test of all tags finds.
func Named(name string) Mechanism {
	i := slices.IndexFunc(descriptions, func(d description) bool { return d.name == name })
	if i < 0 {
		panic("a tag needs the unknown mechanism " + name)
	}
	return Mechanism(i)
}

// Lack says what it means that a run lacks the mechanism.
func (m Mechanism) Lack() string { return descriptions[m].lack }

// IsKnownBeforeRun reports whether the machine and the level alone decide that a run has the mechanism.
func (m Mechanism) IsKnownBeforeRun() bool { return m < firstOfRun }

// A Set holds mechanisms.
type Set [2]uint64

func (s *Set) Mark(m Mechanism) { s[m/64] |= 1 << (m % 64) }

// MarkIf marks a mechanism if a condition holds.
func (s *Set) MarkIf(holds bool, m Mechanism) {
	if holds {
		s.Mark(m)
	}
}

// MarkAll marks the mechanisms of another set.
func (s *Set) MarkAll(other Set) { s[0], s[1] = s[0]|other[0], s[1]|other[1] }

func (s Set) Has(m Mechanism) bool { return s[m/64]&(1<<(m%64)) != 0 }
