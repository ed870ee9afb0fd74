"""Settings: what the caller gives, then the environment, then the project's pracrepair.toml. Never a secret."""

import difflib
import fnmatch
import functools
import json
import logging
import os
import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, ValidationError, field_validator

from pracrepair.errors import UsageError
from pracrepair.system.home import digest, home, write_whole
from pracrepair.system.saved_text import saved_lines
from pracrepair.values.records import Record
from pracrepair.values.variants import VARIANTS

log = logging.getLogger(__name__)

FILE_NAME = "pracrepair.toml"
NO_MODEL = "none"
DEFAULT_MODEL = "gpt-6.1-sol"
OWN_PROTOCOLS = ("anthropic", "google_genai", "ollama")
"""The providers to which `base_url` can point in their own protocol."""
OWN_ADDRESSES = (*OWN_PROTOCOLS, "azure_openai")
"""The providers to which OpenAI's address in the environment never applies."""
_ENDPOINT_VARIABLES = ("OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT")
_OTHER_VARIABLES = ("HOME", "JAVA_HOME", "CHECKPOINTS", "NEO4J")
_HARMLESS = {
    *("temperature", "reasoning_effort", "request_timeout", "context_window", "reply_tokens"),
    *("variant", "questions", "refinements", "attempts", "max_cost", "max_time", "test_timeout", "pause"),
    *("first_cause", "require_green", "since", "min_confidence", "witness_time"),
    *("debugger", "trust", "further_tests", "skip_tried", "focus", "history"),
    *("build", "build_args", "integration_tests", "module", "build_timeout", "hang_timeout"),
    *("confine", "ignore", "exclude", "mask"),
}
"""The settings that any project's file may give. The others need `pracrepair trust`, and so does each new one."""

Limit = Literal["max_time", "max_tokens", "max_cost"]
"""The settings that can end a run, which a higher value lets go on."""

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Settings(Record):
    """The settings of a run. docs/settings.md describes each."""

    model_config = ConfigDict(extra="forbid")

    model: str | None = None
    base_url: str | None = None
    allow_http: bool = False
    temperature: float = Field(1.0, ge=0, le=2)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    request_timeout: Positive = 600
    retries: int = Field(5, ge=0)
    context_window: int = Field(128_000, ge=2000)
    reply_tokens: int = Field(16_000, ge=100)
    input_price: Amount | None = None
    cached_input_price: Amount | None = None
    output_price: Amount | None = None
    replay: str | None = None

    variant: str = "default"
    questions: int = Field(10, ge=0)
    refinements: int = Field(3, ge=0)
    attempts: int = Field(3, ge=1)
    max_cost: Amount | None = None
    max_tokens: int = Field(2_000_000, gt=0)
    max_time: Positive | None = None
    test_timeout: Positive = 600
    pause: bool = False
    guess: bool = False
    first_cause: bool = False
    require_green: bool = False
    update_tests: bool = False
    since: str | None = None
    min_confidence: Literal["low", "high"] = "low"
    witness_time: Amount = 15

    debugger: bool = True
    trust: bool = True
    further_tests: bool = True
    skip_tried: bool = True
    focus: bool = True
    history: bool = True

    build: str | None = None
    build_args: tuple[str, ...] = ()
    integration_tests: Literal["auto", "always", "never"] = "auto"
    module: tuple[dict[str, Any], ...] = ()
    build_timeout: Positive = 1800
    hang_timeout: Positive = 60
    confine: bool = False
    protect: bool = True
    allow_services: bool = False
    writable: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()

    @field_validator("variant")
    @classmethod
    def _known_variant(cls, name: str) -> str:
        if name not in VARIANTS:
            raise ValueError(f"choose one of {', '.join(VARIANTS)}")
        return name

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "http://unset")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("give a whole address, such as http://localhost:11434/v1")
        if parts.username or parts.query:
            raise ValueError("the address is stored with the run, so put the key in OPENAI_API_KEY instead")
        return url

    @property
    def uses_model(self) -> bool:
        return self.model not in (None, NO_MODEL)

    def hides(self, path: str) -> bool:
        """Whether the user keeps this file from the model: a pattern matches its path, a folder above it, or a name."""
        parts = path.split("/")
        spans = {"/".join(parts[i:j]) for i in range(len(parts)) for j in range(i + 1, len(parts) + 1)}
        patterns = (pattern.replace("\\", "/").removeprefix("./").removeprefix("**/") for pattern in self.exclude)
        return any(fnmatch.filter(spans, pattern.strip("/")) for pattern in patterns)


def existing_folder(project: str) -> Path:
    folder = Path(project).expanduser().resolve()
    if not folder.is_dir():
        problem = "is a file" if folder.exists() else "does not exist"
        raise UsageError(f"{project} {problem}. Give the folder of a Java project, the one that holds its build file.")
    return folder


def settings_folder(named: Path, top: Path) -> Path:
    """The nearest folder with a settings file, from the one that was named up to the top of its build."""
    folders = (folder for folder in (named, *named.parents) if folder.is_relative_to(top))
    return next((folder for folder in folders if (folder / FILE_NAME).is_file()), top)


