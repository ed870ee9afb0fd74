"""What a patch changes, and the passing tests that run it."""

from collections.abc import Sequence

from pracrepair.source.patching import changed_methods
from pracrepair.source.sources import Sources
from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.values.records import Changes

_MOST_TESTS = 24
_MOST_CLASSES = 5
"""The most test classes to record, since each costs its framework's search for tests."""
_SECONDS_A_TEST = 0.3


def changed_members(sources: Sources, changes: Changes) -> tuple[str, ...]:
    """Names the changed methods as `Class#name`.

    A change to a field or an initializer can reach all of a class's methods: `Class#*`.
    """
    methods = [method for method in changed_methods(sources, changes) if method.name != "<clinit>"]
    names = {f"{m.owner}#{'<init>' if 'constructor' in m.node.type else m.name}" for m in methods}
    for path in changes.keys() & sources.files.keys() - {method.path for method in methods}:
        names.update(f"{declared.owner}#*" for declared in sources[path].outline.types)
    return tuple(sorted(names))


def passing_tests_near(sources: Sources, coverage: Coverage, changes: Changes, targets: Sequence[str]) -> list[str]:
    """Quick ones, from the targets' classes first and then from the classes that have the most."""
    spans = [(m.path, range(m.first_line, m.last_line + 1)) for m in changed_methods(sources, changes)]
    spans = spans or [(path, range(len(sources[path].lines) + 1)) for path in changes if path in sources.files]
    slow = {result.id for result in coverage.report.results if result.seconds > _SECONDS_A_TEST}
    covering = {test for path, lines in spans for test in coverage.tests_covering(path, lines)}
    by_class: dict[str, list[str]] = {}
    for test in sorted((covering & coverage.passing) - slow):
        by_class.setdefault(TestId.parse(test).owner, []).append(test)
    own = {TestId.parse(target).owner for target in targets}
    classes = sorted(by_class, key=lambda name: (name not in own, -len(by_class[name])))[:_MOST_CLASSES]
    tests = [test for name in classes for test in by_class[name]]
    return tests[:: len(tests) // _MOST_TESTS + 1]
