"""Telling the project from a command's other words, which argparse cannot do once flags stand between them.

A flag that takes a list also takes the words after it. They are given back only if they cannot be the flag's own.
"""

import os
import re
import shlex
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pracrepair.plain_text import visible

_BUILD_FILES = (
    *("pom.xml", "pracrepair.toml"),
    *("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
)


class Words(Action):
    """Collects a flag's words, and notes the first after each use of the flag, which is certainly its own."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, *_: object, **__: object) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, f"own_{self.dest}", len(earlier) + 1)
        setattr(namespace, self.dest, [*earlier, *values])


def place(args: Namespace, left: list[str]) -> None:
    """Correct `args`, given the words that argparse left over."""
    if hasattr(args, "patches"):
        _place_patches(args, left)
    elif hasattr(args, "tool"):
        _place_call(args, left)
    elif left:
        args.parser.error(visible(f"unrecognized arguments: {' '.join(left)}"))
    elif getattr(args, "project", "") is None:
        args.project = _project_after_a_list(args)


def _project_after_a_list(args: Namespace) -> str:
    """The project in a line such as `fix --test ID PROJECT`."""
    flags = [flag for flag in ("test", "at", "exclude") if _ends_with_a_folder(args, flag)]
    if "exclude" in flags and _may_be_excluded(args.exclude[-1], args.exclude[:-1]):
        _refuse(args, args.exclude[-1], "one more pattern for --exclude")
    if "test" in flags and _may_name_tests(args.test[-1]):
        _refuse(args, args.test[-1], "one more name for --test")
    if len(flags) > 1:
        folders = " and ".join(getattr(args, flag)[-1] for flag in flags)
        args.parser.error(visible(f"{folders} could each be the project. Put the project before the flags."))
    return str(getattr(args, flags[0]).pop()) if flags else "."


def _place_patches(args: Namespace, left: list[str]) -> None:
    words = _given(args.project, *args.patches)
    words += [*_taken_from_tests(args, lambda rest: _is_file(rest[0]), words), *left]
    if words and (_is_folder(words[0]) or (words[1:] and not _looks_like_a_patch(words[0]))):
        args.project, args.patches = words[0], words[1:]
    else:
        args.project, args.patches = ".", words
    if not args.patches:
        args.parser.error("give a PATCH: the path of a unified diff, or - for standard input")


def _place_call(args: Namespace, left: list[str]) -> None:
    from pracrepair.tools.toolbox import ALL_TOOLS  # Slow, and needed only by this command.

    tools = {tool.name for tool in ALL_TOOLS}
    words = _given(args.project, args.tool, *args.arguments)
    words += [*_taken_from_tests(args, lambda rest: rest[0] in tools or _has_arguments(rest), words), *left]
    if len(words) == 1 and words[0] in tools and _is_folder(words[0]):
        _refuse(args, words[0], "a tool")
    if _begins_with_the_project(words, tools):
        args.project, call = words[0], words[1:]
    else:
        args.project, call = ".", words
    args.tool, args.arguments = next(iter(call), None), call[1:]


def _begins_with_the_project(words: list[str], tools: set[str]) -> bool:
    if not words:
        return False
    if words[1:] and words[1] in tools:
        return True
    if words[0] in tools:
        return False
    misspelt_tool = _has_arguments(words) or (not words[1:] and "_" in words[0])
    return _is_folder(words[0]) or not misspelt_tool


def _taken_from_tests(args: Namespace, begins: Callable[[list[str]], bool], before: list[str]) -> list[str]:
    """Take back the words that `--test` took past its own. `begins` knows the start of the command's own words."""
    tests: list[str] = args.test
    for start in range(_own_words(args, "test"), len(tests)):
        is_project = not before and _is_folder(tests[start])
        if is_project and _may_name_tests(tests[start]):
            _refuse(args, tests[start], "one more name for --test")
        if is_project or begins(tests[start:]):
            args.test = tests[:start]
            return tests[start:]
    return []


def _refuse(args: Namespace, folder: str, other_meaning: str) -> None:
    command = args.parser.prog
    args.parser.error(
        visible(
            f"{folder} is ambiguous: it could be the project, or {other_meaning}. Name the project first: "
            f"`{command} . ...` for this folder, or `{command} {shlex.quote(folder)} ...`."
        )
    )


def _own_words(args: Namespace, flag: str) -> int:
    return getattr(args, f"own_{flag}", 1)


def _ends_with_a_folder(args: Namespace, flag: str) -> bool:
    words = getattr(args, flag, [])
    return len(words) > _own_words(args, flag) and _is_folder(words[-1])


def _may_be_excluded(folder: str, patterns: list[str]) -> bool:
    """Any folder below this one may be, unless it is a project and nothing suggests that this one is too."""
    here, path = Path.cwd(), Path(folder).absolute()
    below = here in path.resolve().parents or (here in path.parents and ".." not in path.parts)
    if not below:
        return False
    in_a_project = any(map(_is_project, (here, *here.parents))) or any(map(os.path.exists, patterns))
    return in_a_project or not _is_project(Path(folder))


def _may_name_tests(word: str) -> bool:
    """Whether this folder is a project with a test class or a package of tests by that name."""
    if not word.isidentifier() or not _is_project(Path()):
        return False
    return any(any(Path().glob(f"**/test/**/{name}")) for name in (word, f"{word}.java"))


def _is_project(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _BUILD_FILES)


def _given(*words: str | None) -> list[str]:
    return [word for word in words if word is not None]


def _is_folder(word: str) -> bool:
    return os.path.isdir(word)  # noqa: PTH112 - Path.is_dir raises on a word too long for a name, as a test's may be.


def _is_file(word: str) -> bool:
    return word == "-" or (os.path.lexists(word) and not _is_folder(word))


def _looks_like_a_patch(word: str) -> bool:
    return _is_file(word) or word.endswith((".diff", ".patch"))


def _has_arguments(words: list[str]) -> bool:
    return len(words) > 1 and re.match(r"\w+=", words[1]) is not None
