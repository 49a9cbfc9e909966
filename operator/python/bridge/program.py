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
from typing import Any

from .imports import Imports
from .setup import Setup

# A local module with the name of one that libraries rely on is loaded with this in front.
ALIAS = "local_"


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


class Program:
    """The operator's code."""

    def __init__(self, setup: Setup, imports: Imports, preloaded: frozenset[str]) -> None:
        self._setup, self.imports, self.attached = setup, imports, setup.attached
        self.aliases: dict[str, str] = {}
        for path in self.attached:
            for root in setup.roots:
                name = path[len(root) + 1 :].split(os.sep)[0].removesuffix(".py")
                module = any(os.path.join(root, *own) in self.attached for own in ([name + ".py"], [name, "__init__.py"]))
                if module and name not in preloaded and name not in sys.builtin_module_names and self._taken(name):
                    self.aliases[ALIAS + name] = name

    def _taken(self, name: str) -> bool:
        return name in sys.modules or self.imports.is_standard(name)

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
            own = importer.get("__file__") in self.attached or importer.get("__name__") == "code_of_operator"
            if level == 0 and own and alias in self.aliases and (importer["__name__"] != alias or "__path__" in importer):
                name = ALIAS + name
            return plain(name, globals, locals, fromlist, level)

        return redirected

    def load(self) -> ModuleType:
        setup = self._setup
        for path, content in self.attached.items():
            try:
                remember_lines(path, importlib.util.decode_source(content))
            except (SyntaxError, UnicodeDecodeError):
                continue  # importing it says what is wrong
        sys.path[:0] = setup.roots
        sys.path_hooks.insert(0, self._folder)
        for folder in self.imports.folders:
            sys.path_importer_cache.pop(folder, None)
        if self.aliases:
            setattr(builtins, "__import__", self._redirect(builtins.__import__))
        if setup.module:
            return importlib.import_module(ALIAS * (ALIAS + setup.module.partition(".")[0] in self.aliases) + setup.module)
        return self._load_file() if setup.file in self.attached else self._load_code()

    def _load_file(self) -> ModuleType:
        name = os.path.basename(self._setup.file).partition(".")[0]
        spec = spec_of(ALIAS * self._taken(name) + name, self._setup.file)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def _load_code(self) -> ModuleType:
        module = sys.modules["code_of_operator"] = ModuleType("code_of_operator")
        module.__file__ = self._setup.file
        remember_lines(self._setup.file, self._setup.code)
        exec(compile(self._setup.code, self._setup.file, "exec", dont_inherit=True), module.__dict__)
        return module
