package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// tables lists the Parquet files in a folder, by their names without the extension.
func tables(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name, is := strings.CutSuffix(entry.Name(), ".parquet"); is {
			names = append(names, name)
		}
	}
	return names, err
}

// readTables has a folder's tables in the page cache.
func readTables(folder string) error {
	names, err := tables(folder)
	for i := 0; i < len(names) && err == nil; i++ {
		err = readAll(filepath.Join(folder, names[i]+".parquet"))
	}
	return err
}

// writeScript writes a workflow for Reprise: a view of each table that some SQL names, and then that SQL unchanged.
// DuckDB's process needs no views, since it takes an unknown table for the file of that name.
func (b bench) writeScript(path, sql string) error {
	names, err := tables(b.Data())
	if err != nil {
		return err
	}
	var views strings.Builder
	for _, name := range names {
		if regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(name) + `\b`).MatchString(sql) {
			file := strings.ReplaceAll(filepath.Join(b.Data(), name+".parquet"), "'", "''")
			fmt.Fprintf(&views, "create view %q as select * from read_parquet('%s');\n", name, file)
		}
	}
	return os.WriteFile(path, []byte(views.String()+sql), 0o600)
}

// copyScript is writeScript for the SQL in a file.
func (b bench) copyScript(path, from string) error {
	sql, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return b.writeScript(path, string(sql))
}
