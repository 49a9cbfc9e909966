package node_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestJoinKeys(t *testing.T) {
	p := newProject(t, `
		ints: {type: values, columns: {k: int}, rows: [1, 2, null, null, 9007199254740993]}
		doubles: {type: values, columns: {d: double}, rows: [1, 2.5, null]}
		decimals: {type: values, columns: {m: "decimal(20,2)"}, rows: [2, 2.5, 9007199254740992]}
		inner: {type: join, left: ints, right: doubles, keys: {k: d}}
		left: {type: join, kind: left, left: ints, right: decimals, keys: {k: m}}
		further: {type: join, kind: left, left: ints, right: ints, keys: k, where: k > 1}
		renamed: {type: select, input: decimals, rename: {m: k}}
		merged: {type: join, kind: right, left: ints, right: renamed, keys: k}
		upper: {type: select, input: decimals, rename: {m: K}}
		cased: {type: join, kind: left, left: ints, right: upper, keys: k}
		groups: {type: aggregate, input: ints, group_by: k, columns: {rows: count(*), values: count(k)}}`)
	p.runWith(client.Options{Workers: 4, BatchRows: 1})
	p.wantSet("inner", "k,d 1,1.0")
	p.wantSet("left", "k,m , , 1, 2,2.00 9007199254740993,")
	p.wantSet("further", "k   1 2 9007199254740993")
	p.wantSet("cased", "k   1 2 9007199254740993")
	p.wantSet("merged", "k 2.00 2.50 9007199254740992.00")
	p.wantSet("groups", "k,rows,values ,2,0 1,1,1 2,1,1 9007199254740993,1,1")
}

func TestNullKeysAndEmptySides(t *testing.T) {
	for kind, want := range map[string][3]string{
		"inner": {"k,l,r 1,a,x", "k,l,r", "k,r,l"},
		"left":  {"k,l,r ,b, ,c, 1,a,x", "k,l,r ,b, ,c, 1,a,", "k,r,l"},
		"right": {"k,l,r ,,y 1,a,x", "k,l,r", "k,r,l ,,b ,,c 1,,a"},
		"full":  {"k,l,r ,,y ,b, ,c, 1,a,x", "k,l,r ,b, ,c, 1,a,", "k,r,l ,,b ,,c 1,,a"},
		"semi":  {"k,l 1,a", "k,l", "k,r"},
		"anti":  {"k,l ,b ,c", "k,l ,b ,c 1,a", "k,r"},
	} {
		p := newProject(t, strings.ReplaceAll(`
			left: {type: values, columns: {k: int, l: text}, rows: [[1, a], [null, b], [null, c]]}
			right: {type: values, columns: {k: int, r: text}, rows: [[1, x], [null, y]]}
			none: {type: values, columns: {k: int, r: text}}
			both: {type: join, kind: KIND, left: left, right: right, keys: k}
			no_right: {type: join, kind: KIND, left: left, right: none, keys: k}
			no_left: {type: join, kind: KIND, left: none, right: left, keys: k}
			cross: {type: join, kind: cross, left: left, right: none, suffix: _r}`, "KIND", kind))
		p.run()
		for i, port := range []string{"both", "no_right", "no_left"} {
			p.wantSet(port, want[i])
		}
		p.wantSet("cross", "k,l,k_r,r")
	}
}

func TestJoinSettingsAreChecked(t *testing.T) {
	for settings, want := range map[string]string{
		"keys: {i: t}, suffix: _r":            `key "i" is int on the left, and "t" is text on the right`,
		"kind: outer, keys: i":                `unknown kind "outer"`,
		"kind: cross, keys: i, suffix: _r":    "a cross join takes no `keys`",
		"suffix: _r":                          "kind: cross",
		"keys: i":                             `both sides have a column "t"`,
		"kind: semi, keys: i, where: t > 'a'": `both sides have a column "t"`,
		"kind: anti, keys: i, where: i > 0":   "",
	} {
		p := newProject(t, "a: {type: values, columns: {i: int, t: text}}\nj: {type: join, left: a, right: a, "+settings+"}")
		if _, err := p.try(client.Options{}); want == "" {
			p.must(err)
		} else {
			p.wantError(err, client.Invalid, want)
		}
	}
}

// side is the keys of one side of a join, by row. A null key is -1.
type side []int

func (s side) key(row int) string {
	if s[row] < 0 {
		return ""
	}
	return strconv.Itoa(s[row])
}

// drawSide gives a third of the rows one key, and a tenth none.
func drawSide(p *project, random *rand.Rand, name string, rows, heavy int) (s side) {
	text := "k," + name + "\n"
	for row := range rows {
		s = append(s, []int{heavy, heavy, heavy, -1, random.IntN(400)}[min(random.IntN(10), 4)])
		text += fmt.Sprintf("%s,%d\n", s.key(row), row)
	}
	p.write(name+".csv", text)
	return s
}

