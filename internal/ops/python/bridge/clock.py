"""Reports when the code asks for the time or the date.

That takes no system call and raises no audit event, so the functions themselves are replaced. Libraries read the clock
all the time, for logs and timeouts, so only a question that the user's own code asks counts.
"""

from __future__ import annotations

import datetime
import functools
import gc
import os
import re
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from .files import module_of
from .notes import BRIDGE, Notes, is_site

# In every zone, a day begins at a multiple of this many seconds.
QUARTER_HOUR = 900
# The code asks by way of a library if it calls a function with such a name, or passes it such a word.
PRESENT = re.compile(r"(.*_)?(now|utcnow|today|yesterday|tomorrow|localdate|localtime)|.* ago")
LONGEST_WORD = 40
TIME_OF_DAY = re.compile(r"%[-_0^#EO]*[cfHIklMpPrRsSTX+]")
# Taken before watch replaces it.
seconds = time.time


def day_end(instant: float, zone: datetime.tzinfo | None) -> int:
    """Returns when the date of an instant ends in a zone. It counts up, since a day may have 23 or 25 hours."""
    end = int(instant) // QUARTER_HOUR * QUARTER_HOUR
    today = datetime.datetime.fromtimestamp(end, zone).date()
    while datetime.datetime.fromtimestamp(end, zone).date() == today:
        end += QUARTER_HOUR
    return end


def report_date(notes: Notes, zone: datetime.tzinfo | None = None) -> None:
    """An answer in another zone may be converted to the local one, so it holds until either date ends."""
    with notes.quiet():
        now = seconds()
        notes.tell("date", str(min(day_end(now, zone), day_end(now, None))))


def names_present(frame: FrameType) -> bool:
    """Whether a call is like arrow.utcnow() or pandas.to_datetime("today")."""
    code, values = frame.f_code, frame.f_locals
    words = [code.co_name, *(values.get(name) for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])]
    return any(type(word) is str and len(word) < LONGEST_WORD and PRESENT.fullmatch(word) for word in words)


class Clock:
    """Decides whose question a reading of the clock is. A row function may ask for every row, so each is reported once."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._local: dict[str, bool] = {}
        self._zones: set[str] = set()
        self._timed = False

    def _is_local(self, frame: FrameType) -> bool:
        name = frame.f_code.co_filename
        if name not in self._local:
            self._local[name] = self._notes.local(frame) and not any(map(is_site, name.split(os.sep)))
        return self._local[name]

    def _library_call(self, frame: FrameType) -> FrameType | None:
        """Returns the call by which the user's code came to a library's frame, unless that was an import."""
        while frame.f_back and not frame.f_code.co_filename.startswith(BRIDGE) and not module_of(frame).startswith("importlib"):
            if self._is_local(frame.f_back):
                return frame
            frame = frame.f_back
        return None

    def ask_seconds(self, frame: FrameType | None) -> None:
        """Takes a reading that is as likely to time something as to tell the date."""
        if not self._timed and frame and self._is_local(frame) and self._notes.active:
            self._timed = True
            self._notes.tell("clock")

    def ask_calendar(self, frame: FrameType | None, zone: datetime.tzinfo | None, with_time: bool) -> None:
        """Takes a reading that gives the date, and perhaps the time of day."""
        if not frame or repr(zone) in self._zones and (self._timed or not with_time) or not self._notes.active:
            return
        if not self._is_local(frame):
            call = self._library_call(frame)
            # A date alone is of no use for a log or a timeout.
            if not call or with_time and not names_present(call):
                return
        report_date(self._notes, zone)
        self._zones.add(repr(zone))
        if with_time:
            self._timed = True
            self._notes.tell("clock")


class Reading:
    """Stands in for a function of the module time. Like a built-in one, it does not become a method in a class."""

    def __init__(self, name: str, report: Callable[..., object]) -> None:
        self._plain, self._report = getattr(time, name), report
        functools.update_wrapper(self, self._plain)

    def __call__(self, *args: Any) -> Any:
        self._report(sys._getframe().f_back, *args)
        return self._plain(*args)

    def __reduce__(self) -> str:
        return str(self._plain.__name__)


def watch_time(clock: Clock) -> None:
    def count(frame: FrameType | None, which: object = None) -> None:
        if which is None or which == getattr(time, "CLOCK_REALTIME", None):
            clock.ask_seconds(frame)

    def convert(zone: datetime.tzinfo | None, frame: FrameType | None, instant: object = None) -> None:
        if instant is None:
            clock.ask_calendar(frame, zone, True)

    def spell(frame: FrameType | None, pattern: object = "", *instant: object) -> None:
        if not instant:
            clock.ask_calendar(frame, None, bool(TIME_OF_DAY.search(str(pattern))))

    reports: dict[str, Callable[..., object]] = dict.fromkeys(("time", "time_ns", "clock_gettime", "clock_gettime_ns"), count)
    reports.update(dict.fromkeys(("localtime", "ctime", "asctime"), functools.partial(convert, None)))
    reports.update(gmtime=functools.partial(convert, datetime.timezone.utc), strftime=spell)
    for name, report in reports.items():
        if hasattr(time, name):
            setattr(time, name, Reading(name, report))


def watch_datetime(clock: Clock) -> None:
    """Changes the classes in place. A subclass would miss native callers, such as pandas.Timestamp.now, and break `type(x) is date`."""

    def replace(owner: type, name: str, own_zone: datetime.tzinfo | None) -> None:
        plain = vars(owner)[name]

        def method(kind: type, *args: Any, **options: Any) -> Any:
            zone = args[0] if args else options.get("tz", own_zone)
            if zone is None or isinstance(zone, datetime.tzinfo):
                clock.ask_calendar(sys._getframe().f_back, zone, issubclass(kind, datetime.datetime))
            return plain.__get__(None, kind)(*args, **options)

        method.__name__, method.__doc__ = name, plain.__doc__
        # setattr refuses a native class, so this takes the dict behind the read-only view.
        gc.get_referents(vars(owner))[0][name] = classmethod(method)

    replace(datetime.date, "today", None)
    replace(datetime.datetime, "now", None)
    replace(datetime.datetime, "utcnow", datetime.timezone.utc)
    getattr(sys, "_clear_internal_caches" if sys.version_info >= (3, 13) else "_clear_type_cache")()


def watch(notes: Notes) -> None:
    clock = Clock(notes)
    watch_time(clock)
    watch_datetime(clock)
