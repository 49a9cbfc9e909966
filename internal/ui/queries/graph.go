package queries

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/client"
)

// Graph is Fold for a drawing: the links into a query are those that its text states, however the work is shared out. Links and
// WrittenLinks each lead to a step only after all that lead to the steps above it.
func Graph(report *client.Report, written []Query) *client.Report {
	folded := Fold(report)
	if folded == report {
		return report
	}
	isQuery := map[string]bool{}
	for _, name := range report.Queries {
		isQuery[name] = true
	}
	intoQuery := func(link client.Link) bool { return isQuery[stepOf(link.To)] }
	stated := statedLinks(folded, written)
	if folded.WrittenLinks == nil {
		folded.WrittenLinks = slices.Clone(folded.Links)
	}
	folded.Links = ordered(append(slices.DeleteFunc(folded.Links, intoQuery), stated...))
	folded.WrittenLinks = ordered(append(slices.DeleteFunc(folded.WrittenLinks, intoQuery), stated...))
	return folded
}

// statedLinks returns a link for each table that a query of a folded report names.
func statedLinks(folded *client.Report, written []Query) (links []client.Link) {
	ports := map[string]string{}
	runs, isIdle := map[string]bool{}, map[string]bool{}
	for _, step := range folded.Steps {
		runs[step.ID] = step.Status == client.Retained
		isIdle[step.ID] = step.Reason == noWork
		for _, out := range step.Outputs {
			if out.Name != "" {
				ports[out.Name] = out.Port
				ports[step.Operator] = cmp.Or(ports[step.Operator], out.Port)
			}
		}
	}
	statuses := map[[2]string]string{}
	isReused := map[string]bool{}
	for _, link := range folded.Links {
		statuses[[2]string{link.From, link.To}] = link.Status
		isReused[link.From] = isReused[link.From] || link.Status == "cache_read"
	}
	for _, q := range written {
		for _, read := range q.Reads {
			link := client.Link{From: ports[read], To: q.Name + ".in"}
			if link.From == "" || ports[q.Name] == "" {
				continue
			}
			// No rows may take this very way, since a query that only passes them on has no steps.
			otherwise := "skipped"
			if runs[stepOf(link.From)] {
				otherwise = "pipelined"
			} else if isReused[link.From] {
				otherwise = "cache_read"
			}
			if isIdle[q.Name] {
				runs[q.Name] = otherwise == "pipelined"
				isReused[ports[q.Name]] = otherwise == "cache_read"
			}
			link.Status = cmp.Or(statuses[[2]string{link.From, link.To}], otherwise)
			links = append(links, link)
		}
	}
	return links
}

// ordered sorts links so that those into an operator follow those into all above it. It drops any that would close a cycle, as
// one may where a script replaces a table that it has read.
func ordered(links []client.Link) []client.Link {
	operatorOf := func(port string) string { return port[:strings.IndexAny(port, "./")] }
	into := map[string][]client.Link{}
	for _, link := range links {
		into[operatorOf(link.To)] = append(into[operatorOf(link.To)], link)
	}
	sorted := []client.Link{}
	begun, done := map[string]bool{}, map[string]bool{}
	var visit func(operator string)
	visit = func(operator string) {
		if begun[operator] {
			return
		}
		begun[operator] = true
		for _, link := range into[operator] {
			visit(operatorOf(link.From))
		}
		done[operator] = true
		for _, link := range into[operator] {
			if done[operatorOf(link.From)] {
				sorted = append(sorted, link)
			}
		}
	}
	for _, link := range links {
		visit(operatorOf(link.To))
	}
	return sorted
}
