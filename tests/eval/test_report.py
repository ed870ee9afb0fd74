import csv
import json
import tomllib
from importlib.resources import files
from xml.etree import ElementTree

import pytest

from pracrepair.errors import UsageError
from pracrepair.eval.plans import Plan, paper_plans
from pracrepair.eval.report import write_report
from pracrepair.eval.results import Heading, Result, ResultsFolder
from pracrepair.eval.review import update_review
from pracrepair.llm.messages import Usage
from pracrepair.system.saved_text import decode_saved

PAPER = Plan(model="gpt-3.5-turbo-0125", variant="paper", location="statements")


def stored(path, plan, *bugs):
    folder = ResultsFolder(path)
    folder.claim(Heading(benchmark="defects4j", plan=plan))
    for name, status, scenario, scores in bugs:
        bug = {"id": name, "group": name.partition("-")[0], "split": "1.2", "run": f"run-{name}"}
        folder.store(Result(**bug, status=status, scenario=scenario, **scores))
    return folder


@pytest.fixture
def folder(tmp_path):
    spent = {"usage": Usage(input_tokens=900, output_tokens=100, cost=0.5), "seconds": 10}
    return stored(
        tmp_path,
        PAPER,
        ("Lang-10", "plausible", "SL", {"identical": True, **spent}),
        ("Lang-9", "plausible", "SF", {"identical": False, **spent}),
        ("Math-1", "unrepaired", "MF", spent),
        ("<b>&|-1", "crashed", None, {}),
    )


def rows(title, *folders):
    table = next(table for table in write_report(folders, folders[0].path) if table.title == title)
    return [list(row[1:]) for row in table.rows]


def test_scores_stay_apart_with_the_published_figure_beside_them(folder):
    assert rows("Overall", folder) == [["1.2", 4, 1, 2, 1, None, None, None, "139/167"]]
    assert [(row[1], row[-1]) for row in rows("By project", folder)[1:]] == [("Lang", "36/39"), ("Math", "38/54")]
    assert [row[-1] for row in rows("By scenario", folder)] == ["19", "120", "90", "55"]
    assert rows("Cost and time", folder) == [[1000, 10, 1.5, 0.375, 0.75]]


def test_scenarios_nest_as_in_the_paper(folder):
    counts = [row[1:4] for row in rows("By scenario", folder)]
    assert counts == [["MF", 1, 0], ["SF", 2, 2], ["SH", 1, 1], ["SL", 1, 1]]


def test_every_form_holds_the_same_table_and_names_stay_text(folder):
    write_report([folder], folder.path)
    tables = {table["title"]: table for table in json.loads((folder.path / "tables.json").read_text())}
    assert [row[1] for row in tables["Bugs"]["rows"]] == ["<b>&|-1", "Lang-9", "Lang-10", "Math-1"]
    assert "Published: variants" in tables
    written = list(csv.reader((folder.path / "tables/by-project.csv").read_text().splitlines()))
    assert written[2][2:6] == ["Lang", "2", "2", "1"]
    assert "| &lt;b&gt;&amp;\\| | 1 | 0 | 0 |" in (folder.path / "tables.md").read_text()
    texts = list(ElementTree.parse(folder.path / "tables/by-project.svg").getroot().itertext())
    assert {f"{PAPER.label} / 1.2 / <b>&|", "2 of 2", "1 of 2"} <= set(texts)


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_persons_marks_are_read_back_and_kept_when_more_patches_come(folder, delimiter, encoding):
    write_report([folder], folder.path)
    review = folder.path / "review.csv"
    text = review.read_bytes().decode("utf-8-sig")
    assert text.splitlines()[1:] == ["Lang-9,,,bugs/Lang-9/patch.diff,bugs/Lang-9/developers.diff,run-Lang-9"]
    review.write_bytes(text.replace("9,,", "9,Correct ,d\u00e9j\u00e0 vu").replace(",", delimiter).encode(encoding))
    stored(folder.path, PAPER, ("Time-1", "plausible", "SL", {"identical": False}))
    assert rows("Overall", folder)[0][3:8] == [3, 1, None, 1, 0]
    _, marked, added = csv.reader(decode_saved(review.read_bytes()).splitlines(), delimiter=delimiter)
    assert (marked[:3], added[:3]) == (["Lang-9", "Correct ", "d\u00e9j\u00e0 vu"], ["Time-1", "", ""])


