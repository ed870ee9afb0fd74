"""A build that is red for several reasons gets one diff."""

import json
import signal

import pytest

from tests.support.command import DIE_IN, pracrepair
from tests.support.endpoint import Endpoint, completion, prompt_of
from tests.support.ports import free_port
from tests.support.projects import junit_class, main_class, maven_project, price, price_test
from tests.support.shop import HYPOTHESIS, debugger, task_of

pytestmark = pytest.mark.jvm

FEE = main_class("Fee", "public static int of(int total) {\n    return total > 50 ? 0 : 5;\n  }") | junit_class(
    "FeeTest",
    "@Test public void free() { assertEquals(0, Fee.of(50)); }\n"
    "@Test public void others() { assertEquals(5, Fee.of(49)); assertEquals(0, Fee.of(51)); }",
)
STOCK = main_class(
    "Stock", "public static boolean sells(int n, boolean on) {\n    return n > 0 || on;\n  }"
) | junit_class(
    "StockTest",
    "@Test public void sells() { assertTrue(Stock.sells(1, true)); }\n"
    "@Test public void refuses() { assertFalse(Stock.sells(0, true)); assertFalse(Stock.sells(1, false)); }",
)
FREE, REFUSES = "shop.FeeTest#free", "shop.StockTest#refuses"
MEND_FEE = {"path": "Fee.java", "old": "total > 50", "new": "total >= 50"}
MEND_STOCK = {"path": "Stock.java", "old": "||", "new": "&&"}


def statuses(result):
    return {test: cause["status"] for cause in result["causes"] for test in cause["tests"]}


def patching(edits_for):
    """A model that asks nothing. `edits_for` gives its edits for a prompt."""

    def patch(request):
        return {"explanation": "Mend it.", "edits": edits_for(prompt_of(request))}

    hypothesis = HYPOTHESIS | {"places": []}
    return Endpoint(lambda request: debugger(request, ask={"action": "stop"}, hypothesize=hypothesis, patch=patch))


def fix(project, server, *flags, **options):
    options["env"] = {"PRACREPAIR_FURTHER_TESTS": "false", **options.get("env", {})}
    return pracrepair("fix", project, "--model", "m", "--base-url", server.url, "--json", *flags, **options)


def own_cause(prompt):
    return [MEND_FEE if "total > 50" in prompt.partition("# Patches for other")[0] else MEND_STOCK]


@pytest.fixture(scope="module")
def two_bugs(tmp_path_factory):
    return maven_project(tmp_path_factory.mktemp("two"), FEE | STOCK)


def test_each_cause_in_the_code_is_mended_and_one_in_the_environment_is_reported(tmp_path):
    connect = f'new java.net.Socket("127.0.0.1", {free_port()}).close();'
    remote = junit_class("RemoteTest", f"@Test public void connects() throws Exception {{ {connect} }}")
    project = maven_project(tmp_path, FEE | STOCK | remote)
    ran = pracrepair("fix", "--guess", project, "--json", "--require-green", "--apply")
    connects = "shop.RemoteTest#connects"
    assert statuses(ran.json) == {FREE: "mended", REFUSES: "mended", connects: "environment"}
    assert (ran.code, ran.json["status"], ran.json["still_failing"]) == (1, "plausible", [connects])
    assert ran.stderr.count("Confirming") == 1
    assert f"Still red With this patch, these fail: {connects}" in ran.stderr
    assert pracrepair("test", project, "--json").json["failing"] == [connects]


@pytest.mark.slow
def test_first_cause_leaves_the_others(two_bugs):
    with patching(own_cause) as server:
        ran = fix(two_bugs, server, "--first-cause")
    assert sorted(statuses(ran.json).values()) == ["mended", "not attempted"]
    assert (ran.code, len(ran.json["still_failing"])) == (0, 1)


@pytest.mark.slow
def test_a_model_sees_every_failure_and_may_mend_them_at_once(two_bugs):
    with patching(lambda _: [MEND_FEE, MEND_STOCK]) as server:
        ran = fix(two_bugs, server)
    assert statuses(ran.json) == {FREE: "mended", REFUSES: "mended"}
    assert "FeeTest#free" in server.prompts[0] and "StockTest#refuses" in server.prompts[0]
    assert [task_of(request) for request in server.requests].count("patch") == 1


