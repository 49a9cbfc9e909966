package databasetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

const totals = `orders: {type: read_database, url: URL, table: orders SETTINGS}
out: {type: aggregate, input: orders, columns: {total: sum(amount)}}`

func (p *project) makeOrders() {
	p.exec("CREATE TABLE orders (id integer primary key, amount integer, note varchar(20))", "INSERT INTO orders VALUES (1, 10, 'a'), (2, 20, 'it''s'), (3, 5, NULL)")
}

func TestEachRunSeesTheRowsAsTheyAre(t *testing.T) {
	on(t, func(p *project) {
		p.makeOrders()
		flow := strings.Replace(totals, " SETTINGS", "", 1)
		p.gives(flow, `{"total":35}`)
		p.exec("UPDATE orders SET amount = 11 WHERE id = 1")
		p.gives(flow, `{"total":36}`)
		for _, change := range []string{"SELECT 1", "UPDATE orders SET note = 'b' WHERE id = 2", "ALTER TABLE orders ADD COLUMN more integer"} {
			p.exec(change)
			if got := ran(p.gives(flow, `{"total":36}`)); got != "orders" {
				p.Errorf("after %s, these ran: %s", change, got)
			}
		}
	})
}

func TestRefreshSparesTheDatabase(t *testing.T) {
	on(t, func(p *project) {
		p.makeOrders()
		with := func(refresh string) string { return strings.Replace(totals, " SETTINGS", ", refresh: "+refresh, 1) }
		p.gives(with("1h"), `{"total":35}`)
		p.exec("ALTER TABLE orders RENAME TO gone")
		for _, refresh := range []string{"1h", "never"} {
			if got := ran(p.gives(with(refresh), `{"total":35}`)); got != "" {
				p.Errorf("with %s, these ran: %s", refresh, got)
			}
		}
		p.exec("CREATE TABLE orders (amount decimal(5,1))", "INSERT INTO orders VALUES (1.5)")
		p.run(with("never"), client.Options{Force: []string{"orders"}})
		p.gives(with("never"), `{"total":1.5}`)
		p.exec("UPDATE orders SET amount = 2.5")
		p.gives(with("1ms"), `{"total":2.5}`)
	})
}

func TestRememberedColumnsAreCheckedBeforeRowsAreRead(t *testing.T) {
	on(t, func(p *project) {
		p.makeOrders()
		flow := strings.Replace(totals, " SETTINGS", ", refresh: never", 1)
		p.gives(flow, `{"total":35}`)
		p.exec("DROP TABLE orders", "CREATE TABLE orders (amount integer, id decimal(5,1))", "INSERT INTO orders VALUES (1, 1.5)")
		flow = strings.Replace(flow, "sum(amount)", "sum(id)", 1)
		p.fails(flow, "its columns have changed")
		p.gives(flow, `{"total":1.5}`)
		p.exec("ALTER TABLE orders ADD COLUMN more integer DEFAULT 4")
		p.gives(strings.Replace(flow, "sum(id)", "sum(more)", 1), `{"total":4}`)
	})
}

func TestOnlyNeededColumnsAreAskedFor(t *testing.T) {
	on(t, func(p *project) {
		p.makeOrders()
		// The database fails if it computes the last column.
		failing := map[string]string{postgres: "1 / (id - id)", mysql: "(SELECT id FROM orders)", sqlite: "abs(-9223372036854775807 - id / id)"}[p.engine]
		p.exec("CREATE VIEW wide AS SELECT o.*, " + failing + " AS bad FROM orders AS o")
		read := "orders: {type: read_database, url: URL, table: wide, types: {bad: text}}\n"
		p.gives(read+"out: {type: aggregate, input: orders, columns: {total: sum(amount)}}", `{"total":35}`)
		p.gives(read+"out: {type: sql, query: select count(*) as n from orders}", `{"n":3}`)
		p.fails(read, "cannot read")
	})
}

