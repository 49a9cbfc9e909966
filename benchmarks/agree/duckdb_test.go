package agree

import (
	"database/sql"
	"fmt"
	"regexp"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/reprise-flow/reprise/internal/vec"
)

// duck is an empty DuckDB in memory.
type duck struct {
	t  *testing.T
	db *sql.DB
}

func openDuck(t *testing.T) duck {
	db, err := sql.Open("duckdb", "?threads=1&autoinstall_known_extensions=false&disable_database_invalidation=true")
	must(t, err)
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1) // settings belong to a connection
	d := duck{t, db}
	// The cache can take a file that was written again within a second for the old one.
	d.exec("set TimeZone = 'UTC'; set Calendar = 'gregorian'; set enable_external_file_cache = false")
	return d
}

func (d duck) exec(format string, args ...any) {
	d.t.Helper()
	statement := fmt.Sprintf(format, args...)
	if _, err := d.db.Exec(statement); err != nil {
		d.t.Fatalf("DuckDB: %v\nin %s", err, statement)
	}
}

// try returns a query's rows, and the types of its columns as DuckDB spells them.
func (d duck) try(query string) (table [][]any, types []string, err error) {
	rows, err := d.db.Query(query)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, nil, err
	}
	for rows.Next() {
		cells := each(columns, func(*sql.ColumnType) any { return new(any) })
		if err := rows.Scan(cells...); err != nil {
			return nil, nil, err
		}
		table = append(table, each(cells, func(cell any) any { return *cell.(*any) }))
	}
	return table, each(columns, (*sql.ColumnType).DatabaseTypeName), rows.Err()
}

func (d duck) rows(format string, args ...any) [][]any {
	d.t.Helper()
	query := fmt.Sprintf(format, args...)
	table, _, err := d.try(query)
	if err != nil {
		d.t.Fatalf("DuckDB: %v\nin %s", err, query)
	}
	return table
}

func (d duck) count(from string) int {
	d.t.Helper()
	return int(d.rows("select count(*) from %s", from)[0][0].(int64))
}

// schema describes a table, or a query in brackets.
func (d duck) schema(from string) vec.Schema {
	d.t.Helper()
	return each(d.rows("describe from %s", from), func(row []any) vec.Field {
		typ, err := typeOf(row[1].(string))
		must(d.t, err)
		return vec.Field{Name: row[0].(string), Type: typ}
	})
}

var anyInteger = regexp.MustCompile(`\bU?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)\b`)

// typeOf reads one of DuckDB's types. Its integers of all widths are int: the difference "Integers".
func typeOf(name string) (vec.Type, error) {
	return vec.ParseType(anyInteger.ReplaceAllString(name, "BIGINT"))
}

// sqlType spells a type as both engines read it.
func sqlType(t vec.Type) string {
	switch t.Kind {
	case vec.KindInt:
		return "bigint"
	case vec.KindBytes:
		return "blob"
	case vec.KindList:
		return sqlType(t.Element()) + "[]"
	case vec.KindStruct:
		return "struct(" + commas(t.Fields(), func(f vec.Field) string { return f.Name + " " + sqlType(f.Type) }) + ")"
	}
	return t.String()
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func literal(text string, t vec.Type) string {
	return "cast(" + quote(text) + " as " + sqlType(t) + ")"
}

func commas[T any](items []T, spell func(T) string) string {
	return strings.Join(each(items, spell), ", ")
}

func nameOf(f vec.Field) string { return f.Name }
