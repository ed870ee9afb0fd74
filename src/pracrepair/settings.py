"""Settings: what the caller gives, then the environment, then the project's pracrepair.toml. Never a secret."""

import difflib
import fnmatch
import functools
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
from pracrepair.records import Record
from pracrepair.saved_text import saved_lines
from pracrepair.variants import VARIANTS

log = logging.getLogger(__name__)

FILE_NAME = "pracrepair.toml"
NO_MODEL = "none"
DEFAULT_MODEL = "gpt-6.1-sol"
OWN_PROTOCOLS = ("anthropic", "google_genai", "ollama")
"""The providers to which `base_url` can point, and OPENAI_BASE_URL never does."""
_ENDPOINT_VARIABLES = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT")
_OTHER_VARIABLES = ("HOME", "JAVA_HOME", "CHECKPOINTS", "NEO4J")

Limit = Literal["max_time", "max_tokens", "max_cost"]
"""The settings that can end a run, which a higher value lets go on."""

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Settings(Record):
    """docs/usage.md describes each."""

    model_config = ConfigDict(extra="forbid")

    model: str | None = None
    base_url: str | None = None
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
    in_file, environment, given = _from_file(file), from_environment(), given or {}
    provider, colon, _ = str(given.get("model") or environment.get("model") or in_file.get("model")).partition(":")
    if colon and provider in OWN_PROTOCOLS and environment["base_url"] == os.environ.get("OPENAI_BASE_URL"):
        del environment["base_url"]
    settings = Settings()
    for origin, values in ((str(file), in_file), ("the environment", environment), ("the arguments", given)):
        settings = override(settings, values, origin)
    if settings.model is None and settings.replay:
        return override(settings, {"model": "replay"})
    if settings.model is None and (settings.base_url or any(map(os.environ.get, _ENDPOINT_VARIABLES))):
        return override(settings, {"model": DEFAULT_MODEL})
    return settings


def override(settings: Settings, values: Mapping[str, object], origin: str = "the arguments") -> Settings:
    try:
        return Settings.model_validate(dict(settings) | {k: v for k, v in values.items() if v not in (None, [])})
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


def from_environment() -> dict[str, object]:
    for variable in os.environ:
        _warn_if_misspelt(variable)
    values: dict[str, object] = {"base_url": os.environ.get("OPENAI_BASE_URL") or None}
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


def _from_file(file: Path) -> dict[str, object]:
    if not file.is_file():
        return {}
    try:
        table = tomllib.loads("\n".join(saved_lines(file.read_bytes())).replace("\xa0", " "))
    except tomllib.TOMLDecodeError as error:
        advice = "Text needs straight quotes, and a path with backslashes needs single ones."
        raise UsageError(f"Cannot read {file}: {error}. {advice}") from None
    return {name.replace("-", "_"): value for name, value in table.items()}
