"""Where the program is, and what it is started with."""

from __future__ import annotations

import os
import sys

from ._errors import Error


def program_path() -> str:
    """Returns the program that REPRISE_PROGRAM names, or else the one that came in the wheel."""
    bundled = os.path.join(os.path.dirname(__file__), "bin", "reprise.exe" if sys.platform == "win32" else "reprise")
    path = os.path.abspath(os.environ.get("REPRISE_PROGRAM") or bundled)
    if not os.path.isfile(path):
        raise Error(f"there is no program at {path}; install a wheel of reprise, or set REPRISE_PROGRAM to a build")
    return path


def environment() -> dict[str, str]:
    """Returns this process's variables, with its interpreter for Python steps unless the user has chosen one."""
    return {**os.environ, "REPRISE_PYTHON": os.environ.get("REPRISE_PYTHON") or sys.executable}
