import pytest

from pracrepair.errors import UsageError
from pracrepair.settings import DEFAULT_MODEL, Settings, load_settings

TOML = 'model = "modèle"\nattempts =\xa02\nquestions = 4\nbuild-args = ["-Pci"]\n'


def test_arguments_outrank_the_environment_which_outranks_the_file(tmp_path, monkeypatch):
    (tmp_path / "pracrepair.toml").write_text(TOML, encoding="utf-8")
    monkeypatch.setenv("PRACREPAIR_ATTEMPTS", "5")
    monkeypatch.setenv("PRACREPAIR_QUESTIONS", "6")
    monkeypatch.setenv("PRACREPAIR_EXCLUDE", "'my secrets' vendor")
    settings = load_settings(tmp_path, {"questions": 7})
    assert (settings.build_args, settings.attempts, settings.questions) == (("-Pci",), 5, 7)
    assert settings.exclude == ("my secrets", "vendor")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "pracrepair.toml").write_bytes(TOML.replace("\n", newline).encode(encoding))
    assert load_settings(tmp_path) == Settings(model="modèle", attempts=2, questions=4, build_args=("-Pci",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("atempts = 2", r"Unknown setting atempts in .*pracrepair.toml. Did you mean attempts\?"),
        ("attempts = 0", "Bad value for attempts .* greater than or equal to 1"),
        ("model = “gpt”", "line 1, column 9.*straight quotes"),
        ('variant = "best"', "choose one of default, paper"),
        ('api_key = "sk-1"', "Keys are read from OPENAI_API_KEY only"),
        ('base_url = "localhost:8000"', "give a whole address"),
        ('base_url = "https://me:pw@example.org/v1"', "put the key in OPENAI_API_KEY"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "pracrepair.toml").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=message):
        load_settings(tmp_path)


def test_a_key_alone_chooses_the_default_model(tmp_path, monkeypatch):
    assert not load_settings(tmp_path).uses_model
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    assert load_settings(tmp_path).model == DEFAULT_MODEL
    assert not load_settings(tmp_path, {"model": "none"}).uses_model


@pytest.mark.parametrize("pattern", ["vault", "src/main/vault/", "*Keys.java", "**/vault/**", "src\\main\\vault"])
def test_an_excluded_path_is_named_by_folder_or_by_pattern(pattern):
    settings = Settings(exclude=(pattern,))
    assert settings.hides("src/main/vault/Keys.java")
    assert not settings.hides("src/main/vaulted/Door.java")


def test_a_misspelt_variable_is_named_once(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PRACREPAIR_MAXCOST", "1")
    monkeypatch.setenv("PRACREPAIR_BUILD", "of no setting")
    assert [load_settings(tmp_path).max_cost for _ in range(2)] == [None, None]
    assert caplog.messages == ["PRACREPAIR_MAXCOST is ignored. Did you mean PRACREPAIR_MAX_COST?"]