def load_settings(project: Path, given: Mapping[str, object] | None = None) -> Settings:
    file = project / FILE_NAME
    content = file.read_bytes() if file.is_file() else b""
    in_file, environment, given = _parsed(content, file), from_environment(), given or {}
    provider, colon, _ = str(given.get("model") or environment.get("model") or in_file.get("model")).partition(":")
    if colon and provider in OWN_ADDRESSES and environment["base_url"] == openai_address():
        del environment["base_url"]
    of_the_file = override(Settings(), in_file, str(file))
    outranked = {*_present(environment), *_present(given)}
    _require_trust(file, content, [name for name in _needing_trust(of_the_file) if name not in outranked])
    settings = override(override(of_the_file, environment, "the environment"), given)
    if settings.model is None and settings.replay:
        return override(settings, {"model": "replay"})
    if settings.model is None and (settings.base_url or any(map(os.environ.get, _ENDPOINT_VARIABLES))):
        return override(settings, {"model": DEFAULT_MODEL})
    return settings


def trust_file(file: Path) -> str:
    """Accept a settings file as it is now. Returns the settings that needed it, as the file would write them."""
    if not file.is_file():
        raise UsageError(f"{file.parent} has no {FILE_NAME}, so there is nothing to trust. Name the project's folder.")
    content = file.read_bytes()
    settings = override(Settings(), _parsed(content, file), str(file))
    write_whole(_trusted_copy(file), content)
    return ", ".join(f"{name} = {json.dumps(getattr(settings, name))}" for name in _needing_trust(settings))


def _needing_trust(settings: Settings) -> list[str]:
    """The settings that would redirect requests, loosen a limit on spending, or loosen protection."""
    usual = Settings()
    modest = {
        # A name with no provider goes only where the user's own variables and flags send it.
        "model": ":" not in (settings.model or ""),
        "max_tokens": settings.max_tokens < usual.max_tokens,
        "retries": settings.retries < usual.retries,  # A request that times out may be billed, and is not counted.
    }
    changed = (name for name, value in settings if value != getattr(usual, name))
    return [name for name in changed if name not in _HARMLESS and not modest.get(name)]


def _require_trust(file: Path, content: bytes, names: list[str]) -> None:
    copy = _trusted_copy(file)
    if not names or (copy.is_file() and copy.read_bytes() == content):
        return
    state = "it has changed since you trusted it" if copy.is_file() else "you have not trusted it"
    raise UsageError(
        f"{file} sets {', '.join(names)}, and {state}. Such settings decide where your code and keys go, what is "
        f"spent or what a patch may touch. Read the file, then run `pracrepair trust {shlex.quote(str(file.parent))}`. "
        f"Or give your own {', '.join(f'PRACREPAIR_{name.upper()}' for name in names)}."
    )


def _trusted_copy(file: Path) -> Path:
    return home() / "trusted" / f"{digest(str(file.parent.resolve()))}.toml"


def _present(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value not in (None, [])}


def override(settings: Settings, values: Mapping[str, object], origin: str = "the arguments") -> Settings:
    try:
        return Settings.model_validate(dict(settings) | _present(values))
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        if fault["type"] != "extra_forbidden":
            reason = fault["msg"].removeprefix("Value error, ").replace("tuple", "list")
            raise UsageError(f"Bad value for {name} in {origin}: {reason[0].lower()}{reason[1:]}.") from None
        close = difflib.get_close_matches(name, Settings.model_fields, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(Settings.model_fields)}."
        advice = (
            "Keys are read from OPENAI_API_KEY only, or the like for another provider." if "key" in name else advice
        )
        raise UsageError(f"Unknown setting {name} in {origin}. {advice}") from None


def openai_address() -> str | None:
    """The address that the environment gives to OpenAI's clients. LangChain's knows the older variable too."""
    return os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE") or None


def from_environment() -> dict[str, object]:
    for variable in os.environ:
        _warn_if_misspelt(variable)
    values: dict[str, object] = {"base_url": openai_address()}
    for name, field in Settings.model_fields.items():
        if text := os.environ.get(f"PRACREPAIR_{name.upper()}", "").strip():
            values[name] = _words(name, text) if get_origin(field.annotation) is tuple else text
    return values


@functools.cache
def _warn_if_misspelt(variable: str) -> None:
    """Once. It is no error, since other programs and later releases may have variables with our prefix."""
    prefix, _, name = variable.partition("_")
    known = [*map(str.upper, Settings.model_fields), *_OTHER_VARIABLES]
    if (
        prefix == "PRACREPAIR"
        and name not in known
        and (close := difflib.get_close_matches(name.upper(), known, 1, 0.8))
    ):
        log.warning("%s is ignored. Did you mean %s_%s?", variable, prefix, close[0])


def _words(name: str, text: str) -> list[str]:
    try:
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise UsageError(f"Cannot split PRACREPAIR_{name.upper()} into words: {error}. Check its quotes.") from None


def _parsed(content: bytes, file: Path) -> dict[str, object]:
    try:
        table = tomllib.loads("\n".join(saved_lines(content)).replace("\xa0", " "))
    except tomllib.TOMLDecodeError as error:
        advice = "Text needs straight quotes, and a path with backslashes needs single ones."
        raise UsageError(f"Cannot read {file}: {error}. {advice}") from None
    return {name.replace("-", "_"): value for name, value in table.items()}
