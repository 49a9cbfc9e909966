package main

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

func main() {
	threads := flag.Int("threads", 1, "DuckDB's threads")
	data := flag.String("data", ".", "folder of Parquet files")
	flag.Parse()
	if err := run(flag.Arg(0), *data, *threads); err != nil {
		fmt.Fprintln(os.Stderr, "duckdb:", err)
		os.Exit(1)
	}
}

// run leaves the database open, so that DuckDB is not charged for tidying what the exit frees anyway.
func run(path, data string, threads int) error {
	query, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	connector, err := duckdb.NewConnector(fmt.Sprintf("?threads=%d&autoinstall_known_extensions=false", threads), nil)
	if err != nil {
		return err
	}
	// A view would read each footer once more.
	duckdb.RegisterReplacementScan(connector, func(table string) (string, []any, error) {
		return "read_parquet", []any{filepath.Join(data, table+".parquet")}, nil
	})
	rows, err := sql.OpenDB(connector).Query(string(query))
	if err != nil {
		return err
	}
	table, err := collect(rows)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(table)
}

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
