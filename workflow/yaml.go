package workflow

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// maxExpanded bounds the bytes that aliases and list parameters can make a small text stand for.
	maxExpanded = 4 * MaxSize
	// mappingSize is what a mapping counts as there, since it takes far longer to read than a cell.
	mappingSize = 128
	// maxMerges bounds how deeply `<<` keys nest.
	maxMerges = 32
)

// parser walks the YAML of a workflow, or of a file that it includes, and collects its problems.
type parser struct {
	document *pb.Document
	problems *problems
	params   map[string]*param
	// expanded counts against maxExpanded, for the workflow and its includes together.
	expanded *int
	// read returns the content of a file that came with the workflow, by its absolute path.
	read func(path string) ([]byte, bool)
	// includer is nil unless the file is included. Its operators' names then begin with prefix, and its lines count on from firstLine.
	includer  *parser
	prefix    string
	firstLine int
	// unread has the prefixes of the includes that could not be read.
	unread []string
	// file is the absolute path of the workflow file, or "".
	file string
	// operator is the one being read, or "".
	operator string
	// iteration is nil where $iteration can have no value, and iterated says that it has been used.
	iteration *param
	iterated  bool
	// script is nil unless the workflow is one. Its variables follow set and now, which must be there before it is read.
	script *script
	set    map[string]string
	now    time.Time
}

func newParser(document *pb.Document) *parser {
	p := &parser{document: document, problems: &problems{file: string(document.GetFile())}, params: map[string]*param{}, now: time.Now()}
	p.expanded = new(int)
	p.read = p.attachment
	if p.problems.file != "" {
		p.file = filepath.Join(string(document.GetDir()), filepath.Base(p.problems.file))
	}
	return p
}

// dir returns the folder that the file's relative paths start from.
func (p *parser) dir() string { return string(p.document.GetDir()) }

// shown returns the file's name as messages have it, or "".
func (p *parser) shown() string { return string(p.document.GetFile()) }

func (p *parser) errorf(line int, format string, args ...any) {
	p.problems.addf(line, p.operator, format, args...)
}

// follow resolves an alias, and counts the node against maxExpanded.
func (p *parser) follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	within := *p.expanded <= maxExpanded
	*p.expanded += 1 + len(n.Value) + len(n.Content) + mappingSize*vec.Bit(n.Kind == yaml.MappingNode)
	if *p.expanded > maxExpanded {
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
	switch {
	case *p.expanded > maxExpanded:
		return nil
	case n.Kind != yaml.MappingNode:
		p.errorf(n.Line, "%s must be a mapping of `name: value`", what)
		return nil
	case depth > maxMerges:
		p.errorf(n.Line, "`<<` is nested more than %d levels deep", maxMerges)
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
			p.errorf(key.Line, "%q appears twice in %s, first in line %d", key.Value, what, first-p.firstLine)
		default:
			lines[key.Value] = key.Line
			all = append(all, entry{key.Value, key.Line, value})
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
