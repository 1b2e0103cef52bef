package space

import "github.com/cutthrough-sim/cutthrough/internal/core/sim"

// Sizes holds the number of values of each key of a space.
type Sizes []int

// Count returns the number of choices, or limit + 1 if there are more than limit.
func (s Sizes) Count(limit int) int {
	count := int64(1)
	for _, size := range s {
		count = min(count*int64(size), int64(limit)+1)
	}
	return int(count)
}

// First returns the first count choices in the table's order, in which the last key changes fastest.
func (s Sizes) First(count int) [][]int {
	choices := make([][]int, count)
	for n := range choices {
		choices[n] = make([]int, len(s))
		for i, rest := len(s)-1, n; i >= 0; i-- {
			choices[n][i], rest = rest%s[i], rest/s[i]
		}
	}
	return choices
}

// Draw returns a choice at random.
func (s Sizes) Draw(random *sim.Random) []int {
	choice := make([]int, len(s))
	for i, size := range s {
		choice[i] = random.Below(size)
	}
	return choice
}
