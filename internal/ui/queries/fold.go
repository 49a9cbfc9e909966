package queries

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/client"
)

// folder looks things up in a report that has all of its steps.
type folder struct {
	*client.Report
	// owners gives the query of each part and of each of its steps, and parts the steps of each query.
	owners map[string]string
	parts  map[string][]client.Step
	// into and outOf give the links at each step. outputs gives each port.
	into, outOf map[string][]client.Link
	outputs     map[string]client.Output
	names       *strings.Replacer
}

func newFolder(report *client.Report) *folder {
	f := &folder{
		Report: report, owners: map[string]string{}, parts: map[string][]client.Step{},
		into: map[string][]client.Link{}, outOf: map[string][]client.Link{}, outputs: map[string]client.Output{},
	}
	for _, name := range report.Queries {
		f.owners[name] = name
	}
	var renamed []string
	for _, step := range report.Steps {
		for _, out := range step.Outputs {
			f.outputs[out.Port] = out
		}
		if step.Owner == "" {
			continue
		}
		f.parts[step.Owner] = append(f.parts[step.Owner], step)
		f.owners[step.ID] = step.Owner
		f.owners[step.Operator] = step.Owner
		renamed = append(renamed, step.ID, step.Operator)
	}
	for _, link := range report.Links {
		f.into[stepOf(link.To)] = append(f.into[stepOf(link.To)], link)
		f.outOf[stepOf(link.From)] = append(f.outOf[stepOf(link.From)], link)
	}
	// The longest go first, so that big:join does not match the start of big:join_2.
	slices.SortFunc(renamed, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, name := range renamed {
		pairs = append(pairs, name, f.owners[name])
	}
	f.names = strings.NewReplacer(pairs...)
	return f
}

func stepOf(port string) string {
	step, _, _ := strings.Cut(port, ".")
	return step
}

// id returns what stands for a step in the folded report.
func (f *folder) id(step string) string { return cmp.Or(f.owners[step], step) }

// Rename returns a message about a run with the names of queries in place of those of their parts.
func Rename(report *client.Report, message string) string {
	if len(report.Queries) == 0 {
		return message
	}
	return newFolder(report).names.Replace(message)
}

// Fold returns a report in which each query and CTE is one step, with the input `in` and the port `out`. It is listed in every
// region in which it has work. Two queries share the reader of a file, so the links may have cycles; Graph gives those to draw.
func Fold(report *client.Report) *client.Report {
	if report == nil || len(report.Queries) == 0 {
		return report
	}
	f := newFolder(report)
	folded := *report
	folded.Steps = f.steps()
	folded.Links = f.links(report.Links)
	folded.WrittenLinks = f.links(report.WrittenLinks)
	folded.Levels = f.levels()
	folded.CutOff = client.DescribeCutOff(folded.Steps)
	if report.Progress != nil && report.Error != nil {
		failure := *report.Error
		failure.Step = f.id(failure.Step)
		failure.Message = f.names.Replace(failure.Message)
		folded.Progress = new(*report.Progress)
		folded.Error = &failure
	}
	return &folded
}

// noWork is the reason of a query that has no steps, since nothing reads it or it only passes on rows.
const noWork = "it needs no work of its own"

// steps puts each query where its last step is. Those without any come first, unless --until may have left them out.
func (f *folder) steps() (steps []client.Step) {
	for _, name := range f.Queries {
		if f.parts[name] == nil && f.Until == nil {
			steps = append(steps, client.Step{
				ID: name, Operator: name, Owner: name, Status: client.Skipped, Reason: noWork, Outputs: []client.Output{portOf(name)},
			})
		}
	}
	for _, step := range f.Steps {
		if parts := f.parts[step.Owner]; parts == nil {
			step.Reason = f.names.Replace(step.Reason)
			steps = append(steps, step)
		} else if parts[len(parts)-1].ID == step.ID {
			steps = append(steps, f.query(step.Owner))
		}
	}
	return steps
}

func portOf(query string) client.Output {
	return client.Output{Port: query + ".out", Name: query + ".out"}
}

// query returns the step that stands for all of a query's.
func (f *folder) query(name string) client.Step {
	parts := f.parts[name]
	q := client.Step{
		ID: name, Operator: name, Owner: name, Status: client.Skipped, State: f.state(parts), Reason: f.reason(name),
		Outputs: []client.Output{f.output(name)}, MayBeSpared: true,
	}
	for _, step := range parts {
		if step.Status == client.Retained {
			q.Status = client.Retained
			q.MayBeSpared = q.MayBeSpared && step.MayBeSpared
		}
		q.Busy += step.Busy
		q.SpilledBytes += step.SpilledBytes
		q.Held = max(q.Held, step.Held)
		q.Workers = max(q.Workers, step.Workers)
		q.Iteration = max(q.Iteration, step.Iteration)
		q.Mixed = q.Mixed || step.Mixed
		q.Spared = q.Spared || step.Spared
		q.Nodes = append(q.Nodes, step.Nodes...)
		for _, link := range f.into[step.ID] {
			if in := f.outputs[link.From]; step.State != "" && in.Rows != nil && f.id(stepOf(link.From)) != name {
				q.RowsIn += *in.Rows
				q.BytesIn += in.Bytes
			}
		}
	}
	slices.Sort(q.Nodes)
	q.Nodes = slices.Compact(q.Nodes)
	q.MayBeSpared = q.MayBeSpared && q.Status == client.Retained
	q.Spared = q.Spared && q.Status == client.Skipped
	return q
}

// state returns how far some steps have come together.
func (f *folder) state(steps []client.Step) client.State {
	has := map[client.State]bool{}
	for _, step := range steps {
		has[step.State] = has[step.State] || step.Status == client.Retained || step.State != ""
	}
	for _, state := range []client.State{client.Failed, client.Running, client.Paused, client.Cancelled} {
		if has[state] {
			return state
		}
	}
	switch {
	case !has[client.Completed]:
		return ""
	case !has[""]:
		return client.Completed
	case f.State.Live():
		return f.State
	}
	return client.Cancelled
}

// output returns the port that has a query's rows: that of the operator with its name, or else the last that another reads.
func (f *folder) output(name string) client.Output {
	out := portOf(name)
	parts := f.parts[name]
	hasName := slices.ContainsFunc(parts, func(step client.Step) bool { return step.Operator == name })
	for _, step := range slices.Backward(parts) {
		if len(step.Outputs) == 0 || step.Outputs[0].Name == "" {
			continue
		}
		isRead := slices.ContainsFunc(f.outOf[step.ID], func(link client.Link) bool { return f.id(stepOf(link.To)) != name })
		if step.Operator != name && (hasName || !isRead) {
			continue
		}
		found := step.Outputs[0]
		found.Port, found.Name = out.Port, out.Name
		// A rewrite may have given the port other rows than the query's, and a step that has not begun has none yet.
		if found.Part != "" || step.Status == client.Retained && step.State == "" {
			found.Rows = nil
		}
		if !hasName { // its columns have not the names that the query gives them, so its rows cannot be shown
			found.Columns = nil
			found.Saved = false
			found.StoredBecause = ""
			found.Measured = false
		}
		return found
	}
	return out
}

// links returns the links that do not lie within one query, and one of all that join the same two.
func (f *folder) links(all []client.Link) (links []client.Link) {
	places := map[[2]string]int{}
	for _, link := range all {
		from, to := f.owners[stepOf(link.From)], f.owners[stepOf(link.To)]
		if from != "" && from == to {
			continue
		}
		if from != "" {
			link.From = from + ".out"
		}
		if to != "" {
			link.To = to + ".in"
		}
		ends := [2]string{link.From, link.To}
		if place, seen := places[ends]; !seen {
			places[ends] = len(links)
			links = append(links, link)
		} else if links[place].Status == "skipped" {
			links[place] = link
		}
	}
	if all != nil && links == nil {
		return []client.Link{}
	}
	return links
}

func (f *folder) levels() (levels [][]client.Region) {
	for _, regions := range f.Levels {
		regions = slices.Clone(regions)
		for i, region := range regions {
			regions[i].Steps = nil
			for _, step := range region.Steps {
				if !slices.Contains(regions[i].Steps, f.id(step)) {
					regions[i].Steps = append(regions[i].Steps, f.id(step))
				}
			}
		}
		levels = append(levels, regions)
	}
	return levels
}
