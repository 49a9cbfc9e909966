"""A run's tables are its own rows, in order, whatever happens afterwards."""

import os
import shutil
import subprocess
import warnings
from pathlib import Path

import reprise
from checks import equal, has_no_child, holds, raised, write

flow = write("f.yaml", """
params: {top: 3}
operators:
  numbers: {type: range, count: 10}
  odd: {type: filter, input: numbers, where: i % 2 = 1}
  ranked: {type: sort, input: odd, by: i desc}
  result: {type: limit, input: ranked, count: $top}
  none: {type: filter, input: ranked, where: i < 0}
""")
equal({step.outcome for step in reprise.plan(flow).steps}, {"run"})
first = reprise.run(Path(flow))
second = reprise.run(flow, params={"top": 1}, memory="64MB")
equal(first.outputs, ("result", "none"))
equal({step.name: step.outcome for step in second.steps}, {"numbers": "skipped", "odd": "skipped", "ranked": "reused", "result": "ran", "none": "reused"})
equal((first.table("none").num_rows, first.table("none").column_names), (0, ["i"]))
holds(reprise.plan(flow, force="ranked"), "Would run 5 of 5")
equal(reprise.run(flow, until="odd").table()["i"].to_pylist(), [1, 3, 5, 7, 9])
holds(raised(reprise.NotStored, first.table, "numbers"), "view: true")

# A port that is no output is read later, from the same warehouse, and without the workflow's file.
unfetched = reprise.run(flow, params={"top": 2}, fetch=False)
os.rename(flow, "moved.yaml")
os.mkdir("other")
os.chdir("other")
equal(first.table("ranked")["i"].to_pylist(), [9, 7, 5, 3, 1])
equal(unfetched.table()["i"].to_pylist(), [9, 7])
os.chdir("..")
os.rename("moved.yaml", flow)

unsaved = reprise.run(flow, params={"top": 4}, no_cache=True)
holds(unsaved.summary, "Ran 5 of 5")
reprise.run(flow, params={"top": 5}, no_cache=True)
subprocess.run([os.environ["REPRISE_PROGRAM"], "cache", "evict", flow], check=True)
shutil.rmtree(".reprise")
equal([run.table("result.out")["i"].to_pylist() for run in (first, second, unsaved)], [[9, 7, 5], [9], [9, 7, 5, 3]])

# Several workers write a result's batches as they come.
query = "select i from range(200000) t(i) where i % 3 > 0"
many = reprise.sql(query, workers=4, warehouse="kept")
equal(many.table()["i"].to_pylist(), [i for i in range(200000) if i % 3])

# A damaged result never reaches a table.
part = max(Path("kept").glob(f"sql/*/{many.id}/*.arrow"), key=lambda path: path.stat().st_size)
unread = reprise.run(write("q.sql", "-- name: sql\n" + query), warehouse="kept", fetch=False)
with part.open("r+b") as file:
    file.seek(part.stat().st_size // 2)
    file.write(b"damage")
holds(raised(reprise.RunFailed, unread.table), "checksum")
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    equal(reprise.sql(query, warehouse="kept").table()["i"].to_pylist(), [i for i in range(200000) if i % 3])
equal([(w.category, w.filename) for w in caught], [(reprise.WorkflowWarning, __file__)])

script = reprise.sql("-- a comment first\nselect 1 as a; select 2 as b")
equal((script.table().to_pylist(), script.table("result_2").to_pylist()), ([{"b": 2}], [{"a": 1}]))
holds(raised(ValueError, reprise.sql("create table a as select 1; create table b as select 2").table), "a, b")
has_no_child()
