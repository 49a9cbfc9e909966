package property

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// stage is a few operators of a workflow with bad rows. In its text, @ stands for its name.
type stage struct {
	text string
	partial
}

// The values are small, so that rows tie and meet. A rare one makes the row bad for an expression that looks for it.
const commonValues, rareValues = 5, 40

// writeBadFiles writes one table as files, and returns their readers. Two have a cell in b that is no int.
func (h *history) writeBadFiles(r *rand.Rand) []stage {
	type ints struct {
		A  int `parquet:"a"`
		B  int `parquet:"b"`
		C  int `parquet:"c"`
		ID int `parquet:"id"`
	}
	type texts struct {
		A  int    `parquet:"a"`
		B  string `parquet:"b,dict"`
		C  int    `parquet:"c"`
		ID int    `parquet:"id"`
	}
	sound := whole(make([]cells, 40))
	misfit := r.IntN(len(sound.rows))
	lines := []string{strings.Join(cellNames, ",")}
	var asInts []ints
	var asTexts []texts
	for i := range sound.rows {
		row := cells{r.IntN(commonValues), r.IntN(rareValues), i, i}
		sound.rows[i] = row
		b := strconv.Itoa(row[1])
		if i == misfit {
			b = "x"
		}
		lines = append(lines, fmt.Sprintf("%d,%s,%d,%d", row[0], b, i, i))
		asInts = append(asInts, ints{row[0], row[1], i, i})
		asTexts = append(asTexts, texts{row[0], b, i, i})
	}
	var intFile, textFile bytes.Buffer
	h.must(parquet.Write(&intFile, asInts, parquet.MaxRowsPerRowGroup(6)))
	h.must(parquet.Write(&textFile, asTexts, parquet.MaxRowsPerRowGroup(6)))
	h.must(os.WriteFile(filepath.Join(h.dir, "ints.parquet"), intFile.Bytes(), 0o600))
	h.must(os.WriteFile(filepath.Join(h.dir, "texts.parquet"), textFile.Bytes(), 0o600))
	h.must(os.WriteFile(filepath.Join(h.dir, "texts.csv"), []byte(strings.Join(lines, "\n")), 0o600))

	unsound := sound
	unsound.sound[1] = misfit
	return []stage{
		{"@: {type: read_parquet, path: ints.parquet}", sound},
		{"@: {type: read_parquet, path: ints.parquet}", sound},
		{"@: {type: read_parquet, path: texts.parquet, types: {b: int}}", unsound},
		{"@: {type: read_csv, path: texts.csv, types: {b: int}}", unsound},
	}
}

// drawStage returns a stage that reads earlier ones, which are named s0, s1 and so on.
func drawStage(r *rand.Rand, earlier []stage) stage {
	first, second := max(r.IntN(len(earlier)), r.IntN(len(earlier)), r.IntN(len(earlier))), r.IntN(len(earlier))
	in := earlier[first].partial
	x, y := r.IntN(3), r.IntN(3)
	rare, most := r.IntN(rareValues), r.IntN(rareValues)
	failing := fmt.Sprintf("if(%s = %d, 'x', %[1]s::text)::int", cellNames[x], rare)
	bad := func(row cells) bool { return row[x] == rare }
	keeps := func(row cells) bool { return row[y] <= most }
	plain := fmt.Sprintf("%s <= %d", cellNames[y], most)
	unary := func(kind, settings string, out partial) stage {
		return stage{fmt.Sprintf("@: {type: %s, input: s%d, %s}", kind, first, settings), out}
	}
	switch r.IntN(14) {
	case 0, 1, 2:
		return unary("derive", fmt.Sprintf("columns: {%s: %q}", cellNames[y], failing), in.derive(y, x, bad))
	case 3:
		return unary("derive", fmt.Sprintf("columns: {%s: %s}", cellNames[y], cellNames[x]), in.derive(y, x, func(cells) bool { return false }))
	case 4, 5:
		return unary("filter", "where: "+plain, in.filter(keeps, func(cells) bool { return false }, y))
	case 6:
		return unary("filter", fmt.Sprintf(`where: "%s >= 0 and %s"`, failing, plain), in.filter(keeps, bad, x, y))
	case 7:
		guarded := func(row cells) bool { return keeps(row) && bad(row) }
		return unary("filter", fmt.Sprintf(`where: "%s and %s >= 0"`, plain, failing), in.filter(keeps, guarded, x, y))
	case 8, 9, 10:
		offset, count := pick(r, 0, 0, 3), pick(r, 0, 1, 5, 10, 20, 45)
		return unary("limit", fmt.Sprintf("offset: %d, count: %d", offset, count), in.limit(offset, count))
	case 11:
		return unary("sort", "by: "+cellNames[x], in.sort(x))
	case 12:
		return stage{fmt.Sprintf("@: {type: union, inputs: [s%d, s%d]}", second, first), earlier[second].union(in)}
	}
	summed := r.IntN(3)
	return stage{fmt.Sprintf(`@_pairs: {type: join, left: s%d, right: s%d, keys: {%s: %s}, suffix: _r}
@_totals: {type: aggregate, input: @_pairs, group_by: %[3]s, columns: {pairs: count(*), total: sum(%[5]s)}}
@_named: {type: derive, input: @_totals, columns: {id: %[3]s, a: id, b: pairs, c: total}}
@_picked: {type: select, input: @_named, columns: [a, b, c, id]}
@: {type: sort, input: @_picked, by: a}`, first, second, cellNames[x], cellNames[y], cellNames[summed]),
		in.matchCounts(earlier[second].partial, x, y, summed)}
}

// badFlow is a workflow that may have bad rows. Each stage and each ending is drawn from a seed, which an edit replaces.
type badFlow struct {
	sources         []stage
	stages, endings []uint64
}

// expected is the text of a workflow, and what a run of it must do.
type expected struct {
	text  string
	fails bool
	// hasBadRow says that some stage could not compute a row.
	hasBadRow bool
	// endings holds the operators to run, and rows the result of each.
	endings []string
	rows    [][]row
}

func (f badFlow) solve() expected {
	stages := []stage{pick(rand.New(rand.NewPCG(f.stages[0], 0)), f.sources...)}
	for _, seed := range f.stages[1:] {
		r := rand.New(rand.NewPCG(seed, 0))
		s := drawStage(r, stages)
		if oneIn(r, 6) {
			s.text = strings.TrimSuffix(s.text, "}") + ", save: true}"
		}
		stages = append(stages, s)
	}
	e := expected{hasBadRow: slices.ContainsFunc(stages, func(s stage) bool { return s.fails(0, 1, 2) })}
	var lines []string
	for i, s := range stages {
		lines = append(lines, strings.Split(strings.ReplaceAll(s.text, "@", fmt.Sprint("s", i)), "\n")...)
	}
	for i, seed := range f.endings {
		r := rand.New(rand.NewPCG(seed, 0))
		from := len(stages) - 1 - r.IntN(1+2*i)
		column := r.IntN(len(cellNames))
		e.endings = append(e.endings, fmt.Sprint("end", i))
		lines = append(lines, fmt.Sprintf("end%d: {type: select, input: s%d, columns: %s}", i, from, cellNames[column]))
		e.fails = e.fails || stages[from].fails(column)
		var rows []row
		for _, cells := range stages[from].rows {
			rows = append(rows, row{int64(cells[column])})
		}
		e.rows = append(e.rows, rows)
	}
	e.text = "name: bad\noperators:\n  " + strings.Join(lines, "\n  ") + "\n"
	return e
}
