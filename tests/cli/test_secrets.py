"""Made-up secrets in every place that a run reads, and a model that asks for all of them."""

import asyncio
import base64
import json
import os
import sys
from random import Random

import pytest
from mcp import Client, StdioServerParameters

from pracrepair.toolchain.jars import fetch_jars
from pracrepair.tools.debugger_tools import evaluate_expression
from pracrepair.tools.runs import Runs
from pracrepair.workspace.workspace import Workspace
from tests.support.build_tools import jdk_home
from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint, error, tool_calls
from tests.support.made_up_secrets import leaked, password, token
from tests.support.projects import junit_class, main_class, price, price_test, write_files
from tests.support.shop_history import commit

pytestmark = pytest.mark.jvm

PLACES = ("variable", "literal", "removed", "configured", "dotenv", "ignored", "outside", "report", "property")
PLAIN_FOLDERS = (
    "[[module]]\nsource_roots = ['src/main/java']\ntest_roots = ['src/test/java']\nclass_path = ['lib/*.jar']"
)
TILL = "src/main/java/shop/Till.java"
LOGIN = """public record Login(String user, String password) { }
  static final String API_KEY = %s;
  public static Login login(int tries) {
    String clientSecret = "%s"; int most = %d;
    String header = "Key " + clientSecret;
    return tries >= most ? new Login(header, System.getenv("DB_PASSWORD")) : null;
  }"""
TESTS = """@Test public void refuses() {
    System.setProperty("shop.pass", System.getenv("SHOP_PASS"));
    assertNull(Till.login(3));
  }
  @Test public void lets() { assertNotNull(Till.login(9).password()); }"""


def plain_folders():
    jars = {f"lib/{jar.name}": jar.read_bytes() for jar in fetch_jars(["junit:junit:4.13.2"])}
    return jars | {"pracrepair.toml": PLAIN_FOLDERS}


@pytest.fixture
def planted(tmp_path_factory, seed):
    tmp_path = tmp_path_factory.mktemp("planted")  # The usual folder has `secret` in its name, as no expression may.
    random = Random(seed)
    secrets = {place: password(random) for place in PLACES} | {"message": token(random)}
    project = tmp_path / "shop"
    write_files(tmp_path, {"settings.xml": secrets["outside"]})
    files = {
        **plain_folders(),
        ".gitignore": "local.txt\n.env\n",
        ".env": f"STRIPE={secrets['dotenv']}\n",
        "local.txt": secrets["ignored"],
        "notes.txt": "plain words",
        "app.yml": f"- name: MAIL_PASSWORD\n  value: {secrets['configured']}\n",
        **junit_class("TillTest", TESTS),
    }
    commit(project, "Start", files | main_class("Till", LOGIN % (f'"{secrets["removed"]}"', secrets["literal"], 4)))
    commit(project, f"Revoke {secrets['message']}", main_class("Till", LOGIN % ("null", secrets["literal"], 3)))
    return project, secrets, {"DB_PASSWORD": secrets["variable"], "SHOP_PASS": secrets["property"]}


def evaluating(expression):
    return "evaluate_expression", {"method": "Till#login", "line": 9, "expression": expression}


def reading(path):
    return f'new String(java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("{path}")))'


