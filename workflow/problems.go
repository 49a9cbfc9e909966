package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/weburl"
	pb "github.com/reprise-flow/reprise/proto"
)

// maxProblems is how many problems are kept. More would only bury the first.
const maxProblems = 200

// problems collects what is wrong with a workflow.
type problems struct {
	file  string
	list  []*pb.Problem
	count int
	// included has the files that the workflow includes, in order. Their lines are numbered on from one another's, above those of the
	// workflow itself, so one number tells both a file and a line.
	included []includedFile
}

// includedFile is a file whose line n has the number first+n, which is at most last.
type includedFile struct {
	name        string
	first, last int
}

// addIncluded sets numbers aside for the lines of a file of some size, and returns the one before them.
func (p *problems) addIncluded(name string, size int) (first int) {
	first = MaxSize + 2
	if len(p.included) > 0 {
		first = p.included[len(p.included)-1].last + 1
	}
	p.included = append(p.included, includedFile{name, first, first + size + 1})
	return first
}

// locate returns the file and the line that a number stands for.
func (p *problems) locate(number int) (file string, line int) {
	for _, f := range p.included {
		if f.first <= number && number <= f.last {
			return f.name, number - f.first
		}
	}
	if p.file == "" {
		return "", 0 // the text of a workflow built in Go is not the user's
	}
	return p.file, number
}

// add records a problem. The line is 0 and the operator "" where there is none.
func (p *problems) add(line int, operator string, problem error) {
	file, line := p.locate(line)
	p.keep(&pb.Problem{File: pb.Clean(file), Line: int32(line), Operator: pb.Clean(operator), Message: pb.Clean(problem.Error())})
}

func (p *problems) keep(problem *pb.Problem) {
	problem.Message = weburl.Mask(problem.Message)
	if p.count++; p.count <= maxProblems {
		p.list = append(p.list, problem)
	}
}

func (p *problems) addf(line int, operator, format string, args ...any) {
	p.add(line, operator, fmt.Errorf(format, args...))
}

func (p *problems) err() error {
	if p.count == 0 {
		return nil
	}
	rank := func(problem *pb.Problem) int {
		return slices.IndexFunc(p.included, func(f includedFile) bool { return f.name == problem.File })
	}
	slices.SortStableFunc(p.list, func(a, b *pb.Problem) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Line, b.Line)) })
	var lines []string
	for _, problem := range p.list {
		text := problem.Message
		if problem.Operator != "" {
			text = fmt.Sprintf("operator %s: %s", problem.Operator, text)
		}
		switch {
		case problem.Column > 0:
			text = fmt.Sprintf("%s:%d:%d: %s", problem.File, problem.Line, problem.Column, text)
		case problem.Line > 0:
			text = fmt.Sprintf("%s:%d: %s", problem.File, problem.Line, text)
		case problem.File != "":
			text = problem.File + ": " + text
		}
		lines = append(lines, text)
		for line := range strings.Lines(problem.Excerpt) {
			lines = append(lines, "  "+strings.TrimSuffix(line, "\n"))
		}
	}
	if p.count > maxProblems {
		lines = append(lines, fmt.Sprintf("and %d more problems", p.count-maxProblems))
	}
	return &pb.Failure{Kind: pb.FailureKind_FAILURE_KIND_INVALID, Message: strings.Join(lines, "\n"), Problems: p.list}
}
