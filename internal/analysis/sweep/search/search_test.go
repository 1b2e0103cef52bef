package search

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func goal(t *testing.T, column string, limits ...string) Goal {
	g := Goal{Column: strings.TrimPrefix(column, "+"), Maximise: column[0] == '+'}
	for _, text := range limits {
		limit, err := ParseLimit(text)
		if err != nil {
			t.Fatal(err)
		}
		g.Limits = append(g.Limits, limit)
	}
	return g
}

type figures = map[string]float64

func keys(t *testing.T, lists ...string) (all []space.Key) {
	for _, list := range lists {
		key, err := space.ParseKey("k=" + list)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, key)
	}
	return all
}

// find searches a formula of the indexes, and holds the search to its budget.
func find(t *testing.T, keys []space.Key, g Goal, budget int, seed uint64, formula func(x []float64) figures) Trial {
	tried := map[string]bool{}
	trials, err := Run(keys, g, budget, seed, func(designs [][]int) ([]Score, error) {
		return mapSlice(designs, func(design []int) Score { tried[designID(design)] = true; return judge(g, design, formula) }), nil
	})
	if err != nil || len(trials) > budget || len(tried) != len(trials) {
		t.Fatalf("%d trials of %d designs in a budget of %d: %v", len(trials), len(tried), budget, err)
	}
	return trials[0]
}

func judge(g Goal, design []int, formula func([]float64) figures) Score {
	return g.Judge([]figures{formula(mapSlice(design, func(i int) float64 { return float64(i) }))})
}

func TestFindsOneOfTheBestFewOfAThousand(t *testing.T) {
	cube := keys(t, "1..10", "1..10", "1..10")
	for title, c := range map[string]struct {
		keys    []space.Key
		goal    Goal
		formula func(x []float64) figures
	}{
		"the cheapest that misses no deadline": {cube, goal(t, "price_usd", "misses<=0"), func(x []float64) figures {
			period := 40/((x[0]+1)*(x[1]+1)) + math.Sqrt(x[0]+1)/(x[2]+1)
			return figures{"price_usd": (x[0] + 1) * (20 + (x[1]+1)*(x[1]+1) + 6*x[2]), "misses": max(math.Ceil(10*(period-1.7)), 0)}
		}},
		"names, and designs that do not run": {keys(t, "a,b,c,d,e", "p,q,r,s", "1..10", "1..5"), goal(t, "+rate"), func(x []float64) figures {
			if x[2]+2*x[3] > 12 {
				return nil
			}
			return figures{"rate": []float64{1, 1.3, 0.8, 1.2, 0.5}[int(x[0])] * (3 + x[2]) * (2 + x[3]) / (1 + math.Abs(x[1]-math.Mod(x[0]+1, 4))/5)}
		}},
		"two valleys, and rough": {cube, goal(t, "time_s"), func(x []float64) figures {
			near := func(at ...float64) float64 { return math.Pow(floats.Distance(x, at, 2), 2) }
			return figures{"time_s": min(1.15+near(2, 3, 3)/60, 1+near(8, 7, 6)/25) + 0.03*math.Sin(17*x[0]+29*x[1]*x[2])}
		}},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			all := mapSlice((&space.Space{Keys: c.keys}).Sizes().First(1000), func(design []int) Trial { return Trial{design, judge(c.goal, design, c.formula)} })
			c.goal.Rank(all)
			isGood := func(s Score) bool { return s.Feasible && math.Abs(s.Value/all[0].Value-1) <= 0.02 }
			if isGood(all[5].Score) {
				t.Fatal("over 5 designs are within 2% of the best")
			}
			found := 0
			for seed := range uint64(10) {
				// A search returns the best that it has tried, so it need not go on after a good one.
				trials, _ := Run(c.keys, c.goal, 150, seed, func(designs [][]int) ([]Score, error) {
					scores := mapSlice(designs, func(design []int) Score { return judge(c.goal, design, c.formula) })
					if slices.ContainsFunc(scores, isGood) {
						return nil, errors.New("found")
					}
					return scores, nil
				})
				if trials == nil {
					found++
				}
			}
			t.Logf("%d seeds in 10", found)
			if found < 9 {
				t.Fail()
			}
		})
	}
}

func TestSearchesASpaceTooLargeToList(t *testing.T) {
	t.Parallel()
	best := find(t, keys(t, "1..1000", "1..1000", "1..1000", "1..1000"), goal(t, "y"), 80, 1, func(x []float64) figures {
		return figures{"y": 1 + math.Pow(floats.Distance(x, []float64{200, 800, 450, 990}, 2)/500, 2)}
	})
	testkit.Near(t, best.Value, 1, 0.02, "the least")
}

func TestSpendsNoMoreThanItHas(t *testing.T) {
	for budget := 1; budget <= 14; budget++ {
		for _, result := range []figures{nil, {"y": 0}} {
			find(t, keys(t, "1..4", "a,b,c", "1"), goal(t, "y", "y<0"), budget, 1, func([]float64) figures { return result })
		}
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]bool{
		"mean_power_w<=1MW": true, "mean_power_w<1MW": false, "mean_power_w >= 1e6": true, "mean_power_w=1000 kW": true,
		"time_s<=0.3us": true, "time_s>0.2us": false, "bytes_per_s>=8Gb/s": true, "bytes_per_s>=8GB/s": false,
		"flops_per_w>=2Gflop/s/W": true, "flops_per_w>2Gflop/J": false, "flops_per_s>=1Tflop/s": true,
	} {
		seeds := []figures{{"time_s": 3e-7, "mean_power_w": 1e6, "bytes_per_s": 1e9}, {"time_s": 1e-7, "mean_power_w": 1e6, "bytes_per_s": 9e9}}
		for _, seed := range seeds {
			seed["flops_per_w"], seed["flops_per_s"] = 2e9, 1e12
		}
		if score := goal(t, "time_s", text).Judge(seeds); score.Feasible != want || math.Abs(score.Value-2e-7) > 1e-20 {
			t.Errorf("%s: %+v", text, score)
		}
	}
	for text, want := range map[string]string{"time_s": "a limit is", "time_s<=1MW": "not in a unit", "gflops>=1Tflop/s": "not in a unit", "price<=2MUSD": "in full", "a<=b": "not a number"} {
		_, err := ParseLimit(text)
		testkit.ErrorHas(t, err, want)
	}
}
