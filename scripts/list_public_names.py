"""Print every public name of the installed release, with its arguments, for tests/released_names.txt.

A line is `module:name`, and then a callable's parameters. `=` marks those with a default.
"""

import ast
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType

import pracrepair


def defined_names(module: ModuleType) -> list[str]:
    names = list(getattr(module, "__all__", ()))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names += [found.id for target in targets for found in ast.walk(target) if isinstance(found, ast.Name)]
    return [name for name in dict.fromkeys(names) if not name.startswith("_") and name != "log"]


def parameters_of(value: object) -> list[str]:
    if not (inspect.isroutine(value) or inspect.isclass(value)) or not value.__module__.startswith("pracrepair"):
        return []
    try:
        parameters = inspect.signature(value).parameters.values()
    except ValueError:  # An exception class that adds nothing.
        return []
    words = []
    for parameter in parameters:
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            words.append(parameter.name + ("" if parameter.default is parameter.empty else "="))
    return words


def lines() -> Iterator[str]:
    found = pkgutil.walk_packages(pracrepair.__path__, "pracrepair.")
    for name in sorted(module.name for module in found if not module.name.endswith("__main__")):
        module = importlib.import_module(name)
        short = name.removeprefix("pracrepair.")
        for public in defined_names(module):
            value = getattr(module, public)
            yield " ".join([f"{short}:{public}", *parameters_of(value)])
            if inspect.isclass(value) and value.__module__ == name:
                members = (member for member in vars(value) if not member.startswith(("_", "model_")))
                for member in members:
                    yield " ".join([f"{short}:{public}.{member}", *parameters_of(getattr(value, member))])


if __name__ == "__main__":
    print(*lines(), sep="\n")
