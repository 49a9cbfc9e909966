package agree

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/plan/rewrite"
	"github.com/reprise-flow/reprise/workflow"
)

var keptScripts = flag.String("keep", "", "a folder in which TestQueries leaves its tables and scripts, to run them again")

const queriesPerSeed = 20

// storedColumn is a column that every stored table has. Each table picks one of its types.
type storedColumn struct {
	term
	types []storedType
}

// storedType has few values, so that duplicates and matches are common.
type storedType struct {
	typ    vec.Type
	values []string
}

var (
	storedInt     = storedType{vec.Int, strings.Fields("0 1 1 2 2 3 -1")}
	storedNumbers = []storedType{
		storedInt,
		{vec.Decimal(4, 1), strings.Fields("0 1 1 2 3 1.5 -0.5")},
		{vec.Double, strings.Fields("0 1 1 2 3 1.5 0.25 -0.0 nan")},
	}
	storedColumns = []storedColumn{
		{term{"k", "number"}, []storedType{storedInt}},
		{term{"m", "number"}, storedNumbers},
		{term{"n", "number"}, storedNumbers},
		{term{"s", "text"}, []storedType{{vec.Text, []string{"", "", "a", "a", "b", "A", " ", "é"}}}},
		{term{"d", "time"}, []storedType{{vec.Date, strings.Fields("1969-12-31 1970-01-01 2024-02-29")}}},
		{term{"f", "flag"}, []storedType{{vec.Boolean, strings.Fields("true false")}}},
	}
)

// database is the same small tables in DuckDB and, as Parquet files, for Reprise.
type database struct {
	duck
	folder string
	tables []rowset
	// views is the start of each script.
	views string
}

func newDatabase(t *testing.T, r *rand.Rand) *database {
	db := &database{duck: openDuck(t), folder: t.TempDir()}
	if *keptScripts != "" {
		db.folder = filepath.Join(*keptScripts, filepath.Base(t.Name()))
		must(t, os.MkdirAll(db.folder, 0o750))
	}
	for i, rows := range []int{8, 6, 6, 4, pick(r, 0, 0, 1)} {
		db.addTable(r, fmt.Sprint("t", i+1), rows)
	}
	return db
}

func (db *database) addTable(r *rand.Rand, name string, rows int) {
	var declared []string
	cells := make([][]string, rows)
	for _, c := range storedColumns {
		stored, nulls := pick(r, c.types...), pick(r, 0, 0.2, 0.2, 0.5)
		declared = append(declared, c.sql+" "+sqlType(stored.typ))
		for i := range cells {
			cell := quote(pick(r, stored.values...))
			if r.Float64() < nulls {
				cell = "null"
			}
			cells[i] = append(cells[i], cell)
		}
	}
	if rows > 1 && oneIn(r, 2) {
		cells[rows-1] = cells[0]
	}
	db.exec("create table %s (%s)", name, strings.Join(declared, ", "))
	if rows > 0 {
		db.exec("insert into %s values %s", name, commas(cells, func(row []string) string { return "(" + strings.Join(row, ", ") + ")" }))
	}
	db.exec("copy %s to %s", name, quote(filepath.Join(db.folder, name+".parquet")))
	db.views += fmt.Sprintf("create view %[1]s as select * from read_parquet('%[1]s.parquet');\n", name)
	db.tables = append(db.tables, rowset{sql: name, columns: each(storedColumns, func(c storedColumn) term { return c.term })})
}

// lines gives a query's rows as text, sorted unless their order counts. Numbers are spelled by their value alone, since the
// engines' integers have different widths, and so may their common types. Either engine may let 0 or -0 stand for both.
func (db *database) lines(query string, ordered bool) ([]string, error) {
	rows, _, err := db.try(query)
	lines := each(rows, func(row []any) string {
		return commas(row, func(cell any) string {
			if x, is := cell.(float64); is && !math.IsNaN(x) && !math.IsInf(x, 0) {
				return spell(new(big.Rat).SetFloat64(x))
			}
			return spell(fromDuckDB(cell, vec.Type{}))
		})
	})
	if !ordered {
		slices.Sort(lines)
	}
	return lines, err
}

