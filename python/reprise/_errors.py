"""The exceptions, one for each kind of error that the program reports."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple


class Problem(NamedTuple):
    """One mistake in a workflow. A line or a column of 0, or an empty operator, is one that does not apply."""

    file: str
    line: int
    column: int
    operator: str
    message: str


class Error(Exception):
    """The base of this package's exceptions. It is raised itself if the program is missing or dies."""


class InvalidWorkflow(Error):
    """The workflow, a parameter, an option or a name is wrong."""

    problems: tuple[Problem, ...] = ()
    """All that is wrong in the workflow. It is empty if the mistake is elsewhere, as in an option."""


class RunFailed(Error):
    """A run could not go on, or its result could not be read. What had finished stays saved."""

    step: str | None = None
    """The step that failed, if the fault is one step's."""
    summary: str = ""
    """What became of each step, as `reprise run` prints it."""
    report: Mapping[str, Any] | None = None
    """The JSON report, if the run was planned."""


class Cancelled(RunFailed):
    """The run was cancelled from elsewhere. An interrupt of the caller raises KeyboardInterrupt instead."""


class NotStored(Error):
    """The run did not store the rows that were asked for. The message says how to get them."""


class Unavailable(Error):
    """The cluster cannot be reached, has another secret, or has no room in its queue."""


class WorkflowWarning(UserWarning):
    """A warning of the program, such as that a reader has skipped lines."""


def error_of(end: Mapping[str, Any]) -> Error:
    """Returns the exception for a last event that has an error."""
    error = end["error"]
    message = error["message"]
    if error["kind"] == "invalid":
        invalid = InvalidWorkflow(message)
        invalid.problems = tuple(
            Problem(p["file"], p["line"], p.get("column", 0), p["operator"], p["message"]) for p in error.get("problems", ())
        )
        return invalid
    if error["kind"] == "not_stored":
        return NotStored(message)
    if error["kind"] == "unavailable":
        return Unavailable(message)
    failed = Cancelled(message) if end.get("cancelled") else RunFailed(message)
    failed.step = error.get("step")
    failed.summary = end.get("summary", "")
    failed.report = end.get("report")
    return failed
