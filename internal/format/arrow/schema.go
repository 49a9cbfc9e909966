package arrow

import (
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/internal/format/arrow/arrowvec"
	"github.com/reprise-flow/reprise/internal/format/arrow/ipcmeta"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/vec"
)

// deepest bounds how far a schema is followed.
const deepest = 20 * vec.MaxDepth

// field is a column or a member of one, as record batches store it.
type field struct {
	arrow.Field
	children []*field
	// buffers is how many buffers the field itself has, not counting the data buffers of a view type, whose number varies.
	buffers int
	views   bool
	// narrowBytes is the size of a stored number whose type Arrow's library lacks, and which is widened on loading: 4 or 8
	// for a decimal, and 16 for an unsigned integer.
	narrowBytes int
	// values is set if the field is dictionary-encoded. It describes the entries of the dictionary with that id.
	values *field
	id     int64
}

// schema is the fields of a file.
type schema struct {
	fields    []*field
	bigEndian bool
	// pandas is the metadata of a data frame, if there is any.
	pandas string
	// ours says that the metadata has timeTypesKey.
	ours bool
	// dictionaries has the values of each, by id.
	dictionaries map[int64]*field
	// room is how many more fields the schema's bytes could hold. Without that bound, damaged offsets could make a few
	// bytes describe endlessly many.
	room int
}

func readSchema(t ipcmeta.Table) (*schema, error) {
	const littleEndian, fields, metadata = 0, 1, 2
	s := &schema{bigEndian: t.Enum(littleEndian) != littleEndian, dictionaries: map[int64]*field{}, room: t.BufferSize() / 4}
	for _, pair := range t.Children(metadata) {
		if pair.Text(0) == columnar.PandasKey {
			s.pandas = pair.Text(1)
		}
		s.ours = s.ours || pair.Text(0) == timeTypesKey
	}
	var err error
	s.fields, err = s.readFields(t.Children(fields), 0)
	return s, err
}

func (s *schema) readFields(tables []ipcmeta.Table, depth int) (fields []*field, err error) {
	const name, kind, parameters, dictionary, children, metadata = 0, 2, 3, 4, 5, 6
	for _, t := range tables {
		s.room--
		if s.room < 0 || depth > deepest {
			return nil, columnar.Damaged("its schema is endless")
		}
		f := &field{Field: arrow.Field{Name: t.Text(name), Nullable: true}}
		if f.children, err = s.readFields(t.Children(children), depth+1); err != nil {
			return nil, err
		}
		f.setType(t.Byte(kind), t.Child(parameters))
		if f.Type == nil {
			return nil, fmt.Errorf("field %q is damaged, or has a type that Arrow does not define", f.Name)
		}
		isUUID := func(pair ipcmeta.Table) bool {
			return pair.Text(0) == "ARROW:extension:name" && pair.Text(1) == "arrow.uuid"
		}
		if arrow.TypeEqual(f.Type, arrowvec.UUID) && slices.ContainsFunc(t.Children(metadata), isUUID) {
			f.Type = arrowvec.UUID
		}
		if coding := t.Child(dictionary); !coding.Absent() {
			f = s.coded(f, coding)
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// coded returns the dictionary-encoded form of a field, and registers its dictionary.
func (s *schema) coded(values *field, coding ipcmeta.Table) *field {
	const id, indexType = 0, 1
	typ := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: values.Type}
	if index := coding.Child(indexType); !index.Absent() {
		typ.IndexType = integerType(index)
	}
	f := &field{Field: arrow.Field{Name: values.Name, Type: typ}, buffers: 2, values: values, id: coding.Long(id)}
	s.dictionaries[f.id] = values
	return f
}

// outline describes the fields in our terms.
func (s *schema) outline() []columnar.Field {
	fields := make([]columnar.Field, len(s.fields))
	for i, f := range s.fields {
		if t, long, err := arrowvec.Type(f.Type); err != nil {
			fields[i] = columnar.Field{Name: f.Name, Unsupported: err.Error()}
		} else {
			fields[i] = columnar.Field{Name: f.Name, Type: t, Singles: arrowvec.Singles(f.Type), Undeclared: long}
			fields[i].SetTimeTyped(arrowvec.TimeTyped(f.Type, t))
		}
	}
	return fields
}
