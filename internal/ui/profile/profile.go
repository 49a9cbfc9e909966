package profile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	bins = 16
	// A text column is counted by value if it has at most mostValues distinct values, none longer than longestValue
	// bytes. The valueBars commonest each get a bar.
	mostValues, longestValue, valueBars = 1000, 1000, 8
)

// Profile describes one column. Least and Greatest are nil if it has only nulls.
type Profile struct {
	Nulls    int64   `json:"nulls"`
	Least    *string `json:"least"`
	Greatest *string `json:"greatest"`
	// By is "value" if the bars are the commonest values. It is "range" or "length" if they are bins of equal width,
	// over the values or over their lengths.
	By   string `json:"by"`
	Bars []Bar  `json:"bars"`
}

// Bar counts some rows.
type Bar struct {
	Label string `json:"label"`
	Rows  int64  `json:"rows"`
}

// Table builds the profiles of a table. Pass it every batch with Survey, and then every batch again with Count.
type Table struct{ columns []column }

type column struct {
	nulls           int64
	least, greatest *vec.Vector
	// low and high bound the finite measures, and values is nil unless the rows are counted by value.
	low, high float64
	values    map[string]int64
	counts    [bins]int64
}

// measure returns a row's place on its histogram: its value, for an interval its microseconds, or for text and lists its length.
func measure(v *vec.Vector, row int) float64 {
	if v.Type == vec.Interval {
		p := v.Period(row)
		return float64(p.Months*vec.DaysPerMonth+p.Days)*vec.MicrosPerDay + float64(p.Micros)
	}
	switch v.Type.Layout() {
	case vec.LayoutInts:
		return float64(v.Ints[row])
	case vec.LayoutFloats:
		return v.Floats[row]
	case vec.LayoutWides:
		return v.Wides[row].ToFloat64(0)
	case vec.LayoutBytes:
		if v.Type == vec.Text {
			return float64(utf8.RuneCount(v.At(row)))
		}
		return float64(len(v.At(row)))
	case vec.LayoutList:
		return float64(v.Offsets[row+1] - v.Offsets[row])
	}
	return math.NaN()
}

// Survey is the first pass.
func (t *Table) Survey(b *vec.Batch) {
	for i, v := range b.Cols {
		if i == len(t.columns) {
			t.columns = append(t.columns, column{low: math.Inf(1), high: math.Inf(-1)})
			if v.Type == vec.Text || v.Type == vec.Boolean {
				t.columns[i].values = map[string]int64{}
			}
		}
		t.columns[i].survey(v)
	}
}

func (c *column) survey(v *vec.Vector) {
	least, greatest := -1, -1
	for row := range v.Len {
		if v.IsNull(row) {
			c.nulls++
			continue
		}
		if least < 0 || vec.Compare(v, row, v, least) < 0 {
			least = row
		}
		if greatest < 0 || vec.Compare(v, row, v, greatest) > 0 {
			greatest = row
		}
		if m := measure(v, row); !math.IsNaN(m) && !math.IsInf(m, 0) {
			c.low, c.high = min(c.low, m), max(c.high, m)
		}
		if c.values != nil {
			value := v.String(row)
			c.values[value]++
			if len(c.values) > mostValues || len(value) > longestValue {
				c.values = nil
			}
		}
	}
	if least >= 0 && (c.least == nil || vec.Compare(v, least, c.least, 0) < 0) {
		c.least = v.Gather([]int32{int32(least)})
	}
	if greatest >= 0 && (c.greatest == nil || vec.Compare(v, greatest, c.greatest, 0) > 0) {
		c.greatest = v.Gather([]int32{int32(greatest)})
	}
}

// steps returns how many bins the column's histogram has, and half the width of a bin, since the full width may
// overflow. For whole numbers the width is whole too, so that each bin covers equally many of them.
func (c *column) steps() (count int, half float64) {
	if c.least.Type != vec.Double {
		width := math.Ceil((c.high - c.low + 1) / bins)
		return min(int((c.high-c.low)/width)+1, bins), width / 2
	}
	half = (c.high/2 - c.low/2) / bins
	if half == 0 {
		return 1, 1
	}
	return bins, half
}

// Count is the second pass.
func (t *Table) Count(b *vec.Batch) {
	for i, v := range b.Cols {
		c := &t.columns[i]
		if c.values != nil || c.low > c.high {
			continue
		}
		count, half := c.steps()
		for row := range v.Len {
			if m := measure(v, row); !v.IsNull(row) && m >= c.low && m <= c.high {
				c.counts[min(int((m/2-c.low/2)/half), count-1)]++
			}
		}
	}
}

// Profiles returns a profile for each column, with values shortened by clip. A table without batches has none.
func (t *Table) Profiles(clip func(string) string) []Profile {
	all := make([]Profile, len(t.columns))
	for i, c := range t.columns {
		p := Profile{Nulls: c.nulls, By: "value", Bars: []Bar{}}
		if c.least != nil {
			p.Least = new(clip(c.least.String(0)))
			p.Greatest = new(clip(c.greatest.String(0)))
		}
		commonest := slices.SortedFunc(maps.Keys(c.values), func(a, b string) int { return cmp.Or(cmp.Compare(c.values[b], c.values[a]), cmp.Compare(a, b)) })
		for _, value := range commonest[:min(len(commonest), valueBars)] {
			p.Bars = append(p.Bars, Bar{clip(value), c.values[value]})
		}
		if c.values == nil && c.low <= c.high {
			p.By, p.Bars = c.binned()
		}
		all[i] = p
	}
	return all
}

func (c *column) binned() (by string, bars []Bar) {
	t := c.least.Type
	by = "range"
	count, half := c.steps()
	for bin, rows := range c.counts[:count] {
		from := 2 * (c.low/2 + float64(bin)*half)
		label := strconv.FormatFloat(from/math.Pow10(int(t.Scale)), 'g', 6, 64)
		if layout := t.Layout(); layout == vec.LayoutBytes || layout == vec.LayoutList {
			by = "length"
		} else if t == vec.Interval {
			days := math.Trunc(from / vec.MicrosPerDay)
			if packed, fits := (vec.Period{Days: int64(days), Micros: int64(from - days*vec.MicrosPerDay)}).Pack(); fits {
				label = (&vec.Vector{Type: t, Len: 1, Wides: []vec.Wide{packed}}).String(0)
			}
		} else if layout == vec.LayoutInts && math.Abs(from) < 1<<62 {
			label = (&vec.Vector{Type: t, Len: 1, Ints: []int64{int64(from)}}).String(0)
		}
		bars = append(bars, Bar{fmt.Sprint("from ", label), rows})
	}
	return by, bars
}
