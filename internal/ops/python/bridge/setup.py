"""What the node tells a new process. setup.go writes it."""

from __future__ import annotations

import base64
import datetime
import json
import os
from collections.abc import Callable
from typing import Any


def path_of(encoded: str) -> str:
    return os.fsdecode(base64.b64decode(encoded))


def instant(micros: str) -> datetime.datetime:
    return datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=int(micros))


READERS: dict[str, Callable[[Any], Any]] = {
    "null": lambda _: None,
    "boolean": lambda text: text == "true",
    "int": int,
    "double": float,
    "text": str,
    "date": datetime.date.fromisoformat,
    "timestamp": instant,
    "timestamptz": lambda micros: instant(micros).replace(tzinfo=datetime.timezone.utc),
    "list": lambda items: [value_of(*item) for item in items],
    "mapping": lambda entries: {name: value_of(*value) for name, value in entries},
}


def value_of(kind: str, spelled: Any) -> Any:
    return READERS[kind](spelled)


class Filter:
    """The seccomp filter by which the node traces system calls."""

    def __init__(self, sent: dict[str, Any]) -> None:
        self.seccomp: int = sent["Seccomp"]
        self.program = base64.b64decode(sent["Program"])
        self.flags: list[int] = sent["Flags"]


class Setup:
    """One operator's settings and code."""

    def __init__(self, payload: bytes) -> None:
        self.attached: dict[str, bytes] = {}
        self.read(payload)

    def read(self, payload: bytes) -> None:
        """A spare process reads a second one, with the same paths. What holds `attached` then has the files' contents."""
        self.payload, sent = payload, json.loads(payload)
        self.filter = Filter(sent["Filter"]) if sent["Filter"] else None
        self.folder, self.file = path_of(sent["Folder"]), path_of(sent["File"])
        self.roots = [path_of(root) for root in sent["Roots"]]
        self.attached.update({path_of(path): base64.b64decode(content or "") for path, content in sent["Attached"]})
        self.spare: bool = sent["Spare"]
        self.prelude: list[str] = sent["Prelude"] or []
        self.code: str = sent["Code"]
        self.module: str = sent["Module"]
        self.function: str = sent["Function"]
        self.mode: str = sent["Mode"]
        self.args: dict[str, Any] = value_of(*sent["Args"])
        self.retries: int = sent["Retries"]
        self.batch_rows: int = sent["BatchRows"]
        self.batch_bytes: int = sent["BatchBytes"]
        # Arrow streams without rows. The function gives the declared columns; the output may have more.
        self.input = base64.b64decode(sent["Input"] or "")
        self.declared, self.output = base64.b64decode(sent["Declared"] or ""), base64.b64decode(sent["Output"] or "")
        self.tables = {name: base64.b64decode(empty) for name, empty in sent["Tables"] or ()}
        self.adds: bool = sent["Adds"]
        # Whether the function may give any columns.
        self.auto: bool = sent["Auto"]
        # A pooled function takes rows or batches, in so many threads. It may have to ask before each call.
        self.pooled: bool = sent["Pooled"]
        self.threads: int = sent["Threads"]
        self.asks: bool = sent["Asks"]
        self.sets_aside: bool = sent["SetsAside"]
