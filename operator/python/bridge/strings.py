"""Reports the strings in `args` and in local code, since a native library may open the files that they name unseen."""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator

from .notes import Notes, is_system

LONGEST = 1024
QUOTED = re.compile(r"""'([^'\n]+)'|"([^"\n]+)\"""")  # as a file is named in SQL
LOCATORS = {"__file__", "getcwd", "cwd", "abspath", "realpath", "resolve", "absolute"}


def written_by(node: ast.AST) -> ast.expr | None:
    """Returns the path of a call such as open(path, "a")."""
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "open" and node.args):
        return None
    modes = node.args[1:2] + [k.value for k in node.keywords if k.arg == "mode"]
    writes = any(isinstance(m, ast.Constant) and m.value in ("a", "w", "ab", "wb", "at", "wt") for m in modes)
    return node.args[0] if writes else None


def in_code(nodes: list[ast.AST]) -> Iterator[str]:
    """Yields a module's strings, other than docstrings and those that only ever name a file to write."""
    idle = {path for node in nodes if (path := written_by(node))}
    loads = Counter(n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))
    writes = Counter(n.id for n in idle if isinstance(n, ast.Name))
    for node in nodes:
        if isinstance(node, ast.Expr):
            idle.add(node.value)
        elif isinstance(node, ast.Assign) and all(isinstance(t, ast.Name) and writes[t.id] == loads[t.id] > 0 for t in node.targets):
            idle.add(node.value)
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in idle:
            yield node.value


def in_value(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from in_value(item)


def report(notes: Notes, strings: Iterator[str]) -> None:
    found = set(strings)
    found.update(single or double for text in list(found) for single, double in QUOTED.findall(text))
    with notes.quiet():
        found = {os.path.expanduser(text) for text in found if 0 < len(text) < LONGEST and text.isprintable()}
    notes.tell("strings", *sorted(text for text in found if not is_system(text)))


def report_code(notes: Notes, source: str | bytes) -> None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # compiling it gives them, with the file's name
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return  # importing it says what is wrong
    if any(getattr(node, "id", None) in LOCATORS or getattr(node, "attr", None) in LOCATORS for node in nodes):
        notes.locates_itself = True
    report(notes, in_code(nodes))
