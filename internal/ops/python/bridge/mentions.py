"""Reports what local code or `args` spell out for native code or another program, whose use of it cannot be seen.

That is always so for the clock. Where system calls are not traced, it is also so for URLs, and for paths outside the
workflow's folder. All files in that folder stand in for what such code reads, and so do these.
"""

from __future__ import annotations

import ast
import datetime
import os
import re
import warnings
from collections.abc import Iterable, Iterator

from . import clock, network
from .notes import Notes

LONGEST = 1024
# A whole string, or a word in it, as in SQL or a command line.
OUTSIDE = re.compile(r"""(?:^|(?<=[\s'"=<]))(?:~|\.\.|[A-Za-z]:)?[/\\][^'"\n]+""")
URL = re.compile(r"\b(?!file:|sqlite:|duckdb:)(?P<scheme>[a-z][a-z0-9]{1,15})(\+\w+)?://")
# How SQL and NumPy ask for the time, and for the date alone.
PRESENT = re.compile(
    r"""(?<![.\w])(?P<time>current_time(stamp)?\b|localtimestamp\b|(now|get_current_timestamp|unixepoch)\(\))
    |(?<![.\w])(current_date\b|today\(\))
    |\b(date\(\s*\\?'now|datetime64\(\s*['"]today)
    |(?P<instant>\b(time|datetime|julianday|unixepoch|strftime|datetime64)\([^()]*['"]now\\?['"])""",
    re.IGNORECASE | re.VERBOSE,
)
DATE_COMMAND = re.compile(r"(^|[;|&(`]\s*|/bin/)date($|[\s)`;|])")


def in_value(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from in_value(item)


def in_code(source: str | bytes) -> list[str]:
    """Returns the strings in some code, other than docstrings."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # compiling it gives them, with the file's name
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []  # importing it says what is wrong
    unused = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in unused]
    # NumPy takes a bare word, which alone would say too little.
    calls = [node for node in nodes if isinstance(node, ast.Call) and "datetime64" in (getattr(node.func, "attr", ""), getattr(node.func, "id", ""))]
    return strings + [f"datetime64({word.value!r})" for call in calls for word in call.args[:1] if isinstance(word, ast.Constant)]


def report_code(notes: Notes, source: str | bytes) -> None:
    text = source.decode(errors="replace") if isinstance(source, bytes) else source
    if not notes.traced or PRESENT.search(text):  # which spares parsing most code
        report(notes, in_code(source))


def report(notes: Notes, strings: list[str]) -> None:
    questions = [found for text in strings for found in PRESENT.finditer(text)]
    if questions:
        report_present(notes, with_time=any(found["time"] or found["instant"] for found in questions))
    if not notes.traced:
        report_urls(notes, strings)
        report_paths(notes, strings)


def report_present(notes: Notes, with_time: bool) -> None:
    clock.report_date(notes, datetime.timezone.utc)
    if with_time:
        notes.tell("clock")


def report_urls(notes: Notes, strings: Iterable[str]) -> None:
    for text in strings:
        if "://" in text and (found := URL.search(text)):
            notes.tell("url", found["scheme"] + "://")  # the rest may hold a password


def report_paths(notes: Notes, strings: Iterable[str]) -> None:
    found = {path for text in strings for part in (text, *text.split()) for path in OUTSIDE.findall(part)}
    with notes.quiet():
        paths = sorted(os.path.normpath(os.path.expanduser(path)) for path in found if len(path) < LONGEST and path.isprintable())
    if paths:
        notes.tell("mentions", *paths)


def report_command(notes: Notes, given: Iterable[object]) -> None:
    """Takes the arguments of the audit event for a program that is not traced."""
    parts = [part for item in given for part in (item if isinstance(item, (list, tuple)) else [item])]
    words = [os.fsdecode(part) for part in parts if isinstance(part, (str, bytes, os.PathLike))]
    report_urls(notes, words)
    for word in words:
        if client := network.CLIENTS.search(word):
            notes.tell("client", client[1])
        if DATE_COMMAND.search(word):
            report_present(notes, with_time=True)
