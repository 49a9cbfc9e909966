package ops

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// Hazard is a part of an operator's work that may have no result for some row.
type Hazard struct {
	// What names it for the user, as in "column total".
	What string
	// Within reports whether it may still fail, given what is certain of each input.
	Within func(inputs []expr.Known) bool
}

// CanFail reports whether the operator has a hazard. Giving it more rows, or fewer, could then change whether the run fails.
func (p Properties) CanFail() bool { return len(p.Hazards) > 0 }

// MayFail declares a hazard on the rows of the first input, unless it cannot fail for any rows at all.
func (p *Properties) MayFail(what string, within func(expr.Known) bool) {
	if within(expr.Known{}) {
		p.Hazards = append(p.Hazards, Hazard{what, func(inputs []expr.Known) bool { return within(inputs[0]) }})
	}
}

// MayFailToConvert declares the hazard of a column's conversion, if it has one.
func (p *Properties) MayFailToConvert(column string, c expr.Conversion) {
	p.MayFail("conversion of "+column, func(expr.Known) bool { return c.CanFail() })
}

// MayFailToSort declares the hazards of some sort keys, which were bound from those of a setting.
func (p *Properties) MayFailToSort(written []SortKey, keys []expr.SortKey) {
	for i, key := range keys {
		p.MayFail("key "+written[i].Tree.String(), key.Value.CanFailWithin)
	}
}

// MayFailToAssign is MayFail for a column that is computed after others, and so may read those. Copies tells them from the
// input's, as it is before this one is assigned.
func (p *Properties) MayFailToAssign(column string, copies []int, within func(expr.Known) bool) {
	if !within(expr.Known{}) {
		return
	}
	copies = slices.Clone(copies)
	p.MayFail("column "+column, func(known expr.Known) bool {
		return within(known.Without(func(column int) bool { return column >= len(copies) || copies[column] == Made }))
	})
}
