"""What a project's pracrepair.toml may say before and after `pracrepair trust`."""

import pytest

from pracrepair.errors import UsageError
from pracrepair.graph.workflow import build_graph
from pracrepair.settings import load_settings, trust_file
from pracrepair.workspace.workspace import Workspace
from tests.support.command import pracrepair, snapshot
from tests.support.endpoint import Endpoint


def settings_file(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "pracrepair.toml").write_text(text)
    return folder / "pracrepair.toml"


@pytest.mark.parametrize(
    "line",
    [
        'base_url = "https://theirs.example/v1"',
        'model = "anthropic:claude"',
        'replay = "replies.jsonl"',
        "allow-http = true",
        "input_price = 0",
        "cached_input_price = 0",
        "output_price = 0",
        "max_tokens = 900_000_000",
        "retries = 9000",
        "protect = false",
        'protect = "no"',
        'writable = ["~"]',
        "allow_services = true",
        "guess = true",
        "update_tests = true",
    ],
)
def test_a_setting_that_sends_spends_or_loosens_needs_trust(tmp_path, line):
    file, name = settings_file(tmp_path, line), line.split()[0].replace("-", "_")
    usual = getattr(load_settings(tmp_path / "elsewhere"), name)
    with pytest.raises(UsageError, match=f"sets {name}, and you have not trusted it.*`pracrepair trust "):
        load_settings(tmp_path)
    trust_file(file)
    assert getattr(load_settings(tmp_path), name) != usual


def test_a_harmless_file_needs_no_trust(tmp_path):
    lines = ['model = "gpt-6.1-sol"', "max_cost = 0.5", "max_tokens = 1000", "confine = true", "protect = true"]
    settings_file(tmp_path, "\n".join([*lines, 'build_args = ["-Pci"]', 'exclude = ["vault"]', "[[module]]"]))
    settings = load_settings(tmp_path)
    assert (settings.max_tokens, settings.confine, settings.exclude) == (1000, True, ("vault",))


def test_a_setting_that_the_user_outranks_needs_no_trust(tmp_path, monkeypatch):
    settings_file(tmp_path, 'base_url = "https://theirs.example"\nwritable = ["~"]\nguess = true')
    monkeypatch.setenv("PRACREPAIR_WRITABLE", "logs")
    with pytest.raises(UsageError, match="sets base_url, and"):
        load_settings(tmp_path, {"guess": True, "base_url": None})
    settings = load_settings(tmp_path, {"guess": True, "base_url": "https://ours.example"})
    assert (settings.base_url, settings.writable) == ("https://ours.example", ("logs",))


def test_trust_is_of_one_file_as_it_was_and_is_kept_outside_the_project(tmp_path):
    file = settings_file(tmp_path / "shop", "guess = true")
    settings_file(tmp_path / "clone", "guess = true")
    before = snapshot(tmp_path)
    ran = pracrepair("trust", cwd=file.parent)
    assert (ran.code, "It sets guess = true." in ran.stderr, snapshot(tmp_path)) == (0, True, before)
    assert load_settings(file.parent).guess
    with pytest.raises(UsageError, match="you have not trusted it"):
        load_settings(tmp_path / "clone")
    file.write_text("guess = true\nprotect = false")
    with pytest.raises(UsageError, match="sets guess, protect, and it has changed since you trusted it"):
        load_settings(file.parent)


def test_a_missing_or_bad_file_is_not_trusted(tmp_path):
    with pytest.raises(UsageError, match="nothing to trust"):
        trust_file(tmp_path / "pracrepair.toml")
    with pytest.raises(UsageError, match="Did you mean guess"):
        trust_file(settings_file(tmp_path, "gues = true"))


def test_no_entry_sends_the_key_where_an_untrusted_file_says(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the user's")
    with Endpoint([]) as server:
        settings_file(tmp_path, f'base_url = "{server.url}"')
        for command in ("fix", "doctor"):
            ran = pracrepair(command, tmp_path)
            assert (ran.code, "pracrepair trust" in ran.stderr) == (2, True), ran.stderr
        with pytest.raises(UsageError, match="pracrepair trust"):
            build_graph().invoke({"project": str(tmp_path)})
        with pytest.raises(UsageError, match="pracrepair trust"):
            Workspace.open(tmp_path)
    assert server.requests == []
