from pracrepair.patterns.agenda import Agenda
from pracrepair.patterns.candidates import Candidate, Statement
from pracrepair.patterns.evidence import Weighed
from pracrepair.patterns.twins import twins
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.values.records import Verdict

TEXT = "class A { void f() {\ng();\nif (a)\nh();\n} }"


def edit(code, line, family, cost):
    start = TEXT.index(code)
    statement = Statement("A.java", (line,), start, start + len(code), 10, True, ())
    return Weighed(Candidate(statement, family, cost, family, (), "", ((start, start + len(code), ";"),)), cost)


def order(deletion_mends):
    sources = Sources([SourceFile("A.java", TEXT.encode(), "UTF-8", "main")])
    agenda = Agenda(sources, {("A.java", line): 1 for line in (2, 3, 4)}, Verdict(outcome="remaining"))
    agenda.add([edit("h();", 4, "deletion", 0), edit("g();", 2, "method", 1), edit("if (a)\nh();", 3, "condition", 2)])
    agenda.learn(agenda.next(), Verdict(outcome="regression" if deletion_mends else "remaining"), deletion_mends)
    return [attempt.patch.parts[0].candidate.family for attempt in iter(agenda.next, None)]


def test_where_a_deletion_mends_the_targets_the_condition_around_it_comes_next():
    assert order(deletion_mends=False) == ["method", "condition"]
    assert order(deletion_mends=True) == ["condition", "method"]


def test_an_edit_to_a_field_above_the_method_has_no_twins():
    text = "class A {\nint size = 1;\nvoid f() {\ng(size);\ng(size);\n} }"
    start, value = text.index("g(size);"), text.index("1")
    statement = Statement("A.java", (4,), start, start + len("g(size);"), text.index("void"), True, ())
    assert twins(text, Candidate(statement, "literal", 0, "", (), "", ((value, value + 1, "2"),))) == []
