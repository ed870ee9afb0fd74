"""Repairs that do not start from a sound failing test: broken code, a report, an outdated test."""

import subprocess

import pytest

from tests.support.build_tools import put_on_path
from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint, prompt_of, tool_calls
from tests.support.projects import (
    GRADLE_BUILD,
    contents,
    junit_class,
    main_class,
    maven_project,
    pom,
    price,
    price_test,
    write_files,
)
from tests.support.shop import conclusion, task_of
from tests.support.shop_history import commit

pytestmark = pytest.mark.jvm

OLD_IMPORT = "org.apache.commons.lang.StringUtils"
NEW_IMPORT = "org.apache.commons.lang3.StringUtils"
NAMES = main_class("Names", f"public static String tidy(String s) {{ return {OLD_IMPORT}.trim(s); }}")
NAMES_TEST = junit_class("NamesTest", '@Test public void trims() { assertEquals("a", Names.tidy(" a")); }')
TAX_TEST = junit_class("TaxTest", "@Test public void isATenth() { assertEquals(3, Tax.on(30)); }")
INITIAL = main_class("Initial", "public static String of(String s) {\n    return s.substring(0, 1);\n  }")
TRACE = """12:00:01 ERROR java.lang.StringIndexOutOfBoundsException: begin 0, end 1, length 0
12:00:01     at java.base/java.lang.String.substring(String.java:2709)
12:00:01     at shop.Initial.of(Initial.java:5)
"""


def fix(project, server, *flags, **options):
    env = {"PRACREPAIR_FURTHER_TESTS": "false"}
    return pracrepair("fix", project, "--model", "m", "--base-url", server.url, "--json", *flags, env=env, **options)


def adding(files):
    return [{"path": path, "old": "", "new": text} for path, text in files.items()]


def tax(expression):
    return adding(main_class("Tax", f"public static int on(int net) {{ return {expression}; }}"))


def reproduction(statement):
    [source] = junit_class("InitialTest", f"@Test public void ofNothing() {{ {statement} }}").values()
    return {"source": source, "explanation": "Nothing has no initial."}


@pytest.mark.slow
def test_code_moves_to_the_library_that_replaced_another(tmp_path):
    project = maven_project(tmp_path, NAMES | NAMES_TEST, dependencies=["commons-lang:commons-lang:2.6"])
    commit(project, "Tidy names")
    write_files(project, {"pom.xml": pom(dependencies=["org.apache.commons:commons-lang3:3.17.0"])})
    before = contents(project)
    look = tool_calls(("get_library_class", {"name": "StringUtils", "member": "trim"}))
    with Endpoint([look, conclusion({"path": "Names.java", "old": OLD_IMPORT, "new": NEW_IMPORT})]) as server:
        ran = fix(project, server)
    assert (ran.code, ran.json["still_failing"], ran.json["causes"][0]["status"]) == (0, [], "mended")
    assert "+  <dependencies><dependency><groupId>org.apache.commons" in server.prompts[0]
    assert f"{NEW_IMPORT}, from" in server.prompts[1]
    assert contents(project) == before
    assert pracrepair("apply", ran.json["run"]).code == 0
    assert NEW_IMPORT in (project / next(iter(NAMES))).read_text()


@pytest.mark.slow
@pytest.mark.parametrize("build", [{"pom.xml": pom()}, {"build.gradle": GRADLE_BUILD}], ids=["maven", "gradle"])
def test_a_class_for_a_test_written_first_is_added_and_then_debugged(tmp_path, monkeypatch, build):
    if "build.gradle" in build:
        put_on_path(monkeypatch, "gradle")
    project = write_files(tmp_path, build | price(2) | price_test() | TAX_TEST)

    def script(request):
        if task_of(request) != "mend_build":
            return conclusion({"path": "Tax.java", "old": "net / 5", "new": "net / 10"})
        if "# Patch 1" in prompt_of(request):
            return conclusion({"path": "Tax.java", "old": "gross", "new": "net"})
        return conclusion(*tax("gross / 5"))

    with Endpoint(script) as server:
        ran = fix(project, server)
    assert [task_of(request) for request in server.requests] == ["mend_build", "mend_build", "ask"]
    assert [cause["status"] for cause in ran.json["causes"]] == ["mended", "mended"]
    assert "--- /dev/null" in ran.json["diff"]
    assert "net / 10" in ran.json["diff"]
    assert "net / 5" not in ran.json["diff"]
    assert pracrepair("test", project).code == 2, "the copy must be the user's again"
    subprocess.run(["git", "apply"], input=ran.json["diff"].encode(), cwd=project, check=True)
    assert pracrepair("test", project).code == 0


@pytest.mark.slow
def test_a_stub_that_only_compiles_is_no_patch(tmp_path):
    project = maven_project(tmp_path, price(2) | TAX_TEST)
    still_wrong = conclusion({"path": "Tax.java", "old": "return 0", "new": "return 1"})
    with Endpoint([conclusion(*tax("0")), still_wrong]) as server:
        ran = fix(project, server, "--attempts", 1, "--refinements", 0)
    assert (ran.code, ran.json["diff"], ran.json["still_failing"]) == (1, "", ["shop.TaxTest#isATenth"])
    assert pracrepair("apply", ran.json["run"]).code == 2


