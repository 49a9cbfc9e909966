package queries

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/lazy"
)

// This file words one reason for a query from those of its steps, which speak of operators and settings that SQL does not have.

// work gives the SQL word for what each type of part does.
var work = map[string]string{
	"aggregate": "grouping", "derive": "expression", "select": "select list", "explode": "unnest", "loop_start": "recursion", "loop_end": "recursion",
}

func workOf(step client.Step) string {
	if strings.HasPrefix(step.Type, "read_") {
		return "scan"
	}
	return cmp.Or(work[step.Type], step.Type, "query")
}

// isCheap reports whether a step only picks or computes rows one at a time.
func isCheap(step client.Step) bool {
	return slices.Contains([]string{"select", "derive", "filter", "limit", "union", "range"}, step.Type)
}

// reason says why a query runs or not, how much of it is reused, and how many files or slices it has to compute.
func (f *folder) reason(name string) string {
	parts := f.parts[name]
	var best cause
	var slicing []string
	for _, step := range parts {
		if step.Status != client.Retained {
			continue
		}
		clauses := clausesOf(f.names.Replace(step.Reason))
		if c := causeOf(step, clauses); c.weight > best.weight {
			best = c
		}
		for _, clause := range clauses[1:] {
			if aboutSlices().MatchString(clause) && !slices.Contains(slicing, clause) {
				slicing = append(slicing, clause)
			}
		}
	}
	if best.words == "" {
		for _, step := range slices.Backward(parts) {
			if f.isReused(step) {
				return step.Reason
			}
		}
		return parts[len(parts)-1].Reason
	}
	if !slices.ContainsFunc(parts, func(step client.Step) bool { return !strings.HasPrefix(step.Reason, isNew) }) {
		best.words = isNew
	}
	return strings.Join(slices.Concat([]string{best.words}, f.reuse(parts), slicing), "; ")
}

// isReused reports whether a skipped step's saved result is read.
func (f *folder) isReused(step client.Step) bool {
	isRequired := slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.Required })
	isRead := slices.ContainsFunc(f.outOf[step.ID], func(link client.Link) bool { return link.Status == "cache_read" })
	return step.Status == client.Skipped && (isRequired || isRead)
}

// reuse returns a clause that names the costly work which a query that runs is spared, or nothing if it reuses none of its own.
func (f *folder) reuse(parts []client.Step) []string {
	if !slices.ContainsFunc(parts, f.isReused) {
		return nil
	}
	runs := map[string]bool{}
	for _, step := range parts {
		runs[step.Operator] = runs[step.Operator] || step.Status == client.Retained || step.State != ""
	}
	var kinds []string
	all, spared, seen := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, step := range parts {
		if seen[step.Operator] || isCheap(step) {
			continue
		}
		seen[step.Operator] = true
		kind := workOf(step)
		all[kind]++
		if !runs[step.Operator] {
			spared[kind]++
		}
		if spared[kind] > 0 && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	for i, kind := range kinds {
		kinds[i] = "its " + english.PluralWord(all[kind], kind, "")
		if spared[kind] < all[kind] {
			kinds[i] = fmt.Sprintf("%d of its %s", spared[kind], english.Plural(all[kind], kind, ""))
		}
	}
	what := cmp.Or(english.WordSeries(kinds, "and"), "some of its work")
	if f.Progress == nil || f.state(parts) != client.Completed {
		return []string{"reuses " + what + ", and runs the rest"}
	}
	return []string{"reused " + what + ", and ran the rest"}
}

// cause is why a step runs. Of a query's, the first with the most weight is told.
type cause struct {
	words  string
	weight int
}

// The weights of causes.
const (
	echo     = iota + 1 // it follows from another step's, or from the plan
	unsaved             // nothing has changed
	added               // the query has a new part
	specific            // it names what has changed, or a flag
)

const isNew = "it has not run before"

var (
	aboutSlices   = lazy.Regexp(`slices|files (is|are) (read|new)|^only the end of|^all is read again`)
	aboutFiles    = lazy.Regexp(`^(file .* was (added|removed|renamed)|the content of |and \d+ more change)`)
	paramChange   = lazy.Regexp(`^(\S+ changed from .*) \(in \S+ of .*\)$`)
	settingChange = lazy.Regexp("(?s)^(\\S.*?) of .*?( changed from `.*| is now `.*| was removed)$")
)

// causeOf takes the clauses of a step's reason, in which parts have their queries' names.
func causeOf(step client.Step, clauses []string) cause {
	changed := "its " + workOf(step) + " changed"
	for _, clause := range clauses {
		if found := paramChange().FindStringSubmatch(clause); found != nil {
			return cause{found[1], specific}
		}
	}
	first := clauses[0]
	setting := settingChange().FindStringSubmatch(first)
	switch {
	case aboutFiles().MatchString(first):
		return cause{strings.Join(slices.DeleteFunc(slices.Clone(clauses), func(c string) bool { return !aboutFiles().MatchString(c) }), "; "), specific}
	case setting != nil && slices.Contains([]string{"where", "count", "path"}, setting[1]) && strings.HasPrefix(setting[2], " changed"):
		return cause{"its " + workOf(step) + setting[2], specific}
	case setting != nil:
		return cause{changed, specific}
	case first == isNew && step.Type == "select": // --until adds one to name the columns
		return cause{"its rows are not saved", echo}
	case first == isNew:
		return cause{"its " + workOf(step) + " has not run before", added}
	case strings.Contains(first, " in place of "):
		return cause{"what its " + workOf(step) + " reads has changed", added}
	case strings.HasPrefix(first, "it is below "+step.Owner+", "):
		return cause{"it has changed", echo}
	case strings.HasPrefix(first, "it is planned in another way"):
		return cause{"it is planned in another way than last time", echo}
	case strings.HasPrefix(first, "unchanged, "):
		return cause{"unchanged, but its rows are not saved", unsaved}
	}
	return cause{first, specific}
}

// clausesOf splits a reason at its semicolons, but for those in quoted settings.
func clausesOf(reason string) (clauses []string) {
	for _, piece := range strings.Split(reason, "; ") {
		if last := len(clauses) - 1; last >= 0 && strings.Count(clauses[last], "`")%2 == 1 {
			clauses[last] += "; " + piece
		} else {
			clauses = append(clauses, piece)
		}
	}
	return clauses
}
