package algebra

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// usage is the columns that an operation itself reads, and those that it gives a value.
type usage struct{ reads, defines []*Column }

func assigning(all []Assignment) (u usage) {
	var trees []*expr.Node
	for _, a := range all {
		trees = append(trees, a.Value)
		u.defines = append(u.defines, a.Column)
	}
	u.reads = Reads(trees...)
	return u
}

func (s *Scan) usage() usage         { return usage{defines: s.Columns} }
func (c *Count) usage() usage        { return usage{defines: []*Column{c.Column}} }
func (s *Series) usage() usage       { return usage{Reads(s.Start, s.Stop, s.Step), []*Column{s.Column}} }
func (p *Project) usage() usage      { return assigning(p.Assignments) }
func (f *Filter) usage() usage       { return usage{reads: Reads(f.Where)} }
func (w *Window) usage() usage       { return assigning(w.Calls) }
func (*Sample) usage() usage         { return usage{} }
func (*Order) usage() usage          { return usage{} }
func (s *SetOperation) usage() usage { return usage{defines: s.Columns} }

func (r *Reference) usage() usage {
	u := usage{defines: r.Columns}
	if r.Shared.Relation != nil { // else it is the Previous of a Recursion
		u.reads = slices.Clone(r.Shared.Relation.Free)
	}
	return u
}

func (j *Join) usage() usage {
	if j.On == nil {
		return usage{}
	}
	return usage{reads: Reads(j.On)}
}

func (a *Aggregate) usage() usage {
	u := assigning(slices.Concat(a.Keys, a.Calls))
	for _, g := range a.Groupings {
		u.defines = append(u.defines, g.Column)
	}
	return u
}

func (n *Unnest) usage() usage {
	u := assigning(n.Lists)
	if n.Ordinal != nil {
		u.defines = append(u.defines, n.Ordinal)
	}
	return u
}
