"""Watches the environment variables that any thread reads."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from . import mentions
from .files import module_of
from .notes import Notes

# These go through the whole environment to use a few variables. Each gives the patterns of those, from its own locals.
PICKERS: dict[tuple[str, str], Callable[[dict[str, Any]], list[str]]] = {
    ("urllib.request", "getproxies_environment"): lambda _: ["*_proxy", "REQUEST_METHOD"],
    ("tqdm.utils", "envwrap"): lambda _: ["TQDM_*"],
    ("dotenv.main", "resolve_variables"): lambda own: re.findall(r"\$\{([^}:]*)", own["value"]) if "value" in own else [""],
    ("joblib.externals.loky.backend.fork_exec", "fork_exec"): lambda _: [],  # for a child, which is watched itself
}


def asker() -> FrameType:
    """Returns the frame of the function that is using the environment."""
    frame = sys._getframe(2)
    while frame.f_back and (module_of(frame) in ("os", "collections.abc", "_collections_abc") or frame.f_code.co_name in ("<genexpr>", "<dictcomp>") and picker(frame.f_back)):
        frame = frame.f_back
    return frame


def picker(frame: FrameType) -> Callable[[dict[str, Any]], list[str]] | None:
    return PICKERS.get((module_of(frame), frame.f_code.co_name))


def watch(notes: Notes) -> None:
    environ: Any = type(os.environ)
    plain_get, plain_iterate = environ.__getitem__, environ.__iter__
    # The very objects that the latest iteration gave, by which a copy of everything is told from a question about one.
    swept: dict[Any, Any] = {}

    def get(self: Any, key: Any) -> Any:
        if notes.active and isinstance(key, (str, bytes)) and swept.get(key) is not key and not picker(frame := asker()):
            notes.tell("variable" if notes.local(frame) else "library variable", os.fsdecode(key))
            if not notes.traced and notes.local(frame):
                mentions.report_urls(notes, [os.fsdecode(plain_get(self, key))])
        return plain_get(self, key)

    def iterate(self: Any) -> Iterator[Any]:
        pick = picker(frame := asker())
        if notes.active:
            for pattern in pick(frame.f_locals) if pick else [""]:
                notes.tell("environment", pattern)
        for key in plain_iterate(self):
            if not pick:
                swept[key] = key
            yield key

    environ.__getitem__, environ.__iter__ = get, iterate
