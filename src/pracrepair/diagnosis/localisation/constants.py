"""Constants never run, since javac copies their values into the code that uses them. They are suspect through it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pracrepair.diagnosis.localisation.evidence import Evidence, best_first
from pracrepair.diagnosis.localisation.units import Statement, Unit, Units
from pracrepair.source.syntax import text_of

_USERS = 10
_NAME = re.compile(r"[A-Z][A-Z\d_]+")


def add_constants(found: dict[Unit, Evidence], units: Units) -> None:
    """Adds the constants that the best suspects use. Each gets its user's evidence, weakened."""
    for user in best_first(found)[:_USERS]:
        for constant in _constants_of(user, list(found[user].statements), units):
            if constant.unit not in found:
                strengths = found[user].strengths | {"logic": 0, "constant": 1}
                found[constant.unit] = Evidence(strengths, {"constant": f"{user.name} uses line {constant.line}"})
            found[constant.unit].statements.setdefault(constant, defaultdict(float))


def _constants_of(user: Unit, statements: list[Statement], units: Units) -> Iterator[Statement]:
    words = (text_of(part) for statement in statements for part in statement.parts() if part.type == "identifier")
    names = set(filter(_NAME.fullmatch, words))
    mentioned = set(re.findall(r"\w+", units.sources[user.path].text)) if names else set()
    for file in units.sources:
        if file.path.rpartition("/")[2].removesuffix(".java") in mentioned and any(n in file.text for n in names):
            for statement in dict.fromkeys(units.statements(file.path).values()):
                declarators = statement.node.children_by_field_name("declarator")
                declared = {text_of(declarator.child_by_field_name("name")) for declarator in declarators}
                if statement.unit.name == "<clinit>" and declared & names:
                    yield statement
