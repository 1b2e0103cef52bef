package tables

// A Flow joins two of the things whose rates must balance. To takes so many of From's blocks for each of its own.
type Flow struct{ From, To, Takes int }

// mostRepeats bounds the firings of one iteration.
const mostRepeats = 1 << 24

// Balance returns the fewest firings of each of so many things after which every flow is as it began: an iteration. If there
// are none, or too many, it returns the index of a flow at fault; otherwise that is -1.
func Balance(count int, flows []Flow) (repeats []int, conflict int) {
	touching := make([][]int, count)
	for i, f := range flows {
		touching[f.From], touching[f.To] = append(touching[f.From], i), append(touching[f.To], i)
	}
	repeats = make([]int, count)
	for first := range count {
		if repeats[first] != 0 {
			continue
		}
		repeats[first] = 1
		for joined, next := []int{first}, 0; next < len(joined); next++ {
			for _, i := range touching[joined[next]] {
				switch f := flows[i]; {
				case repeats[f.From] == 0:
					repeats[f.From], joined = repeats[f.To]*f.Takes, append(joined, f.From)
				case repeats[f.To] == 0:
					scale(repeats, joined, f.Takes/gcd(repeats[f.From], f.Takes))
					repeats[f.To], joined = repeats[f.From]/f.Takes, append(joined, f.To)
				}
				if f := flows[i]; repeats[f.From] != repeats[f.To]*f.Takes || max(repeats[f.From], repeats[first]) > mostRepeats {
					return nil, i
				}
			}
		}
	}
	return repeats, -1
}

func scale(values, indices []int, factor int) {
	for i := 0; i < len(indices) && factor > 1; i++ {
		values[indices[i]] *= factor
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
