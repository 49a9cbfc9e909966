package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

// differingRows counts the rows of two files, and the places at which they differ. Its arguments are the values to compare,
// the order in which to number the rows, the condition on a pair, and the two files.
const differingRows = `select count(a.place), count(b.place), count_if((%[3]s) is not true)
from (select *, row_number() over (%[2]s) place from (select %[1]s from %[4]s)) a
full join (select *, row_number() over (%[2]s) place from (select %[1]s from %[5]s)) b on a.place = b.place`

// SameRows returns an error unless two files of Parquet, CSV or JSON have the same columns and rows, and at least one row.
// Doubles may differ by a relative 1e-9. DuckDB compares them, since they may have millions of rows.
func (e *Engines) SameRows(ctx context.Context, want, got string, ordered bool) error {
	folder := filepath.Dir(want)
	schemas, _, err := e.SQL(ctx, folder, fmt.Sprintf("describe from %s;\ndescribe from %s", reader(want), reader(got)), 2)
	if err != nil {
		return err
	}
	wantColumns, gotColumns := described(schemas[0]), described(schemas[1])
	if len(gotColumns) != len(wantColumns) {
		return fmt.Errorf("wrong answer: got the columns %v, want %v", gotColumns, wantColumns)
	}
	// A row becomes one hash of its exact values, and its doubles. A value is hashed in the types of both files, so that
	// neither cast can hide a difference.
	exact, doubles, same := []string{"0"}, []string(nil), []string{"a.exact = b.exact"}
	for i, c := range wantColumns {
		if gotColumns[i].Name != c.Name || (gotColumns[i].Type == "DOUBLE") != (c.Type == "DOUBLE") {
			return fmt.Errorf("wrong answer: got the column %v, want %v", gotColumns[i], c)
		}
		if c.Type == "DOUBLE" {
			doubles = append(doubles, fmt.Sprintf("%q", c.Name))
			same = append(same, fmt.Sprintf("(a.%[1]q is not distinct from b.%[1]q or abs(a.%[1]q - b.%[1]q) <= 1e-9 * abs(a.%[1]q))", c.Name))
		} else {
			exact = append(exact, fmt.Sprintf("hash(%[1]q::%s), hash(%[1]q::%[3]s)", c.Name, c.Type, gotColumns[i].Type))
		}
	}
	values := append([]string{"hash(" + strings.Join(exact, ", ") + ") exact"}, doubles...)
	order := ""
	if !ordered {
		order = "order by " + strings.Join(append([]string{"exact"}, doubles...), ", ")
	}
	counts, _, err := e.SQL(ctx, folder, fmt.Sprintf(differingRows, strings.Join(values, ", "), order, strings.Join(same, " and "), reader(want), reader(got)), 1)
	if err != nil {
		return err
	}
	switch row := counts[0].Rows[0]; {
	case row[0].Text == "0":
		return fmt.Errorf("%s has no rows, and so cannot check a workflow", want)
	case row[2].Text != "0":
		return fmt.Errorf("wrong answer: got %s rows, want %s, and they differ in %s places", row[1].Text, row[0].Text, row[2].Text)
	}
	return nil
}

// described gives the columns in an answer to describe.
func described(t answer.Table) (columns []answer.Column) {
	for _, row := range t.Rows {
		columns = append(columns, answer.Column{Name: row[0].Text, Type: row[1].Text})
	}
	return columns
}

// reader gives the call with which DuckDB reads a file.
func reader(path string) string {
	format := "parquet"
	for _, text := range []string{"csv", "json"} {
		if strings.Contains(filepath.Base(path), "."+text) {
			format = text
		}
	}
	return fmt.Sprintf("read_%s('%s')", format, strings.ReplaceAll(path, "'", "''"))
}