// answer gives DuckDB's rows. It is an error if DuckDB refuses the query, or answers otherwise without its optimizer.
func (db *database) answer(q rowset) ([]string, error) {
	want, err := db.lines(q.sql, q.ordered)
	if err != nil {
		return nil, err
	}
	db.exec("pragma disable_optimizer")
	defer db.exec("pragma enable_optimizer")
	if plain, err := db.lines(q.sql, q.ordered); err == nil && !slices.Equal(plain, want) {
		return nil, fmt.Errorf("DuckDB gives %q, but %q without its optimizer", want, plain)
	}
	return want, nil
}

// draw returns a query that DuckDB answers, and that answer. It passes over most that give no rows, as many faults would too.
func (db *database) draw(a *author) (q rowset, want []string) {
	var err error
	for range 50 {
		q = a.statement()
		if want, err = db.answer(q); err == nil && (len(want) > 0 || oneIn(a.Rand, 5)) {
			return q, want
		}
	}
	db.t.Fatalf("DuckDB answers none of the queries. The last gave %v:\n%s", err, q.sql)
	return q, nil
}

// run gives Reprise's rows for a query, which it writes as a script of some name.
func (db *database) run(c *client.Client, name string, q rowset, options client.Options) ([]string, error) {
	script, saved := filepath.Join(db.folder, name+".sql"), filepath.Join(db.folder, name+".parquet")
	must(db.t, os.WriteFile(script, []byte(db.views+q.sql+";\n"), 0o600))
	w, err := workflow.Load(script)
	if err != nil {
		return nil, err
	}
	if _, err := c.Run(db.t.Context(), w, options); err != nil {
		return nil, err
	}
	result, err := c.Result(db.t.Context(), w, "", "result")
	if err != nil {
		return nil, err
	}
	defer result.Release()
	format, err := display.FormatNamed("parquet")
	must(db.t, err)
	var file strings.Builder
	must(db.t, format.Write(&file, result, math.MaxInt64))
	must(db.t, os.WriteFile(saved, []byte(file.String()), 0o600))
	if got, want := commas(db.schema(quote(saved)), nameOf), commas(q.columns, sqlOf); got != want {
		return nil, fmt.Errorf("got the columns %s, want %s", got, want)
	}
	return db.lines("from "+quote(saved), q.ordered)
}

// contents lists the rows of the stored tables that a query names.
func (db *database) contents(q rowset) (text string) {
	for _, table := range db.tables {
		if strings.Contains(q.sql, " "+table.sql+" ") {
			rows, err := db.lines("from "+table.sql, true)
			must(db.t, err)
			text += fmt.Sprintf("%s %v\n%s", table.sql, db.schema(table.sql), listed(rows))
		}
	}
	return text
}

// listed puts each row on a line of its own.
func listed(rows []string) string {
	const most = 40
	return fmt.Sprintf("%s  (%d rows)\n", strings.Join(each(rows[:min(most, len(rows))], func(row string) string { return "  " + row + "\n" }), ""), len(rows))
}

// startNode returns the client of a node in this process. With forced, it rewrites the plans of tables of any size.
func startNode(t *testing.T, forced bool) *client.Client {
	config := node.Config{Dir: t.TempDir()}
	if forced {
		config.Rewrites = rewrite.All(0)
	}
	n, err := node.Start(t.Context(), config)
	must(t, err)
	t.Cleanup(func() { must(t, n.Close()) })
	return n.Client()
}

// A seed's queries share their warehouses, so a key that confuses two meanings gives a wrong answer too.
func TestQueries(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, r *rand.Rand) {
		db := newDatabase(t, r)
		a := author{Rand: r, tables: db.tables}
		clients := map[bool]*client.Client{false: startNode(t, false), true: startNode(t, true)}
		for i := range queriesPerSeed {
			q, want := db.draw(&a)
			name, forced := fmt.Sprint("query", i), i%2 == 1
			options := client.Options{Workers: 1 + r.IntN(3), BatchRows: pick(r, 0, 3)}
			got, err := db.run(clients[forced], name, q, options)
			about := fmt.Sprintf("%s (rewrites forced: %t, workers: %d, rows in a batch: %d)\n%s", name, forced, options.Workers, options.BatchRows, q.sql)
			if err != nil {
				t.Errorf("no answer to %s\n%v\nDuckDB:\n%s", about, err, listed(want))
			} else if !slices.Equal(got, want) {
				t.Errorf("wrong answer to %s\nReprise:\n%sDuckDB:\n%s%s", about, listed(got), listed(want), db.contents(q))
			}
		}
	})
}
