package parquet

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/format"

	arrowformat "github.com/reprise-flow/reprise/internal/format/arrow"
	"github.com/reprise-flow/reprise/internal/format/arrow/arrowvec"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Parquet has no type for durations. Writers store a count, and say elsewhere what it counts.

// arrowLeaves returns what each leaf was before it was written, from the Arrow schema that pyarrow, Polars and others
// add to a footer. It returns nil unless there is one with as many leaves as the file has.
func (f *footer) arrowLeaves() []arrowformat.Leaf {
	text, found := f.entry("ARROW:schema")
	if !found {
		return nil
	}
	message, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil
	}
	leaves, err := arrowformat.Leaves(message)
	stored := 0
	for i := range f.Schema[1:] {
		if isLeaf(&f.Schema[1+i]) {
			stored++
		}
	}
	if err != nil || len(leaves) != stored {
		return nil
	}
	return leaves
}

// pandasTypes returns NumPy's name for the type of each column that fastparquet wrote.
func (f *footer) pandasTypes() map[string]string {
	var columns []struct {
		Name string `json:"name"`
		Type string `json:"numpy_type"`
	}
	metadata, _ := f.entry(columnar.PandasKey)
	if f.writer.name != fastparquet || !columnar.PandasEntry(metadata, "columns", &columns) {
		return nil
	}
	types := map[string]string{}
	for _, c := range columns {
		types[c.Name] = c.Type
	}
	return types
}

// durationOf returns the type of a leaf that holds durations, or nil. Its error is the rest of a sentence that begins
// with the column's name.
func durationOf(l *leaf, pandasType string) (*arrow.DurationType, error) {
	if l.element.Type.V != format.Int64 {
		return nil, nil
	}
	switch logical := logicalType(l.element).(type) {
	case nil:
		duration, _ := l.origin.Type.(*arrow.DurationType)
		return duration, nil
	case *format.IntType:
		if duration, ok := l.origin.Type.(*arrow.DurationType); ok && logical.IsSigned {
			return duration, nil
		}
	case *format.TimeType: // fastparquet passes durations off as times of day in microseconds
		if slices.Contains([]string{"timedelta64[ns]", "timedelta64[us]"}, pandasType) {
			return &arrow.DurationType{Unit: arrow.Microsecond}, nil
		}
		if slices.Contains([]string{"timedelta64[ms]", "timedelta64[s]"}, pandasType) {
			return nil, errors.New("has durations that fastparquet may have stored in the wrong unit")
		}
	}
	return nil, nil
}

// durationReading reads durations as decimal seconds or as intervals, as read_arrow does.
func durationReading(duration *arrow.DurationType) reading {
	t := arrowvec.Seconds(duration)
	seconds := decimals(t)
	return reading{typ: t, timeTyped: vec.Interval, order: signedOrder, decode: func(s stretch) (*vec.Vector, error) {
		if s.goal.Type == vec.Interval {
			return lossless.Durations(s.ints(vec.Int), duration.Unit.Multiplier(), s.goal)
		}
		return seconds(s)
	}}
}
