"""Words for what went wrong."""

from __future__ import annotations

import difflib
import reprlib
import traceback
from collections.abc import Iterable
from typing import Any

from .notes import BRIDGE

SHOWN_COLUMNS = 20


class Misfit(Exception):
    """What the function gave does not fit the workflow. Its message is the whole story, and no retry would help."""


class Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = self.maxlong = 120


def shown(value: object) -> str:
    return f"{Brief().repr(value)} ({type(value).__name__})"


def about_rows(rows: Any) -> str:
    """Shows what a call that failed was given."""
    brief = Brief()
    first = ", ".join(f"{name!r}: {brief.repr(value)}" for name, value in list(rows.slice(0, 1).to_pylist()[0].items())[:SHOWN_COLUMNS])
    first = "{" + first + (", ...}" if rows.num_columns > SHOWN_COLUMNS else "}")
    return f"The row was {first}" if rows.num_rows == 1 else f"The batch had {rows.num_rows} rows, and began with {first}"


def check_names(got: Iterable[object], wanted: Iterable[str], allowed: Iterable[str], what: str = "column") -> None:
    """Raises unless some names are all of those wanted, with no others but those allowed."""
    got, wanted = list(got), list(wanted)
    have, known = set(got), {*wanted, *allowed}
    missing = [name for name in wanted if name not in have]
    for name in got:
        if name not in known:
            near = difflib.get_close_matches(str(name), missing, 1)
            hint = f'did you mean "{near[0]}"?' if near else "the declared ones are " + ", ".join(wanted)
            raise Misfit(f'the function gave the {what} "{name}", which is not declared; {hint}')
    if missing:
        raise Misfit(f'the function gave no {what} "{missing[0]}"; give None for a null')
    if len(have) < len(got):
        raise Misfit(f'the function gave the {what} "{next(n for n in got if got.count(n) > 1)}" twice')


def summary(error: BaseException) -> str:
    return traceback.format_exception_only(type(error), error)[-1].strip().partition("\n")[0]


def strip(report: traceback.TracebackException) -> None:
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith((BRIDGE, "<frozen importlib"))]
    for other in (report.__cause__, report.__context__, *(getattr(report, "exceptions", None) or ())):
        if other:
            strip(other)


def describe(error: BaseException) -> str:
    """Returns an exception with the user's own traceback."""
    if isinstance(error, Misfit):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    strip(report)
    what = f"called exit({error.code!r})" if isinstance(error, SystemExit) else f"raised {type(error).__name__}"
    return f"the Python code {what}\n" + "".join(report.format()).rstrip()
