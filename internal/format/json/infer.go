package json

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Objects are taken for maps, and kept as JSON text, if they have more than sparseKeys distinct keys and on average less
// than one in sparseShare of those.
const sparseKeys, sparseShare = 100, 10

// Reading says how the values in one place become a vector.
type Reading struct {
	vec.Field
	// verbatim keeps a string's quotes, which tell it from the other values.
	verbatim bool
	// Mixed says that the values are strings beside numbers or booleans, and so are kept verbatim.
	Mixed bool
	// keysOnce makes the reader refuse an object that has a key twice. It is set for declared types, since a survey does
	// not look for that inside values that it takes for JSON text.
	keysOnce bool
	// members are a struct's fields, or a list's element.
	members []*Reading
}

// Describe appends what tells the reading from the usual one for its type: the places in which strings keep their quotes. It leaves
// out those where a shape has no strings.
func (r *Reading) Describe(description []byte, s *Shape) []byte {
	return r.describe(description, s, nil)
}

func (r *Reading) describe(description []byte, s *Shape, path []string) []byte {
	if r.verbatim && s.Traits.has(texts|spelled|sprawling) {
		return fmt.Appendf(description, " verbatim %q", path)
	}
	if r.Type.Kind == vec.KindList && s.Element != nil {
		return r.members[0].describe(description, s.Element, append(path, ""))
	}
	if r.Type.Kind == vec.KindStruct {
		places := r.places()
		for _, f := range s.Fields {
			if i, ok := places[f.Key]; ok {
				description = r.members[i].describe(description, f, append(path, f.Key))
			}
		}
	}
	return description
}

// Sighting is one file's occurrence of a column.
type Sighting struct {
	File  string
	Shape *Shape
}

// Infer completes a column's reading. Its type is the wanted one if that is known, or else the narrowest that holds
// every value. Of a key that an object has twice, the last value counts if lastWins. Its error names a file.
func Infer(wanted vec.Field, sightings []Sighting, lastWins bool) (*Reading, error) {
	var r *Reading
	if wanted.Type.Known() {
		r = declared(wanted, lastWins)
	} else {
		column := &Shape{Key: wanted.Name}
		all := tree{root: &Shape{Fields: []*Shape{column}}}
		for _, s := range sightings {
			all.merge(column, s.Shape)
		}
		r = column.reading()
	}
	for _, s := range sightings {
		if err := r.check(s.Shape, wanted.Name, lastWins); err != nil {
			return r, fmt.Errorf("%s, %w", s.File, err)
		}
	}
	return r, nil
}

func declared(f vec.Field, lastWins bool) *Reading {
	r := &Reading{Field: f, keysOnce: !lastWins}
	for _, member := range f.Type.Fields() {
		r.members = append(r.members, declared(member, lastWins))
	}
	return r
}

func (s *Shape) reading() *Reading {
	r := &Reading{Field: vec.Field{Name: s.Key, Type: vec.Text}}
	switch t := s.Traits; {
	case t == 0:
	case t == boolean:
		r.Type = vec.Boolean
	case t == timeOfDay:
		r.Type = vec.Time
	case t.only(times):
		r.Type = textvalue.TimeKinds(t / date).Type()
	case t.only(texts):
	case t.only(numbers | spelled):
		r.Type = s.numberType()
		r.verbatim = r.Type == vec.Text
	case t == array && s.Element != nil:
		r.members = []*Reading{s.Element.reading()}
		r.Type = vec.List(r.members[0].Type)
	case t == object && len(s.Fields) > 0 && !s.sparse():
		fields := make(vec.Schema, len(s.Fields))
		for i, f := range s.Fields {
			r.members = append(r.members, f.reading())
			fields[i] = r.members[i].Field
		}
		r.Type = vec.Struct(fields)
	default:
		r.verbatim = true
		r.Mixed = t.has(texts) && t.only(texts|numbers|boolean)
	}
	return r
}

func (s *Shape) sparse() bool {
	return len(s.Fields) > sparseKeys && s.Members*sparseShare < s.Objects*int64(len(s.Fields))
}

// check refuses what the reading would lose. Values that stay JSON text lose nothing.
func (r *Reading) check(s *Shape, column string, lastWins bool) error {
	switch {
	case s.Repeated > 0 && !lastWins:
		return fmt.Errorf("line %d: %w", s.Repeated, repeatedKey(s.Key))
	case s.TooDeep > 0:
		return fmt.Errorf("line %d: in column %q, %w; make it text in `types`", s.TooDeep, column, vec.ErrTooDeep)
	case r.Type.Kind == vec.KindList && s.Element != nil:
		return r.members[0].check(s.Element, column, lastWins)
	case r.Type.Kind != vec.KindStruct:
		return nil
	}
	places := r.places()
	for _, f := range s.Fields {
		if i, ok := places[f.Key]; ok {
			if err := r.members[i].check(f, column, lastWins); err != nil {
				return err
			}
		}
	}
	return nil
}

func repeatedKey(key string) error {
	return fmt.Errorf("an object has the key %q twice; set `duplicate_keys: last` to keep the later value, or %s", key, rawAdvice)
}

// places finds a struct's fields by name.
func (r *Reading) places() map[string]int {
	places := make(map[string]int, len(r.members))
	for i, member := range r.members {
		places[member.Name] = i
	}
	return places
}
