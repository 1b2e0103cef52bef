package sim

import (
	"hash/fnv"
	"math/bits"
)

const golden = 0x9e3779b97f4a7c15

// Random is a SplitMix64 generator. Every entity has its own, so that no draw depends on the order of events.
type Random uint64

// NewRandom returns the generator for one purpose, from which entities' generators are split with For.
func NewRandom(seed uint64, purpose string) Random {
	name := fnv.New64a()
	name.Write([]byte(purpose))
	return Random(seed).For(name.Sum64())
}

// For returns an independent generator for an entity, and leaves r as it is.
func (r Random) For(entity uint64) Random { return Random(mix(mix(uint64(r)+golden) + entity)) }

func (r *Random) Uint64() uint64 {
	*r += golden
	return mix(uint64(*r))
}

// Below draws from 0 to n-1.
func (r *Random) Below(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// Fraction draws from (0, 1].
func (r *Random) Fraction() float64 { return float64(r.Uint64()>>11+1) / (1 << 53) }

// Normal draws from the standard normal distribution, near enough: it sums twelve uniform draws, which gives the same
// bits on every processor.
func (r *Random) Normal() float64 {
	var sum uint64
	for range 3 {
		for bits, i := r.Uint64(), 0; i < 4; bits, i = bits>>16, i+1 {
			sum += bits & 0xffff
		}
	}
	return (float64(sum)+6)/(1<<16) - 6
}

// Shuffle puts values in a random order.
func Shuffle[T any](r Random, values []T) {
	for i := range values {
		j := r.Below(i + 1)
		values[i], values[j] = values[j], values[i]
	}
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
