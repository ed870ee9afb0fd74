"""The layout of a closing text."""

from pracrepair.report import screen
from pracrepair.report.screen import Entry, Style

LONG_PATH = "src/main/java/com/acme/shop/pricing/LoyaltyDiscounts.java:12"
ENTRIES = [
    screen.heading("A plausible patch", Style.GOOD),
    Entry("Where", f"The bound is wrong in {LONG_PATH} for every order"),
    Entry("Commit", ""),
    screen.diff("-old\n+new\n"),
    Entry("Checked", "one"),
    Entry("Checked", "two"),
    screen.code("Next", "pracrepair apply 20270101-000000-abcd --guess"),
]


def test_a_log_gets_whole_lines_and_neither_empty_entries_nor_repeated_labels():
    assert screen.as_text(ENTRIES).splitlines() == [
        "A plausible patch",
        f"Where     The bound is wrong in {LONG_PATH} for every order",
        "-old",
        "+new",
        "Checked   one",
        "          two",
        "Next      pracrepair apply 20270101-000000-abcd --guess",
    ]


def test_a_terminal_gets_words_wrapped_and_paths_and_commands_whole():
    rows = ["".join(text for text, _ in row) for row in screen.rows(ENTRIES, 40)]
    assert rows[1:4] == ["Where     The bound is wrong in", f"          {LONG_PATH}", "          for every order"]
    assert rows[-1] == "Next      pracrepair apply 20270101-000000-abcd --guess"


def test_a_hundred_entries_are_the_first_few_and_a_count():
    entries = screen.first_few([Entry("Fails", str(number)) for number in range(100)], 2)
    assert screen.as_text(entries).splitlines() == [
        "Fails     0",
        "          1",
        f"          and 98 more, {screen.IN_VERBOSE}",
    ]
