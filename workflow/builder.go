package workflow

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	pb "github.com/reprise-flow/reprise/proto"
)

// Settings are an operator's keys and values, exactly those of a workflow file. A value is a string, number, bool,
// slice, map or Mapping.
type Settings map[string]any

// Mapping is a YAML mapping that keeps its order, for settings such as `columns`. A Go map is taken in name order.
type Mapping []Pair

// Pair is one entry of a Mapping.
type Pair struct {
	Name  string
	Value any
}

// MarshalYAML implements yaml.Marshaler.
func (m Mapping) MarshalYAML() (any, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, pair := range m {
		var name, value yaml.Node
		name.SetString(pair.Name)
		if err := value.Encode(pair.Value); err != nil {
			return nil, err
		}
		node.Content = append(node.Content, &name, &value)
	}
	return node, nil
}

// Builder builds a workflow in Go. The result has the same keys as the same workflow in a file.
type Builder struct {
	name                        string
	params, includes, operators Mapping
}

// New starts a workflow. Its results are kept under the name.
func New(name string) *Builder { return &Builder{name: name} }

// Param declares a parameter. Its default is a string, number, bool, time.Time or slice.
// A time is a date if it is midnight in UTC, and else a timestamptz.
func (b *Builder) Param(name string, value any) *Builder {
	switch v := value.(type) {
	case float64:
		// YAML's encoder would write 1.0 as 1, and so make it an int.
		if text := strconv.FormatFloat(v, 'g', -1, 64); !strings.Contains(text, "e") && v == math.Trunc(v) {
			value = &yaml.Node{Kind: yaml.ScalarNode, Value: text + ".0"}
		}
	case time.Time:
		value = v.UTC().Truncate(time.Microsecond)
		if v.Equal(time.Date(v.Year(), v.Month(), v.Day(), 0, 0, 0, 0, time.UTC)) {
			value = &yaml.Node{Kind: yaml.ScalarNode, Value: v.Format(time.DateOnly)}
		}
	}
	b.params = append(b.params, Pair{name, value})
	return b
}

// Add adds an operator of a type. Its inputs are among its settings, as in a file.
func (b *Builder) Add(name, operatorType string, settings Settings) *Builder {
	b.operators = append(b.operators, Pair{name, settings.after(Pair{"type", operatorType})})
	return b
}

// Include adds the operators of a workflow file, as NAME_OPERATOR. The settings are `params`, `inputs` and `only`, as in a file.
func (b *Builder) Include(name, file string, settings Settings) *Builder {
	b.includes = append(b.includes, Pair{name, settings.after(Pair{"file", file})})
	return b
}

// after returns a first key and then the settings, in name order.
func (s Settings) after(first Pair) Mapping {
	keys := Mapping{first}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		keys = append(keys, Pair{key, s[key]})
	}
	return keys
}

// Build returns the workflow. Its relative paths start from the folder dir.
func (b *Builder) Build(dir string) (*Workflow, error) {
	top := Mapping{{"name", b.name}, {"params", b.params}}
	if b.includes != nil {
		top = append(top, Pair{"include", b.includes})
	}
	if b.operators != nil || b.includes == nil {
		top = append(top, Pair{"operators", b.operators})
	}
	text, err := yaml.Marshal(top)
	if err != nil {
		return nil, pb.Invalidf("workflow %s: %v", b.name, err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	return newWorkflow(&pb.Document{Text: text, Dir: []byte(dir)}), nil
}
