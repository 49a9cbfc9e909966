// Command custom is the whole reprise command line, with one more operator type: word_count.
package main

import (
	"context"
	"os"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/reprise-flow/reprise/cli"
	"github.com/reprise-flow/reprise/operator"
)

func main() {
	// It declares no Version, so each build of this program has results of its own.
	os.Exit(cli.Main(operator.Definition{
		Type: "word_count", Summary: "Adds a column with the number of words in another.",
		Arity: operator.OneInput, Outputs: operator.Out,
		New: func() operator.Settings { return &wordCount{As: "words"} },
	}))
}

type wordCount struct {
	Column operator.Column `setting:"column,required" doc:"The text to count the words of."`
	As     string          `setting:"as" doc:"The name of the new column."`
}

func (s *wordCount) Bind(b *operator.Binder) []operator.Step {
	in := b.Inputs[0].Schema.Arrow()
	column, ok := b.Column(b.Inputs[0].Schema, s.Column)
	if !ok {
		return nil
	}
	if in.Field(column).Type.ID() != arrow.STRING {
		b.Errorf(s.Column.Line, "column %q is not text", s.Column.Name)
	}
	out := arrow.NewSchema(append(in.Fields(), arrow.Field{Name: s.As, Type: arrow.PrimitiveTypes.Int64}), nil)

	return operator.Map(b, out, func(_ context.Context, record arrow.Record) (arrow.Record, error) {
		texts, counts := record.Column(column).(*array.String), array.NewInt64Builder(memory.DefaultAllocator)
		for row := range texts.Len() {
			if texts.IsNull(row) {
				counts.AppendNull()
			} else {
				counts.Append(int64(len(strings.Fields(texts.Value(row)))))
			}
		}
		return array.NewRecord(out, append(record.Columns(), counts.NewArray()), record.NumRows()), nil
	})
}
