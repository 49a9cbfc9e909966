package lookup

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
)

// This file holds what a step's reason says of its slices.

// explain returns how much of a step's work saved slices spare or, if the user could expect some and there are none, why.
func (s *slicer) explain(index int) string {
	own, step := s.blueprint.Slices[index], s.plan.Steps[index]
	switch {
	case len(own.Computed) == 1 && own.Reused() == 0:
		return ""
	case len(step.Slices) > 0 && own.Reused() > 0:
		return s.filesRead(step, own.Computed)
	case len(step.Slices) > 0:
		return s.whyAllAreRead(index)
	case own.Reused() > 0:
		return "it runs for " + share(len(own.Computed)-own.Reused(), len(own.Computed), "slices")
	}
	return s.whyAllRun(index)
}

// whyAllRun returns why a step's saved slices are of no use if users' code at or above it begins a new execution. Otherwise it returns "".
func (s *slicer) whyAllRun(index int) string {
	if len(s.relatives(region.Port{Step: index})) == 0 {
		return ""
	}
	for _, observed := range s.plan.Steps[index].ObservedSteps {
		if s.blueprint.Schedule.Retained[observed] && s.blueprint.Continued[observed] == nil {
			return "it runs for all slices, since the saved ones come from an earlier execution of " + s.plan.Steps[observed].Operator
		}
	}
	return ""
}

func share(some, all int, things string) string {
	return fmt.Sprintf("%s of %s %s", humanize.Comma(int64(some)), humanize.Comma(int64(all)), things)
}

// lastFiles returns the hashes of the files that a source had when it last ran, by name.
func (s *slicer) lastFiles(step *plan.Step) map[string]string {
	hashes := map[string]string{}
	for _, i := range s.evidence.recipes[step.Ports[0].Name] {
		if i.Kind == plan.KindFile {
			hashes[i.Note] = i.Value
		}
	}
	return hashes
}

// filesRead tells which of a source's files are read, given the slices that are.
func (s *slicer) filesRead(step *plan.Step, computed []bool) string {
	read, spared := make(vec.Columns, len(step.Sources)), make(vec.Columns, len(step.Sources))
	for i, slice := range step.Slices {
		read[slice.File] = read[slice.File] || computed[i]
		spared[slice.File] = spared[slice.File] || !computed[i]
	}
	files, last := read.Indexes(), s.lastFiles(step)
	hashes := map[string]bool{}
	for _, hash := range last {
		hashes[hash] = true
	}
	wasThere := func(file int) bool { return last[step.Sources[file].Name] != "" || hashes[step.Sources[file].Hash] }
	verb := []string{"are", "is"}[vec.Bit(len(files) == 1)]
	switch {
	case len(files) == 0:
		return "no file is read, since saved slices cover all"
	case len(files) == 1 && spared[files[0]]:
		return "only the end of " + step.Sources[files[0]].Name + " is read"
	case len(last) > 0 && !slices.ContainsFunc(files, wasThere):
		return fmt.Sprintf("%s %s new, and no other is read", share(len(files), len(read), "files"), verb)
	}
	return fmt.Sprintf("%s %s read", share(len(files), len(read), "files"), verb)
}

// whyAllAreRead returns why a source reads all of its files, although only some have changed. Otherwise it returns "".
func (s *slicer) whyAllAreRead(index int) string {
	step := s.plan.Steps[index]
	recipe, last := step.Ports[0].Recipe, s.evidence.recipes[step.Ports[0].Name]
	if last == nil || s.Forced(index) || !recipe.DiffersOnlyInFiles(last) {
		return ""
	}
	const allAreRead = "all is read again, since "
	if change := last.ColumnChange(step.Stored(0)); change != "" {
		return allAreRead + change
	}
	if s.bases[region.Port{Step: index}] == nil && len(s.relatives(region.Port{Step: index})) > 0 {
		return allAreRead + "none of its saved slices can be used"
	}
	return allAreRead + "no saved result holds the other rows as they are needed"
}
