package workflow

import (
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/graph"
	"github.com/reprise-flow/reprise/internal/suggest"
)

func namesOf(all []*declared) []string {
	names := make([]string, len(all))
	for i, d := range all {
		names[i] = d.name
	}
	return names
}

// resolve connects the operators, and returns them with each after its inputs and otherwise in the file's order.
func (p *parser) resolve(all []*declared) []*declared {
	index := map[string]int{}
	for i, d := range all {
		index[d.name] = i
	}
	reads := make([][]int, len(all))
	for i, d := range all {
		p.operator = d.name
		for r := range d.inputs {
			ref := &d.inputs[r]
			name, port, _ := strings.Cut(ref.text, ".")
			from, known := index[name]
			if known {
				ref.from = all[from]
				reads[i] = append(reads[i], from)
			} else if p.problems.count <= maxProblems {
				p.errorf(ref.line, "%w", p.unknownInput(*ref, slices.Delete(slices.Clone(all), i, i+1)))
			}
			d.broken = !known || !p.resolvePort(ref, port) || d.broken
		}
	}

	component, count := graph.Components(reads)
	members := make([][]*declared, count)
	for i, d := range all {
		members[component[i]] = append(members[component[i]], d)
	}
	for _, circle := range members {
		first := circle[0]
		if len(circle) > 1 || slices.Contains(reads[index[first.name]], index[first.name]) {
			p.operator = first.name
			first.broken = true
			p.errorf(first.line, "it is its own input, through the cycle of %s", strings.Join(namesOf(circle), ", "))
		}
	}
	p.operator = ""
	return slices.Concat(members...)
}

func (p *parser) resolvePort(ref *reference, port string) bool {
	from := ref.from
	ports := from.definition.Outputs
	if port == "" && (len(ports) == 1 || slices.Index(ports, "out") == 0) {
		return true
	}
	ref.output = slices.Index(ports, port)
	switch {
	case ref.output >= 0:
		return true
	case from.settings == nil: // its type is unknown, which has been reported
	case len(ports) == 0:
		p.errorf(ref.line, "%s is a %s and has no output; read its input instead", from.name, from.definition.Type)
	case port == "":
		p.errorf(ref.line, "%s has several ports; write %[1]s.%s", from.name, strings.Join(ports, " or "+from.name+"."))
	default:
		p.errorf(ref.line, "input %s: %w", ref.text, suggest.Unknown("port", port, ports))
	}
	return false
}

// until keeps the named operators and their ancestors. With no names it keeps all.
func (p *parser) until(ordered []*declared, names []string) []*declared {
	if len(names) == 0 || len(ordered) == 0 {
		return ordered
	}
	kept := map[string]bool{}
	for _, name := range names {
		kept[name] = true
		if !slices.Contains(namesOf(ordered), name) {
			p.errorf(0, "--until: %w", suggest.Unknown("operator", name, namesOf(ordered)))
		}
	}
	for _, d := range slices.Backward(ordered) {
		for _, ref := range d.inputs {
			if kept[d.name] && ref.from != nil {
				kept[ref.from.name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(ordered), func(d *declared) bool { return !kept[d.name] })
}
