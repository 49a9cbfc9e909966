"""The three calls. Each turns its arguments into one request."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Union

from ._display import Display, choose_display
from ._driver import Driver
from ._outcome import Plan, Run
from ._params import Param, spell_params, text_params

Path = Union[str, os.PathLike[str]]
Names = Union[str, Iterable[str]]


def run(
    path: Path,
    *,
    params: Mapping[str, Param] | None = None,
    until: Names = (),
    force: Names = (),
    retry: Names = (),
    no_cache: bool = False,
    verify: bool = False,
    verify_calls: bool = False,
    max_calls: int | None = None,
    workers: int | None = None,
    memory: str | int | None = None,
    warehouse: Path | None = None,
    catalog: Path | None = None,
    cluster: str | None = None,
    secret_file: Path | None = None,
    progress: bool = True,
    fetch: bool = True,
) -> Run:
    """Runs a workflow in YAML or JSON, or a SQL script, and reuses what earlier runs saved.

    The options are the flags of `reprise run`, with `params` for `--set`. `progress=False` shows no progress and no
    summary. `fetch=False` leaves the outputs in the warehouse until `Run.table` asks for one.

    It raises InvalidWorkflow, RunFailed or Unavailable. An interrupt cancels the run, and is raised once that has stopped.
    """
    file = os.fspath(path)
    request = _request("run", params, until, force, no_cache, workers, memory)
    request.update(file=file, retry=_names(retry), verify=verify, verify_calls=verify_calls, max_calls=max_calls, no_results=not fetch)
    driver = _driver(warehouse, catalog, cluster, secret_file)
    end, tables = driver.ask(request, choose_display(progress))
    return Run(end, tables, driver, file)


def sql(
    query: str,
    *,
    params: Mapping[str, Param] | None = None,
    until: Names = (),
    force: Names = (),
    no_cache: bool = False,
    workers: int | None = None,
    memory: str | int | None = None,
    warehouse: Path | None = None,
    catalog: Path | None = None,
    cluster: str | None = None,
    secret_file: Path | None = None,
    progress: bool = True,
) -> Run:
    """Runs a query or a script in the current folder, as `run` does a file. `table()` gives the rows of its last query.

    `$name` in the SQL stands for a value in `params`.
    """
    request = _request("run", params, until, force, no_cache, workers, memory)
    request.update(sql=query)
    driver = _driver(warehouse, catalog, cluster, secret_file)
    end, tables = driver.ask(request, choose_display(progress))
    return Run(end, tables, driver, "")


def plan(
    path: Path,
    *,
    params: Mapping[str, Param] | None = None,
    until: Names = (),
    force: Names = (),
    retry: Names = (),
    no_cache: bool = False,
    explain: bool = False,
    workers: int | None = None,
    memory: str | int | None = None,
    warehouse: Path | None = None,
    catalog: Path | None = None,
    cluster: str | None = None,
    secret_file: Path | None = None,
) -> Plan:
    """Tells what `run` would do, and why. It runs nothing. With `explain`, the summary ends with the rewritten plan."""
    request = _request("plan", params, until, force, no_cache, workers, memory)
    request.update(file=os.fspath(path), retry=_names(retry), explain=explain)
    end, _ = _driver(warehouse, catalog, cluster, secret_file).ask(request, Display())
    return Plan(end)


def _request(
    action: str, params: Mapping[str, Param] | None, until: Names, force: Names, no_cache: bool, workers: int | None, memory: str | int | None
) -> dict[str, object]:
    return {
        "action": action,
        "set": spell_params(params or {}),
        "texts": text_params(params or {}),
        "until": _names(until),
        "force": _names(force),
        "no_cache": no_cache,
        "workers": workers,
        "memory": None if memory is None else str(memory),
    }


def _driver(warehouse: Path | None, catalog: Path | None, cluster: str | None, secret_file: Path | None) -> Driver:
    return Driver({"warehouse": warehouse, "catalog": catalog, "cluster": cluster, "secret-file": secret_file})


def _names(names: Names) -> list[str]:
    if isinstance(names, bool):
        raise TypeError("until, force and retry take the names of operators; to reuse nothing, give no_cache=True")
    return [names] if isinstance(names, str) else list(names)
