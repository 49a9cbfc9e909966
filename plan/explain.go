package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Explain describes the plan in lines of text. Each operator has its estimated rows and what rewrites made of it, and
// below that each of its ports has the columns that it gives and what they are made from.
func (p *Plan) Explain() (lines []string) {
	rows, next := p.Logical.Estimate().Rows, 0
	for i, n := range p.Logical.Nodes {
		kind := n.last().Type
		if n.RowWise && n.Conjuncts != nil {
			kind = "filter" // be it a part of a join's condition
		}
		lines = append(lines, strings.Join(append([]string{StepID(n.Name, n.Phase) + ": " + kind}, n.notes(rows[i])...), ", "))
		for _, remark := range n.Remarks {
			lines = append(lines, "  ("+remark+")")
		}
		for ; next < len(p.Steps) && p.Steps[next].Node == i; next++ {
			lines = append(lines, p.explainStep(p.Steps[next])...)
		}
	}
	return lines
}

func (n Node) notes(rows float64) (notes []string) {
	if !math.IsNaN(rows) {
		notes = append(notes, "estimated rows: "+humanize.Commaf(math.Round(rows)))
	}
	if n.Hints.KeepFirst > 0 {
		notes = append(notes, "top "+humanize.Comma(n.Hints.KeepFirst))
	}
	if n.Hints.KeepRanks > 0 {
		notes = append(notes, fmt.Sprintf("top %d per partition", n.Hints.KeepRanks))
	}
	if n.Hints.SkipOrder {
		notes = append(notes, "order not restored")
	}
	if n.Hints.UseRanges {
		notes = append(notes, "range join")
	}
	if n.Hints.Mirror {
		notes = append(notes, "left input as the table")
	}
	if n.Hints.TableIsStored {
		notes = append(notes, "table read as it is stored")
	}
	if n.Hints.TableByInput {
		notes = append(notes, "table saved by its input alone")
	}
	if n.Note != "" {
		notes = append(notes, n.Note)
	}
	if where := n.Recipe.only(KindSetting); len(where) > 0 {
		notes = append(notes, "where "+brief(where[0].Value))
	}
	return notes
}

func (p *Plan) explainStep(step *Step) (lines []string) {
	var origins []string
	for _, link := range step.Links {
		origins = append(origins, p.Origin(link).Name)
	}
	from := ""
	if origins != nil {
		from = " <- " + strings.Join(origins, ", ")
	}
	if len(step.Ports) == 0 {
		return []string{"  " + step.ID + from}
	}
	for output, port := range step.Ports {
		var names []string
		for c, has := range step.Columns(output) {
			if has {
				names = append(names, step.Outputs[output].Schema[c].Name)
			}
		}
		if step.Phase == "partial" {
			if keys := slices.DeleteFunc(names, isState); len(keys) < len(names) {
				names = append(keys, "partial results")
			}
		}
		of := ""
		if port.columns != nil {
			of = fmt.Sprintf(" of %d", len(port.columns))
		}
		lines = append(lines, fmt.Sprintf("  %s [%s]%s%s", port.Name, cmp.Or(strings.Join(names, ", "), "no column"), of, from))
	}
	return lines
}

// isState reports whether a column between the steps of an aggregate holds a function's values or state, and not a key.
func isState(name string) bool {
	return strings.HasSuffix(strings.TrimRight(name, "0123456789"), "#")
}
