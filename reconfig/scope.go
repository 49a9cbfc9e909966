package reconfig

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/graph"
	"github.com/reprise-flow/reprise/region"
)

// Part is connected steps that take an update together. Its heads, which none of its links leads to, get a control
// message, and send a marker down its links. A part of one step has no link, and so needs no marker.
type Part struct {
	Steps, Heads, Links []int
	// Between holds the steps that a marker must not pass while they hold rows, since something made from the same input
	// row has met changed settings above them, or may meet them below.
	Between []int
}

// Scope returns the parts of the smallest sub-graph that holds some changed steps of a region, their ancestors that can
// turn one row into several, and every path between those. Only the region's own links count. multiplies says whether
// a step's own code can give several rows for one.
func Scope(plan *region.Plan, r region.Region, changed []int, multiplies func(step int) bool) []Part {
	leadsToChange, feeds := map[int]bool{}, map[int]int{}
	for _, step := range changed {
		leadsToChange[step] = true
	}
	// In the order of the steps that they lead to, one pass each way follows every path.
	own := slices.SortedStableFunc(slices.Values(r.Links), func(a, b int) int { return plan.Links[a].To - plan.Links[b].To })
	for _, link := range slices.Backward(own) {
		l := plan.Links[link]
		leadsToChange[l.From.Step] = leadsToChange[l.From.Step] || leadsToChange[l.To]
		feeds[l.From.Step]++
	}
	s := &scope{plan: plan, inside: map[int]bool{}, divides: map[int]bool{}}
	for _, step := range r.Steps {
		s.divides[step] = slices.Contains(changed, step) || multiplies(step)
		s.inside[step] = leadsToChange[step] && (s.divides[step] || feeds[step] > 1)
	}
	for _, link := range own {
		if l := plan.Links[link]; s.inside[l.From.Step] && leadsToChange[l.To] {
			s.inside[l.To], s.links = true, append(s.links, link)
		}
	}
	return s.parts(r.Steps)
}

type scope struct {
	plan  *region.Plan
	links []int
	// divides marks the steps that are changed or multiply rows.
	inside, divides map[int]bool
}

func (s *scope) parts(steps []int) []Part {
	joined, fed, feeds := make([][]int, len(s.plan.Steps)), map[int]bool{}, map[int]int{}
	for _, link := range s.links {
		from, to := s.plan.Links[link].From.Step, s.plan.Links[link].To
		joined[from], joined[to], fed[to] = append(joined[from], to), append(joined[to], from), true
		feeds[from]++
	}
	component, count := graph.Components(joined)
	parts, divided := make([]Part, count), map[int]bool{}
	for _, link := range s.links {
		from, to := s.plan.Links[link].From.Step, s.plan.Links[link].To
		parts[component[to]].Links = append(parts[component[to]].Links, link)
		divided[to] = divided[to] || divided[from] || s.divides[from] || feeds[from] > 1
	}
	for _, step := range steps {
		if !s.inside[step] {
			continue
		}
		part := &parts[component[step]]
		if part.Steps = append(part.Steps, step); !fed[step] {
			part.Heads = append(part.Heads, step)
		} else if divided[step] && feeds[step] > 0 {
			part.Between = append(part.Between, step)
		}
	}
	return slices.DeleteFunc(parts, func(p Part) bool { return p.Steps == nil })
}
