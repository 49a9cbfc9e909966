package node_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/plan/rewrite"
)

// stamped is a row with a key, a time and a number. A negative key or time stands for null.
type stamped struct{ key, time, number int }

func orNull(n int) string {
	if n < 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func (p *project) drawStamped(random *rand.Rand, file, header string, count int) (rows []stamped) {
	lines := []string{header}
	for range count {
		r := stamped{random.IntN(8) - 1, random.IntN(150) - 3, random.IntN(1000)}
		rows = append(rows, r)
		lines = append(lines, fmt.Sprintf("%s,%s,%d", orNull(r.key), orNull(r.time), r.number))
	}
	p.write(file, strings.Join(lines, "\n"))
	return rows
}

// nearest tries every right row. Of those that tie, it takes the least, with a null key last.
func nearest(l stamped, rights []stamped, relation string, keyed bool) (best stamped, found bool) {
	distance := func(r stamped) int { return max(l.time-r.time, r.time-l.time) }
	for _, r := range rights {
		holds := map[string]bool{"<": l.time < r.time, "<=": l.time <= r.time, ">": l.time > r.time, ">=": l.time >= r.time}[relation]
		if !holds || l.time < 0 || r.time < 0 || keyed && (l.key < 0 || l.key != r.key) {
			continue
		}
		if !found || cmp.Or(cmp.Compare(distance(r), distance(best)), cmp.Compare(uint(r.key), uint(best.key)), cmp.Compare(r.number, best.number)) < 0 {
			best, found = r, true
		}
	}
	return best, found
}

func TestAsOfJoinsAgreeWithNestedLoops(t *testing.T) {
	t.Parallel()
	for seed, o := range []client.Options{{Workers: 3, BatchRows: 64}, {Workers: 3, BatchRows: 33, Memory: 20_000}, {Workers: 1, BatchRows: 50, Memory: 1}} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		operators := "l: {type: read_csv, path: l.csv}\nr: {type: read_csv, path: r.csv}"
		p := newProject(t, operators)
		lefts, rights := p.drawStamped(random, "l.csv", "k,t,x", 300), p.drawStamped(random, "r.csv", "j,u,y", 700)
		want := map[string][]string{}
		for i, c := range []struct{ kind, keys, where, relation string }{
			{"asof", "keys: {k: j}", "t >= u", ">="},
			{"asof_left", "keys: {k: j}", "u < t", ">"},
			{"asof_left", "keys: {k: j}", "t / 2 <= u::double / 2", "<="},
			{"asof", "keys: {k: j}", `"(t + 100)::text < (u + 100)::text"`, "<"},
			{"asof_left", "keys: []", "t + 0.0 >= u", ">="},
			{"asof", "keys: []", "u > t", "<"},
		} {
			name := fmt.Sprint("j", i)
			operators += fmt.Sprintf("\n%s: {type: join, kind: %s, left: l, right: r, %s, where: %s}", name, c.kind, c.keys, c.where)
			for _, l := range lefts {
				left := fmt.Sprintf("%s,%s,%d,", orNull(l.key), orNull(l.time), l.number)
				if r, found := nearest(l, rights, c.relation, c.keys != "keys: []"); found {
					want[name] = append(want[name], left+fmt.Sprintf("%s,%d,%d", orNull(r.key), r.time, r.number))
				} else if c.kind == "asof_left" {
					want[name] = append(want[name], left+",,")
				}
			}
		}
		p.edit(operators)
		p.wantSpilled(p.runWith(o), o.Memory > 0, "j0/probe", "j4/probe")
		for name, rows := range want {
			p.wantLines(name, false, rows)
		}
	}
}

const quotes = `
	trades: {type: values, columns: {s: text, t: int}, rows: [[a, 5], [a, 9], [b, 5], [c, 1]]}
	quotes: {type: values, columns: {s: text, t: int, venue: text, price: int}, rows: [[a, 1, x, 10], [a, 4, y, 1], [a, 4, x, 2], [b, 6, x, 30], [c, 1, x, 40]]}
	priced: {type: join, kind: asof, left: trades, right: quotes, keys: s, where: t >= t_r, suffix: _r}`

func TestNoRewriteChangesAnAsOfJoin(t *testing.T) {
	p := &project{T: t, dir: filepath.Join(t.TempDir(), "project"), hooks: &hooks{}}
	p.config.Rewrites = rewrite.All(0)
	p.start()
	// On the right, this filter would uncover the price 10. Without the venue, the tie would go to the price 1.
	p.edit(quotes + `
		dear: {type: filter, input: priced, where: price <> 2 and t > 0}
		prices: {type: select, input: dear, columns: [s, price]}`)
	report := p.plan(client.Options{Explain: true})
	p.run()
	p.wantSet("prices", "s,price c,40")
	if explained := strings.Join(report.Explanation, "\n"); !strings.Contains(explained, "on_trades") || strings.Contains(explained, "on_quotes") {
		t.Errorf("the plan is\n%s", explained)
	}
}

func TestAnAsOfJoinReadsOnlyNewLeftFiles(t *testing.T) {
	p := newDays(t, `
		days: {type: read_csv, path: days/*.csv}
		rates: {type: values, columns: {g: text, since: int, rate: int}, rows: [[a, 0, 1], [a, 4, 10], [b, 30, 100]]}
		rated: {type: join, kind: asof, left: days, right: rates, keys: g, where: n >= since}
		totals: {type: aggregate, input: rated, group_by: g, columns: {total: sum(rate)}}`)
	p.write("days/7.csv", "g,n\na,7\n")
	p.wantRead(p.run(), 1, "1 of 4 files is new")
	p.wantSet("totals", "g,total a,31 b,200")
}

// Trying every pair would take minutes.
func TestAnAsOfJoinOfOneHeavyKey(t *testing.T) {
	p := newProject(t, `
		l: {type: range, count: 200000}
		j: {type: join, kind: asof, left: l, right: l, where: i > i_r * 2, suffix: _r}
		n: {type: aggregate, input: j, columns: {n: count(*), right: count(*) filter (where i_r = (i - 1) // 2)}}`)
	p.run()
	p.wantRows("n", "n,right 199999,199999")
}

func TestAsOfJoinsWithOtherConditionsAreRefused(t *testing.T) {
	p := newProject(t, quotes)
	for where, want := range map[string]string{
		"":                                 "needs a `where`",
		", where: t = t_r":                 "equalities go in `keys`",
		", where: t >= t_r and price > 1":  "holds nothing else",
		", where: t >= 3":                  "just one side",
		", where: t - price >= t_r":        "just one side",
		`, where: "[t] >= [t_r]"`:          "cannot compare list<int>",
		", where: t >= t_r + venue::int":   "where: cannot cast",
		", where: t >= t_r + unknown_name": "unknown column",
	} {
		p.edit(strings.Replace(quotes, ", where: t >= t_r", where, 1))
		p.wantRefusal(want)
	}
}

// wantRefusal checks that the workflow is invalid, or that its run fails.
func (p *project) wantRefusal(parts ...string) {
	p.Helper()
	_, err := p.try(client.Options{})
	p.wantIn(fmt.Sprint(err), parts...)
}
