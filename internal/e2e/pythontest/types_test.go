//go:build unix

package pythontest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// awkward returns a values operator with every awkward value of every type, and nulls.
func awkward() string {
	var columns []string
	rows := make([][]*string, 11)
	for c, kind := range testkit.Awkward {
		columns = append(columns, fmt.Sprintf("c%d: %q", c, kind.Type))
		for r := range rows {
			if rows[r] = append(rows[r], nil); r < len(kind.Values) {
				rows[r][c] = &kind.Values[r]
			}
		}
	}
	cells, _ := json.Marshal(rows)
	return fmt.Sprintf("rows: {type: values, view: true, columns: {%s}, rows: %s}\n", strings.Join(columns, ", "), cells)
}

func TestEveryTypeCrossesUnchanged(t *testing.T) {
	t.Parallel()
	p := newProject(t, awkward()+`row: {type: python, input: rows, file: f.py, function: same}
batch: {type: python, input: rows, file: f.py, function: lists, mode: batch}
table: {type: python, input: rows, file: f.py, function: same, mode: table}
frame: {type: python, input: rows, file: f.py, function: frame, mode: table, adds: {c0: boolean}}`, "f.py", `
		def same(rows): return rows
		def lists(batch): return batch.to_pydict()
		def frame(table): return table.to_pandas()`)
	p.run()
	for _, port := range []string{"row", "batch", "table", "frame"} {
		p.wantRows(port, p.rows("rows"))
	}
}

func TestTimesAndIntervalsFromPython(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		declared: {type: python, file: f.py, function: frame, mode: table, returns: {at: time, took: interval}}
		found: {type: python, file: f.py, function: frame, mode: table, returns: auto}
		rows: {type: python, file: f.py, function: rows, returns: auto}`, "f.py", `
		from datetime import time, timedelta
		import pandas as pd, pyarrow as pa
		def frame(): return pd.DataFrame({"at": [time(9, 5), None], "took": [timedelta(hours=-25), None]})
		def rows(): yield {"at": time(0, 0, 0, 1), "took": pa.MonthDayNano([1, -2, 3000])}`)
	p.run()
	p.wantRows("declared", "at,took 09:05:00,-1 day -01:00:00 ,")
	p.wantRows("found", p.rows("declared"))
	p.wantRows("rows", "at,took 00:00:00.000001,1 month -2 days 00:00:00.000003")
}

func TestArgumentsKeepTheirTypes(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		p:
		  type: python
		  code: "def main(**args): return {'args': repr(args)}"
		  args: {a: 9007199254740993, b: 1.0, c: 007, d: null, e: [true, "true", {f: 2024-02-29}], g: 2024-02-29T01:02:03.5+01:00, h: é}
		  returns: {args: text}`)
	p.run()
	p.wantRows("p", `args "{'a': 9007199254740993, 'b': 1.0, 'c': '007', 'd': None, 'e': [True, 'true', {'f': datetime.date(2024, 2, 29)}], `+
		`'g': datetime.datetime(2024, 2, 29, 0, 2, 3, 500000, tzinfo=datetime.timezone.utc), 'h': 'é'}"`)
}

