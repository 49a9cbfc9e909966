package json

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// maxKeys is the most keys that the objects in one place below a row may have between them, and still be structs.
const maxKeys = 1000

var errTooWide = fmt.Errorf("the rows have more than the limit of %d columns and fields; if their keys are data, %s", vec.MaxColumns, rawAdvice)

// Shape sums up the values in one place: the rows, a key of some objects, or the elements of some arrays.
type Shape struct {
	Key    string `json:"k,omitempty"`
	Traits traits `json:"t,omitempty"`
	// Before and After are the most digits on each side of a number's point.
	Before int `json:"b,omitempty"`
	After  int `json:"a,omitempty"`
	// Objects counts the objects, and Members their keys.
	Objects int64 `json:"o,omitempty"`
	Members int64 `json:"m,omitempty"`
	// Repeated is the first line in which an object has this key twice, and TooDeep the first that nests past the limit.
	Repeated int64 `json:"r,omitempty"`
	TooDeep  int64 `json:"d,omitempty"`
	// Fields are in the order in which they first appear.
	Fields  []*Shape `json:"f,omitempty"`
	Element *Shape   `json:"e,omitempty"`

	index map[string]int
	order keyOrder
	// holder is the number of the last object that had this key.
	holder int64
}

// opaque reports whether the values can only be JSON text, whatever else follows.
func (s *Shape) opaque() bool {
	return s.Traits.has(sprawling) || s.Traits.has(object|array) && s.Traits != object && s.Traits != array
}

// forget drops the shape's members, so that its values become JSON text. It marks each member as sprawling too, since a
// walk may still be inside one.
func (s *Shape) forget() {
	for _, member := range s.members() {
		member.forget()
	}
	s.Traits |= sprawling
	s.Fields = nil
	s.Element = nil
	s.index = nil
	s.order = nil
}

func (s *Shape) members() []*Shape {
	if s.Element != nil {
		return append(slices.Clip(s.Fields), s.Element)
	}
	return s.Fields
}

// weigh counts the fields at any depth, and finds the member that has most.
func (s *Shape) weigh() (fields int, heaviest *Shape, most int) {
	for _, member := range s.members() {
		n, _, _ := member.weigh()
		fields += n
		if n > most {
			heaviest, most = member, n
		}
	}
	return fields + len(s.Fields), heaviest, most
}

// tree grows a shape, and keeps its size within bounds.
type tree struct {
	root *Shape
	// fields is an upper bound on the number of fields at all depths together.
	fields int
	err    error
	// pruned says that the tree has made room by forgetting.
	pruned bool
	// indexer, unless it is nil, is told of the rows' members.
	indexer *indexer
}

// field returns the place of a key among a shape's fields, trying guess first. It adds a new key, or returns unknownKey if the
// shape has grown too large for that.
func (t *tree) field(s *Shape, key []byte, guess int) int {
	if guess < len(s.Fields) && s.Fields[guess].Key == string(key) {
		return guess
	}
	if i, ok := s.index[string(key)]; ok {
		return i
	}
	if len(s.Fields) == maxKeys && s != t.root {
		s.forget()
	} else if t.fields >= vec.MaxColumns && t.err == nil {
		t.prune()
	}
	if s.opaque() || t.err != nil {
		return unknownKey
	}
	if s.index == nil {
		s.index = map[string]int{}
	}
	field := &Shape{Key: string(key)}
	s.index[field.Key] = len(s.Fields)
	s.Fields = append(s.Fields, field)
	t.fields++
	return len(s.Fields) - 1
}

// prune makes room by forgetting the innermost place that holds most of the heaviest column, such as a map of maps.
func (t *tree) prune() {
	var s *Shape
	var weight int
	t.fields, s, weight = t.root.weigh()
	if t.fields < vec.MaxColumns {
		return
	}
	if weight < maxKeys {
		t.err = errTooWide
		return
	}
	for _, inner, most := s.weigh(); 2*most > weight; _, inner, most = s.weigh() {
		s = inner
	}
	s.forget()
	t.pruned = true
	t.fields, _, _ = t.root.weigh()
}

// merge adds to s, which is in the tree, the values that come next.
func (t *tree) merge(s, next *Shape) {
	s.Traits |= next.Traits
	s.Before = max(s.Before, next.Before)
	s.After = max(s.After, next.After)
	s.Objects += next.Objects
	s.Members += next.Members
	s.Repeated = cmp.Or(s.Repeated, next.Repeated)
	s.TooDeep = cmp.Or(s.TooDeep, next.TooDeep)
	if s.opaque() {
		s.forget()
		return
	}
	if next.Element != nil {
		t.merge(s.element(), next.Element)
	}
	for guess, f := range next.Fields {
		if i := t.field(s, []byte(f.Key), guess); i != unknownKey {
			t.merge(s.Fields[i], f)
		}
	}
}

func (s *Shape) element() *Shape {
	if s.Element == nil {
		s.Element = &Shape{}
	}
	return s.Element
}
