package simgrid

import (
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A unitTable holds SimGrid's spellings of one kind of quantity, which differ from ours: "m" is a minute.
type unitTable struct {
	dimension units.Dimension
	example   string
	factors   map[string]float64
}

const (
	decimalPrefixes = "k M G T P E Z Y"
	binaryPrefixes  = "Ki Mi Gi Ti Pi Ei Zi Yi"
)

var (
	times = unitTable{units.Time, "1us", map[string]float64{
		"w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "ps": 1e-12,
	}}
	bandwidths = unitTable{units.Data.Per(units.Time), "10Gbps", map[string]float64{}}.
			with("Bps", 1, decimalPrefixes, 1000).with("Bps", 1, binaryPrefixes, 1024).
			with("bps", 1.0/8, decimalPrefixes, 1000).with("bps", 1.0/8, binaryPrefixes, 1024)
	flopRates = unitTable{units.Work.Per(units.Time), "10Gf", map[string]float64{}}.
			with("f", 1, decimalPrefixes, 1000).with("flops", 1, "kilo mega giga tera peta exa zeta yotta", 1000)

	numberAndUnit = regexp.MustCompile(`^\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(\w*)\s*$`)
)

func (t unitTable) with(unit string, factor float64, prefixes string, step float64) unitTable {
	t.factors[unit] = factor
	for i, prefix := range strings.Fields(prefixes) {
		t.factors[prefix+unit] = factor * math.Pow(step, float64(i+1))
	}
	return t
}

// quantity returns a value in base units, or 0 for an attribute that is left out.
func (p *platform) quantity(text config.Text, table unitTable) float64 {
	if text.Value == "" {
		return 0
	}
	if parts := numberAndUnit.FindStringSubmatch(text.Value); parts != nil {
		value, err := strconv.ParseFloat(parts[1], 64)
		if factor, known := table.factors[parts[2]]; err == nil && known {
			return value * factor
		}
		if err == nil && parts[2] == "" {
			if value != 0 {
				p.warnings.Addf("%s: %q has no unit, and is read in %s as SimGrid does", text.Pos, text.Value, table.dimension)
			}
			return value
		}
	}
	problem := text.Pos.Errorf("%q is not a quantity in SimGrid's units", text.Value)
	q, err := units.Parse(text.Value)
	switch alike := table.alike(text.Value, err); {
	case errors.Is(err, units.ErrComma):
		p.fail(text.Pos.Errorf("%q %s", text.Value, err).Hint(units.CommaRemedy))
	case alike != nil:
		p.fail(problem.Hint("letter case matters: did you mean %s?", strings.Join(alike, " or ")))
	case err == nil && q.Dimension == table.dimension: // It is spelt as in a model.
		return q.Value
	default:
		p.fail(problem.Hint("write it like %q", table.example))
	}
	return 0
}

// alike returns the units that differ only in letter case from a quantity's: SimGrid's, or else those that an error names.
func (t unitTable) alike(quantity string, err error) (names []string) {
	if parts := numberAndUnit.FindStringSubmatch(quantity); parts != nil {
		for _, name := range slices.Sorted(maps.Keys(t.factors)) {
			if name != parts[2] && strings.EqualFold(name, parts[2]) {
				names = append(names, name)
			}
		}
	}
	if unknown, ok := errors.AsType[*units.UnknownUnitError](err); ok && names == nil {
		return unknown.Alike
	}
	return names
}

func (p *platform) setQuantity(path string, text config.Text, table unitTable) {
	if text.Value != "" {
		p.setNode(path, p.quantityNode(text, table))
	}
}

func (p *platform) quantityNode(text config.Text, table unitTable) *config.Node {
	return config.NewScalar(units.Quantity{Value: p.quantity(text, table), Dimension: table.dimension}.String(), text.Pos)
}
