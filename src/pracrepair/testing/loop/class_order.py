"""The order in which the build runs test classes. It decides the result of those that share state."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pracrepair.source.layout import Layout, Module
from pracrepair.testing.expectations import outer_class_of


def in_build_order(layout: Layout, tests: Iterable[str]) -> list[str]:
    """Sorts ids of methods and top-level classes. A class that only a suite runs comes last."""
    ordered = sorted(tests)
    if len(set(map(outer_class_of, ordered))) < 2:
        return ordered
    classes = dict.fromkeys(outer_class_of(name) for module in layout.modules for name in _classes_of(module))
    places = {name: place for place, name in enumerate(classes)}
    return sorted(ordered, key=lambda test: places.get(outer_class_of(test), len(places)))


def _classes_of(module: Module) -> list[str]:
    selected = set(module.tests.classes)
    if module.tests.order == "files":
        return [name for folder in module.test_classes for name in _listed(folder, "") if name in selected]
    return sorted(selected, reverse=module.tests.order == "reversed names")


def _listed(folder: Path, package: str) -> Iterator[str]:
    """Yields the classes under a folder unsorted and depth first, as Surefire and Gradle find them."""
    for entry in list(os.scandir(folder)) if folder.is_dir() else ():
        if entry.is_dir():
            yield from _listed(Path(entry), f"{package}{entry.name}.")
        else:
            yield package + entry.name.removesuffix(".class")
