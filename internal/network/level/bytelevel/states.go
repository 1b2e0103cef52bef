package bytelevel

import "github.com/cutthrough-sim/cutthrough/internal/core/timeline"

// A State is what one end of a virtual channel is doing.
type State uint8

const (
	Idle State = iota
	StartingUp
	Sending
	Stopped
	Starved
	InGap
	Receiving
	SRAMFull
	Decoding
	Waiting
	Forwarding
	Held
	Discarding
)

// Uncoloured is the Kind of the states to which none of the five colours applies.
const Uncoloured = timeline.Kinds

var states = [...]struct {
	name string
	kind timeline.Kind
}{
	Idle:       {"idle", Uncoloured},
	StartingUp: {"starting up", timeline.Starting},
	Sending:    {"sending", timeline.Moving},
	Stopped:    {"stopped", timeline.Stalled},
	Starved:    {"starved", Uncoloured},
	InGap:      {"in the gap", timeline.Starting},
	Receiving:  {"receiving", timeline.Moving},
	SRAMFull:   {"SRAM full", timeline.Contended},
	Decoding:   {"decoding", timeline.Starting},
	Waiting:    {"waiting", timeline.Stalled},
	Forwarding: {"forwarding", timeline.Moving},
	Held:       {"held", timeline.Stalled},
	Discarding: {"discarding", Uncoloured},
}

func (s State) String() string { return states[s].name }

// Kind gives a state its colour.
func (s State) Kind() timeline.Kind { return states[s].kind }

type Transition struct {
	From, To State
	When     string
}

// A StateMachine lists all the transitions of one end of a channel, which begins Idle. Tests hold every run to these
// tables, and draw the manual's pictures from them.
type StateMachine struct {
	Name        string
	Transitions []Transition
}

// An interface sends and receives independently, and so does a switch's port.
var (
	InterfaceSend = &StateMachine{"send", []Transition{
		{Idle, StartingUp, "a packet is next to leave"},
		{StartingUp, Sending, "the start-up is over"},
		{StartingUp, Stopped, "the start-up is over, under a STOP or without credit"},
		{Sending, Stopped, "a STOP arrives, or the credit runs out"},
		{Stopped, Sending, "a GO or a credit arrives"},
		{Sending, Idle, "the tail has left"},
	}}
	InterfaceReceive = &StateMachine{"receive", []Transition{
		{Idle, Receiving, "a head arrives"},
		{Idle, SRAMFull, "a packet is due, and the SRAM has no room"},
		{Receiving, SRAMFull, "the SRAM has no more room"},
		{SRAMFull, Receiving, "room is freed"},
		{SRAMFull, Starved, "room is freed, but no byte comes"},
		{Receiving, Starved, "the bytes stop coming"},
		{Starved, Receiving, "the bytes come again"},
		{Receiving, Idle, "the tail has arrived"},
		{SRAMFull, Idle, "the packet that was due is reset"},
	}}
	SwitchInput = &StateMachine{"input", []Transition{
		{Idle, Decoding, "a head is at the front of the buffer"},
		{Decoding, Waiting, "the switch's latency is over"},
		{Waiting, Forwarding, "the output is granted"},
		{Waiting, Held, "the output is granted, but is stopped"},
		{Forwarding, Held, "the output stops"},
		{Held, Forwarding, "the output goes on"},
		{Held, Starved, "the output may go on, but no byte is ready"},
		{Forwarding, Starved, "no byte is ready"},
		{Starved, Forwarding, "a byte is ready"},
		{Starved, Held, "the output stops"},
		{Forwarding, Idle, "the tail has left"},
		{Decoding, Discarding, "the route leads nowhere, or over a dead link"},
		{Waiting, Discarding, "the packet is reset"},
		{Held, Discarding, "the packet is reset"},
		{Forwarding, Discarding, "the packet is reset before its turn on the wire"},
		{Idle, Discarding, "more arrives of a packet that was reset behind another"},
		{Discarding, Idle, "the tail is discarded"},
	}}
	SwitchOutput = &StateMachine{"output", []Transition{
		{Idle, Sending, "it is granted to an input"},
		{Idle, Stopped, "it is granted under a STOP or without credit"},
		{Sending, Stopped, "a STOP arrives, or the credit runs out"},
		{Stopped, Sending, "a GO or a credit arrives"},
		{Stopped, Starved, "a GO or a credit arrives, but no byte is ready"},
		{Sending, Starved, "no byte is ready"},
		{Starved, Sending, "a byte is ready"},
		{Starved, Stopped, "a STOP has arrived"},
		{Sending, InGap, "the tail has left"},
		{InGap, Idle, "the gap is over"},
		{Sending, Idle, "the tail has left and there is no gap, or a reset"},
		{Stopped, Idle, "the packet is reset"},
	}}
)
