package sim

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func noPoll() error { return nil }

func TestQueueAgreesWithAStableSort(t *testing.T) {
	testkit.Property(t, 200, func(t *rapid.T) {
		type record struct {
			time Time
			id   int32
		}
		var engine Engine
		var scheduled, ran []record
		var kind Kind
		schedule := func() {
			delay := Time(rapid.Int64Range(1, 1<<rapid.IntRange(1, 52).Draw(t, "bits")).Draw(t, "delay"))
			r := record{engine.Now() + delay, int32(len(scheduled))}
			scheduled = append(scheduled, r)
			engine.At(r.time, kind, 0, r.id)
		}
		kind = engine.OnDecision(func(_, id int32) {
			ran = append(ran, record{engine.Now(), id})
			if len(scheduled) < 200 {
				schedule()
			}
		})
		for range 50 {
			schedule()
		}
		if err := engine.Run(noPoll); err != nil {
			t.Fatal(err)
		}
		slices.SortStableFunc(scheduled, func(a, b record) int { return cmp.Compare(a.time, b.time) })
		if !slices.Equal(ran, scheduled) {
			t.Fatalf("ran %v, want %v", ran, scheduled)
		}
	})
}

func TestActsRunByEntityAndBeforeDecisions(t *testing.T) {
	var engine Engine
	var order []int32
	decision := engine.OnDecision(func(entity, _ int32) { order = append(order, entity) })
	var act Kind
	act = engine.OnAct(func(entity, _ int32) {
		order = append(order, entity)
		if entity == 2 {
			engine.At(engine.Now(), act, 0, 0)
		}
	})
	engine.At(5, decision, 9, 0)
	engine.At(5, decision, 8, 0)
	engine.At(5, act, 2, 0)
	engine.At(5, act, 1, 0)
	if err := engine.Run(noPoll); err != nil {
		t.Fatal(err)
	}
	if want := []int32{1, 2, 0, 9, 8}; !slices.Equal(order, want) {
		t.Errorf("order %v, want %v", order, want)
	}
}

func TestOverflowEndsTheRun(t *testing.T) {
	for _, seconds := range []float64{3e6, 1e30, math.Inf(1), math.NaN()} {
		var engine Engine
		engine.At(FromSeconds(seconds), engine.OnAct(func(_, _ int32) {}), 0, 0)
		if err := engine.Run(noPoll); !errors.Is(err, ErrHorizon) {
			t.Errorf("%g s: got %v", seconds, err)
		}
	}
}

func TestPollStopsAnEndlessInstant(t *testing.T) {
	var engine Engine
	var again Kind
	again = engine.OnAct(func(_, _ int32) { engine.At(engine.Now(), again, 0, 0) })
	engine.At(0, again, 0, 0)
	stop := errors.New("stop")
	if err := engine.Run(func() error { return stop }); err != stop {
		t.Errorf("got %v", err)
	}
}

func TestNeighbouringGeneratorsAreUncorrelated(t *testing.T) {
	const draws = 32000
	var counts [16]int
	for entity := range uint64(draws) {
		a, b := NewRandom(1, "test").For(entity), NewRandom(1, "test").For(entity+1)
		counts[a.Below(4)*4+b.Below(4)]++
	}
	for cell, count := range counts {
		testkit.Near(t, float64(count), draws/16, 0.1, "cell %d", cell)
	}
}

func TestASmallMapIsAMap(t *testing.T) {
	var small SmallMap[int, int]
	plain, rng := map[int]*int{}, NewRandom(1, "few")
	for range 20000 {
		key, value := rng.Below(20), []*int{nil, new(int)}[rng.Below(2)]
		if old := small.Swap(key, value); old != plain[key] {
			t.Fatalf("key %d had %v, want %v", key, old, plain[key])
		}
		plain[key] = value
	}
}
