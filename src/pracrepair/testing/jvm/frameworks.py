"""Which test frameworks a module has, and what must be added to drive them."""

import functools
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pracrepair.system.home import cached, digest, home
from pracrepair.toolchain.jars import fetch_jars

# Jars are known by what they hold: outside Maven and Gradle their names can be anything.
_MARKS = {
    "junit3": "junit/framework/TestCase.class",
    "junit4": "org/junit/runner/Request.class",
    "testng": "org/testng/TestNG.class",
    "commons": "org/junit/platform/commons/JUnitException.class",
    "engine": "org/junit/platform/engine/TestEngine.class",
    "launcher": "org/junit/platform/launcher/Launcher.class",
    "jupiter": "org/junit/jupiter/api/Test.class",
    "jupiter-engine": "org/junit/jupiter/engine/JupiterTestEngine.class",
    "vintage": "org/junit/vintage/engine/VintageTestEngine.class",
    "spring": "org/springframework/test/context/cache/DefaultCacheAwareContextLoaderDelegate.class",
    "mockito1": "org/mockito/cglib/proxy/Enhancer.class",
    "driver": "META-INF/services/java.sql.Driver",
}
# These keep nothing of one run that the next could see, and find test classes through the context class loader.
_STATELESS = re.compile(
    r"(junit|org/(junit|hamcrest|opentest4j|apiguardian|jspecify|testng|mockito|objenesis)|net/bytebuddy|"
    r"com/beust/(jcommander|testng)|groovy|groovyjarjar\w+|org/(codehaus|apache)/groovy|spock|io/leangen/geantyref|"
    r"org/spockframework(?!/(spring|guice|tapestry|unitils|junit4)))/"
)
_RELOADED_WITH = {
    # Vintage looks test classes up through JUnit 4's own loader, so both must be loaded with them.
    "vintage": r"junit/|org/junit/(?!platform/|jupiter/)",
    # Mockito 1 remembers the classes of its mocks by name, and would take an earlier run's.
    "mockito1": r"org/mockito/",
}
_MANIFEST = "META-INF/MANIFEST.MF"


@dataclass(frozen=True)
class Frameworks:
    drivers: tuple[str, ...]
    """Our Java classes, in the order in which they are offered a test class."""
    class_path: tuple[Path, ...]
    """The module's, with a launcher and an engine where the build tool would add them."""
    lasting: tuple[Path, ...]
    """The part of the class path that a warm JVM loads only once."""
    has_contexts: bool
    """Whether tests can ask Spring for a context."""
    has_driver: bool
    """Whether there is a JDBC driver."""


@functools.cache
def find_frameworks(class_path: tuple[Path, ...]) -> Frameworks:
    jars = {mark: jar for jar in reversed(class_path) for mark in _marks(jar)}
    reloaded = tuple(pattern for mark, pattern in _RELOADED_WITH.items() if mark in jars)
    bundles = {jar: _split(jar, reloaded) for jar in set(jars.values()) if len(_lifetimes(jar, reloaded)) > 1}
    class_path = tuple(part for jar in class_path for part in bundles.get(jar, [jar]))
    drivers = []
    if "commons" in jars and ("jupiter" in jars or "engine" in jars):
        drivers.append("JunitPlatform")
        class_path += tuple(fetch_jars(_missing(jars), ["*:*"]))
    if "testng" in jars:
        drivers.append("Testng")
    if "junit3" in jars and "vintage" not in jars:
        drivers.append("Junit4" if "junit4" in jars else "Junit3")
    lasting = [jar for jar in class_path if _lifetimes(jar, reloaded) == {True}]
    if "testng" in jars:  # It does not start without these.
        lasting += [jar for jar in class_path if jar.name.startswith(("slf4j-api", "bsh-"))]
    return Frameworks(tuple(drivers), class_path, tuple(lasting), "spring" in jars, "driver" in jars)


def _missing(jars: dict[str, Path]) -> list[str]:
    wanted = [
        f"org.junit.platform:junit-platform-{part}:{_version(jars['commons'])}"
        for part in ("launcher", "engine")
        if part not in jars
    ]
    if "jupiter" in jars and "jupiter-engine" not in jars:
        wanted.append(f"org.junit.jupiter:junit-jupiter-engine:{_version(jars['jupiter'])}")
    return wanted


def _version(jar: Path) -> str:
    with zipfile.ZipFile(jar) as archive:
        found = re.search(rb"^Implementation-Version: (\S+)", archive.read(_MANIFEST), re.MULTILINE)
    return found[1].decode() if found else jar.stem.rpartition("-")[2]


def _names(entry: Path) -> list[str]:
    if not entry.is_file() or not zipfile.is_zipfile(entry):
        return []
    with zipfile.ZipFile(entry) as archive:
        return archive.namelist()


def _marks(entry: Path) -> list[str]:
    names = set(_names(entry))
    return [mark for mark, name in _MARKS.items() if name in names]


def _lasts(name: str, reloaded: Sequence[str]) -> bool:
    """Whether a warm JVM loads this entry of a jar only once."""
    name = re.sub(r"^META-INF/versions/\d+/", "", name)
    return bool(_STATELESS.match(name)) and not any(re.match(pattern, name) for pattern in reloaded)


def _lifetimes(entry: Path, reloaded: Sequence[str]) -> set[bool]:
    classes = (name for name in _names(entry) if name.endswith(".class"))
    names = (name for name in classes if not name.startswith(("META-INF/", "module-info")))
    return {_lasts(name, reloaded) for name in names}


def _split(bundle: Path, reloaded: Sequence[str]) -> list[Path]:
    """A jar such as JUnit's console-standalone as two: the framework that our drivers link to, and the rest."""
    parts = {"lasting.jar": True, "reloaded.jar": False}

    def write(folder: Path) -> None:
        with zipfile.ZipFile(bundle) as whole:
            for part, lasting in parts.items():
                with zipfile.ZipFile(folder / part, "w") as jar:
                    for name in dict.fromkeys(whole.namelist()):
                        if name == _MANIFEST or _lasts(name, reloaded) == lasting:
                            jar.writestr(name, whole.read(name))

    folder = cached(home() / "tools" / f"split-{digest(bundle.read_bytes(), *reloaded)}", write)
    return [folder / part for part in parts]
