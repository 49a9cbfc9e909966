"""What a run or a plan gives back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from ._display import Display, preformatted
from ._driver import Driver

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Step(NamedTuple):
    """A line of the summary."""

    name: str
    outcome: str
    """In a run `ran`, `reused` or `skipped`, and in a plan `run`, `reuse` or `skip`."""
    reason: str
    seconds: float


class _Outcome:
    def __init__(self, end: Mapping[str, Any]) -> None:
        self.report: Mapping[str, Any] = end["report"]
        """The JSON report, as `--json` prints it."""
        self.summary: str = end["summary"]
        """Each step with its reason, and the totals, as the command prints them."""
        self.steps: tuple[Step, ...] = tuple(Step(s["name"], s["outcome"], s["reason"], s["seconds"]) for s in end.get("steps", ()))
        self.warnings: tuple[str, ...] = tuple(end.get("warnings", ()))


class Plan(_Outcome):
    """What a run would do, and why."""

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str:
        return preformatted(self.summary)


class Run(_Outcome):
    """A run that has completed. It holds its outputs, so they stay as they are whatever runs or is evicted later."""

    def __init__(self, end: Mapping[str, Any], tables: Mapping[str, pyarrow.Table], driver: Driver, file: str) -> None:
        super().__init__(end)
        self.id: str = self.report["run"]
        self.outputs: tuple[str, ...] = tuple(
            port["name"].removesuffix(".out") for step in self.report["steps"] or () for port in step["outputs"] if port["required"]
        )
        """The names of the required outputs."""
        self._heads = "".join(result["head"] + "\n" for result in end.get("results", ()))
        self._tables = dict(tables)
        self._driver = driver
        self._file = file

    def table(self, name: str | None = None) -> pyarrow.Table:
        """Returns the rows of NAME or NAME.PORT in this run: by default those of the only output, or else of `result`.

        A port that is no output is read from the warehouse, and raises NotStored if this run did not store it.
        """
        name = self._default_output() if name is None else name.removesuffix(".out")
        if name not in self._tables:
            request = {"action": "read", "file": self._file, "workflow": self.report["workflow"], "run": self.id, "port": name}
            _, tables = self._driver.ask(request, Display())
            self._tables.update(tables)
        return self._tables[name]

    def pandas(self, name: str | None = None) -> pandas.DataFrame:
        """Returns `table(name)` as a pandas frame."""
        return cast("pandas.DataFrame", self.table(name).to_pandas())

    def polars(self, name: str | None = None) -> polars.DataFrame:
        """Returns `table(name)` as a Polars frame."""
        import polars

        return polars.DataFrame(self.table(name))

    def _default_output(self) -> str:
        if len(self.outputs) == 1:
            return self.outputs[0]
        if "result" in self.outputs:
            return "result"
        if not self.outputs:
            raise ValueError("the run has no output with rows")
        raise ValueError(f"the run has several outputs; name one of {', '.join(self.outputs)}")

    def __repr__(self) -> str:
        return self._heads + self.summary.rstrip()

    def _repr_html_(self) -> str:
        # The summary is folded, since the cell that made the run has shown it already.
        return f"{preformatted(self._heads)}<details><summary>Steps</summary>{preformatted(self.summary)}</details>"
