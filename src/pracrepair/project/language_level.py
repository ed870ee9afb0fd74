"""Which Java a module is written in."""

import re

from pracrepair.source.layout import Module
from pracrepair.toolchain.jdk import Jdk

_LEVEL = re.compile(r"(?:^| )(?:--release|--?source)[ =](?:1\.)?(\d+)")


def language_level(module: Module) -> int:
    declared = _LEVEL.search(" ".join(module.compiler_args))
    return int(declared[1]) if declared else Jdk(module.jdk).version
