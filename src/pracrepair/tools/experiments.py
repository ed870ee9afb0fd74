"""Throwaway edits that make a separate run answer a question: what is this expression, what if that branch?"""

import re
from collections.abc import Sequence
from pathlib import Path

from tree_sitter import Node

from pracrepair.errors import BadReference
from pracrepair.instrumentation.tracing.conditions import bare
from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Step
from pracrepair.instrumentation.tracing.values import Value, look_up
from pracrepair.project.text_files import TextFiles
from pracrepair.source.scrubber import Scrubber, holds_secrets
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import parse, text_of
from pracrepair.source.unmasking import ANY_MASK
from pracrepair.testing.tracer import Tracer

VALUE, THROWN = "pracrepairValue", "pracrepairThrown"
SEEN = f"Object pracrepairSeen = {VALUE};"
"""The statement before which the two variables hold the answer."""

_BARRED = re.compile(r"(?i:pracrepair)\w*|[sS]etAccessible|privateLookupIn|\bUnsafe\b|\\u+00[2-7][0-9a-fA-F]")
"""What would reach a masked field without naming it, or end the guard around the expression."""
_CHAIN = re.compile(r"(?<![\w$.])[\w$]+(?:(?:\(\))?\s*\.\s*[\w$]+)*")
_SEARCHED_BYTES = 100_000
"""A larger file takes too long to search for secrets, and is withheld."""
_SIGNAL = 'java.lang.System.getProperty("pracrepair.evaluation.{}");'
"""Tells Evaluation.java when the expression runs."""
_SEQUENCES = ("block", "constructor_body", "switch_block_statement_group")


def check_expression(tracer: Tracer, expression: str) -> None:
    """Refuse what is not one expression, and what would put a masked or hidden value under a harmless name."""
    wrapped = f"({expression}\n)"
    root = parse(f"{wrapped};").root_node
    whole = root.named_descendant_for_byte_range(0, 1)
    if root.has_error or not whole or whole.type != "parenthesized_expression" or text_of(whole) != wrapped:
        raise BadReference(f"{expression!r} is not one Java expression. Write one, with no semicolon.")
    if barred := _BARRED.search(expression):
        raise BadReference(f"An expression cannot use {barred[0]}. Ask about something else.")
    hidden = tracer.hidden_files
    for qualified, name in re.findall(r"(\.\s*)?([\w$]+)", expression):
        if tracer.is_masked(name):
            raise BadReference(f"The value of {name} is masked. Ask about something else.")
        if any(_declares(file, name, field=bool(qualified)) for file in hidden if name in file.text):
            raise BadReference(f"{name} belongs to a file that is not shown. Ask about something else.")


def check_variables(tracer: Tracer, expression: str, steps: Sequence[Step]) -> None:
    """Refuse to work on a variable that holds a secret under a harmless name, since the result could encode it."""
    scrubber = Scrubber(tracer.masked)
    for file in _files(tracer):
        scrubber.read(file)
    for chain in _CHAIN.findall(expression):
        name, *members = re.findall(r"[\w$]+", chain)
        for value in {_reached(look_up(step.before, name), members) for step in steps} - {None}:
            if ANY_MASK.search(scrubber.scrub(str(value))):
                raise BadReference(f"{chain} holds a masked value. Ask about something else.")


def _reached(value: Value | None, members: Sequence[str]) -> Value | None:
    """The value that these fields and getters lead to. None after another method of an object, which is its own."""
    for member in members:
        if not value or not value.is_object or member == "toString":
            break
        fields = {name.lower(): part for name, part in value.parts}
        value = fields.get(member.lower()) or fields.get(member.lower().removeprefix("get"))
    return value


def withheld_files(tracer: Tracer) -> set[str]:
    """Names the sources, and the files that are hidden or hold a secret. A build copies them to other folders."""
    files = _files(tracer)
    shown = (file for file in files if not file.hidden and not file.path.endswith(".java"))
    plain = {file.path for file in shown if len(file.data) < _SEARCHED_BYTES and not holds_secrets(file, tracer.masked)}
    plain |= {path for path in files.paths if path.endswith((".class", ".jar"))}  # The JVM may have to load them.
    return {Path(path).name for path in files.paths - plain if files.get(path) or files.hides(path)}


def _files(tracer: Tracer) -> TextFiles:
    return TextFiles(tracer.project, tracer.hidden, tracer.masked)


def _declares(file: SourceFile, name: str, *, field: bool) -> bool:
    bodies = filter(None, (declared.node.child_by_field_name("body") for declared in file.outline.types))
    declarators = (
        d for body in bodies for member in body.children for d in member.children_by_field_name("declarator")
    )
    fields = {text_of(declarator.child_by_field_name("name")) for declarator in declarators}
    return (field and name in fields) or any(declared.name == name for declared in file.outline.types)


def with_evaluation(file: SourceFile, site: Site, expression: str) -> bytes:
    """The file with the expression evaluated before the site, or for a loop or catch at the start of its body."""
    # One statement a line, which the tracer can follow even without javac's range table.
    probe = (
        f"{{\nObject {VALUE} = null, {THROWN} = null;\n{_SIGNAL.format('begin')}\n"
        f"try {{\n{VALUE} = ({expression}\n);\n"
        f"}} catch (Throwable pracrepairError) {{\n{THROWN} = pracrepairError;\n}}\n"
        f"{_SIGNAL.format('end')}\n{SEEN}\n}}\n"
    )
    node = site.node.child_by_field_name("body") if site.kind in ("loop", "catch") else site.node
    while node and node.parent and node.parent.type == "labeled_statement":
        node = node.parent
    is_statement = node and (
        node.type.endswith(("_statement", "block", "variable_declaration")) or site.kind == "header"
    )
    if not node or not node.parent or not is_statement:
        raise BadReference(f"No statement can be put before line {site.line}. Choose a line nearby.")
    if node.parent.type in _SEQUENCES:
        return _wrapped(file, node, probe, "")
    return _wrapped(file, node, f"{{ {probe}", " }")


def with_branch_forced(file: SourceFile, condition: Node, execution: int | None) -> bytes:
    """The file with the condition negated at one execution, counted from 1, or at all."""
    when = f"COUNT.incrementAndGet() == {execution}" if execution else "true"
    counter = "java.util.concurrent.atomic.AtomicLong"
    flipper = (
        f"\nfinal class PracRepairBranch {{ static final {counter} COUNT = new {counter}();"
        f" static boolean force(boolean outcome) {{ return outcome != ({when}); }} }}\n"
    )
    return _wrapped(file, bare(condition), "PracRepairBranch.force(", ")", flipper)


def _wrapped(file: SourceFile, node: Node, before: str, after: str, appended: str = "") -> bytes:
    start, end = file.outline.offset(node.start_byte), file.outline.offset(node.end_byte)
    # Java reads a Unicode escape in any encoding.
    before = re.sub(r"[^\0-\x7f]", lambda m: "\\u" + m[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"), before)
    text = file.text[:start] + before + file.text[start:end] + after + file.text[end:] + appended
    return text.encode(file.encoding, "surrogateescape")
