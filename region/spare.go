package region

import (
	"maps"
	"slices"
)

// Sparing returns the schedule of a run that is under way, once some more ports have usable results. It applies the
// skeleton's rules to the steps that are waiting, and leaves the others as they are. Regions keep their ids. The steps that
// need not run any more form a new skip region, and a region that has lost all of its steps is in no level.
func (s *Schedule) Sparing(results []Result, waiting []bool) *Schedule {
	next := &Schedule{
		Skeleton: &Skeleton{
			Plan: s.Plan, Retained: slices.Clone(s.Retained), Links: slices.Clone(s.Links),
			Required: maps.Clone(s.Required), Needed: maps.Clone(s.Needed), Usable: maps.Clone(s.Usable), Unusable: s.Unusable,
		},
		Status: slices.Clone(s.Status), RegionOf: slices.Clone(s.RegionOf), Stores: maps.Clone(s.Stores), Reads: slices.Clone(s.Reads),
		Allocation: Allocation{Workers: slices.Clone(s.Workers), Partitioning: s.Partitioning},
	}
	for _, r := range results {
		next.Usable[r.Port] = r
		if !s.Required[r.Port] {
			delete(next.Stores, r.Port)
		}
	}
	next.retain(waiting)
	next.markLinks()
	for i, status := range next.Links {
		switch status {
		case Skipped:
			next.Status[i], next.Reads[i] = status, ""
		case CacheRead:
			next.Status[i], next.Reads[i] = status, next.Usable[s.Plan.Links[i].From].Location
		}
	}
	for step, retained := range next.Retained {
		if retained || !s.Retained[step] {
			continue
		}
		next.RegionOf[step] = len(s.Regions)
		next.Workers[step] = 0
		for _, port := range s.Plan.Ports(step) {
			delete(next.Stores, port)
		}
	}
	next.regroup(s)
	return next
}

// regroup fills the regions of an earlier schedule and one more skip region again, and leaves the empty ones out of the levels.
func (s *Schedule) regroup(earlier *Schedule) {
	for _, r := range earlier.Regions {
		s.Regions = append(s.Regions, Region{ID: r.ID, Skipped: r.Skipped})
	}
	added := len(s.Regions)
	s.Regions = append(s.Regions, Region{ID: added, Skipped: true})
	s.fillRegions()
	levels := slices.Clone(earlier.Levels)
	if !s.Regions[levels[0][0]].Skipped {
		levels = slices.Insert(levels, 0, nil)
	}
	levels[0] = append(slices.Clip(levels[0]), added)
	for _, ids := range levels {
		ids = slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return len(s.Regions[id].Steps) == 0 })
		if len(ids) > 0 {
			s.Levels = append(s.Levels, ids)
		}
	}
}
