"""Values arrive whole, and with their types."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy
import reprise
from checks import equal, holds, raised, write

texts = ["-x", "--set=a=b", "it's \"so\"", "a\nb\r\n", "$(touch x) `y` $top \\", "", " 1 ", "12", "true", "2026-01-01", "[a, b]", "null", "é😀\u2028\x7f\0"]
moment = datetime(2026, 1, 2, 3, 4, 5, 6)
zoned = moment.replace(tzinfo=timezone(timedelta(hours=2)))
values = [*texts, "x" * 300_000, True, False, -7, Decimal("1.50"), 0.25, 1e300, date(2026, 1, 2), moment, zoned, numpy.int64(3), numpy.float64(0.5)]

# In a query, a parameter without a default has the type of its value.
params = {f"p{i}": value for i, value in enumerate(values)}
row = reprise.sql("select " + ", ".join(f"${name} as {name}" for name in params), params=params).table().to_pylist()[0]
equal(row, params)
equal([type(row[name]) for name, value in params.items() if isinstance(value, bool)], [bool, bool])
picked = reprise.sql(
    "select i from range(20) t(i) where i in $numbers and i::text in $texts and date '2026-01-01' + i::int >= $since",
    params={"numbers": (1, 2, 12, 13), "texts": ["1", "2", "12"], "since": "2026-01-03"},
)
equal(picked.table()["i"].to_pylist(), [2, 12])

# A default gives the type.
flow = write("-f.yaml", """
params: {word: a, words: [a], day: 2000-01-01, flag: false, file: none.csv}
operators:
  read: {type: read_csv, path: $file}
  result: {type: derive, input: read, columns: {word: $word, words: $words, day: $day, flag: $flag}}
""")
given = {"word": texts[1], "words": texts, "day": "2026-10-01", "flag": True, "file": Path(write("-a b=c.csv", "n\n1\n"))}
want = {"n": 1, "word": texts[1], "words": texts, "day": date(2026, 10, 1), "flag": True}
equal(reprise.run(flow, params=given, warehouse="-w").table().to_pylist(), [want])

for refused in (None, [None], [[1]], {"a": 1}, {1}, b"a", timedelta(1)):
    holds(raised(TypeError, reprise.run, flow, params={"word": refused}), "parameter word")
holds(raised(ValueError, reprise.run, flow, params={"word": float("nan")}), "parameter word")
holds(raised(reprise.InvalidWorkflow, reprise.plan, flow, params={**given, "day": 3}), "day")
holds(raised(reprise.InvalidWorkflow, reprise.plan, flow, params={**given, "word=a": "b"}), 'unknown parameter "word=a"')
