"""Each kind of failure is an exception of its own."""

import os
import pickle

import reprise
from checks import equal, has_no_child, holds, raised, write

bad = write("bad.yaml", """operators:
  a: {type: range, count: 3}
  b: {type: filter, input: a, where: j > 1}
  c: {type: sorted, input: a}
""")
for call in (reprise.run, reprise.plan):
    error = raised(reprise.InvalidWorkflow, call, bad)
    equal([(p.file, p.line, p.operator) for p in error.problems], [(bad, 3, "b"), (bad, 4, "c")])
    holds(error.problems[1].message, "sorted")
    holds(error, "bad.yaml:3", "bad.yaml:4")
equal(pickle.loads(pickle.dumps(error)).problems, error.problems)
(problem,) = raised(reprise.InvalidWorkflow, reprise.sql, "select 1,\n  nope").problems
equal((problem.line, problem.column), (2, 3))

holds(raised(reprise.InvalidWorkflow, reprise.run, "missing.yaml"), "missing.yaml")
holds(raised(reprise.InvalidWorkflow, reprise.sql, ""), "SQL")
holds(raised(reprise.InvalidWorkflow, reprise.sql, "select 1", memory=8), "1MB")
holds(raised(reprise.InvalidWorkflow, reprise.sql, "select 1", workers=0), "at least 1")
holds(raised(TypeError, reprise.run, bad, force=True), "no_cache")

failed = raised(reprise.RunFailed, reprise.sql, "select cast('x' || i as int) from range(3) t(i)")
equal((failed.step, failed.report["state"]), ("result", "failed"))
holds(failed, "'x0'")
holds(failed.summary, "FAILED")

os.environ["REPRISE_PROGRAM"] = write("dies", "#!/bin/sh\nprintf '{\"event'; echo out of memory >&2; exit 3\n")
os.chmod("dies", 0o755)
holds(raised(reprise.Error, reprise.sql, "select 1"), "without an answer", "out of memory")
os.environ["REPRISE_PROGRAM"] = "absent"
holds(raised(reprise.Error, reprise.sql, "select 1"), "REPRISE_PROGRAM")
has_no_child()
