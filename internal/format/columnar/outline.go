package columnar

import (
	"github.com/reprise-flow/reprise/internal/vec"
)

// Outline is all that planning needs to know of a file.
type Outline struct {
	Fields []Field `json:"fields"`
	// Parts has the size of each part that one worker reads, in the format's own unit: rows for Parquet, record batches
	// for Arrow. Parts of size 0 are not read.
	Parts []int64 `json:"parts"`
	// Ours says that Reprise wrote the file, or for Arrow that it wrote one with times or intervals.
	Ours bool `json:"ours,omitempty"`
	// Index is set if pandas wrote the file and kept its index only in the metadata.
	Index *RangeIndex `json:"index,omitempty"`
}

// Field is a top-level column of one file.
type Field struct {
	Name string `json:"name"`
	// Type is unknown if the column is unsupported or has the null type.
	Type vec.Type `json:"type,omitzero"`
	// TimeTyped is Type with time and interval in place of the text and seconds that stand for them. It is unknown if the column
	// has neither.
	TimeTyped vec.Type `json:"time_typed,omitzero"`
	// Singles marks the doubles in Type that the file stores as 32-bit floats.
	Singles vec.Singles `json:"singles,omitempty"`
	// Unsupported says why the column cannot be read, as the rest of a sentence that begins with its name: "appears
	// twice".
	Unsupported string `json:"unsupported,omitempty"`
	// Undeclared says, in the same form, why the column can be read only with a declared type. Type then has text for the
	// values in question.
	Undeclared string `json:"undeclared,omitempty"`
	// Revision is set if earlier builds may have read the column differently. See ops.Binder.Revise.
	Revision string `json:"revision,omitempty"`
	Spread   Spread `json:"spread,omitzero"`
}

// Spread is what a file's metadata suggests of a column's values.
type Spread struct {
	// Low and High are the least and the greatest value, if Bounded is set. Only a type with the layout of ints has them.
	Low     int64 `json:"low"`
	High    int64 `json:"high"`
	Bounded bool  `json:"bounded"`
	// Certain says that they cover every part of the file.
	Certain bool `json:"certain"`
	// Distinct is about how many different values a column of text has, or 0 if they are many or nothing tells.
	Distinct int64 `json:"distinct"`
}

// SetTimeTyped sets TimeTyped, if that differs from Type.
func (f *Field) SetTimeTyped(t vec.Type) {
	if t != f.Type {
		f.TimeTyped = t
	}
}
