"""An import hook that serves the old names of moved_names.py. It loads nothing until one is asked for."""

import functools
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from types import ModuleType
from typing import Any

from pracrepair.moved_names import MOVED, RENAMED_ARGUMENTS

_PACKAGE = "pracrepair."
_WITH_OLD_NAMES = {name.partition(":")[0] for name in (*MOVED, *RENAMED_ARGUMENTS) if ":" in name}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(_PACKAGE):
            return None
        name = fullname.removeprefix(_PACKAGE)
        if name in MOVED:
            return ModuleSpec(fullname, _MovedModule(fullname, _PACKAGE + MOVED[name]))
        spec = PathFinder.find_spec(fullname, path) if name in _WITH_OLD_NAMES else None
        if spec and spec.origin:
            spec.loader = _ModuleWithOldNames(fullname, spec.origin)
        return spec


class _MovedModule(SourceFileLoader):
    """Its `path` is the new name. Both names give the same module, so that patching either patches the other."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(self.path)


class _ModuleWithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        prefix = self.name.removeprefix(_PACKAGE) + ":"
        vars(module)["__getattr__"] = functools.partial(_moved_from, prefix)
        for old, new in MOVED.items():
            owner, _, member = old.removeprefix(prefix).rpartition(".")
            if old.startswith(prefix) and owner:
                _add_old_member(getattr(module, owner), member, new.rpartition(".")[2])
        for name, renamed in RENAMED_ARGUMENTS.items():
            if name.startswith(prefix):
                owner, _, function = name.removeprefix(prefix).rpartition(".")
                holder = getattr(module, owner) if owner else module
                setattr(holder, function, _with_old_arguments(getattr(holder, function), renamed))


def _moved_from(prefix: str, name: str) -> object:
    if prefix + name not in MOVED:
        raise AttributeError(f"module '{_PACKAGE}{prefix[:-1]}' has no attribute {name!r}")
    return pkgutil.resolve_name(_PACKAGE + MOVED[prefix + name])


def _add_old_member(owner: type, old: str, new: str) -> None:
    method = getattr(owner, new, None)
    setattr(owner, old, method if callable(method) else property(attrgetter(new)))


def _with_old_arguments(function: Callable[..., Any], renamed: Mapping[str, str]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: object, **named: object) -> object:
        for old in renamed.keys() & named.keys():
            named[renamed[old]] = named.pop(old)
        return function(*arguments, **named)

    return call
