"""A small real project with its warm JVMs, and one-line patches to it."""

import tomllib
from contextlib import contextmanager
from dataclasses import dataclass

from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.testing.service import TestService
from pracrepair.verdict.validation.validator import Validator
from tests.support.running import baseline_of, service_of


def java_files(imports, main, tests, module=""):
    """Files of the package `p`, from class texts by name. `imports` go into the tests."""
    files = {f"{module}src/main/java/p/{name}.java": f"package p;\n{text}" for name, text in main.items()}
    header = "".join(f"import {name}; " for name in imports)
    return files | {f"{module}src/test/java/p/{name}.java": f"package p; {header}\n{t}" for name, t in tests.items()}


@dataclass
class Court:
    project: Project
    service: TestService

    def validator(self, *targets, **settings):
        return Validator(self.service, [f"p.{target}" for target in targets], **settings)

    def patch(self, name, *replacements):
        """`replacements` alternate between old and new text."""
        file = self.project.sources.file(f"{name}.java")
        text = file.text
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        return {file.path: text.encode(file.encoding)}


@contextmanager
def open_court(folder, **options):
    with Project.open(folder, BuildOptions(**options), with_tests=True) as project, service_of(project) as service:
        baseline_of(project)
        yield Court(project, service)


def open_plain_court(folder, **options):
    """For a `plain_project`."""
    return open_court(folder, modules=tomllib.loads((folder / "pracrepair.toml").read_text())["module"], **options)


def statuses(report):
    return sorted((result.id.removeprefix("p."), result.status) for result in report.results)
