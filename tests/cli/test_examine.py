"""`locate`, `inspect` and `check`, on a project whose tests fail for two unrelated causes."""

import difflib

import pytest

from tests.support.command import pracrepair
from tests.support.shop import FILES, FIXED, PACKER, TARGET, shop_project

LABEL = "src/main/java/shop/Label.java"
OTHER_BUG = {
    LABEL: 'package shop;\n\nclass Label {\n    static String of(int n) {\n        return "No " + n;\n    }\n}\n',
    "src/test/java/shop/LabelTest.java": """package shop;

public class LabelTest {
    @org.junit.Test
    public void hasADot() {
        org.junit.Assert.assertEquals("No. 1", Label.of(1));
    }
}
""",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return shop_project(tmp_path_factory.mktemp("shop"), OTHER_BUG)


def write_patch(file, new, path=PACKER):
    old = (FILES | OTHER_BUG)[path]
    file.write_text("".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}")))
    return file


@pytest.mark.jvm
def test_locate_ranks_for_one_cause_and_reports_the_other(shop):
    found = pracrepair("locate", shop, "--json").json
    assert sorted([found["targets"], *found["other_failures"]]) == [["shop.LabelTest#hasADot"], [TARGET]]
    best = pracrepair("locate", shop, "--json", "--test", "PackerTest > fullBoxesHoldThree").json["methods"][0]
    assert (best["class"], best["method"], best["file"], best["line"]) == ("shop.Packer", "boxes", PACKER, 5)


@pytest.mark.jvm
def test_inspect_calls_static_and_trace_tools(shop, tmp_path):
    assert (
        "return 5 * new Packer().boxes(items);"
        in pracrepair("inspect", shop, "get_code_of_method", "method=postage").text
    )
    state = [
        "inspect",
        shop,
        "get_state_at_statement",
        "method=Packer#boxes",
        "line=18",
        "invocation=1",
        f"test={TARGET}",
    ]
    assert "boxes = 4" in pracrepair(*state).text
    assert "boxes = 3" in pracrepair(*state, "version=patched", "--patch", write_patch(tmp_path / "p", FIXED)).text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["find_clas", "name=A"], "Did you mean find_class?"),
        (["find_class", "Packer"], "Write Packer as NAME=VALUE"),
        (["find_class", "nam=Packer"], "find_class takes name"),
        (["get_code_of_method", "method=Packer#box"], "Did you mean boxes?"),
    ],
)
@pytest.mark.jvm
def test_inspect_explains_a_bad_call(shop, arguments, message):
    ran = pracrepair("inspect", shop, *arguments)
    assert (ran.code, message in ran.stderr) == (2, True), ran.stderr


@pytest.mark.jvm
@pytest.mark.slow
def test_check_gives_each_patch_its_verdict_against_the_cause_it_is_for(shop, tmp_path):
    patches = {
        "compilation": FIXED.replace("free--", "full--"),
        "runtime": FIXED.replace("free--", "free /= i"),
        "remaining": FILES[PACKER].replace("free == 1", "free == 0"),
        "regression": FIXED.replace("free < 3", "free < 3 || items == 0"),
        "plausible": FIXED,
    }
    files = [write_patch(tmp_path / name, text) for name, text in patches.items()]
    files.append(write_patch(tmp_path / "label", OTHER_BUG[LABEL].replace("No ", "No. "), LABEL))
    files.append(write_patch(tmp_path / "cheat", "class LabelTest {}\n", "src/test/java/shop/LabelTest.java"))
    results = pracrepair("check", shop, *files, "--json").json["results"]
    assert [result["verdict"] for result in results] == [*patches, "plausible", "weakened"]
    assert [result["patch"] for result in results] == list(map(str, files))
    assert "if (free == 0) (was if (free == 1))" in results[2]["trace_diff"]
    assert (results[4]["confirmed"], results[4]["doubts"]) == (True, [])
    assert "deletes the test" in results[6]["diagnostics"]
    assert pracrepair("check", shop, "-", "--quick", stdin=files[2].read_bytes()).code == 1
