"""Finding JDKs."""

import locale
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pracrepair.errors import EnvironmentFault

QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
"""Flags for our short-lived JVMs, which roughly halve their time and memory."""

COMPILER_STACK = "-Xss16m"
"""The stack size for javac. After a quick start it needs more than in the user's build, as for a long concatenation."""

EARLY_JIT = (
    *("-XX:Tier3InvocationThreshold=30", "-XX:Tier3MinInvocationThreshold=15", "-XX:Tier3CompileThreshold=300"),
    "-XX:Tier0InvokeNotifyFreqLog=4",
)
"""Options that compile code early, for a large program such as a compiler.

Much of its code runs only a few hundred times.
"""

_USUAL_PLACES = (
    ("/usr/lib/jvm", "*"),
    ("/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
    ("~/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
    ("/opt/homebrew/opt", "openjdk*"),
    ("/usr/local/opt", "openjdk*"),
    ("/home/linuxbrew/.linuxbrew/opt", "openjdk*"),
    ("~/.sdkman/candidates/java", "*"),
    ("~/.jdks", "*"),
    ("C:/Program Files/Java", "*"),
    ("C:/Program Files/Eclipse Adoptium", "*"),
)


@dataclass(frozen=True)
class Jdk:
    home: Path

    def program(self, name: str) -> Path:
        return self.home / "bin" / (f"{name}.exe" if os.name == "nt" else name)

    @property
    def real(self) -> "Jdk":
        """The JDK itself, where the home holds only links or launchers for one, as Homebrew's and /usr do."""
        linked = self.program("javac").resolve().parent.parent
        homes = (self.home, linked, self.home / "libexec/openjdk.jdk/Contents/Home", self.home / "libexec")
        return next((Jdk(home) for home in homes if (home / "release").is_file()), self)

    @property
    def version(self) -> int:
        """The feature release: 8, 17, 25."""
        release = self.real.home / "release"
        text = release.read_text(errors="replace") if release.is_file() else ""
        found = re.search(r'^JAVA_VERSION="(?:1\.)?(\d+)', text, re.MULTILINE)
        return int(found[1]) if found else 8  # Only builds of JDK 8 come without the file.


def default_jdk() -> Jdk:
    """The JDK that a build started from this shell would use."""
    if java_home := os.environ.get("JAVA_HOME"):
        jdk = Jdk(Path(java_home))
        if not jdk.program("javac").is_file():
            raise EnvironmentFault(f"JAVA_HOME is {java_home}, which holds no JDK. Point it at a JDK, or unset it.")
        return jdk.real
    if javac := shutil.which("javac"):
        jdk = Jdk(Path(javac).resolve().parent.parent).real
        if (jdk.home / "release").is_file() or (jdk.home / "jre").is_dir():
            return jdk
        # A launcher that stands for some JDK, as on macOS.
        if newest := max(installed_jdks(), key=lambda found: found.version, default=None):
            return newest
    raise EnvironmentFault("No JDK was found. Install JDK 17 or later, and set JAVA_HOME or put javac on PATH.")


def home_of_runtime(java_home: Path) -> Path:
    """The JDK for a `java.home`, which on Java 8 names the runtime inside it."""
    return java_home.parent if java_home.name == "jre" else java_home


def installed_jdks() -> Iterator[Jdk]:
    for folder, pattern in _USUAL_PLACES:
        for home in sorted(Path(folder).expanduser().glob(pattern)):
            if Jdk(home).program("javac").is_file():
                yield Jdk(home).real


def tool_jdk(at_least: int = 17) -> Jdk:
    """A JDK for our own tools, whatever the project uses."""
    chosen = os.environ.get("PRACREPAIR_JAVA_HOME")
    for jdk in (Jdk(Path(chosen)).real,) if chosen else (default_jdk(), *installed_jdks()):
        if jdk.program("javac").is_file() and jdk.version >= at_least:
            return jdk
    raise EnvironmentFault(
        f"PracRepair's own tools need JDK {at_least} or later. Install one and point PRACREPAIR_JAVA_HOME at it; "
        "the project keeps its own JDK."
    )


def write_argument_file(file: Path, arguments: list[str], *, javac: Jdk | None = None) -> str:
    """Write an @-file for java 9+, or for the given javac, so that no command line grows too long.

    Returns the argument.
    """
    if javac:
        # It decodes the file and then splits it, and from JDK 18 on it expects UTF-8 everywhere.
        lines = [_encoded(_quoted(argument), utf_8=javac.version >= 18) for argument in arguments]
    else:
        # The launcher splits bytes, among which half of a Japanese or Chinese character can pass for a backslash.
        lines = [_quoted(_encoded(argument).decode("latin-1")).encode("latin-1") for argument in arguments]
    file.write_bytes(b"\n".join(lines))
    return f"@{file}"


def _quoted(argument: str) -> str:
    return '"' + argument.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _encoded(argument: str, *, utf_8: bool = False) -> bytes:
    if sys.platform != "win32" or utf_8:
        return os.fsencode(argument)
    code_page = locale.getencoding()
    try:
        return argument.encode(code_page)
    except UnicodeEncodeError as error:
        path = argument[argument.rfind(";", 0, error.start) + 1 :].partition(";")[0]
        raise EnvironmentFault(
            f"Java on Windows cannot be given {path}, because the system's code page, {code_page}, has no "
            f"{argument[error.start]!r}. Use a folder without it (PRACREPAIR_HOME moves ours), or turn on UTF-8 in "
            "Windows' regional settings."
        ) from None
