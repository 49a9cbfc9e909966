package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
)

var planFormats = map[string]func(*client.Report) string{"text": summary, "mermaid": mermaid.draw, "dot": dot.draw}

// notation holds the format strings with which to draw a plan in one diagram language. Users' text appears only in
// labels, and always goes through escape.
type notation struct {
	head, tail, open, close, lineBreak string
	// steps is indexed by whether a step is skipped, and links by a link's status.
	steps  map[bool]string
	links  map[string]string
	escape func(rune) string
}

var mermaid = notation{
	head: "flowchart LR\n  classDef skipped stroke-dasharray: 4 4\n", open: "  subgraph r%d [\"%s\"]\n", close: "  end\n", lineBreak: "<br>",
	steps: map[bool]string{false: "    s%d[\"%s\"]\n", true: "    s%d([\"%s\"]):::skipped\n"},
	links: map[string]string{
		"pipelined": "  s%d --> s%d\n", "materialized": "  s%d -- stored --> s%d\n", "cache_read": "  s%d == cache read ==> s%d\n", "skipped": "  s%d -.-> s%d\n",
	},
	escape: func(r rune) string { return fmt.Sprintf("#%d;", r) },
}

var dot = notation{
	head: "digraph {\n  rankdir=LR\n  node [shape=box]\n", tail: "}\n", open: "  subgraph cluster_%d {\n    label=\"%s\"\n", close: "  }\n", lineBreak: `\n`,
	steps: map[bool]string{false: "    s%d [label=\"%s\"]\n", true: "    s%d [label=\"%s\", style=\"dashed,rounded\"]\n"},
	links: map[string]string{
		"pipelined": "  s%d -> s%d\n", "materialized": "  s%d -> s%d [label=stored]\n",
		"cache_read": "  s%d -> s%d [label=\"cache read\", style=bold]\n", "skipped": "  s%d -> s%d [style=dashed]\n",
	},
	escape: func(r rune) string {
		if r == '\\' {
			return `\\` // an entity would be read as the start of an escape
		}
		return fmt.Sprintf("&#%d;", r)
	},
}

func (n notation) label(text string) string {
	var out strings.Builder
	previous := false // whether the last rune was a letter or digit, after which an underscore starts no Markdown emphasis
	for _, r := range display.Safe(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == ' ' || r == '/' || r == '_' && previous {
			out.WriteRune(r)
		} else {
			out.WriteString(n.escape(r))
		}
		previous = unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return out.String()
}

// draw returns a diagram of a plan: each step inside its region, labelled with what happens to it. A query may span
// several regions, so a plan with SQL is drawn without them.
func (n notation) draw(report *client.Report) string {
	var out strings.Builder
	index := map[string]int{}
	read := cacheReads(report)
	for i, step := range report.Steps {
		index[step.ID] = i
	}
	out.WriteString(n.head)
	box := func(id string) {
		step := report.Steps[index[id]]
		fmt.Fprintf(&out, n.steps[step.Status == client.Skipped], index[id], n.label(id)+n.lineBreak+verb(report, step, read))
	}
	levels := report.Levels
	if len(report.Queries) > 0 {
		levels = nil
		for _, step := range report.Steps {
			box(step.ID)
		}
	}
	for level, regions := range levels {
		for _, region := range regions {
			fmt.Fprintf(&out, n.open, region.ID, fmt.Sprintf("level %d, region %d", level, region.ID))
			for _, id := range region.Steps {
				box(id)
			}
			out.WriteString(n.close)
		}
	}
	for _, link := range report.Links {
		from, _, _ := strings.Cut(link.From, ".")
		to, _, _ := strings.Cut(link.To, ".")
		fmt.Fprintf(&out, n.links[link.Status], index[from], index[to])
	}
	return out.String() + n.tail
}
