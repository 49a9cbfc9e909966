package databasetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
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
		p.holds("SELECT b, a FROM t", "x|1.5")
		p.fails(writing("b: text, a: double", "[x, 1.5], [y, 1.5]", ""), "cannot write table t") // and still
		p.exec("DROP INDEX mine" + map[string]string{mysql: " ON t"}[p.engine])
		p.run(writing("b: text", "", ""))
		p.run(writing("b: text", "[z]", ""))
		p.holds("SELECT * FROM t", "z")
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

func TestOtherDataKeepsWhatWasAddedToTheTable(t *testing.T) {
	on(t, func(p *project) {
		p.run(writing(`a: "decimal(38,0)"`, "[10]", ""))
		p.exec("ALTER TABLE t ADD COLUMN mine integer DEFAULT 7")
		if p.engine == postgres {
			p.exec("ALTER TABLE t ENABLE ROW LEVEL SECURITY")
		}
		p.run(writing(`a: "decimal(38,2)"`, "[19.99]", ""))
		p.holds("SELECT * FROM t", "19.99|7")
		if p.engine == postgres {
			p.holds("SELECT relrowsecurity FROM pg_class WHERE relname = 't'", "true")
		}
	}, postgres, mysql)
}

func TestNoNumberIsRounded(t *testing.T) {
	on(t, func(p *project) {
		const upsert = ", mode: upsert, keys: id"
		p.run(writing(`id: int, a: "decimal(4,1)", n: int`, "[1, 1.5, 1]", upsert))
		p.run(writing("id: int, a: double, n: double", "[2, 2.5, 2]", upsert))
		for _, row := range []string{"[3, 19.99, 1]", "[3, 1000, 1]", "[3, 1, 0.49]"} {
			p.fails(writing(`id: int, a: "decimal(38,2)", n: double`, row, upsert), "which cannot hold")
		}
		p.holds("SELECT * FROM t ORDER BY id", "1|1.5|1", "2|2.5|2")
	})
}

func TestAnUpsertOfSomeColumns(t *testing.T) {
	on(t, func(p *project) {
		id := map[string]string{postgres: "integer GENERATED ALWAYS AS IDENTITY", mysql: "integer AUTO_INCREMENT", sqlite: "integer"}[p.engine]
		p.exec("CREATE TABLE t (id "+id+" PRIMARY KEY, name text NOT NULL, score integer)", "INSERT INTO t (name) VALUES ('a')")
		p.run(writing("id: int, score: int", "[1, 5]", ", mode: upsert, keys: id"))
		p.run(writing("id: int, name: text", "[2, b]", ", mode: upsert, keys: id"))
		p.exec("INSERT INTO t (name) VALUES ('c')")
		p.holds("SELECT id > 2, name, score FROM t WHERE score = 5 OR id > 2 ORDER BY id", map[bool][]string{
			true: {"false|a|5", "true|c|NULL"}, false: {"0|a|5", "1|c|NULL"},
		}[p.engine == postgres]...)
	})
}

func TestAPlanChecksTheTable(t *testing.T) {
	on(t, func(p *project) {
		p.exec("CREATE TABLE t (a integer)")
		if _, err := p.client.Plan(p.Context(), p.load(writing("b: int", "[1]", "")), client.Options{}); err == nil || !strings.Contains(err.Error(), "lacks a column") {
			p.Errorf("got %v", err)
		}
	})
}
