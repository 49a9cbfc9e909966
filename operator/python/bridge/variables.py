"""Watches the environment variables that any thread reads."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Any

from .files import module_of
from .notes import Notes


def watch(notes: Notes) -> None:
    environ: Any = type(os.environ)
    plain_get, plain_iterate = environ.__getitem__, environ.__iter__
    # The very objects that the latest iteration gave, by which a copy of everything is told from a question about one.
    swept: dict[Any, Any] = {}

    def get(self: Any, key: Any) -> Any:
        if notes.active and isinstance(key, (str, bytes)) and swept.get(key) is not key:
            frame = sys._getframe(1)
            while module_of(frame) in ("os", "collections.abc", "_collections_abc") and frame.f_back:
                frame = frame.f_back
            notes.tell("variable" if notes.local(frame) else "library variable", os.fsdecode(key))
        return plain_get(self, key)

    def iterate(self: Any) -> Iterator[Any]:
        if notes.active:
            notes.tell("environment")
        for key in plain_iterate(self):
            swept[key] = key
            yield key

    environ.__getitem__, environ.__iter__ = get, iterate