func TestParametersAreValues(t *testing.T) {
	on(t, func(p *project) {
		p.makeOrders()
		const flow = `params: {note: "it's", ids: [1, 3], least: 4.5, day: 2024-02-29}
operators:
  out:
    type: read_database
    url: URL
    query: |
      select id, '$note;' as literal /* $none; */ from orders -- $none
      where (note = $note or id in $ids or id in ($ids)) and amount > $least and $day > '2024-02-28'
      order by id desc; -- the end`
		row := func(id int) string { return fmt.Sprintf(`{"id":%d,"literal":"$note;"}`, id) }
		p.gives(flow, row(3), row(2), row(1))
		p.run(strings.Replace(flow, "url: URL", "url: URL\n    refresh: never", 1), client.Options{Set: map[string]string{"note": `x' or ''='\`, "least": "5"}})
		if got, _ := p.shown("out"); len(got) != 1 || got[0] != row(1) {
			p.Errorf("got %s", got)
		}
		for query, words := range map[string]string{
			"select $nope": "unknown parameter", "select ${note}": "write $note", "select 1; delete from orders": "one SELECT",
			"delete from orders": "cannot read", "select * from missing": "missing", " ": "empty",
		} {
			p.fails("params: {note: a}\noperators:\n  out: {type: read_database, url: URL, query: "+quoted(query)+"}", words)
		}
		p.holds("SELECT count(*) FROM orders", "3")
	})
}

func TestAQueryCannotWrite(t *testing.T) {
	on(t, func(p *project) {
		p.exec("CREATE SEQUENCE s")
		p.fails(`out: {type: read_database, url: URL, query: "select nextval('s') as n"}`, "read-only")
		p.gives(`out: {type: read_database, url: URL, query: "select $a$ $x; $a$ || E'\\' $y' as t"}`, `{"t":" $x; ' $y"}`)
	}, postgres)
}

func TestThroughAPooler(t *testing.T) {
	on(t, func(p *project) {
		p.url = testkit.PgBouncer(p)
		for range 2 {
			p.run("r: {type: range, count: 3}\nw: {type: write_database, input: r, url: URL, table: t, mode: upsert, keys: i}")
		}
		p.gives("out: {type: read_database, url: URL, query: select sum(i) as n from t}", `{"n":3}`)
	}, postgres)
}

func TestPasswordsAreKeptNowhere(t *testing.T) {
	on(t, func(p *project) {
		p.makeOrders()
		password, _ := p.address().User.Password()
		var said bytes.Buffer
		right := p.url
		flow := `params: {db: "", word: ""}
operators:
  a: {type: read_database, url: URL, table: orders}
  b: {type: read_database, url: $db, table: orders}
  q: {type: sql, query: from b}
  w: {type: write_database, input: a, table: copy, url: ` + quoted(strings.Replace(right, password, "${word}", 1)) + "}"
		for i, url := range []string{
			right, strings.Replace(right, password, password+"x", 1), strings.Replace(right, password, "a/"+password, 1),
			strings.Replace(right, password, "a@b#"+password, 1), strings.Replace(right, "127.0.0.1:", "127.0.0.1:x", 1), "oracle" + right,
		} {
			p.url = url
			report, err := p.client.Run(p.Context(), p.load(flow), client.Options{Set: map[string]string{"db": url, "word": password}})
			if (err == nil) != (i == 0) {
				p.Errorf("URL %d gives %v", i, err)
			}
			p.must(json.NewEncoder(&said).Encode([]any{report, fmt.Sprint(err), err}))
		}
		files := 0
		p.must(filepath.WalkDir(filepath.Join(p.dir, ".reprise"), func(path string, _ fs.DirEntry, err error) error {
			if content, unread := os.ReadFile(path); unread == nil {
				said.Write(content)
				files++
			}
			return err
		}))
		if at := bytes.Index(said.Bytes(), []byte(password)); at >= 0 || files == 0 {
			p.Errorf("%d files; the password follows %q", files, said.Bytes()[max(at-200, 0):max(at, 0)])
		}
	}, postgres, mysql)
}

func TestTheKeyFollowsTheVariable(t *testing.T) {
	p := newProject(t, sqlite)
	p.makeOrders()
	const flow = "out: {type: read_database, url_env: SHOP, query: select count(*) as n from orders, refresh: never}"
	p.fails(flow, "SHOP is not set")
	t.Setenv("SHOP", p.url)
	p.gives(flow, `{"n":3}`)
	p.run("r: {type: range, count: 5}\nw: {type: write_database, input: r, url: 'sqlite:new/other.db', table: orders}")
	t.Setenv("SHOP", "sqlite:new/other.db")
	p.gives(flow, `{"n":5}`)
	t.Setenv("SHOP", "sqlite:typo.db")
	p.fails(flow, "no such file")
	t.Setenv("SHOP", "sqlite:///shop.db")
	p.fails(flow, "write sqlite:PATH")
}
