"""Choosing tests by their names as people, Maven, Gradle and Defects4J write them."""

import difflib
import fnmatch
import re
from collections.abc import Iterable, Sequence

from pracrepair.errors import UsageError
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestReport

_NOISE = re.compile(r"^(?:\[\w+\]|-+|Failed tests:|Tests in error:|Run \d+:|\s)+")
_TRAILER = re.compile(r"\s+(?:FAILED|--? Time elapsed|Time elapsed|<<<|»|Â»).*|(?<!:):\d+(?:\W.*)?$|: .*", re.DOTALL)
_OLD_SUREFIRE = re.compile(r"([\w$]+)(?:\[.*\])?\(((?:[\w$]+\.)*[\w$]+)\)")


def select_tests(names: Iterable[str], report: TestReport) -> list[str]:
    """Returns the ids of the tests in `report` that the names stand for."""
    return select_ids(names, list(dict.fromkeys(result.id for result in report.results)))


def select_ids(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """Returns those of the known ids that the names stand for. Raises UsageError if a name stands for none."""
    return list(dict.fromkeys(test for name in names for test in _select(name, known)))


def words_of(name: str) -> list[str]:
    """The words of a name, with their wildcards. One of them is its class, if it has one."""
    return re.findall(r"[\w*?]+", _bare(name))


def _bare(name: str) -> str:
    return _TRAILER.sub("", _NOISE.sub("", name.strip().strip("'\"")))


def _select(name: str, known: Sequence[str]) -> list[str]:
    if phrases := [test for test in known if _names_phrase(name, TestId.parse(test))]:
        return phrases
    text = _bare(name)
    readings = []
    if old := _OLD_SUREFIRE.fullmatch(text):
        readings.append([f"{old[2]}.{old[1]}"])
    # Gradle puts the case after the method, as a step of its own.
    text = re.sub(r"\s*>\s*(\[\d+\].*|repetition .*)", "", text)
    text = re.sub(r"\(.*\)|\[.*\]|\{.*\}", "", text).strip().removesuffix(".java")
    readings.append([pattern for part in text.split(",") for pattern in _patterns(part.strip())])
    for patterns in readings:
        matches = [_matching(pattern, known) for pattern in patterns]
        if all(matches):
            return [test for found in matches for test in found]
    # Names of the kind that was written: with a package or without, a class or a method.
    names = (test if "#" in text else test.partition("#")[0] for test in known)
    alike = {name if "." in text.partition("#")[0] else name.rpartition(".")[2] for name in names}
    close = difflib.get_close_matches(text, alike, n=2) or difflib.get_close_matches(text, known, n=2)
    advice = f"Did you mean {' or '.join(close)}?" if close else "Write it as pkg.Class or pkg.Class#method."
    raise UsageError(f"The build ran no test named {name.strip()}. {advice}")


def _names_phrase(name: str, test: TestId) -> bool:
    """Whether the name is that of a test with a phrase for a name, as in Kotlin. Its punctuation is then no syntax."""
    if not test.method or test.method.isidentifier() or test.method not in name:
        return False
    before, _, after = _NOISE.sub("", name.strip().strip("'\"")).replace("`", "").partition(test.method)
    owner = re.sub(r"\s*>\s*|[$#:]+", ".", before).strip(". ")
    is_whole = before[-1:] != " " or before.rstrip().endswith(">")
    is_whole = is_whole and bool(re.fullmatch(r"(?:\([\w, ]*\))?(?:\[.*)?", _TRAILER.sub("", after)))
    return is_whole and (not owner or f".{test.owner.replace('$', '.')}".endswith(f".{owner}"))


def _patterns(text: str) -> list[str]:
    owner, _, methods = re.sub(r"\s*>\s*", ".", text).replace("::", "#").partition("#")
    owner = re.sub(r"[$/\\]", ".", re.sub(r".*[/\\]java[/\\]", "", owner))
    return [f"{owner}.{method}" for method in methods.split("+")] if methods else [owner]


def _matching(pattern: str, known: Sequence[str]) -> list[str]:
    expression = re.compile("|".join(fnmatch.translate(f"*.{pattern}{rest}") for rest in ("", ".*")))

    def matches(test: str) -> bool:
        dotted = "." + test.replace("#", ".").replace("$", ".")
        if expression.match(dotted):
            return True
        # A class that failed as a whole stands for its methods.
        return "#" not in test and "." in pattern and dotted.endswith("." + pattern.rpartition(".")[0])

    return [test for test in known if pattern and matches(test)]
