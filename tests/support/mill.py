"""A project of two modules that seeded edits keep changing. A failure's message tells the value behind it."""

import random
from pathlib import Path
from xml.etree import ElementTree

from pracrepair.errors import UsageError
from pracrepair.system import process
from pracrepair.toolchain.launchers import ToolName, installed
from tests.support.projects import junit_class, main_class, parent_pom, pom, write_files

STEPS = 6
KINDS = ("body", "constant", "signature", "test", "resource", "deletion")
BROKEN = {"": "does not compile"}

_CLEAN_BUILDS = {
    "Maven": (("-B", "--fail-at-end", "-Dmaven.test.failure.ignore"), "target/surefire-reports"),
    "Gradle": (
        ("--no-daemon", "--continue", "-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1"),
        "build/test-results/test",
    ),
}
_TABLE = """private static Integer cached;
  public static int get() {
    if (cached == null) {
      java.util.Properties table = new java.util.Properties();
      try (java.io.InputStream file = Table.class.getResourceAsStream("/table.properties")) {
        if (file != null) table.load(file);
      } catch (java.io.IOException e) {
        throw new IllegalStateException(e);
      }
      cached = Integer.parseInt(table.getProperty("value", "-1")) + (int) Step0.of(1);
    }
    return cached;
  }"""
_OWN_BODIES = ("x + {k}", "x * Rates.RATE + {k}", "x > {k} ? x : -x", 'Rates.NAME.length() + x * "{k}".length()')
_LATER_BODIES = (
    "Step{j}.of(x) + {k}",
    "Step{j}.START + x",
    "Table.get() + x",
    "new Square().size() + x",
    "Colour.BLUE.ordinal() + Colour.values().length * x",
    "java.util.stream.IntStream.range(0, {k}).map(n -> n * Rates.RATE).sum() + x",
    "new java.util.function.LongSupplier() {{ public long getAsLong() {{ return {k}; }} }}.getAsLong() + x",
)


