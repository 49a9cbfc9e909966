package region

import "path"

// LinkStatus says how rows cross a link.
type LinkStatus uint8

// The statuses. The skeleton marks every link that it leaves to the schedule as Pipelined.
const (
	Pipelined LinkStatus = iota
	Materialized
	CacheRead
	Skipped
)

func (s LinkStatus) String() string {
	return [...]string{"pipelined", "materialized", "cache_read", "skipped"}[s]
}

// Skeleton marks every step and link of a plan.
type Skeleton struct {
	Plan     *Plan
	Retained []bool
	Links    []LinkStatus
	// Required and Needed hold the required outputs and the needed ports.
	Required, Needed map[Port]bool
	Usable           map[Port]Result
	Unusable         []Unusable
}

// Unusable is a matched result that was left out.
type Unusable struct {
	Result Result
	Reason string
}

// NewSkeleton applies the reuse rules to a plan and the results matched for it. A usable result is always read.
func NewSkeleton(p *Plan, matched []Result) *Skeleton {
	s := &Skeleton{
		Plan: p, Retained: make([]bool, len(p.Steps)), Links: make([]LinkStatus, len(p.Links)),
		Required: map[Port]bool{}, Needed: map[Port]bool{}, Usable: map[Port]Result{},
	}
	for _, r := range matched {
		if reason := p.objection(r); reason != "" {
			s.Unusable = append(s.Unusable, Unusable{r, reason})
		} else {
			s.Usable[r.Port] = r
		}
	}
	s.retain(nil)
	s.markLinks()
	return s
}

// retain settles which of some open steps are retained, and which of their ports are needed. With nil, all are open.
func (s *Skeleton) retain(open []bool) {
	p := s.Plan
	readers := map[Port][]int{}
	for _, l := range p.Links {
		readers[l.From] = append(readers[l.From], l.To)
	}
	// A step's fate depends only on the steps below it, so one pass from the last to the first settles all.
	for step := len(p.Steps) - 1; step >= 0; step-- {
		if open != nil && !open[step] {
			continue
		}
		s.Retained[step] = len(p.Steps[step].Outputs) == 0
		for _, port := range p.Ports(step) {
			out := p.output(port)
			s.Required[port] = !out.Inner && (out.Viewed || len(readers[port]) == 0)
			needed := s.Required[port]
			for _, reader := range readers[port] {
				needed = needed || s.Retained[reader]
			}
			s.Needed[port] = needed
			s.Retained[step] = s.Retained[step] || needed && !s.Saved(port)
		}
	}
}

func (s *Skeleton) markLinks() {
	for i, l := range s.Plan.Links {
		if !s.Retained[l.To] {
			s.Links[i] = Skipped
		} else if s.Saved(l.From) {
			s.Links[i] = CacheRead
		}
	}
}

// Saved reports whether a port has a usable result.
func (s *Skeleton) Saved(port Port) bool {
	_, ok := s.Usable[port]
	return ok
}

// objection returns why a matched result is unusable, or "".
func (p *Plan) objection(r Result) string {
	switch {
	case p.Loop:
		return "the plan has a loop"
	case !p.has(r.Port):
		return "its port is not in the plan"
	case r.Warehouse != p.Warehouse:
		return "it is in another warehouse"
	case path.Clean(r.Location) != r.Location || path.Dir(r.Location) != p.output(r.Port).Home:
		return "its location is not this port's in this workflow"
	}
	return ""
}

// purpose returns why a retained step's port is stored before any link is materialized.
func (s *Skeleton) purpose(port Port) Purpose {
	switch {
	case s.Required[port]:
		return ForUser
	case s.Saved(port):
		return NotStored
	}
	return s.Plan.output(port).Copy
}
