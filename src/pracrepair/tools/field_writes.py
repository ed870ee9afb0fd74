"""The tool that answers "who last changed this field of this object?"."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from pracrepair.errors import BadReference
from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.source.sources import Sources
from pracrepair.testing.coverage.agent import Place
from pracrepair.testing.coverage.field_history import Access, FieldHistory, field_histories
from pracrepair.tools.definition import Tool
from pracrepair.tools.runs import Runs, TestName

_OBJECTS = 4
_WRITES = 5


@Tool
def get_last_writes(
    runs: Runs, field: Annotated[str, Field(description="As Class#field, or its name alone")], test: TestName = None
) -> str:
    """Who last changed a field of each object, through any reference, or the elements of its array or collection."""
    *owner, name = re.split(r"[#.]", field.strip())
    if not name.replace("$", "_").isidentifier():
        raise BadReference(f"Cannot read {field!r} as a field. Write it as Class#field.")
    project, chosen = runs.tracer.project, runs.test(test)
    histories = field_histories(runs.tracer.service, chosen, name)
    of_the_class = [one for one in histories if owner and re.split(r"[.$]", one.holder)[-1].startswith(f"{owner[-1]}@")]
    histories = of_the_class or histories  # The field may be inherited.
    if not histories:
        raise BadReference(f"{text.short_name(chosen)} touches no field {name} of the project. Check the name.")
    sources = project.sources.hiding(runs.tracer.hidden)
    rows = [f"{name} in {text.short_name(chosen)}: {text.count(len(histories), 'object')}, the one touched last first"]
    for history in histories[:_OBJECTS]:
        rows += _rows(sources, history)
    return "\n".join(rows)


def _rows(sources: Sources, history: FieldHistory) -> Iterator[str]:
    holder = "static" if history.holder.startswith("@") else history.holder.rpartition(".")[2]
    read = history.last_read
    yield f"{holder}, last read at {_where(sources, read.place)}" if read else f"{holder}, never read"
    for write in history.writes[:_WRITES]:
        later = " after that" if read and write.order > read.order else ""
        yield f"  {'elements changed' if write.of_elements else 'set'}{later} at {_told(sources, write)}"
    if not history.writes:
        yield "  never set"


def _told(sources: Sources, access: Access) -> str:
    statement = text.shorten(sources[access.place.path].quote(access.place.line).strip(), 100)
    caller = f" <- {_where(sources, access.caller)}" if access.caller else ""
    return f"{_where(sources, access.place)} {statement}{caller}"


def _where(sources: Sources, place: Place) -> str:
    file = sources[place.path]
    return "an excluded file" if file.hidden else f"{file.path.rpartition('/')[2]}:{place.line}"
