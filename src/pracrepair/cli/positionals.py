"""Telling the project from a command's other words, which argparse cannot do once flags stand between them."""

import re
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

_Test = Callable[[list[str]], bool]
"""Whether something begins at the first of these words."""


def place(args: Namespace, left: list[str]) -> None:
    """Correct `args`, given the words that argparse left over."""
    if hasattr(args, "patches"):
        words = [args.project, *args.patches, *_taken(args.test, _is_file), *left]
        args.project, args.patches = _project_and_rest(words, lambda rest: not rest[1:] or _is_file(rest))
        if not args.patches:
            args.parser.error("give a PATCH: the path of a unified diff, or - for standard input")
    elif hasattr(args, "tool"):
        words = [args.project, args.tool, *args.arguments, *_taken(args.test, _is_call), *left]
        args.project, call = _project_and_rest(words, lambda rest: _is_call(rest) or (not rest[1:] and "_" in rest[0]))
        args.tool, args.arguments = next(iter(call), None), call[1:]
    elif left:
        args.parser.error(f"unrecognized arguments: {' '.join(left)}")
    elif getattr(args, "project", "") is None:
        # In `fix --test ID PROJECT`, the flag has taken the project too.
        lists = (getattr(args, name, []) for name in ("test", "at", "exclude"))
        args.project = next((values.pop() for values in lists if values[1:] and Path(values[-1]).is_dir()), ".")


def _taken(tests: list[str], begins: _Test) -> list[str]:
    """Take back the words that `--test` took past its own."""
    start = next((n for n in range(1, len(tests)) if Path(tests[n]).is_dir() or begins(tests[n:])), len(tests))
    taken, tests[start:] = tests[start:], []
    return taken


def _project_and_rest(given: list[str | None], begins: _Test) -> tuple[str, list[str]]:
    words = [word for word in given if word is not None]
    named = words and (Path(words[0]).is_dir() or not begins(words))
    return (words[0], words[1:]) if named else (".", words)


def _is_file(words: list[str]) -> bool:
    return words[0] == "-" or Path(words[0]).exists()


def _is_call(words: list[str]) -> bool:
    return len(words) > 1 and re.match(r"\w+=", words[1]) is not None
