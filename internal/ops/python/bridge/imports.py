"""Watches where each import is looked for and found, and keeps local modules away from bytecode files."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ExtensionFileLoader, FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from . import mentions, native, network
from .notes import Notes, is_site, under


class Imports:
    """The first finder of every import. It asks the others, and reports what their answer rests on."""

    def __init__(self, notes: Notes, attached: dict[str, bytes], roots: list[str]) -> None:
        self._notes, self._attached, self.roots = notes, attached, roots
        self.folders = notes.given - attached.keys()
        # What to do with some modules once they are loaded.
        self.afterwards: dict[str, Callable[[ModuleType], None]] = {}

    def watch(self) -> None:
        notes, attached = self._notes, self._attached
        plain, plain_find = SourceFileLoader.get_code, FileFinder.find_spec

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = loader.get_filename(name)
            if path not in attached and notes.installed(path):
                return plain(loader, name)
            # A bytecode file passes for current after an edit that keeps the size within one second.
            source = attached[path] if path in attached else loader.get_data(path)
            if not any(under(path, site) for site in notes.sites):
                mentions.report_code(notes, source)
            return loader.source_to_code(source, path)

        def find_spec(finder: FileFinder, *args: Any, **options: Any) -> ModuleSpec | None:
            if notes.installed(finder.path):
                return plain_find(finder, *args, **options)
            # An import lists each folder that it looks in, but depends only on the names that could be its module's.
            with notes.untraced():
                return plain_find(finder, *args, **options)

        setattr(SourceFileLoader, "get_code", get_code)
        setattr(FileFinder, "find_spec", find_spec)
        for name, module in list(sys.modules.items()):
            if "." not in name and (spec := getattr(module, "__spec__", None)) and spec.has_location:
                self._found(name, spec)
        self._searched("sitecustomize", sys.path, None)
        sys.meta_path.insert(0, self)

    def after(self, name: str, change: Callable[[ModuleType], None]) -> None:
        """Changes a module once it is loaded, which it may be already."""
        self.afterwards[name] = change
        if name in sys.modules:
            change(sys.modules[name])

    def is_standard(self, name: str) -> bool:
        with self._notes.quiet():
            return name in sys.builtin_module_names or PathFinder.find_spec(name, self._notes.standard) is not None

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> ModuleSpec | None:
        folders = list(sys.path if path is None else path)
        if path is None and any(root in folders for root in self.roots) and self.is_standard(name):
            # Libraries get the standard module even if a local file has its name.
            folders = [folder for folder in folders if folder not in self.roots]
        with self._notes.quiet():
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
                if hasattr(finder, "find_spec") and (spec := self._ask(finder, name, path, folders, target)):
                    return spec
        return None

    def _ask(self, finder: Any, name: str, path: Sequence[str] | None, folders: list[str], target: ModuleType | None) -> ModuleSpec | None:
        spec: ModuleSpec | None = finder.find_spec(name, folders if finder is PathFinder else path, target)
        if finder is PathFinder:
            self._searched(name, folders, spec)
        if spec and spec.has_location:
            self._found(name, spec)
        if spec and not self._notes.traced and isinstance(spec.loader, ExtensionFileLoader) and not native.is_known(name, self.is_standard):
            self._notes.tell("unseen")
        if spec and not self._notes.traced and name in network.DRIVERS:
            self._notes.tell("client", name)
        if spec and name in self.afterwards and hasattr(spec.loader, "exec_module"):
            follow(spec.loader, name, self.afterwards[name])
        return spec

    def _searched(self, name: str, folders: list[str], spec: ModuleSpec | None) -> None:
        """Reports the folders up to the one that has the module, since any of them could shadow it later."""
        notes, origin = self._notes, spec.origin if spec and spec.origin else ""
        parent, _, last = name.rpartition(".")
        places = []
        for folder in map(os.path.abspath, folders):
            place = os.path.join(folder, last)
            found = origin.startswith((place + os.sep, place + "."))
            if is_site(folder):  # the user's own folder of packages is on the path only once it exists
                places += [os.path.join(other, last) for other in notes.sites if other not in sys.path]
            exempt = notes.installed(folder) and not is_site(folder) and not is_namespace(parent)
            if not exempt and place not in self.folders and not (found and origin in self._attached):
                places.append(place)
            if found:
                break
        if places:
            notes.tell("module", *map(notes.spell, places))

    def _found(self, name: str, spec: ModuleSpec) -> None:
        notes, origin, parent = self._notes, str(spec.origin), name.rpartition(".")[0]
        if origin in self._attached or (parent and not is_namespace(parent) and notes.installed(origin)):
            return
        place = os.path.dirname(origin) if spec.submodule_search_locations is not None else origin
        parts = place.split(os.sep)
        folder, below = os.sep.join(parts[: -name.count(".") - 1]), "/".join(parts[-name.count(".") - 1 :])
        if (not parent or is_namespace(parent)) and folder not in notes.standard:
            owned = notes.tell("owners", folder, below)
            if not owned and any(under(place, site) for site in notes.sites):
                notes.unowned.append(place)
        notes.use("read", origin)


def follow(loader: Any, name: str, then: Callable[[ModuleType], None]) -> None:
    plain = loader.exec_module

    def exec_module(module: ModuleType) -> None:
        plain(module)
        if module.__name__ == name:
            then(module)

    loader.exec_module = exec_module


def is_namespace(name: str) -> bool:
    return name in sys.modules and getattr(sys.modules[name], "__file__", None) is None