@pytest.mark.parametrize(
    "text",
    [
        "ID, Verdict , Run\rLang-9, correct., run-Lang-9 \r",
        'sep=;\r\n"run";"note";"verdict";;\r\nrun-Lang-9;"two\nlines";Correct;mine;also mine\r\n;;;;\r\n',
        "Reviewed in May,,\n\nid,verdict,run\nLang-9,yes,run-Lang-9\nid,verdict,run\nLang-9,,run-Lang-9",
    ],
)
def test_a_review_keeps_its_marks_and_its_text_however_it_was_arranged(folder, text):
    review = folder.path / "review.csv"
    review.write_bytes(text.encode())
    stored(folder.path, PAPER, ("Time-1", "plausible", "SL", {}))
    assert [update_review(folder) for _ in range(2)] == [{"Lang-9": True}] * 2
    *kept, added = decode_saved(review.read_bytes()).splitlines()
    assert (kept, "run-Time-1" in added) == (text.splitlines(), True)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("corect,run-Lang-9", "row 2: 'corect' is no verdict"),
        ("correct,", "row 2 has a verdict and no run"),
        ("correct,run-Lang-9\nwrong,run-Lang-9", "row 3 contradicts an earlier row"),
        (',other,"open\ncorrect,run-Lang-9', "row 2: .* Check its quotes"),
    ],
)
def test_a_mark_that_cannot_be_read_is_named_by_its_row(folder, lines, message):
    (folder.path / "review.csv").write_text(f"verdict,run,note\n{lines}\n")
    with pytest.raises(UsageError, match=message):
        update_review(folder)


def test_marks_for_another_runs_patch_or_in_a_workbook_are_not_counted_and_it_is_said(folder, caplog):
    (folder.path / "review.csv").write_text("id,verdict,run\nLang-9,correct,an-earlier-run\n")
    assert update_review(folder) == {}
    assert "not counted, as no patch here is from that run: an-earlier-run" in caplog.text
    (folder.path / "review.csv").write_text("")
    (folder.path / "review.xlsx").touch()
    assert update_review(folder) == {}
    assert "review.xlsx is not read. Save it as review.csv." in caplog.text


def test_unique_fixes_count_only_bugs_that_every_run_finished_and_ranks_only_unaided_runs(folder, tmp_path_factory):
    other = stored(
        tmp_path_factory.mktemp("other"),
        Plan(),
        ("Lang-9", "plausible", "SF", {"rank": 1}),
        ("Lang-10", "timeout", "SL", {}),
        ("Math-1", "plausible", "MF", {"rank": 4}),
    )
    assert rows("Unique fixes", folder, other) == [["plausible", 0, ""], ["plausible", 1, "Math-1"]]
    assert rows("Localisation", folder, other) == [["1.2", 2, 1, 1, 2, 2]]


def test_each_published_figure_belongs_to_one_of_the_papers_runs():
    published = tomllib.loads(files("pracrepair.eval").joinpath("published.toml").read_text())
    plans = paper_plans(Plan(), ["gpt-3.5-turbo-0125", "gpt-4o-2024-05-13"])
    assert {plan.label for plan in plans} == set(published["beside"]["defects4j"])
    for figures in (figures for splits in published["beside"]["defects4j"].values() for figures in splits.values()):
        correct = {part: int(figure.partition("/")[0]) for part, figure in figures.items()}
        for parts in (("MF", "SF"), ("Chart", "Closure", "Lang", "Math", "Mockito", "Time")):
            assert parts[0] not in correct or sum(map(correct.get, parts)) == correct["all"], figures


@pytest.mark.parametrize("name", ["=1+1", "+1", "@SUM(A1)", " =1", "\t=1"])
def test_no_cell_is_a_formula_and_its_mark_still_counts(tmp_path, name):
    folder = stored(tmp_path, PAPER, (name, "plausible", "SL", {}))
    write_report([folder], tmp_path)
    for file in ("tables/bugs.csv", "tables/by-project.csv", "review.csv"):
        cells = [cell for row in csv.reader(decode_saved((tmp_path / file).read_bytes()).splitlines()) for cell in row]
        assert (name in cells, f"'{name}" in cells) == (False, True)
    review = tmp_path / "review.csv"
    review.write_bytes(review.read_bytes().replace(b",,,", b",correct,,"))
    assert update_review(folder) == {name: True}


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("[a](http://b)", r"\[a\]\(http\://b)"),
        ("<img src=x>", "&lt;img src=x&gt;"),
        ("www.b *c* `d`", r"www\.b \*c\* \`d\`"),
        ("a\\|b", r"a\\\|b"),
        ("a\x1bc\u202e", r"a\u001bc\u202e"),
    ],
)
def test_a_name_is_no_markup_in_the_tables(tmp_path, name, written):
    write_report([stored(tmp_path, PAPER, (name, "unrepaired", "SL", {}))], tmp_path)
    assert f"| {written} |" in (tmp_path / "tables.md").read_text()
    assert ElementTree.parse(tmp_path / "tables/by-project.svg").getroot().tag.endswith("svg")
