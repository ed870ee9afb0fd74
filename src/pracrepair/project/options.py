"""What a user can say about how their project is built."""

from typing import Literal

from pydantic import ConfigDict, Field

from pracrepair.values.records import Record


class ExplicitModule(Record):
    """A `[[module]]` table of pracrepair.toml, for a project that neither Maven nor Gradle builds.

    Paths start at the project's root. Modules come in build order, and each sees the classes of those before it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = "main"
    directory: str = "."
    """Where its tests run."""
    source_roots: tuple[str, ...] = ()
    generated_roots: tuple[str, ...] = ()
    """Compiled with `source_roots`, and never patched."""
    test_roots: tuple[str, ...] = ()
    resource_roots: tuple[str, ...] = ()
    class_path: tuple[str, ...] = ()
    """Jars and folders, the test framework's included. Patterns such as `lib/*.jar` are expanded."""
    compile_class_path: tuple[str, ...] = ()
    """They come before `class_path` when sources and tests are compiled, and are left out when tests run."""
    encoding: str = "UTF-8"
    compiler_args: tuple[str, ...] = ()
    test_compiler_args: tuple[str, ...] | None = None
    """Where the tests need others than `compiler_args`."""
    jvm_args: tuple[str, ...] = ()
    environment: dict[str, str] = Field(default_factory=dict)
    includes: tuple[str, ...] = ()
    """Which classes are tests, in Surefire's patterns and with its defaults."""
    excludes: tuple[str, ...] = ()
    isolate_tests: bool = False
    """Whether each test class gets a class loader of its own, as under Ant. For JUnit 3 and 4."""


class BuildOptions(Record):
    build: str | None = None
    """`maven`, `gradle`, or the program that starts one."""
    build_args: tuple[str, ...] = ()
    modules: tuple[ExplicitModule, ...] = ()
    integration_tests: Literal["auto", "always", "never"] = "auto"
    """Whether Failsafe's run. `auto` is if they are few and start no service."""
    confine: bool = False
    protect: bool = True
    """Whether patched code is kept from writing outside the working copy. `confine` is stricter."""
    allow_services: bool = False
    """Whether patched code may reach the outside servers that the unpatched tests use."""
    writable: tuple[str, ...] = ()
    """Files and folders where it may write all the same."""
    ignore: tuple[str, ...] = ()
    """What is left out of the working copy, in the patterns of .gitignore."""
    timeout: float = 1800
    """Seconds for one run of the build."""
    test_timeout: float = 60
    """Seconds after which one test method in the build counts as hanging."""
