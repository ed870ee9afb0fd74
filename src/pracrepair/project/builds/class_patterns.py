"""Which compiled classes and resources the include and exclude patterns of a build select."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

USUAL_INCLUDES = ("**/Test*.java", "**/*Test.java", "**/*TestCase.java", "**/*Tests.java")
USUAL_EXCLUDES = ("**/*$*",)

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def select_classes(folders: Iterable[Path], includes: Sequence[str], excludes: Sequence[str]) -> tuple[str, ...]:
    """Binary class names, by Surefire's rules: Ant patterns, `%regex[...]`, comma lists and `!` for "not"."""
    files = sorted(file.relative_to(folder).as_posix() for folder in folders for file in folder.rglob("*.class"))
    return select_among(files, includes, excludes)


def select_among(files: Iterable[str], includes: Sequence[str], excludes: Sequence[str]) -> tuple[str, ...]:
    """Like `select_classes`, from the class files' paths."""
    listed = _split(includes)
    wanted = _matcher([pattern for pattern in listed if not pattern.startswith("!")] or ["**"])
    refused = [*_split(excludes), *(pattern[1:] for pattern in listed if pattern.startswith("!"))]
    unwanted = _matcher([pattern for pattern in refused if "#" not in pattern])
    chosen = (file for file in files if wanted.fullmatch(file) and not unwanted.fullmatch(file))
    return tuple(file.removesuffix(".class").replace("/", ".") for file in chosen if not file.endswith("-info.class"))


def selects_resource(path: str, includes: Sequence[str], excludes: Sequence[str]) -> bool:
    def matches(pattern: str) -> bool:
        pattern = pattern.replace("\\", "/").lstrip("/")
        return bool(re.fullmatch(_with_wildcards(pattern + "**" if pattern.endswith("/") else pattern), path))

    return (not includes or any(map(matches, includes))) and not any(map(matches, excludes))


def _split(patterns: Sequence[str]) -> list[str]:
    return [part.strip() for pattern in patterns for part in pattern.split(",") if part.strip()]


def _matcher(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{_expression(pattern)})" for pattern in patterns))


def _expression(pattern: str) -> str:
    if pattern.startswith("%regex["):
        return pattern[len("%regex[") : -1].partition("#")[0]
    name = re.sub(r"\.(java|class|\*)$", "", pattern.partition("#")[0].replace("\\", "/")) or "*"
    name = name.replace(".", "/") + ("**" if name.endswith("/") else "")
    members = "(?:/[^/]*)?" if pattern.endswith(".*") else ""  # Any extension, or a whole package.
    return "(?:.*/)?" + _with_wildcards(name) + members + r"\.class"


def _with_wildcards(pattern: str) -> str:
    return "".join(_WILDCARDS.get(part) or re.escape(part) for part in re.split(r"(\*\*/|\*\*|\*|\?)", pattern))