@pytest.mark.slow
def test_a_patch_cannot_add_a_test_a_build_file_or_a_file_outside(tmp_path):
    project = maven_project(tmp_path / "shop", price(2) | TAX_TEST)
    paths = ["src/test/java/shop/Tax.java", ".mvn/maven.config", "src/main/java/../../../../Tax.java"]
    with Endpoint([conclusion(*adding({path: "class Tax {}"})) for path in paths]) as server:
        ran = fix(project, server, "--attempts", 1, "--refinements", 0)
    assert (ran.code, ran.json["diff"]) == (1, "")
    assert ran.stderr.count("cannot be added") == 2
    assert "cannot be added" in pracrepair("show", ran.json["run"]).text


@pytest.mark.slow
def test_a_patch_may_delete_a_file(tmp_path):
    copy = {"src/main/java/shop/PriceCopy.java": "package shop;\n\nclass Price {}\n"}
    project = maven_project(tmp_path, price(2) | price_test() | copy)
    with Endpoint([conclusion(deleted=["PriceCopy.java"])]) as server:
        ran = fix(project, server, "--apply")
    assert (ran.code, "+++ /dev/null" in ran.json["diff"]) == (0, True)
    assert not (project / next(iter(copy))).exists()


@pytest.mark.slow
def test_a_report_becomes_a_test_that_fails_as_reported_and_is_repaired(tmp_path):
    project = maven_project(tmp_path / "shop", INITIAL | price(2) | price_test())
    (tmp_path / "trace.txt").write_bytes(TRACE.replace("\n", "\r\n").encode("utf-16"))
    replies = [
        reproduction("Initial.of(null);"),
        reproduction('assertEquals("", Initial.of(""));'),
        conclusion({"path": "Initial.java", "old": "return s", "new": "return s.isEmpty() ? s : s"}),
    ]
    with Endpoint(replies) as server:
        ran = fix(project, server, "--report", tmp_path / "trace.txt", "--apply")
    assert "not with java.lang.StringIndexOutOfBoundsException in shop.Initial.of" in server.prompts[1]
    assert (ran.code, ran.json["targets"]) == (0, ["shop.InitialTest#ofNothing"])
    assert "InitialTest" in ran.json["tests_diff"]
    assert "InitialTest" not in ran.json["diff"]
    assert not list(project.rglob("InitialTest.java"))


@pytest.mark.slow
def test_a_report_that_no_test_bears_out_ends_without_a_patch(tmp_path):
    project = maven_project(tmp_path, INITIAL | price(2) | price_test())
    with Endpoint([reproduction('assertEquals("a", Initial.of("ab"));')]) as server:
        ran = fix(project, server, "--report", "-", stdin=b"Initials are sometimes wrong.")
    assert (ran.code, ran.json["diff"]) == (1, "")
    assert "the test passes on today's code" in ran.json["reason"]


@pytest.mark.parametrize(
    ("text", "flags", "told"),
    [
        (" \n", ["--model", "m"], "The report is empty"),
        ("x" * 70_000, ["--model", "m"], "more than 64,000 characters"),
        (TRACE, ["--model", "none"], "--report needs a model"),
        (TRACE, ["--model", "m", "--test", "PriceTest"], "Leave out either"),
    ],
    ids=["empty", "long", "keyless", "with a test"],
)
def test_a_report_that_cannot_be_used_is_refused_before_the_build(tmp_path, text, flags, told):
    project = maven_project(tmp_path, price(2) | {"trace.txt": text})
    ran = pracrepair("fix", project, "--report", project / "trace.txt", *flags)
    assert (ran.code, told in ran.stderr) == (2, True)


@pytest.mark.slow
def test_an_outdated_test_is_updated_only_when_asked_and_never_weakened(tmp_path):
    project = maven_project(tmp_path, price(2) | price_test())
    commit(project, "Set the price")
    write_files(project, price(3))
    commit(project, "Raise the price to 3")
    check = "assertEquals(2, Price.amount())"
    weaker = {"path": "PriceTest.java", "old": check, "new": "assertTrue(Price.amount() > 0)"}
    update = weaker | {"new": check.replace("2", "3")}
    with Endpoint([conclusion(update, test_is_wrong=True)]) as server:
        unasked = fix(project, server)
    assert (unasked.code, unasked.json["tests_diff"]) == (1, "")
    assert "--update-tests" in unasked.stderr

    with Endpoint([conclusion(weaker, test_is_wrong=True), conclusion(update, test_is_wrong=True)]) as server:
        ran = fix(project, server, "--update-tests", "--apply")
    assert "drops `assertEquals(2, Price.amount())` for the weaker" in server.prompts[1]
    assert (ran.code, ran.json["diff"], ran.json["broken_by"]) == (0, "", unasked.json["broken_by"])
    assert update["new"] in ran.json["tests_diff"]
    assert update["new"] in pracrepair("show", ran.json["run"], "--markdown").text
    assert pracrepair("test", project).code == 0
