"""A new test class beside a target's own, which can be run with and without a patch."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Self

from pracrepair.errors import EditRejected
from pracrepair.source.patching import encode
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import Outline
from pracrepair.source.test_ids import TestId
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.service import TestService
from pracrepair.values.records import Changes, TestReport
from pracrepair.verdict.validation.validator import Validator

_SECONDS = 60


@dataclass(frozen=True)
class FurtherTestClass:
    neighbour: SourceFile
    name: str
    source: str = ""

    @classmethod
    def beside(cls, sources: Sources, target: str, kind: str = "Further", taken: str = "") -> Self | None:
        """Plans a new test class beside the target's, or returns None if the target is not written in Java.

        The name is new to the project, and to the text `taken`.
        """
        declared = sources.types(TestId.parse(target).owner)
        if not declared:
            return None
        neighbour = sources[declared[0].path]
        name = PurePosixPath(neighbour.path).stem.removesuffix("Test") + f"{kind}Test"
        while sources.types(name) or name in taken:
            name = name.removesuffix("Test") + "MoreTest"
        return cls(neighbour, name)

    @property
    def path(self) -> str:
        return str(PurePosixPath(self.neighbour.path).with_stem(self.name))

    @property
    def owner(self) -> str:
        return ".".join(filter(None, (self.neighbour.outline.package, self.name)))

    @property
    def as_changes(self) -> Changes:
        return {self.path: encode(self.source.rstrip() + "\n", self.path, self.neighbour.encoding)}

    def run(self, service: TestService, changes: Changes, validator: Validator | None = None) -> TestReport:
        """Runs the class as the validator runs the targets, or else warm.

        Raises EditRejected if no test of it can run.
        """
        owner = self.owner
        changes = {**changes, **self.as_changes}
        compilation = service.compile(changes)
        if not compilation.ok:
            raise EditRejected(f"it does not compile:\n{compilation.diagnostics}")
        if validator:
            report = validator.run_new_class(owner, changes, compilation, Limits(total=_SECONDS))
        else:
            report = service.judge([owner], compilation, Limits(total=_SECONDS))
        if not any(TestId.parse(result.id).method for result in report.results):
            raise EditRejected(f"no test of a class {owner} ran")
        return report

    def test_named(self, name: str) -> str | None:
        """Returns the id of one of the class's tests, given as `method` or with its class."""
        *owner, wanted = re.split(r"[#.]", name.strip().removesuffix("()"))
        is_own = owner[-1:] in ([], [self.name]) and any(m.name == wanted for m in Outline("", self.source).methods)
        return str(TestId(self.owner, wanted)) if is_own else None

    def without(self, methods: Collection[str]) -> Self:
        source = self.source
        for method in reversed(Outline(self.path, source).methods):
            if method.name in methods and "$" not in method.owner:
                source = source[: method.start].rstrip() + source[method.end :]
        return replace(self, source=source)