// nestedLoops returns the rows of each kind of join, whose further condition is (l + r) % 7 = 0.
func nestedLoops(left, right side) map[string][]string {
	rows, rightMatched := map[string][]string{}, make([]bool, len(right))
	add := func(row string, kinds ...string) {
		for _, kind := range kinds {
			rows[kind] = append(rows[kind], row)
		}
	}
	for l := range left {
		alone, matched := fmt.Sprintf("%s,%d", left.key(l), l), false
		for r := range right {
			if left[l] >= 0 && left[l] == right[r] && (l+r)%7 == 0 {
				add(fmt.Sprint(alone, ",", r), "inner", "left", "right", "full")
				matched, rightMatched[r] = true, true
			}
		}
		if matched {
			add(alone, "semi")
		} else {
			add(alone, "anti")
			add(alone+",", "left", "full")
		}
	}
	for r, matched := range rightMatched {
		if !matched {
			add(fmt.Sprintf("%s,,%d", right.key(r), r), "right", "full")
		}
	}
	return rows
}

func TestJoinsAgreeWithNestedLoopsUnderAnyBudget(t *testing.T) {
	t.Parallel()
	for seed, o := range []client.Options{
		{Workers: 3, BatchRows: 64}, {Workers: 1, BatchRows: 100, Memory: 20_000}, {Workers: 3, BatchRows: 33, Memory: 20_000}, {Workers: 2, Memory: 1},
	} {
		random, p := rand.New(rand.NewPCG(uint64(seed), 0)), newProject(t, "")
		want := nestedLoops(drawSide(p, random, "l", 600, 5+seed%2), drawSide(p, random, "r", 1500, 5))
		operators, probes := "l: {type: read_csv, path: l.csv}\nr: {type: read_csv, path: r.csv}", []string(nil)
		for kind := range want {
			operators += fmt.Sprintf("\n%s: {type: join, kind: %[1]s, left: l, right: r, keys: k, where: (l + r) %% 7 = 0}", kind)
			probes = append(probes, kind+"/probe")
		}
		p.edit(operators + `
			cross: {type: join, kind: cross, left: l, right: r, suffix: _r, where: l = r}
			diagonal: {type: aggregate, input: cross, columns: {n: count(*), l: sum(l), r: sum(r)}}`)
		p.wantSpilled(p.runWith(o), o.Memory > 0, append(probes, "cross/probe")...)
		for kind, rows := range want {
			p.wantLines(kind, false, rows)
		}
		p.wantRows("diagonal", "n,l,r 600,179700,179700")
	}
}

func TestEveryHashCollides(t *testing.T) {
	const keys = 300
	a := vec.New(vec.Int, keys)
	for i := range a.Ints {
		a.Ints[i] = int64(i)
	}
	// A second column that equals the hash so far cancels it.
	b, text, counts := vec.New(vec.Int, keys), "a,b\n", []string(nil)
	for i, hash := range new(vec.Hasher).Hash([]*vec.Vector{a}, keys) {
		b.Ints[i] = int64(hash)
		text, counts = text+strings.Repeat(fmt.Sprintln(i, ",", b.Ints[i]), 2), append(counts, fmt.Sprintf("%d,%d,4", i, b.Ints[i]))
	}
	for _, hash := range new(vec.Hasher).Hash([]*vec.Vector{a, b}, keys) {
		if hash != 0 {
			t.Fatal("the keys do not collide")
		}
	}
	p := newProject(t, `
		in: {type: read_csv, path: in.csv}
		j: {type: join, kind: full, left: in, right: in, keys: [a, b]}
		g: {type: aggregate, input: j, group_by: [a, b], columns: {n: count(*)}}`)
	p.write("in.csv", strings.ReplaceAll(text, " ", ""))
	for _, memory := range []int64{0, 4000} {
		p.wantSpilled(p.runWith(client.Options{Workers: 3, BatchRows: 50, Memory: memory, NoCache: true}), memory > 0, "j/probe", "g/final")
		p.wantLines("g", false, counts)
	}
}

// The tables' text is a small dictionary, gets one of its distinct values, and is a dictionary larger than a batch.
func TestGroupsByTextThatAJoinGathered(t *testing.T) {
	for _, c := range []struct{ rows, names int }{{300, 200}, {5000, 7}, {9000, 200}} {
		p := newProject(t, fmt.Sprintf(`
			ids: {type: range, count: %d}
			names: {type: derive, input: ids, columns: {name: "'n' || nullif(i %% %d, 0)"}}
			events: {type: range, count: 20000}
			keyed: {type: derive, input: events, columns: {i: i %% %[1]d + 1}}
			named: {type: join, kind: full, left: keyed, right: names, keys: i}
			counts: {type: aggregate, input: named, group_by: name, columns: {n: count(*)}}`, c.rows, c.names))
		counts := map[string]int{"": 1} // the table's row 0 has no match
		for event := range 20000 {
			name := ""
			if i := event%c.rows + 1; i < c.rows && i%c.names != 0 {
				name = fmt.Sprint("n", i%c.names)
			}
			counts[name]++
		}
		var want []string
		for name, n := range counts {
			want = append(want, fmt.Sprint(name, ",", n))
		}
		p.run()
		p.wantLines("counts", false, want)
	}
}
