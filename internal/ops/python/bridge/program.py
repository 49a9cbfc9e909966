"""Loads the operator's code, and the local modules that came with it, from memory under their real paths."""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import linecache
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any, NamedTuple

from .imports import Imports
from .setup import Setup

# A local module with the name of one that libraries rely on is loaded with this in front.
ALIAS = "local_"
CODE_MODULE = "code_of_operator"


class Folder:
    """Finds modules in a folder that has attached files, which come before those on disk."""

    def __init__(self, program: Program, path: str, disk: Any) -> None:
        self._program, self._path, self._disk = program, path, disk

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        last = name.rpartition(".")[2]
        place = os.path.join(self._path, self._program.aliases.get(name, last))
        for path in os.path.join(place, "__init__.py"), place + ".py":
            if path in self._program.attached:
                return spec_of(name, path)
        spec: ModuleSpec | None = self._disk.find_spec(name, target) if self._disk else None
        if spec is None and place in self._program.imports.folders:
            spec = ModuleSpec(name, None)
            spec.submodule_search_locations = [place]
        return spec

    def invalidate_caches(self) -> None:
        if self._disk:
            self._disk.invalidate_caches()

    def iter_modules(self, prefix: str = "") -> Any:
        return importlib.import_module("pkgutil").iter_importer_modules(self._disk, prefix)


def spec_of(name: str, path: str) -> ModuleSpec | None:
    return importlib.util.spec_from_file_location(name, path, loader=SourceFileLoader(name, path))


def remember_lines(path: str, text: str) -> None:
    linecache.cache[path] = (len(text), None, [line + "\n" for line in text.split("\n")], path)


class Names(NamedTuple):
    """The names under which the operator's code is loaded. A child process must use the same, for pickle to find its functions."""

    main: str
    # The real name of each local module that has an alias.
    aliases: dict[str, str]


def choose_names(setup: Setup, imports: Imports, preloaded: frozenset[str]) -> Names:
    def taken(name: str) -> bool:
        return name in sys.modules or imports.is_standard(name)

    aliases = {}
    for path in setup.attached:
        for root in setup.roots:
            name = path[len(root) + 1 :].split(os.sep)[0].removesuffix(".py")
            module = any(os.path.join(root, *own) in setup.attached for own in ([name + ".py"], [name, "__init__.py"]))
            if module and name not in preloaded and name not in sys.builtin_module_names and taken(name):
                aliases[ALIAS + name] = name
    if setup.module:
        return Names(ALIAS * (ALIAS + setup.module.partition(".")[0] in aliases) + setup.module, aliases)
    if setup.file in setup.attached:
        name = os.path.basename(setup.file).partition(".")[0]
        return Names(ALIAS * taken(name) + name, aliases)
    return Names(CODE_MODULE, aliases)


class Program:
    """The operator's code. Unless that is part of a package, this is also the finder of its module, and the loader of a `code` block."""

    def __init__(self, setup: Setup, imports: Imports, names: Names) -> None:
        self._setup, self.imports, self.attached = setup, imports, setup.attached
        self._main, self.aliases = names

    def _folder(self, path: str) -> Folder:
        if path not in self.imports.folders:
            raise ImportError(path)
        for hook in sys.path_hooks:
            try:
                if hook != self._folder:
                    return Folder(self, path, hook(path))
            except ImportError:
                continue
        return Folder(self, path, None)

    def _redirect(self, plain: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        """Returns an __import__ by which the user's own code gets the local module where a name is shared."""

        def redirected(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> ModuleType:
            alias, importer = ALIAS + name.partition(".")[0], globals or {}
            own = importer.get("__file__") in self.attached or importer.get("__name__") == CODE_MODULE
            if level == 0 and own and alias in self.aliases and (importer["__name__"] != alias or "__path__" in importer):
                name = ALIAS + name
            return plain(name, globals, locals, fromlist, level)

        return redirected

    def remember_lines(self) -> None:
        for path, content in self.attached.items():
            try:
                remember_lines(path, importlib.util.decode_source(content))
            except (SyntaxError, UnicodeDecodeError):
                continue  # importing it says what is wrong

    def install(self) -> None:
        """Makes the code importable."""
        setup = self._setup
        sys.path[:0] = setup.roots
        sys.path_hooks.insert(0, self._folder)
        for folder in self.imports.folders:
            sys.path_importer_cache.pop(folder, None)
        if self.aliases:
            setattr(builtins, "__import__", self._redirect(builtins.__import__))
        if not setup.module:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != self._main:
            return None
        if self._setup.file in self.attached:
            return spec_of(name, self._setup.file)
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self._setup.file
        remember_lines(self._setup.file, self._setup.code)
        exec(compile(self._setup.code, self._setup.file, "exec", dont_inherit=True), module.__dict__)

    def load(self) -> ModuleType:
        if self._setup.module:
            return importlib.import_module(self._main)
        # An import would wait for itself if the code, while it loads, pickled one of its functions in another thread.
        spec = self.find_spec(self._main)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