class Mill:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self.rate, self.name, self.table = 3, "ab", 4
        self.bodies = {0: "x + 1", 1: "Step0.of(x) * 2", 2: "Table.get() + x", 3: "Fees.FEE + x"}
        self.bodies |= {4: "Step1.START + new Square().size()", 5: "Step3.of(x) + Colour.BLUE.ordinal()"}
        self.returns = dict.fromkeys(range(STEPS), "int")
        self.overloaded: set[int] = set()
        self.overrides = False
        self.colours = ["RED", "BLUE"]
        self.tests = {step: {"first": 1, "second": 2} for step in range(STEPS)}

    def edit(self) -> str:
        kind = self._random.choice(KINDS)
        getattr(self, f"edit_{kind}")(self._random.randrange(STEPS), self._random.randrange(1, 99))
        return kind

    def edit_body(self, step: int, number: int) -> None:
        template = self._random.choice(_OWN_BODIES + _LATER_BODIES if step else _OWN_BODIES)
        self.bodies[step] = template.format(k=number, j=self._random.randrange(step or 1))

    def edit_constant(self, step: int, number: int) -> None:
        if step % 3 == 0:
            self.rate = number
        elif step % 3 == 1:
            self.name = "n" * (number % 7)
        else:
            self.colours = self._random.sample(["BLUE", *["RED", "GREEN"][: number % 3]], number % 3 + 1)

    def edit_signature(self, step: int, number: int) -> None:
        if number % 3 == 0:
            self.returns[step] = "long" if self.returns[step] == "int" else "int"
        elif number % 3 == 1:
            self.overloaded ^= {step}
        else:
            self.overrides = not self.overrides

    def edit_test(self, step: int, number: int) -> None:
        self.tests.setdefault(step + STEPS * (number % 2), {})[f"case{number % 3}"] = number

    def edit_resource(self, step: int, number: int) -> None:
        self.table = number

    def edit_deletion(self, step: int, number: int) -> None:
        """A deleted step that is still called leaves a project that does not compile."""
        if number % 4 == 0:
            self.table = None
        elif number % 4 == 1 and step:
            self.bodies.pop(step, None)
            self.tests = {key: cases for key, cases in self.tests.items() if key % STEPS != step}
        elif number % 4 == 2 and len(self.tests.get(step, ())) > 1:
            self.tests[step].popitem()
        elif step:
            self.tests.pop(step, None)

    def files(self, suffix: str = "") -> dict[str, str]:
        """`suffix` sets the modules' names apart from those of other mills in one build."""
        files = {
            "pom.xml": parent_pom("core", "app").replace(">parent<", f">parent{suffix}<"),
            "core/pom.xml": pom(f"core{suffix}", junit=None),
            "app/pom.xml": pom(f"app{suffix}", dependencies=[f"org.example:core{suffix}:1"]),
            "core/src/main/java/shop/Colour.java": f"package shop;\npublic enum Colour {{ {', '.join(self.colours)} }}",
            "core/src/main/resources/kept.txt": "",
        }
        if self.table is not None:
            files["core/src/main/resources/table.properties"] = f"value={self.table}\n"
        rates = f'public static final int RATE = {self.rate}; public static final String NAME = "{self.name}";'
        files |= main_class("Rates", rates, "core/") | main_class("Table", _TABLE, "core/")
        files |= main_class("Shape", "public int size() { return Rates.RATE; }", "core/")
        override = "public int size() { return 11; }" if self.overrides else ""
        files["core/src/main/java/shop/Square.java"] = (
            f"package shop;\npublic class Square extends Shape {{{override}}}"
        )
        files |= main_class("Fees", "public static final int FEE = Rates.RATE + 2;", "app/")
        for step in self.bodies:
            files |= main_class(f"Step{step}", self._members(step), "core/" if step < STEPS // 2 else "app/")
        for key, cases in self.tests.items():
            methods = (_test_method(name, key % STEPS, argument) for name, argument in cases.items())
            files |= junit_class(f"Step{key}Test", "\n  ".join(methods), "app/")
        return files

    def environment(self, suffix: str = "") -> dict[str, str]:
        """The variables that its tests must get."""
        return {}

    def _members(self, step: int) -> str:
        result = self.returns[step]
        overload = "public static int of(int x) { return 7 * x; }" if step in self.overloaded else ""
        method = f"public static {result} of(long x) {{ return ({result}) ({self.bodies[step]}); }}"
        return f"public static final long START = of(2L);\n  {method}\n  {overload}"


def _test_method(name: str, step: int, argument: int) -> str:
    return f'@Test public void {name}() {{ long v = Step{step}.of({argument}); assertTrue("got " + v, v % 3 == 0); }}'


def save(folder: Path, files: dict[str, str]) -> Path:
    """Write what differs, and delete what is gone."""
    present = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    present = {path: file for path, file in present.items() if "/target/" not in path}
    for path in present.keys() - files.keys():
        present[path].unlink()
        if not any(present[path].parent.iterdir()):
            present[path].parent.rmdir()  # As Git does.
    return write_files(
        folder, {p: text for p, text in files.items() if p not in present or present[p].read_text() != text}
    )


def workspace_results(workspace) -> dict[str, str]:
    """For each test `passed`, or its failure's message."""
    try:
        run = workspace.run_tests()
    except UsageError as error:
        assert "does not compile" in str(error), error
        return BROKEN
    results = {result.id: result.message if result.broken else "passed" for result in workspace.ledger.report().results}
    assert set(run.failing) == {test for test, outcome in results.items() if outcome != "passed"}
    assert run.passed == len(results) - len(run.failing)
    return results


def clean_results(mills: list[Mill], folder: Path, *flags: str, tool: ToolName = "Maven") -> list[dict[str, str]]:
    """What the plain build tool says of each, in one build of new copies. Copy N has the suffix `-millN`."""
    names = [f"mill{number}" for number in range(len(mills))]
    projects = "".join(f"include '{name}:core', '{name}:app'\n" for name in names)
    write_files(folder, {"pom.xml": parent_pom(*names), "settings.gradle": projects})
    environment = {}
    for name, mill in zip(names, mills, strict=True):
        write_files(folder / name, mill.files(f"-{name}"))
        environment |= mill.environment(f"-{name}")
    arguments, reports = _CLEAN_BUILDS[tool]
    finished = process.run([*installed(tool), *arguments, *flags, "test"], cwd=folder, env=environment, timeout=3600)
    results = [_reported(folder / name / "app" / reports) for name in names]
    assert any(result != BROKEN for result in results), finished.tail()
    return results


def _reported(reports: Path) -> dict[str, str]:
    results = {}
    for report in reports.glob("TEST-*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            faults = [*case.findall("failure"), *case.findall("error")]
            outcome = faults[0].get("message").removeprefix(f"{faults[0].get('type')}: ") if faults else "passed"
            results[f"{case.get('classname')}#{case.get('name')}"] = outcome
    return results or BROKEN