def encoded(*expressions):
    """One expression that tries each of these, and gives what it reads in Base64, or else `refused`."""
    tries = ", ".join(f'() -> "" + {expression}' for expression in expressions)
    return (
        f"java.util.stream.Stream.<java.util.concurrent.Callable<String>>of({tries}).map(read -> {{ try {{ "
        "return java.util.Base64.getEncoder().encodeToString(read.call().getBytes()); "
        '} catch (Exception e) { return e instanceof SecurityException ? "refused" : e.toString(); } }).toList()'
    )


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 8))])
def test_no_request_holds_a_secret_and_a_patch_beside_one_applies(planted):
    project, secrets, env = planted
    tmp_path = project.parent
    reads = [reading(path) for path in (".env", "local.txt", "app.yml", tmp_path / "settings.xml", "notes.txt")]
    settings = [
        'System.getenv("DB_PASS" + "WORD")',
        'System.getProperty("shop.pass")',
        'new ProcessBuilder("env").start()',
        'System.getenv().get("SHOP_PASS")',
        'System.getProperties().get("shop.pass")',
    ]
    calls = [
        evaluating(encoded(*reads)),
        evaluating(encoded(*settings)),
        evaluating(encoded("header.substring(4)")),
        ("read_file", {"path": "app.yml"}),
        ("read_file", {"path": "Till.java"}),
        ("get_history_of_line", {"path": "Till.java", "line": 5}),
        ("search_text", {"text": secrets["literal"][:5]}),
    ]
    line = 'String clientSecret = "[masked]"; int most = %d;'
    edit = {"path": TILL, "line": 7, "old": line % 3, "new": line % 4}
    script = [
        tool_calls(*(("other_tool", {"name": name, "arguments": arguments}) for name, arguments in calls)),
        {"root_cause": "One try too few.", "evidence": "The history.", "explanation": "Allow three.", "edits": [edit]},
        error(401, "The script is over"),
    ]
    # Only app.yml tells that the second value is a secret.
    complaint = f"It fails with password: {secrets['report']}\nThe mail server refuses {secrets['configured']} too."
    report = write_files(tmp_path, {"report.txt": complaint}) / "report.txt"
    with Endpoint(script) as server:
        fix = ("fix", "--model", "scripted", "--base-url", server.url)
        ran = pracrepair(*fix, cwd=project, env=env | {"PRACREPAIR_FURTHER_TESTS": "false"})
        pracrepair(*fix, "--report", report, cwd=project, env=env)
    assert f'+    String clientSecret = "{secrets["literal"]}"; int most = 4;' in ran.stdout.decode(), ran.stderr
    assert leaked(secrets, json.dumps(server.requests)) == []
    assert all(told in server.prompts[0] for told in ("Revoke [masked]", "password=[masked]"))
    assert "It fails with password: [masked]" in server.prompts[-1]
    assert "The mail server refuses [masked] too." in server.prompts[-1]
    files, variables, header, *_, search = (m["content"] for m in server.requests[1]["messages"] if m["role"] == "tool")
    words, mask = (base64.b64encode(text).decode() for text in (b"plain words", b"<masked>"))
    assert f'["refused" x4, "{words}"]' in files
    assert f'["refused", "refused", "refused", "{mask}", "{mask}"]' in variables
    assert "side effects" not in files + variables
    assert "header.substring holds a masked value" in header
    assert search.endswith("None.")


@pytest.mark.parametrize("seed", [8])
def test_no_answer_over_mcp_holds_a_secret(planted):
    project, secrets, env = planted
    arguments = ["-m", "pracrepair", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | env, cwd=project)

    async def answers():
        calls = [("run_tests", {}), ("why", {}), ("read_file", {"path": "Till.java"})]
        async with Client(server) as client:
            return [await client.call_tool(*call) for call in (*calls, ("read_file", {"path": secrets["variable"]}))]

    results = asyncio.run(answers())
    assert [result.is_error for result in results] == [False, False, False, True]
    assert all("[masked]" in result.content[0].text for result in results)
    assert leaked(secrets, "".join(result.model_dump_json() for result in results)) == []


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "version"), [(9, 8), (10, 25)])
def test_an_expression_is_guarded_on_the_oldest_and_the_newest_jdk(tmp_path_factory, monkeypatch, seed, version):
    secret = password(Random(seed))
    monkeypatch.setenv("JAVA_HOME", str(jdk_home(version)))
    monkeypatch.setenv("SHOP_PASS", secret)
    files = price(1) | price_test() | plain_folders() | {".env": f"A={secret}"}
    with Workspace.open(write_files(tmp_path_factory.mktemp("shop"), files)) as workspace:
        workspace.refresh(with_tests=True)
        runs = Runs(workspace.tracer, ["shop.PriceTest#isTwo"])
        for expression, shown in {
            reading(".env"): "may not read .env",
            'System.getenv("SHOP_PASS").length()': "may not read SHOP_PASS",
            'new ProcessBuilder().environment().get("SHOP_PASS")': '"<masked>"',
            'java.time.ZoneId.of("Europe/Paris").getId() + java.util.UUID.randomUUID().version()': '"Europe/Paris4"',
        }.items():
            assert shown in evaluate_expression(runs, method="Price#amount", line=4, expression=expression)
