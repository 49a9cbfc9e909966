package agree

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// windowing is what the calls of one window operator share.
type windowing struct {
	in              vec.Schema
	partition, keys []string
	// distances has the offsets that a RANGE frame may have, in ascending order.
	distances []string
	// large says that a frame which grows with the input would take DuckDB too long.
	large bool
}

const wholeFrame = "rows between unbounded preceding and unbounded following"

func (f *flow) window(in, _ relation) relation {
	return f.windowWith(in, append(some(f.Rand, windowNames, 1, 3), some(f.Rand, aggregateNames, 1, 2)...))
}

func (f *flow) windowWith(in relation, functions []string) relation {
	w := windowing{in: in.schema, partition: some(f.Rand, in.schema, 0, 2).Names(), keys: f.sortKeys(in.schema, 0), large: in.rows > 2000}
	if c := pick(f.Rand, in.schema...); c.Type.Numeric() {
		w.keys, w.distances = []string{modest(c) + f.direction()}, []string{"0", "1", "3"}
	} else if isTime(c.Type) {
		w.keys, w.distances = []string{c.Name + f.direction()}, []string{"interval 1 day", "interval 36 hour", "interval 1 month"}
	}
	calls := each(functions, func(name string) call { return f.windowCall(name, w) })
	reprise, sql := spellCalls(calls)
	place := unordered
	if in.ordered {
		place = "place"
	}
	return f.settle(f.add("window",
		fmt.Sprintf("input: %s, partition_by: [%s], order_by: [%s], columns: {%s}", in.name, strings.Join(w.partition, ", "), commas(w.keys, yaml), reprise),
		fmt.Sprintf("select %s, %s, %s from (%s)", in.columns(), sql, place, numbered(in)), in.ordered), calls)
}

// order is the window's order with its ties broken.
func (w windowing) order() string {
	return strings.Join(slices.Concat(w.keys, []string{"place"}), ", ")
}

// over is DuckDB's clause for a frame. Only one that counts rows has its ties broken; any other needs them as peers.
func (w windowing) over(frame string) string {
	clause := ""
	if len(w.partition) > 0 {
		clause = "partition by " + strings.Join(w.partition, ", ")
	}
	if strings.HasPrefix(frame, "rows") {
		clause += " order by " + w.order()
	} else if len(w.keys) > 0 {
		clause += " order by " + strings.Join(w.keys, ", ")
	}
	return " over (" + clause + " " + frame + ")"
}

// framed is Reprise's clause for a frame, which is empty for the default one.
func framed(frame string) string {
	if frame == "" {
		return ""
	}
	return " over (" + frame + ")"
}

func (f *flow) frame(w windowing) string {
	unit, offsets := "rows", []string{"0", "1", "2", "5"}
	if !w.large {
		switch f.IntN(6) {
		case 0:
			return ""
		case 1:
			return wholeFrame
		case 2, 3:
			unit, offsets = "range", w.distances
		}
	}
	starts, ends := []string{"current row"}, []string{"current row"}
	if offsets != nil {
		// The ends do not cross, for which the manual lists DuckDB's answers as different.
		near := f.IntN(len(offsets))
		less, more := offsets[near], pick(f.Rand, offsets[near:]...)
		starts = []string{more + " preceding", "current row", less + " following"}
		ends = []string{less + " preceding", "current row", more + " following"}
	}
	i := f.IntN(len(starts))
	start, end := starts[i], pick(f.Rand, ends[i:]...)
	if !w.large {
		start, end = pick(f.Rand, start, start, "unbounded preceding"), pick(f.Rand, end, end, "unbounded following")
	}
	return unit + " between " + start + " and " + end
}

var (
	peerRankings = []string{"rank", "dense_rank", "rank_dense", "percent_rank", "cume_dist"}
	rowRankings  = []string{"row_number", "ntile"}
	shifts       = []string{"lag", "lead"}
	framedValues = []string{"first_value", "last_value", "nth_value"}
	windowNames  = slices.Concat(peerRankings, rowRankings, shifts, framedValues)
)

func (f *flow) windowCall(name string, w windowing) call {
	switch {
	case slices.Contains(aggregateNames, name):
		return f.framedAggregate(name, w)
	case slices.Contains(framedValues, name):
		return f.framedValue(name, w)
	case slices.Contains(shifts, name):
		return f.shifted(name, w)
	}
	return f.ranking(name, w)
}

func (f *flow) ranking(name string, w windowing) call {
	text, frame := name+"()", ""
	if name == "ntile" {
		text = fmt.Sprintf("ntile(%d)", pick(f.Rand, 1, 2, 7, 1000))
	}
	if slices.Contains(rowRankings, name) {
		frame = wholeFrame
	}
	return call{name: f.fresh(name), reprise: text, sql: text + w.over(frame)}
}

func (f *flow) shifted(name string, w windowing) call {
	c := pick(f.Rand, w.in...)
	offset := fmt.Sprint(", ", f.IntN(6)-2)
	if ints := only(w.in, func(other vec.Field) bool { return other.Type == vec.Int }); ints != nil && oneIn(f.Rand, 2) {
		offset = ", " + pick(f.Rand, ints...).Name + " % 4"
	}
	otherwise := f.operand(only(w.in, func(other vec.Field) bool { return other.Type == c.Type }), c)
	text := name + "(" + c.Name + pick(f.Rand, "", offset, offset+", "+otherwise) + pick(f.Rand, "", " ignore nulls") + ")"
	return call{name: f.fresh(name), reprise: text, sql: text + w.over(wholeFrame)}
}

func (f *flow) framedValue(name string, w windowing) call {
	frame, nulls := f.frame(w), pick(f.Rand, "", " ignore nulls")
	text := name + "(" + pick(f.Rand, w.in...).Name
	if name == "nth_value" {
		text += fmt.Sprint(", ", 1+f.IntN(3))
	}
	order := ""
	if !strings.HasPrefix(frame, "rows") {
		order = " order by " + w.order()
	}
	return call{name: f.fresh(name), reprise: text + nulls + ")" + framed(frame), sql: text + order + nulls + ")" + w.over(frame)}
}

// onlyAggregates matches the calls that DuckDB does not take in a window.
var onlyAggregates = regexp.MustCompile(`(?s)^(first|last)\((distinct |.* filter )`)

func (f *flow) framedAggregate(name string, w windowing) call {
	frame := f.frame(w)
	ties := w.order()
	if name == "mode" {
		ties += ", place is null" // DuckDB drops an order that is the window's own, and then breaks ties by rows of earlier frames
	}
	c := f.aggregateCall(name, w.in, func(string) string { return ties })
	if onlyAggregates.MatchString(c.reprise) {
		return f.framedAggregate(name, w)
	}
	c.reprise, c.sql = c.reprise+framed(frame), c.sql+w.over(frame)
	return c
}