def test_a_cause_without_a_patch_is_explained_and_does_not_cost_the_other_its_patch(two_bugs):
    useless = {"path": "Fee.java", "old": "total > 50", "new": "total > 51"}
    with patching(lambda prompt: [useless if own_cause(prompt) == [MEND_FEE] else MEND_STOCK]) as server:
        ran = fix(two_bugs, server, "--attempts", 1, "--refinements", 0)
    assert statuses(ran.json) == {FREE: "unmended", REFUSES: "mended"}
    assert (ran.code, ran.json["still_failing"]) == (1, [FREE])
    assert "Stock.java" in ran.json["diff"]
    assert "Fee.java" not in ran.json["diff"]
    assert "Suspect   Fee#of at src/main/java/shop/Fee.java:" in ran.stderr
    assert "The failing path" in pracrepair("show", ran.json["run"]).text


@pytest.mark.slow
def test_a_limit_in_the_second_cause_keeps_the_first_patch_and_can_be_resumed(two_bugs):
    def script(request):
        patch = {"explanation": "Mend it.", "edits": own_cause(prompt_of(request))}
        reply = debugger(request, ask={"action": "stop"}, hypothesize=HYPOTHESIS | {"places": []}, patch=patch)
        return completion(json.dumps(reply), usage=(100_000, 0))

    with Endpoint(script) as server:
        stopped = fix(two_bugs, server, "--max-tokens", 390_000)
        resumed = pracrepair("resume", stopped.json["run"], "--max-tokens", 900_000, "--json")
    assert sorted(statuses(stopped.json).values()) == ["mended", "unmended"]
    assert (stopped.code, stopped.json["diff"].count("+++")) == (1, 1)
    assert statuses(resumed.json) == {FREE: "mended", REFUSES: "mended"}
    assert len(server.prompts) == len(set(server.prompts)) == 6


@pytest.mark.slow
def test_after_kill_9_between_causes_and_in_the_last_build_the_run_goes_on(two_bugs, tmp_path, pracrepair_home):
    (tmp_path / "tools").symlink_to(pracrepair_home / "tools")
    home = {"PRACREPAIR_HOME": tmp_path}
    with patching(own_cause) as server:
        assert fix(two_bugs, server, entry=DIE_IN, env=home | {"DIE_IN": "next_cause"}).code == -signal.SIGKILL
        assert pracrepair("resume", entry=DIE_IN, env=home | {"DIE_IN": "confirm"}).code == -signal.SIGKILL
        resumed = pracrepair("resume", "--json", env=home)
    assert statuses(resumed.json) == {FREE: "mended", REFUSES: "mended"}
    assert len(server.prompts) == len(set(server.prompts))


@pytest.mark.slow
def test_a_patch_that_only_the_build_rejects_is_left_out_of_the_whole(tmp_path):
    reads_the_source = junit_class(
        "StyleTest",
        "@Test public void hasNoRemark() throws Exception {\n"
        '  String text = java.nio.file.Files.readString(java.nio.file.Path.of("src/main/java/shop/Fee.java"));\n'
        '  assertFalse(text.contains("/*"));\n}',
    )
    project = maven_project(tmp_path, FEE | STOCK | reads_the_source)
    remarked = MEND_FEE | {"new": "total >= 50 /* free */"}
    with patching(lambda prompt: [remarked if own_cause(prompt) == [MEND_FEE] else MEND_STOCK]) as server:
        ran = fix(project, server, "--attempts", 1, "--refinements", 0)
    assert statuses(ran.json) == {FREE: "unmended", REFUSES: "mended"}
    assert "Fee.java" not in ran.json["diff"] and "Stock.java" in ran.json["diff"]


@pytest.mark.slow
def test_a_flaky_cause_does_not_keep_another_from_being_mended(tmp_path):
    flips = f"""@Test public void flips() throws Exception {{
        java.io.File mark = new java.io.File("{tmp_path / "mark"}");
        assertEquals(Coin.side(), mark.createNewFile() || !mark.delete() ? 0 : 1);
      }}"""
    files = main_class("Coin", "public static int side() { return 1; }") | junit_class("CoinTest", flips)
    project = maven_project(tmp_path / "shop", files | price(1) | price_test())
    result = pracrepair("fix", "--guess", project, "--json", env={"PRACREPAIR_WRITABLE": tmp_path / "mark"}).json
    assert (result["targets"], result["still_failing"]) == (["shop.PriceTest#isTwo"], ["shop.CoinTest#flips"])
