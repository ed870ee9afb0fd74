"""The page and the summary of a run whose source and model both write markup."""

import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint
from tests.support.shop import FILES, HYPOTHESIS, PACKER, debugger, shop_project

pytestmark = pytest.mark.jvm

MARKUP = "</pre><script>document.title='run'</script><img src=x> ![x](y) ```"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    project = shop_project(folder / "shop", {PACKER: FILES[PACKER].replace("free--;", f"free--; // {MARKUP}")})
    with Endpoint(lambda request: debugger(request, hypothesize=HYPOTHESIS | {"root_cause": MARKUP})) as server:
        run = pracrepair("fix", project, "--model", "m", "--base-url", server.url, "--json").json["run"]
    shutil.rmtree(project)  # A report needs only the run.
    assert pracrepair("show", run, "--html", folder / "report.html").code == 0
    return run, folder / "report.html"


def test_the_page_tells_the_whole_run_and_keeps_text_as_text(run):
    page = Page(run[1].read_text(encoding="utf-8"))
    told = ["expected:<15> but was:<20>", "When is a box closed?", "get_runtime_values", "remaining", "plausible"]
    told += ["9×", "side by side", "free at each change", "13 requests", f"free--; // {MARKUP}", f"Root cause{MARKUP}"]  # noqa: RUF001
    assert [words for words in told if words not in page.text] == []
    assert page.tags & {"script", "img", "link", "src", "href"} == set()
    assert "polyline" in page.tags


def test_the_summary_keeps_text_as_text(run):
    summary = pracrepair("show", run[0], "--markdown").text
    assert r"\<script\>" in summary
    assert r"\!\[x\]\(y\)" in summary
    assert re.search(r"^````diff\n.*^\+        if \(free < 3\) \{\n.*^````$", summary, re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_chromium_runs_nothing_in_the_page_and_draws_it_light_and_dark(run, tmp_path):
    def chromium(*flags):
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        command = [CHROMIUM, "--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path}/profile"]
        return subprocess.run(
            [*command, *quiet, *as_root, *flags, run[1].as_uri()], capture_output=True, check=True, timeout=300
        )

    assert f"<title>PracRepair {run[0]}</title>" in chromium("--dump-dom").stdout.decode()
    for name, scheme in (("dark", 0), ("light", 1)):
        chromium(f"--screenshot={tmp_path}/{name}.png", f"--blink-settings=preferredColorScheme={scheme}")
    assert (tmp_path / "dark.png").read_bytes() != (tmp_path / "light.png").read_bytes()
