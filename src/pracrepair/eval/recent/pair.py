"""Two releases of a library, and the projects and fixes that are put together from their jars."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.eval.recent.declarations import members_of
from pracrepair.eval.recent.difference import Difference
from pracrepair.eval.recent.manifest import Build, Manifest, Reason, RecentBug
from pracrepair.eval.recent.published import Published, fetch
from pracrepair.eval.recent.worker import launcher_for
from pracrepair.eval.released import layout
from pracrepair.eval.released.layout import MAIN, TEST, TEST_RESOURCES, as_bytes, as_text
from pracrepair.eval.released.manifest import verify
from pracrepair.project.builds.class_patterns import USUAL_EXCLUDES
from pracrepair.source.syntax import Outline

_WHY: dict[Reason, str] = {"slow": "It is slow.", "host": "It contacts a host.", "failed": "It needs another build."}


class Pair:
    def __init__(self, old: Published, new: Published, build: Build) -> None:
        self.old, self.new = old, new
        self.build = build
        """The build of the older release."""

    @classmethod
    def of(cls, bug: RecentBug, manifest: Manifest) -> "Pair":
        old, new = fetch(f"{bug.artifact}:{bug.buggy}"), fetch(f"{bug.artifact}:{bug.fixed}")
        for coordinate, jar in (old.jars | new.jars).items():
            if coordinate not in manifest.sha256:
                raise UsageError(f"The checksum of {coordinate} is not listed. Mine its bugs again.")
            verify(jar, manifest.sha256[coordinate])
        return cls(old, new, manifest.build(bug))

    @cached_property
    def main(self) -> Difference:
        return Difference(MAIN, *(layout.main_files(release.sources, self.build) for release in (self.old, self.new)))

    @cached_property
    def tests(self) -> Difference:
        suites = (layout.suite_files(release.test_sources, self.build) for release in (self.old, self.new))
        return Difference(TEST, *suites)

    def members_of_tests(self, tests: Collection[str]) -> set[str]:
        """The changes that bring these tests of the newer release into the older suite."""
        changes = self.tests.changes(set(map(self.tests.path_of, tests)))
        named = {name: change.new.test_id for name, change in changes.items() if change.new and change.new.is_test}
        if missing := set(tests) - set(named.values()):
            raise UsageError(f"{self.new.coordinate} has no new or changed test {min(missing)}. Mine it again.")
        return self.tests.with_needs(name for name, test in named.items() if test in tests)

    def resources_for(self, sources: Iterable[bytes]) -> dict[str, bytes]:
        """The new test resources that these sources name."""
        code = b"".join(sources)
        added = (path for path in self.tests.new if path.startswith(TEST_RESOURCES) and path not in self.tests.old)
        return {path: self.tests.new[path] for path in added if Path(path).name.encode() in code}

    def make_project(self, triggering_tests: Collection[str], folder: Path) -> Path:
        """Write the older release with its suite and these tests of the newer one, as a Maven project."""
        layout.require_empty(folder)
        borrowed = self.tests.files(self.members_of_tests(triggering_tests))
        suite = {**self.tests.old, **borrowed, **self.resources_for(borrowed.values())}
        left_out = {test: why for test, why in self.build.left_out.items() if test not in triggering_tests}
        for path, tests in layout.by_file(TEST, [test for test in left_out if "#" in test]).items():
            suite[path] = as_bytes(_disabled(as_text(suite[path]), {test: left_out[test] for test in tests}))
        build = self.build
        if classes := [test.replace(".", "/") + ".java" for test in left_out if "#" not in test]:
            build = build.model_copy(update={"excludes": (*(build.excludes or USUAL_EXCLUDES), *classes)})
        # Without the release's bill of materials, an extension of JUnit would bring in an older launcher.
        launcher = [launcher_for(build.jupiter)] if build.jupiter else []
        pom = layout.pom(self.old.coordinate, build, [*build.test_dependencies, *launcher])
        resources = layout.resource_files(self.old.binary, build)
        layout.write_files({"pom.xml": pom, **self.main.old, **resources, **suite}, folder)
        return folder


def _disabled(text: str, tests: dict[str, Reason]) -> str:
    """An annotation, unlike a removal, cannot break a class that calls or overrides the test."""
    annotation = "org.junit.jupiter.api.Disabled" if "org.junit.jupiter" in text else "org.junit.Ignore"
    outline = Outline("", text)
    for member in reversed(members_of(outline).values()):
        is_off = "@Disabled" in member.modifiers.replace("(", " ").split() or "@Ignore" in member.modifiers
        if member.is_test and member.test_id in tests and not is_off:
            start = outline.offset(member.node.start_byte)
            text = f'{text[:start]}@{annotation}("{_WHY[tests[member.test_id]]}") {text[start:]}'
    return text
