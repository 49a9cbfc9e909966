package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2"
)

// writeParquet converts the text files in one folder to Parquet files in a new one.
func writeParquet(from, to string) error {
	if err := os.Mkdir(to, 0o755); err != nil {
		return err
	}
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	if err != nil {
		return err
	}
	defer db.Close()
	for _, t := range tables {
		_, err := db.Exec(fmt.Sprintf(
			"copy (from read_csv(%s, delim = '|', quote = '', header = false, auto_detect = false, columns = {%s})) "+
				"to %s (format parquet, compression snappy)",
			quote(t.textPath(from)), t.columns, quote(filepath.Join(to, t.name+".parquet"))))
		if err != nil {
			return fmt.Errorf("table %s: %w", t.name, err)
		}
	}
	return nil
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
