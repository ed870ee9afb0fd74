"""A program written against a release keeps working. scripts/list_public_names.py made the list."""

import importlib
import pkgutil
from itertools import takewhile
from pathlib import Path

import pytest

from pracrepair.moved_names import MOVED, RENAMED_ARGUMENTS
from scripts.list_public_names import parameters_of

RELEASED = Path(__file__).with_name("released_names.txt").read_text(encoding="utf-8").splitlines()


def positional(parameters):
    return [word.rstrip("=") for word in takewhile(lambda word: word != "*", parameters)]


def fault_of(name, then):
    for old, new in (RENAMED_ARGUMENTS.get(name) or RENAMED_ARGUMENTS.get(f"{name}.__init__", {})).items():
        then = [word.replace(old, new) for word in then]
    try:
        now = parameters_of(pkgutil.resolve_name(f"pracrepair.{name}"))
    except (ImportError, AttributeError):
        return "is gone"
    if positional(now)[: len(positional(then))] != positional(then):
        return f"takes {now} by position"
    if lost := [word for word in then if word != "*" and word not in now and f"{word}=" not in now]:
        return f"no longer takes {lost}"
    if needed := [word for word in now if word != "*" and not word.endswith("=") and word not in then]:
        return f"now needs {needed}"
    return None


def test_every_released_name_is_where_it_was_and_takes_its_arguments():
    faults = {name: fault_of(name, then) for name, *then in map(str.split, RELEASED)}
    assert len(faults) > 1000
    assert {name: fault for name, fault in faults.items() if fault} == {}


def test_a_moved_module_is_the_same_under_both_names():
    for old, new in MOVED.items():
        if ":" not in old:
            assert importlib.import_module(f"pracrepair.{old}") is importlib.import_module(f"pracrepair.{new}")


def test_renamed_arguments_and_members_keep_their_meaning():
    from pracrepair.patterns.evidence import Weighed
    from pracrepair.validation.regressions import limits_for

    assert limits_for(1, 60, hasty=True) == limits_for(1, 60, tight_limits=True) != limits_for(1, 60, hasty=False)
    weighed = Weighed(None, 1.0, kin="same")
    assert weighed.kin == weighed.equivalence_key == "same"


def test_a_name_that_never_was_is_still_an_error():
    with pytest.raises(ImportError, match="no_such_name"):
        from pracrepair.instrumentation.coverage import no_such_name  # noqa: F401
