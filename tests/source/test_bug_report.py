import pytest

from pracrepair.source.bug_report import crash_in
from pracrepair.source.sources import SourceFile, Sources

SOURCES = Sources(
    SourceFile(f"src/shop/{name}.java", f"package shop; class {name} {{}}".encode(), "utf-8", "main")
    for name in ("Cart", "Item")
)
TRACE = """java.lang.IllegalStateException: no total
\tat shop.Cart.total(Cart.java:9)
Caused by: java.lang.NullPointerException
\tat java.base/java.util.Objects.requireNonNull(Objects.java:209)
\tat app//shop.Item.price(Item.java:4)
\tat shop.Cart.total(Cart.java:7) ~[shop.jar:1]
\t... 3 more
"""


@pytest.mark.parametrize(
    "report",
    [
        TRACE,
        TRACE.replace("\t", ""),
        TRACE.replace("\n", "\n> "),
        TRACE.replace("\n", "\n2026-01-01T00:00:00Z [web] "),
        TRACE.replace("\n", " "),
        TRACE.replace("\n\t", "\\n\\t"),
        TRACE.replace("at ", "at\xa0"),
        f"It fails at checkout (always).\n```\n{TRACE}```\nThanks",
    ],
    ids=["plain", "unindented", "quoted", "logged", "one line", "JSON", "from a page", "in prose"],
)
def test_the_innermost_crash_is_found_however_the_trace_was_pasted(report):
    crash = crash_in(report, SOURCES)
    assert str(crash) == "java.lang.NullPointerException in shop.Item.price"
    assert [frame.line for _, frame in crash.frames] == [4, 7]


def test_prose_has_no_crash():
    assert crash_in("The total is off by one at checkout (always).", SOURCES) is None
