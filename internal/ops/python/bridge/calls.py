"""Finds the user's function, asks before it calls that, and calls it again after an exception."""

from __future__ import annotations

import copy
import difflib
import importlib
import pickle
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import suppress
from types import ModuleType
from typing import IO, Any

from .failure import Misfit, summary
from .setup import Setup
from .wire import Wire

FIRST_WAIT, LONGEST_WAIT = 0.25, 30.0
JITTER = 0.5
SPOOLED_BYTES = 8 << 20


class Refused(BaseException):
    """The run's limits allow no further call. The node knows why."""


def find(module: ModuleType, name: str) -> Any:
    if callable(found := getattr(module, name, None)):
        return found
    own = [n for n, value in vars(module).items() if callable(value) and getattr(value, "__module__", None) == module.__name__]
    near = difflib.get_close_matches(name, own, 1)
    hint = f'did you mean "{near[0]}"?' if near else "it has " + (", ".join(own) or "none")
    raise Misfit(f'the code has no function or class "{name}"; {hint}')


def replay(spool: IO[bytes], count: int) -> Iterator[Any]:
    with spool:
        spool.seek(0)
        for _ in range(count):
            yield pickle.load(spool)


def exhaust(items: Iterator[Any]) -> Iterator[Any]:
    """Runs a generator to its end first, so that nothing of a failed attempt gets out."""
    spool, count = importlib.import_module("tempfile").SpooledTemporaryFile(SPOOLED_BYTES), 0
    for item in items:
        pickle.dump(item, spool, pickle.HIGHEST_PROTOCOL)
        count += 1
    return replay(spool, count)


async def shielded(outcome: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    """Returns a value, or an exception that would end the event loop."""
    try:
        return await outcome, None
    except (SystemExit, KeyboardInterrupt) as exiting:
        return None, exiting


def jittered(wait: float) -> float:
    """Spreads out the retries of calls that failed together. It leaves the user's random numbers alone."""
    return wait * float(importlib.import_module("random").SystemRandom().uniform(1 - JITTER, 1 + JITTER))


class Function:
    """The user's function, or an instance of their class, with its `args` and `inputs`."""

    def __init__(self, module: ModuleType, arguments: dict[str, Any], setup: Setup, wire: Wire) -> None:
        self._target: Callable[..., Any] = find(module, setup.function)
        self._args, self._retries = arguments, setup.retries
        self._setup, self._wire = setup, wire
        self._loop: Any = None
        self._starting = threading.Lock()
        if isinstance(self._target, type):
            self._target, self._args = self._target(**arguments), {}
            if not callable(self._target):
                raise Misfit(f'the class "{setup.function}" has no method __call__')

    def _once(self, given: tuple[Any, ...]) -> Any:
        if self._setup.asks:
            self._await_turn(given[0].num_rows if self._setup.mode == "batch" else 1)
        result = self._target(*given, **self._args)
        if type(result) is dict:
            return result
        if isinstance(result, AsyncIterator):
            return self._each(result)
        return self._await(result) if isinstance(result, Coroutine) else result

    def _await_turn(self, rows: int) -> None:
        if not (answer := self._wire.ask_number("call", str(rows))):
            raise Refused
        if answer > 1:
            time.sleep((answer - 1) / 1e6)

    def _await(self, outcome: Awaitable[Any]) -> Any:
        """All calls share one event loop, so that they can share a client. With several threads, that has one of its own."""
        asyncio = importlib.import_module("asyncio")
        with self._starting:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                if self._setup.threads > 1:
                    threading.Thread(target=self._loop.run_forever, daemon=True).start()
        if self._setup.threads <= 1:
            return self._loop.run_until_complete(outcome)
        value, exiting = asyncio.run_coroutine_threadsafe(shielded(outcome), self._loop).result()
        if exiting:
            raise exiting
        return value

    def _each(self, items: AsyncIterator[Any]) -> Iterator[Any]:
        with suppress(StopAsyncIteration):
            while True:
                yield self._await(items.__anext__())

    def __call__(self, *given: Any) -> Any:
        if not self._retries and not self._setup.sets_aside:
            return self._once(given)
        wait, retry = FIRST_WAIT, 0
        while True:
            try:
                # An attempt may change its row before it fails.
                result = self._once(tuple(copy.deepcopy(row) if isinstance(row, dict) else row for row in given))
                return exhaust(result) if isinstance(result, Iterator) else result
            except Exception as error:
                if (retry := retry + 1) > self._retries:
                    raise
                pause = jittered(wait)
                sys.stderr.write(f"{summary(error)}; retry {retry} of {self._retries} in {pause:.2f} s\n")
            time.sleep(pause)
            wait = min(2 * wait, LONGEST_WAIT)
