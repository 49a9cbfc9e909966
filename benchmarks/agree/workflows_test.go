package agree

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

type operator func(f *flow, in, other relation) relation

// holders are the operators that hold rows, and so may spill.
var holders = map[string]operator{
	"sort": (*flow).sort, "aggregate": (*flow).aggregate, "distinct": (*flow).distinct, "window": (*flow).window,
	"intersect": setOperator("intersect"), "except": setOperator("except"),
	"inner": join("inner"), "left": join("left"), "right": join("right"), "full": join("full"),
	"semi": join("semi"), "anti": join("anti"), "cross": join("cross"),
}

var streamers = []operator{(*flow).filter, (*flow).derive, (*flow).selectSome, (*flow).union, (*flow).explode, (*flow).limit}

// columns returns a table's domains. Two are numbers, so that any two tables can be joined, often on mixed types.
func (f *flow) columns() []domain {
	numbers := only(domains, func(d domain) bool { return d.family == "number" })
	return append(some(f.Rand, domains, 3, 5), some(f.Rand, numbers, 1, 2)...)
}

func (f *flow) smallMix() mix {
	return mix{null: pick(f.Rand, 0, 100, 100, 400), awkward: pick(f.Rand, 100, 500), skewed: pick(f.Rand, 0, 0, 400), variety: pick(f.Rand, 3, 30)}
}

func TestWorkflows(t *testing.T) {
	operators := slices.Concat(streamers, streamers, []operator{(*flow).aggregate, (*flow).aggregate, (*flow).window, (*flow).window})
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		operators = append(operators, holders[name])
	}
	eachSeed(t, 40, func(t *testing.T, r *rand.Rand) {
		f := newFlow(t, r)
		f.oneZero = !oneIn(r, 4)
		var made []relation
		for range 3 {
			made = append(made, f.source(pick(r, 0, 1, 8, 30, 30, 60, 60, 200), f.columns(), f.smallMix))
		}
		read := map[string]bool{}
		for range 12 {
			usable := only(made, func(m relation) bool { return len(m.schema) <= 16 && m.rows <= 2000 && (m.ordered || f.oneZero) })
			in, other := pick(r, usable...), pick(r, usable...)
			if out := pick(r, operators...)(f, in, other); out.name != in.name {
				made, read[in.name] = append(made, out), true
			}
		}
		// Columns are pruned, and a limit stops its input, only where nothing else reads it.
		for _, m := range made {
			if !read[m.name] || oneIn(r, 4) {
				f.watch(m)
			}
		}
		f.check("--workers", "1")
		f.check("--workers", fmt.Sprint(2+r.IntN(4)))
	})
}

func TestAggregatesAndWindows(t *testing.T) {
	eachSeed(t, 12, func(t *testing.T, r *rand.Rand) {
		f := newFlow(t, r)
		f.oneZero = oneIn(r, 2)
		in := f.source(80, domains, f.smallMix)
		if f.oneZero {
			in = f.distinct(in, in) // which has no order
		}
		f.aggregateWith(in, aggregateNames)
		f.windowWith(in, slices.Concat(windowNames, aggregateNames))
		f.check("--workers", fmt.Sprint(1+r.IntN(4)))
	})
}

func TestWorkflowsThatSpill(t *testing.T) {
	for name, holder := range holders {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, 2, func(t *testing.T, r *rand.Rand) {
				for range 12 {
					if spills(newFlow(t, r), name, holder) {
						return
					}
				}
				t.Error("no workflow spilled")
			})
		})
	}
}

// spills checks one operator over large inputs with little memory, and reports whether it spilled.
func spills(f *flow, name string, holder operator) bool {
	const large = 30_000
	source := func(rows, skewed int) relation {
		return f.source(rows, f.columns(), func() mix { return mix{null: 50, awkward: 2, skewed: pick(f.Rand, 0, skewed), variety: large} })
	}
	rows := large
	if name == "cross" {
		rows = 3
	}
	in, other := source(rows, pick(f.Rand, 0, 500)), source(large, 500)
	out := holder(f, in, other)
	if out.name == in.name {
		return false
	}
	f.watch(out)
	return f.check("--memory", "1MB", "--workers", fmt.Sprint(1+f.IntN(3))).spilled()
}
