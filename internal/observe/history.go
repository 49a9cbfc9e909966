package observe

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/reprise-flow/reprise/proto"
)

// History is the snapshots of one execution, as differences from each to the next. The zero value has none.
type History struct {
	snapshots    int
	observations map[Subject]since[*pb.Observation]
	files        map[string]since[*pb.WrittenFile]
}

// since is the latest state of something, and the snapshot and place at which it first came up.
type since[T any] struct {
	latest          T
	snapshot, place int
}

func keep[K comparable, T any](all map[K]since[T], key K, latest T, snapshot, place int) {
	s, known := all[key]
	if !known {
		s = since[T]{snapshot: snapshot, place: place}
	}
	s.latest = latest
	all[key] = s
}

func inOrder[K comparable, T any](all map[K]since[T]) []since[T] {
	return slices.SortedFunc(maps.Values(all), func(a, b since[T]) int {
		return slices.Compare([]int{a.snapshot, a.place}, []int{b.snapshot, b.place})
	})
}

// Add takes the next snapshot as what is new or different in it, and what it no longer has.
func (h *History) Add(seen, withdrawn *pb.Observed) {
	if h.observations == nil {
		h.observations, h.files = map[Subject]since[*pb.Observation]{}, map[string]since[*pb.WrittenFile]{}
	}
	for _, o := range withdrawn.GetObservations() {
		delete(h.observations, subjectOf(o))
	}
	for _, f := range withdrawn.GetFiles() {
		delete(h.files, string(f.Path))
	}
	for place, o := range seen.GetObservations() {
		keep(h.observations, subjectOf(o), o, h.snapshots, place)
	}
	for place, f := range seen.GetFiles() {
		keep(h.files, string(f.Path), f, h.snapshots, place)
	}
	h.snapshots++
}

// Next adds a whole snapshot, and returns what Add would have taken for it.
func (h *History) Next(snapshot *pb.Observed) (seen, withdrawn *pb.Observed) {
	seen, withdrawn = &pb.Observed{}, &pb.Observed{}
	seen.Observations, withdrawn.Observations = compare(h.observations, snapshot.Observations, subjectOf)
	seen.Files, withdrawn.Files = compare(h.files, snapshot.Files, func(f *pb.WrittenFile) string { return string(f.Path) })
	h.Add(seen, withdrawn)
	return seen, withdrawn
}

func compare[K comparable, T proto.Message](before map[K]since[T], now []T, keyOf func(T) K) (changed, gone []T) {
	present := make(map[K]bool, len(now))
	for _, one := range now {
		present[keyOf(one)] = true
		if earlier, known := before[keyOf(one)]; !known || !proto.Equal(earlier.latest, one) {
			changed = append(changed, one)
		}
	}
	for key, earlier := range before {
		if !present[key] {
			gone = append(gone, earlier.latest)
		}
	}
	return changed, gone
}

// Holding counts the snapshots before the first with something that has changed since, and returns all that those have.
func (h *History) Holding(v *View) (snapshots int, observed *pb.Observed) {
	snapshots, observed = h.snapshots, &pb.Observed{}
	observations, files := inOrder(h.observations), inOrder(h.files)
	for _, o := range observations {
		observed.Observations = append(observed.Observations, o.latest)
	}
	if i, change := v.firstChange(observed.Observations); change != "" {
		snapshots = observations[i].snapshot
	}
	for _, f := range files {
		if f.snapshot < snapshots && v.Differing([]*pb.WrittenFile{f.latest}) != nil {
			snapshots = f.snapshot
		}
	}
	observed.Observations = latestBefore(observations, snapshots)
	observed.Files = latestBefore(files, snapshots)
	return snapshots, observed
}

func latestBefore[T any](all []since[T], snapshot int) (latest []T) {
	for _, s := range all {
		if s.snapshot < snapshot {
			latest = append(latest, s.latest)
		}
	}
	return latest
}
