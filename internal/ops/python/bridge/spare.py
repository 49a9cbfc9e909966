"""What a spare process does before it has the code. spare.go describes it."""

from __future__ import annotations

import sys

from .failure import Misfit
from .setup import Setup
from .wire import WARM, Wire, joined


def module_files() -> list[str]:
    """It asks no module for an attribute, which a lazy one would load for."""
    specs = (object.__getattribute__(module, "__dict__").get("__spec__") for module in list(sys.modules.values()) if isinstance(module, type(sys)))
    return [spec.origin for spec in specs if spec and spec.has_location]


def warm_up(wire: Wire, setup: Setup) -> None:
    """Runs the prelude, and then waits for the real setup to take the place of the blank one."""
    for statement in setup.prelude:
        exec(compile(statement, "<reprise>/prelude", "exec", dont_inherit=True), {})
    files = module_files()
    if not setup.attached.keys().isdisjoint(files):
        raise Misfit("a package imports a local module")
    wire.send(WARM, 0, joined(tuple(files)))
    setup.read(bytes(wire.receive()[1]))
    sys.path_importer_cache.clear()  # files may have come meanwhile
