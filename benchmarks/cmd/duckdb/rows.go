package main

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

func collect(rows *sql.Rows) (answer.Table, error) {
	var table answer.Table
	columns, err := rows.ColumnTypes()
	if err != nil {
		return table, err
	}
	values := make([]any, len(columns))
	for i, c := range columns {
		table.Columns = append(table.Columns, answer.Column{Name: c.Name(), Type: c.DatabaseTypeName()})
		values[i] = new(any)
	}
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return table, err
		}
		row := make([]answer.Cell, len(columns))
		for i, value := range values {
			row[i] = spell(*value.(*any), table.Columns[i].Type)
		}
		table.Rows = append(table.Rows, row)
	}
	return table, rows.Err()
}

func spell(value any, typ string) answer.Cell {
	if day, ok := value.(time.Time); ok && typ == "DATE" {
		return answer.Cell{Text: day.Format(time.DateOnly)}
	}
	if value == nil {
		return answer.Cell{Null: true}
	}
	return answer.Cell{Text: fmt.Sprint(value)}
}
