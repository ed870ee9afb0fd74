"""Which compiled classes the include and exclude patterns of a build select."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

USUAL_INCLUDES = ("**/Test*.java", "**/*Test.java", "**/*TestCase.java", "**/*Tests.java")
USUAL_EXCLUDES = ("**/*$*",)

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def select_classes(folders: Iterable[Path], includes: Sequence[str], excludes: Sequence[str]) -> tuple[str, ...]:
    """Binary class names, by Surefire's rules: Ant patterns, `%regex[...]`, comma lists and `!` for "not"."""
    listed = _split(includes)
    wanted = _matcher([pattern for pattern in listed if not pattern.startswith("!")] or ["**"])
    refused = [*_split(excludes), *(pattern[1:] for pattern in listed if pattern.startswith("!"))]
    unwanted = _matcher([pattern for pattern in refused if "#" not in pattern])
    files = sorted(file.relative_to(folder).as_posix() for folder in folders for file in folder.rglob("*.class"))
    chosen = (file for file in files if wanted.fullmatch(file) and not unwanted.fullmatch(file))
    return tuple(file.removesuffix(".class").replace("/", ".") for file in chosen if not file.endswith("-info.class"))


def _split(patterns: Sequence[str]) -> list[str]:
    return [part.strip() for pattern in patterns for part in pattern.split(",") if part.strip()]


def _matcher(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{_expression(pattern)})" for pattern in patterns))


def _expression(pattern: str) -> str:
    if pattern.startswith("%regex["):
        return pattern[len("%regex[") : -1].partition("#")[0]
    name = re.sub(r"\.(java|class|\*)$", "", pattern.partition("#")[0].replace("\\", "/")) or "*"
    name = name.replace(".", "/") + ("**" if name.endswith("/") else "")
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", name)
    members = "(?:/[^/]*)?" if pattern.endswith(".*") else ""  # Any extension, or a whole package.
    return "(?:.*/)?" + "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts) + members + r"\.class"
