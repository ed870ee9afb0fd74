"""Recognising the classes that a build rewrites after javac. Our own compiler cannot make their like."""

import glob
import re

from pracrepair.source.layout import Layout
from pracrepair.source.sources import SourceFile

_OF_ASPECTJ = b"org.aspectj.weaver.WeaverState"
"""The attribute that AspectJ gives to each class that it changes, and to each aspect."""
_OF_ENHANCERS = re.compile(rb"\$\$_hibernate_|_persistence_(?:get|set)|_ebean_intercept|pcStateManager|dnStateManager")
"""The members that Hibernate, EclipseLink, Ebean, OpenJPA and DataNucleus add to entities."""


def is_woven(layout: Layout, source: SourceFile) -> bool:
    """Whether the build has woven code into a class of this source file."""
    module = layout.module_of(source.path)
    if not module or _has_marks(source.data):  # A weaver's own source spells these names.
        return False
    names = {declared.owner.partition("$")[0].replace(".", "/") for declared in source.outline.types}
    patterns = [glob.escape(name) + ending for name in names for ending in (".class", "$*.class")]
    folders = (module.classes, *module.test_classes)
    files = (file for folder in folders for pattern in patterns for file in folder.glob(pattern))
    return any(_has_marks(file.read_bytes()) for file in files)


def weaves_aspects(layout: Layout) -> bool:
    """Whether the build uses AspectJ. Any edit may then make code that an aspect applies to."""
    modules = [m for m in layout.modules if any(entry.name.startswith("aspectj") for entry in m.tests.class_path)]
    folders = {entry for module in modules for entry in module.tests.class_path if entry.is_dir()}
    return any(_OF_ASPECTJ in file.read_bytes() for folder in folders for file in folder.rglob("*.class"))


def _has_marks(content: bytes) -> bool:
    return _OF_ASPECTJ in content or bool(_OF_ENHANCERS.search(content))
