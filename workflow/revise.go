package workflow

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// Revise compiles a workflow that is to take the place of a running plan. A parameter that o.Set leaves out keeps the
// value that the plan was given, unless its default has changed.
func Revise(ctx context.Context, p *plan.Plan, document *pb.Document, o Options) (*plan.Plan, error) {
	set := map[string]string{}
	before := defaults(p.Job.Document)
	after := defaults(document)
	for name, value := range p.Job.Set {
		if now, declared := after[name]; declared && now == before[name] {
			set[name] = value
		}
	}
	maps.Copy(set, o.Set)
	o.Set = set
	o.Until = p.Job.Until
	o.Now = time.Unix(0, p.Job.NowUnixNanos)
	o.order = p.Operators
	o.pinned = p.Pinned
	o.learned = learnedIn(p.Job)
	revised, err := Compile(ctx, document, o)
	if err == nil {
		revised.KeepColumns(p)
	}
	return revised, err
}

func defaults(document *pb.Document) map[string]string {
	p, spelled := newParser(document), map[string]string{}
	p.readParams(p.top(), nil)
	for name, value := range p.params {
		spelled[name] = spellValue(value.value())
	}
	return spelled
}

// inOrder sorts operators as some names are, so that moving one in the file gives its steps no other numbers.
func inOrder(all []*declared, names []string) {
	place := map[string]int{}
	for i, name := range names {
		place[name] = i
	}
	slices.SortStableFunc(all, func(a, b *declared) int { return place[a.name] - place[b.name] })
}
