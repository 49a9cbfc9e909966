package databasetest

import (
	"fmt"
	"strings"
	"testing"
)

// writing returns a workflow that writes rows with some columns to the table t.
func writing(columns, rows, settings string) string {
	return fmt.Sprintf("v: {type: values, columns: {%s}, rows: [%s]}\nw: {type: write_database, input: v, url: URL, table: t %s}", columns, rows, settings)
}

func TestATableThatWasMadeHereFollowsItsRows(t *testing.T) {
	on(t, func(p *project) {
		p.run(writing("a: int", "[1], [2]", ""))
		p.exec("CREATE UNIQUE INDEX mine ON t (a)")
		p.run(writing("a: int", "[3]", ""))
		p.holds("SELECT * FROM t", "3")
		p.fails(writing("a: int", "[4], [4]", ""), "cannot write table t") // the index is still there
		p.holds("SELECT * FROM t", "3")
		p.run(writing("b: text, a: double", "[x, 1.5]", ""))
		p.holds("SELECT * FROM t", "x|1.5")
		p.run(writing("b: text", "", ""))
		p.holds("SELECT b FROM t")
		p.holds(p.tables(), "t")
	})
}

func (p *project) tables() string {
	return map[string]string{
		postgres: "SELECT tablename FROM pg_tables WHERE schemaname = 'public'", mysql: "SHOW TABLES", sqlite: "SELECT name FROM sqlite_schema WHERE type = 'table'",
	}[p.engine]
}

func TestAnyOtherTableKeepsItsDefinition(t *testing.T) {
	on(t, func(p *project) {
		p.exec("CREATE TABLE t (id integer primary key, name varchar(3) check (length(name) <= 3), more integer default 7)", "INSERT INTO t VALUES (9, 'old', 0)")
		p.fails(writing("id: int, other: text", "[1, a]", ""), "lacks a column")
		p.fails(writing("id: int, name: text", "[1, a], [2, long]", ""), "cannot write")
		p.holds("SELECT * FROM t", "9|old|0")
		p.run(writing("Name: text, ID: int", "[a, 1]", ""))
		p.holds("SELECT * FROM t", "1|a|7")

		p.exec("CREATE TABLE child (id integer, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE)", "INSERT INTO child VALUES (1)")
		p.fails(writing("id: int", "[1]", ""), "child refers to its rows")
		p.run(writing("id: int, name: text", "[1, b]", ", mode: upsert, keys: id"))
		p.holds("SELECT * FROM t JOIN child USING (id)", "1|b|7")
	})
}

func TestUpsert(t *testing.T) {
	on(t, func(p *project) {
		const columns, upsert = "k: text, n: int, v: text", ", mode: upsert, keys: [k, n]"
		p.run(writing(columns, "[a, 1, x], [A, 1, y]", upsert))
		p.run(writing(columns, "[a, 1, new], [a, 2, z]", upsert))
		p.run(writing("n: int, k: text", "[2, a], [3, a]", upsert))
		p.fails(writing(columns, "[b, 1, x], [b, 1, y]", upsert), `2 rows have the keys ["b" "1"]`)
		p.fails(writing(columns, "[c, null, x]", upsert), "null")
		p.fails(writing(columns, "[c, 1, x]", ", mode: upsert, keys: k"), "needs a primary key or a unique index")
		p.holds("SELECT * FROM t ORDER BY n, v", "a|1|new", "A|1|y", "a|2|z", "a|3|NULL")
	})
}

func TestNamesStayNames(t *testing.T) {
	on(t, func(p *project) {
		p.exec("CREATE TABLE kept (a integer)")
		const column = "a\"`'; drop table kept; -- %s ? $1"
		table := quoted(`"x.y""; drop table kept; %s --` + "`" + `"`)
		for _, mode := range []string{"mode: upsert, keys: " + quoted(column), "mode: replace"} {
			for range 2 { // the first run makes the table
				p.run(strings.Replace(writing(quoted(column)+": int, select: int", "[1, 2]", ", "+mode), "table: t", "table: "+table, 1))
			}
		}
		p.gives("out: {type: read_database, url: URL, table: "+table+"}", "{"+quoted(column)+`:1,"select":2}`)
		p.holds("SELECT count(*) FROM kept", "0")
	})
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	on(t, func(p *project) {
		p.fails(writing("a: int", "[1]", ", mode: append"), "use upsert")
		p.fails(writing("a: int", "[1]", ", mode: upsert"), "needs `keys`")
		p.fails(writing("a: int", "[1]", ", keys: a"), "needs `mode: upsert`")
		p.fails(writing("a: int", "[1]", "")+"\nx: {type: write_database, input: v, url: URL, table: t}", "also written by w")
		if p.engine == postgres {
			p.fails(writing(strings.Repeat("a", 64)+": int", "[1]", ""), "cut it short")
		} else {
			p.fails(writing("a: double", "[nan]", ""), "no NaN")
		}
		p.holds(p.tables())
		if p.engine == mysql {
			p.exec("CREATE TABLE t (a bigint) ENGINE = MyISAM")
			p.fails(writing("a: int", "[1]", ""), "no transactions")
		}
	})
}

// The rows are many more than the buffers between the reader and the writers hold.
func TestOneRunReadsAndWritesOneDatabase(t *testing.T) {
	on(t, func(p *project) {
		p.run("r: {type: range, count: 40000}\nd: {type: derive, input: r, columns: {s: \"repeat('x', 100)\"}}\nw: {type: write_database, input: d, url: URL, table: t}")
		p.run(`t: {type: read_database, url: URL, table: t}
half: {type: filter, input: t, where: i % 2 = 0}
again: {type: write_database, input: half, url: URL, table: t}
copy: {type: write_database, input: t, url: URL, table: u}`)
		p.holds("SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM u)", "20000|40000")
	})
}
