"""Run Reprise workflows and SQL from Python, and get the results as Arrow.

    run = reprise.run("sales.yaml", params={"since": "2026-10-01"})
    run.table("result")
    reprise.sql("select * from 'data/*.csv'").pandas()

Each call starts the program, which does all of the work, and waits for it to end.
"""

from ._api import plan, run, sql
from ._errors import Cancelled, Error, InvalidWorkflow, NotStored, Problem, RunFailed, Unavailable, WorkflowWarning
from ._outcome import Plan, Run, Step
from ._params import Param
from ._version import __version__

__all__ = [
    "Cancelled",
    "Error",
    "InvalidWorkflow",
    "NotStored",
    "Param",
    "Plan",
    "Problem",
    "Run",
    "RunFailed",
    "Step",
    "Unavailable",
    "WorkflowWarning",
    "__version__",
    "plan",
    "run",
    "sql",
]
