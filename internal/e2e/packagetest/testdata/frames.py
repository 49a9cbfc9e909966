"""A result becomes a frame of pandas or Polars, which the caller may change."""

import reprise
from checks import equal

run = reprise.sql("select i, 'row ' || i as label from range(3) t(i)")
want = {"i": [0, 1, 2], "label": ["row 0", "row 1", "row 2"]}
frame = run.pandas()
equal(frame.to_dict("list"), want)
frame.loc[0, "i"] = 7
other = run.polars("result")
equal(other.to_dict(as_series=False), want)
other[0, "i"] = 7
equal(run.table().to_pydict(), want)
