// Command fillcatalog pads the tables of a SQLite catalog that one run has written, each to a number of rows. The new
// rows are that workflow's, under other keys, and have no files.
//
//	fillcatalog FILE ROWS
package main

import (
	"database/sql"
	"fmt"
	"log"
	"os"
	"strconv"

	_ "modernc.org/sqlite"
)

// padding holds, for each table, the columns of a new row in terms of an old one and a new key.
var padding = map[string]string{
	"operator_port_cache": "warehouse_id, workflow, key, port_name, canonical, workflow || '/' || key || '/' || run_id, " +
		"row_count, byte_count, compute_nanos, run_id, written_at, used_at, draws, space, users_code, about, NULL",
	"port_history": "warehouse_id, workflow, key, recipe, byte_count, noted_at, project",
	"port_lineage": "warehouse_id, workflow, input_key, key, noted_at",
	"port_timing":  "warehouse_id, workflow, key, busy_nanos",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: fillcatalog FILE ROWS")
	}
	if err := fill(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func fill(file, count string) error {
	rows, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", file)
	if err != nil {
		return err
	}
	defer db.Close()
	for table, columns := range padding {
		_, err := db.Exec(fmt.Sprintf(`WITH RECURSIVE numbers (n) AS (SELECT count(*) + 1 FROM %s UNION ALL SELECT n + 1 FROM numbers WHERE n < $1),
			keys (key) AS MATERIALIZED (SELECT lower(hex(randomblob(32))) FROM numbers)
			INSERT INTO %[1]s SELECT %s FROM (SELECT * FROM %[1]s LIMIT 1), keys`, table, columns), rows)
		var got int
		if err == nil {
			err = db.QueryRow("SELECT count(*) FROM " + table).Scan(&got)
		}
		if err != nil {
			return err
		} else if got != rows {
			return fmt.Errorf("%s has %d rows in place of %d", table, got, rows)
		}
	}
	return nil
}
