package workflow

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// maxExpanded bounds the bytes that aliases and list parameters can make a small text stand for.
	maxExpanded = 4 * maxSize
	// maxMerges bounds how deeply `<<` keys nest.
	maxMerges = 32
)

// parser walks a workflow's YAML and collects its problems.
type parser struct {
	document *pb.Document
	problems *problems
	params   map[string]*param
	expanded int
	// file is the absolute path of the workflow file, or "".
	file string
	// operator is the one being read, or "".
	operator string
}

func newParser(document *pb.Document) *parser {
	p := &parser{document: document, problems: &problems{file: string(document.GetFile())}, params: map[string]*param{}}
	if p.problems.file != "" {
		p.file = filepath.Join(string(document.GetDir()), filepath.Base(p.problems.file))
	}
	return p
}

func (p *parser) errorf(line int, format string, args ...any) {
	p.problems.add(line, p.operator, fmt.Errorf(format, args...))
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// root returns the text's one document, or nil after a problem.
func (p *parser) root() *yaml.Node {
	text := p.document.GetText()
	if len(text) > maxSize {
		p.errorf(0, "a workflow may have at most %d MiB", maxSize>>20)
		return nil
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			if root == nil {
				p.errorf(1, "the workflow is empty; it needs `operators`")
			}
			return root
		case err != nil:
			p.syntax(err)
			return nil
		case len(next.Content) == 0 || isNull(next.Content[0]):
		case root != nil:
			p.errorf(next.Line, "a second YAML document begins here; a file holds one workflow")
			return nil
		default:
			root = next.Content[0]
		}
	}
}

func (p *parser) syntax(err error) {
	line, message := 0, err.Error()
	if m := syntaxError.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = message[len(m[0]):]
	}
	switch {
	case strings.Contains(message, "UTF-8"):
		message += "; save the file as UTF-8"
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "tab character"):
		message += "; indent with spaces, not tabs, and put quotes around a value that begins with % @ or `"
	case strings.Contains(message, "did not find expected"), strings.Contains(message, "not allowed in this context"):
		message += `; check the indentation from here on, and put '…' around a value that begins with a quote or *, holds ": ", or holds ${…} inside {…} or […]`
	}
	p.errorf(line, "not valid YAML: %s", message)
}

// follow resolves an alias, and counts the node against maxExpanded.
func (p *parser) follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	within := p.expanded <= maxExpanded
	if p.expanded += 1 + len(n.Value) + len(n.Content); p.expanded > maxExpanded {
		if within {
			p.errorf(n.Line, "aliases expand the workflow past %d MiB", maxExpanded>>20)
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line}
	}
	if !strings.HasPrefix(n.ShortTag(), "!!") {
		p.errorf(n.Line, "YAML reads %s as a tag; write `not` for negation, or put the value in quotes", n.Tag)
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// entry is one `name: value` of a mapping.
type entry struct {
	name  string
	line  int
	value *yaml.Node
}

type entries []entry

func (es entries) get(name string) (entry, bool) {
	if i := slices.IndexFunc(es, func(e entry) bool { return e.name == name }); i >= 0 {
		return es[i], true
	}
	return entry{}, false
}

// mapping returns the entries of what should be a mapping, with aliases and `<<` keys resolved.
func (p *parser) mapping(n *yaml.Node, what string) entries { return p.merged(n, what, 0) }

func (p *parser) merged(n *yaml.Node, what string, depth int) entries {
	if n.Kind != yaml.MappingNode || depth > maxMerges {
		p.errorf(n.Line, "%s must be a mapping of `name: value`", what)
		return nil
	}
	var all, inherited entries
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := p.follow(pair[0]), p.follow(pair[1])
		switch first, twice := lines[key.Value]; {
		case key.ShortTag() == "!!merge":
			for _, base := range p.list(value) {
				inherited = append(inherited, p.merged(base, "what `<<` merges", depth+1)...)
			}
		case key.Kind != yaml.ScalarNode:
			p.errorf(key.Line, "a name in %s must be plain text", what)
		case twice:
			p.errorf(key.Line, "%q appears twice in %s, first in line %d", key.Value, what, first)
		default:
			lines[key.Value], all = key.Line, append(all, entry{key.Value, key.Line, value})
		}
	}
	inherited = slices.DeleteFunc(inherited, func(e entry) bool {
		_, overridden := lines[e.name]
		lines[e.name] = e.line
		return overridden
	})
	return append(inherited, all...)
}

// list returns a sequence's items. Anything else counts as a list of one.
func (p *parser) list(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	items := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = p.follow(item)
	}
	return items
}

// scalar returns a scalar as it was written.
func (p *parser) scalar(n *yaml.Node, what string) (string, bool) {
	switch {
	case n.Kind != yaml.ScalarNode:
		p.errorf(n.Line, "%s must be a single value, not a list or a mapping", what)
	case isNull(n) && n.Value == "":
		p.errorf(n.Line, "%s has no value", what)
	default:
		return n.Value, true
	}
	return "", false
}
