"""Faults seeded into a project by flipping one operator, without building it again."""

import copy
import random
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node, Query, QueryCursor

from pracrepair.project.project import Project
from pracrepair.source.patching import changes_of
from pracrepair.source.syntax import JAVA, Method, text_of
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.values.records import Edit
from tests.support.running import run_in_new_jvm, service_of

FLIPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "&&": "||", "||": "&&", "+": "-", "-": "+"}
OPERATORS = Query(JAVA, "(binary_expression operator: _ @operator)")


def seeded_faults(project: Project, coverage: Coverage) -> Iterator[tuple[Project, Method, str]]:
    """In a fixed random order: the project with the fault, the faulty method, and one test that now fails."""
    chance = random.Random(1)
    sites = [
        (file, node)
        for file in project.sources
        if file.role == "main"
        for node in sorted(QueryCursor(OPERATORS).captures(file.outline.root).get("operator", []), key=_position)
        if text_of(node) in FLIPS
    ]
    chance.shuffle(sites)
    with service_of(project) as service:
        for number, (file, node) in enumerate(sites):
            line = node.start_point[0] + 1
            method = file.outline.method_at(line)
            tests = coverage.tests_covering(file.path, [line]) & coverage.passing
            if not method or not tests:
                continue
            start, end = map(file.outline.offset, node.byte_range)
            edit = Edit(path=file.path, start=start, end=end, text=FLIPS[text_of(node)])
            compiled = service.compile(changes_of(project.sources, [edit]))
            if not compiled.ok:
                continue
            failures = run_in_new_jvm(project, sorted(tests), compilation=compiled, timeout=20).failures
            if failures and all(failure.status in ("failed", "error") for failure in failures):
                yield _with_overlay(project, compiled.classes, number), method, chance.choice(failures).id


def _position(node: Node) -> int:
    return node.start_byte


def _with_overlay(project: Project, classes: Path, number: int) -> Project:
    [module] = project.layout.modules
    tests = module.tests.model_copy(update={"class_path": (classes, *module.tests.class_path)})
    faulty = copy.copy(project)
    faulty.layout = project.layout.model_copy(update={"modules": (module.model_copy(update={"tests": tests}),)})
    faulty.scratch = project.scratch / f"seeded-{number}"
    faulty.scratch.mkdir(exist_ok=True)
    return faulty
