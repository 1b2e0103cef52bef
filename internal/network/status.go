package network

// A Status is what became of a message.
type Status uint8

const (
	Intact Status = iota
	// Corrupt is damage that the CRC missed, so the message arrives.
	Corrupt
	// The others lose it: to damage that the CRC caught, to a dead link, to a reset, or to a route that leads nowhere.
	Damaged
	LinkDown
	Reset
	NoRoute
	// Abandoned is for a message that its sender has given up resending.
	Abandoned
)

func (s Status) IsLoss() bool { return s >= Damaged }

func (s Status) String() string {
	return [...]string{"nothing", "unnoticed damage", "a bit error", "a dead link", "a reset", "a wrong route", "a sender that gave up"}[s]
}
