package main

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

type session struct {
	threads              int
	data, format, python string
	db                   *sql.DB
}

func main() {
	var s session
	flag.IntVar(&s.threads, "threads", 1, "DuckDB's threads")
	flag.StringVar(&s.data, "data", ".", "folder of tables")
	flag.StringVar(&s.format, "format", "parquet", "format of the tables: parquet or csv")
	flag.StringVar(&s.python, "python", "python3", "interpreter for .python")
	flag.Parse()
	if err := s.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "duckdb:", err)
		os.Exit(1)
	}
}

// run leaves the database open, so that DuckDB is not charged for tidying what the exit frees anyway.
func (s session) run(scripts []string) error {
	home, err := os.Getwd()
	if err != nil {
		return err
	}
	if s.data, err = filepath.Abs(s.data); err != nil {
		return err
	}
	connector, err := duckdb.NewConnector(fmt.Sprintf("?threads=%d&autoinstall_known_extensions=false", s.threads), nil)
	if err != nil {
		return err
	}
	// A view would read each footer once more.
	duckdb.RegisterReplacementScan(connector, func(table string) (string, []any, error) {
		return "read_" + s.format, []any{filepath.Join(s.data, table+"."+s.format)}, nil
	})
	s.db = sql.OpenDB(connector)
	s.db.SetMaxOpenConns(1) // temporary tables belong to a connection
	for _, path := range scripts {
		if !filepath.IsAbs(path) {
			path = filepath.Join(home, path)
		}
		if err := s.script(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (s session) script(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.Chdir(filepath.Dir(path)); err != nil {
		return err
	}
	for statement := range strings.SplitSeq(string(text), ";\n") {
		if err := s.execute(statement); err != nil {
			return err
		}
	}
	return nil
}

func (s session) execute(statement string) error {
	words := strings.Fields(statement)
	if len(words) == 0 {
		return nil
	}
	switch words[0] {
	case ".python":
		cmd := exec.Command(s.python, words[1:]...)
		cmd.Env, cmd.Stderr = append(cmd.Environ(), fmt.Sprint("THREADS=", s.threads)), os.Stderr
		return cmd.Run()
	case "create", "copy", "attach", "detach":
		_, err := s.db.Exec(statement)
		return err
	}
	rows, err := s.db.Query(statement)
	if err != nil {
		return err
	}
	table, err := collect(rows)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(table)
}
