package operator

import "github.com/reprise-flow/reprise/internal/vec"

// These are the terms in which a Step's own code works. An operator that is content with Arrow records needs only Map
// or Source.
type (
	// Type is a column's type. A setting may be one.
	Type = vec.Type
	// Field is a column's name and type.
	Field = vec.Field
	// Schema lists a table's columns. Its method Arrow gives the schema of its records.
	Schema = vec.Schema
	// Columns marks some of a schema's columns.
	Columns = vec.Columns
	// Batch is some rows, with their place in their port's order.
	Batch = vec.Batch
	// Vector is one column of a batch.
	Vector = vec.Vector
)

// ParseType reads a type's name, as a workflow spells it.
func ParseType(name string) (Type, error) { return vec.ParseType(name) }
