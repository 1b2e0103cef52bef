package cutthrough

// Outline says, for people, what the model holds. Unlike [Check] it proves nothing, and so is quick. Its wording may change.
func (m *Model) Outline() []Part { return m.simulation.Outline() }
