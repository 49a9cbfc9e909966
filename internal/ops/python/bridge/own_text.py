"""Reports when the code's own text is read, since its comments and layout then matter."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Container
from types import FrameType
from typing import Any

from .files import module_of
from .notes import Notes

# Modules that fetch lines for their caller.
RELAYS = ("linecache", "inspect", "traceback")
WARNINGS = ("warnings", "_py_warnings")


def is_wanted(notes: Notes, frame: FrameType) -> bool:
    """Whether lines are fetched to be used. A library's list of frames, a warning and a printed traceback are only shown."""
    lists_frames, asked = False, ""
    while module_of(frame) in RELAYS and frame.f_back:
        asked = frame.f_code.co_name
        lists_frames = lists_frames or module_of(frame) == "traceback" or asked == "getframeinfo"
        frame = frame.f_back
    if lists_frames:
        return notes.local(frame) and not asked.startswith("print")
    return module_of(frame) not in WARNINGS


def watch(notes: Notes, own: Container[str]) -> None:
    plain = linecache.getlines

    def getlines(filename: str, *args: Any, **options: Any) -> list[str]:
        if filename in own and notes.active and is_wanted(notes, sys._getframe(1)):
            notes.tell("own text")
        return plain(filename, *args, **options)

    setattr(linecache, "getlines", getlines)