// One process tries each value, alone and in each kind of column, since a run ends at its first misfit.
func TestNoValueIsChangedInSilence(t *testing.T) {
	t.Parallel()
	p := newProject(t, "p: {type: python, file: f.py, returns: {outcomes: text}}", "f.py", `
		from datetime import date, datetime, time, timezone
		from decimal import Decimal
		import numpy as np, pandas as pd, pyarrow as pa
		from _reprise import columns, failure

		def outcome(column, kind):
			try:
				return str(columns.conform(column, pa.field("x", kind)).to_pylist())
			except failure.Misfit as misfit:
				return "refused" if '"x"' in str(misfit) else str(misfit)

		def main():
			whole, stamp, zoned, money = pa.int64(), pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.decimal128(4, 2)
			span = pa.month_day_nano_interval()
			for value, kind in [
				(1.5, whole), (True, whole), (2**63, whole), ("1", whole), (2.0**53, whole), (np.uint64(2**63), whole), (1, pa.string()),
				(b"a", pa.string()), ("a", pa.binary()), (1, pa.bool_()), (2**53 + 1, pa.float64()), (True, pa.float64()),
				(datetime(2024, 1, 1), zoned), (datetime(2024, 1, 1, tzinfo=timezone.utc), stamp), (pd.Timestamp(1), stamp), (1, stamp),
				(datetime(2024, 1, 1, 12), pa.date32()), (Decimal("1.234"), money), (Decimal("100.00"), money), (0.125, money),
				([1.5], pa.list_(whole)), ("ab", pa.list_(pa.string())), ({"b": 1}, pa.struct([("a", whole)])),
				(pd.Timedelta(1), span), (pa.MonthDayNano([0, 0, 1]), span), (1, span), (time(1), span), ("10:30", pa.time64("us")),
				(2.0, whole), (np.int32(3), whole), (4, pa.float64()), (0.1, money), (np.array([5]), pa.list_(whole)), (np.str_("a"), pa.string()),
			]:
				series = pd.Series([value])
				forms = [[value], series] + [pa.array(series)] * (not isinstance(value, int) or abs(value) < 2**63)
				yield {"outcomes": "/".join(sorted({outcome(form, kind) for form in forms}))}`)
	p.run()
	p.wantRows("p", "outcomes"+strings.Repeat(" refused", 28)+" [2] [3] [4.0] [Decimal('0.10')] [[5]] ['a']")
}

func TestAMisfitNamesItsColumnAndValue(t *testing.T) {
	for name, c := range map[string]struct{ mode, body, want string }{
		"value":     {"row", "{'n': 1.5}", `column "n" is declared as int, but the function gave 1.5 (float)`},
		"misspelt":  {"row", "{'nn': 1}", `the column "nn", which is not declared; did you mean "n"?`},
		"missing":   {"batch", "{'i': rows['i']}", `the function gave no column "n"`},
		"changed":   {"row", "{'i': 7, 'n': 1}", `the input's column "i" came back with 7 (int) in place of 0 (int)`},
		"appended":  {"row", "rows['l'].append(2) or {**rows, 'n': 1}", `column "l" came back with [1, 2] (list) in place of [1]`},
		"count":     {"table", "{'n': rows['i'][1:]}", "the function gave 2 rows for 3"},
		"reordered": {"table", "rows.append_column('n', rows['i']).sort_by([('i', 'descending')])", `column "i" came back with 2 (int) in place of 0`},
		"index":     {"table", "{'n': rows.to_pandas().sort_values('i', ascending=False)['i']}", "not in the order of the input"},
		"labels":    {"table", "{'n': rows.to_pandas().assign(n=1).set_index('i')['n'][::-1]}", `column "i" came back with 2 (int) in place of 0`},
		"unaligned": {"table", "{'i': (i := rows.to_pandas()['i']), 'n': i[::-1]}", `"i" and "n" have their rows in different orders`},
		"nothing":   {"batch", "None", "gave None (NoneType), and not a record batch"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newProject(t, "rows: {type: values, columns: {i: int, l: list<int>}, rows: [[0, '[1]'], [1, '[1]'], [2, '[1]']]}\np: {type: python, input: rows, file: f.py, adds: {n: int}, mode: "+c.mode+"}",
				"f.py", "def main(rows): return "+c.body).wantFailure("flow.yaml:3: operator p", c.want)
		})
	}
}

// Which of these shapes a frame takes depends on where its batch began and ended.
func TestFramesThatLostRowsAreAccepted(t *testing.T) {
	t.Parallel()
	p := newProject(t, "p: {type: python, file: f.py, mode: table, returns: {n: int}}", "f.py", `
		import pandas as pd, pyarrow as pa
		def main():
			yield pd.DataFrame([])
			yield pa.Table.from_pylist([])
			yield pa.Table.from_pandas(pd.DataFrame({"n": range(5)}).query("n != 1"))`)
	p.run()
	p.wantRows("p", "n 0 2 3 4")
}

func TestAnIndexMayBeMadeFromAColumn(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		rows: {type: values, columns: {day: date}, rows: [[2024-01-01], [2024-01-02]]}
		p: {type: python, input: rows, file: f.py, mode: table, adds: {n: int}}`, "f.py", `
		import pandas as pd
		def main(table):
			return {"n": pd.Series(1, pd.to_datetime(table.to_pandas()["day"])).rolling("7D").sum()}`)
	p.run()
	p.wantRows("p", "day,n 2024-01-01,1 2024-01-02,2")
}
