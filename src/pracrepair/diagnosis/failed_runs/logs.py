"""A Maven or Gradle log, as a terminal or a CI service saves it."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pracrepair.diagnosis.failed_runs.recording import Recording
from pracrepair.project.builds.reports import identify
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestResult

_LONGEST_LINE = 2000
_LINES_OF_A_FAILURE = 300

_ESCAPES = re.compile(r"(?:\x1b|\^\[)(?:\[8mha:[^\x1b]*|\[[\d;?]*[A-Za-z]|[_\]][^\x07\x1b]*\x07)|\ufeff")
"""Colours, also as GitHub's client prints them, and the notes that Jenkins and Buildkite hide in a line."""
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?")
_TIME = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_PREFIX = re.compile(
    rf"""(?:[^\t]*\t[^\t]*\t(?=\d{{4}}-))?                # GitHub's job and step
    (?:\[{_TIME}\][\w\ ]?:\s*(?:\[[^]]*\]\ )?             # TeamCity
      | \[?{_TIME}\]?\ ?(?:\d\d[OE][+\ ])?                # a time stamp, and GitLab's stream
      | \#\d+\ \d+\.\d+\                                  # a step of a Docker build
      | \#\#\[\w+\])*
    (?P<level>\ *(?:\d+\ )?(?:\[[^]]*\]\ ){{0,2}}?\[(?:INFO|WARN|WARNING|ERROR)\]\ ?)?""",
    re.VERBOSE,
)

_RUNNING = re.compile(r"\s*Running ([\w$]+(?:\.[\w$]+)*)")
_TOTALS = re.compile(r"\s*Tests run: \d+,.*?(?: in (\S+))?")
_MAVEN_FAILURE = re.compile(r"\s*(\S.*?)(?: --)? +Time elapsed:.*<<< (FAILURE|ERROR)!")
_GRADLE_RESULT = re.compile(r"\s*(?:Gradle (?:suite|test|Test \w+ [^>]*) > )*([^>]+? > .+) (FAILED|PASSED|STARTED)")
_SUMMARY = re.compile(r"\s*(Failures|Errors|Flakes|Failed tests|Tests in error|Flaked tests|Crashed tests):")
_SUMMARY_LINE = re.compile(r"\s*(?:Run \d+: )?([\w$.]+?)(?:>[\w$]+)?\.([\w$]+)(?::(\d+))?(?:->\S+)?(?: (.*))?")
_ENDS_A_FAILURE = re.compile(r"\s*(?:> Task |\d+ tests? completed|Results ?:|.* STANDARD_(?:OUT|ERROR)$)")
_THROWN = re.compile(r"((?:[\w$]+\.)+[\w$]+)(?::\s*(.*)| at (\S+:\d+).*)?", re.DOTALL)
_FRAME = re.compile(r"^\s*at (?=[^\s(]+\()", re.MULTILINE)
_ENDING = re.compile(r"BUILD (?:FAIL|SUCCESS)|Failed to execute goal")
_COMPILER = re.compile(r"COMPILATION ERROR|Compilation failed")
_PROPERTIES = {
    "java.version": (r"(?:Java version|JVM): +(\d[\w.]*)", r"Java_\w[\w-]*_jdk/(\d[\d.]*)"),
    "user.timezone": (r"-Duser\.timezone=([\w/+:-]+)", r"\bTZ(?:=|: )([\w/+:-]+)", r"Finished at: \S+T[\d:]+(\S+)"),
    "user.language": (r"-Duser\.language=(\w+)", r"Default locale: ([a-z]+)"),
    "user.country": (r"-Duser\.country=(\w+)", r"Default locale: [a-z]+_([A-Z]+)"),
}
"""Where a log shows each property, the surest place first."""


def read_log(name: str, text: str) -> Recording:
    stamped = [line[:_LONGEST_LINE] for line in re.split(r"\r*\n|\r", _ESCAPES.sub("", text))]
    prefixes = [_PREFIX.match(line) for line in stamped]
    lines = [line[prefix.end() if prefix else 0 :].rstrip() for line, prefix in zip(stamped, prefixes, strict=True)]
    is_mavens = [bool(prefix and prefix["level"]) for prefix in prefixes]
    log = Recording(name, is_log=True, properties=dict(_properties(whole := "\n".join(lines))))
    running = ""
    for number, line in enumerate(lines):
        if found := _RUNNING.fullmatch(line):
            log.order.append(running := found[1])
        elif found := _TOTALS.fullmatch(line):
            running = found[1] or running
        elif named := _failing_test(line, running, log.order):
            body = range(number + 1, min(number + _LINES_OF_A_FAILURE, len(lines)))
            own = takewhile(lambda n: not (is_mavens[n] or _begins_something(lines[n])), body)
            log.failures.append(_with_exception(named, [lines[n] for n in own]))
            stamp = _MOMENT.search(stamped[number].removesuffix(line))
            log.moment = log.moment or (stamp[0] if stamp else "")
    _add_summary(log, lines)
    if not log.moment and (finished := re.search(rf"Finished at: ({_MOMENT.pattern})", whole)):
        log.moment = finished[1]
    log.trouble = _trouble(log, whole)
    return log


def _properties(text: str) -> Iterator[tuple[str, str]]:
    for name, patterns in _PROPERTIES.items():
        if found := next(filter(None, (re.search(pattern, text) for pattern in patterns)), None):
            yield name, re.sub(r"^(?=[+-])", "GMT", re.sub(r"^Z$", "UTC", found[1]))


def _failing_test(line: str, running: str, order: list[str]) -> TestResult | None:
    """The failure that a line announces. A test that Gradle names joins `order`, whatever its result."""
    if line.endswith("!") and (found := _MAVEN_FAILURE.fullmatch(line)):
        test, case = _surefire_name(found[1], running)
        return TestResult(id=test, case=case, status="failed" if found[2] == "FAILURE" else "error")
    if line.endswith("ED") and (found := _GRADLE_RESULT.fullmatch(line)):
        owner, *steps = found[1].split(" > ")
        nested = list(takewhile(lambda step: re.fullmatch(r"[A-Z]\w*", step), steps[:-1]))
        steps = steps[len(nested) :]
        test, case = identify("$".join((owner, *nested)), next((s for s in steps if s.endswith(")")), steps[-1]))
        order.append(test)
        return TestResult(id=test, case=case, status="failed") if found[2] == "FAILED" else None
    return None


def _surefire_name(name: str, running: str) -> tuple[str, str]:
    """Surefire has written `pkg.Class.method`, `method(pkg.Class)`, and `method` alone."""
    if found := re.fullmatch(rf"([^.]+(?:\[.*\])?)\(((?:[\w$]+\.)+[\w$]+|{re.escape(running)})\)", name):
        return identify(found[2], found[1])
    dotted = re.match(r"[\w$.]*", name)
    owner = dotted[0].rpartition(".")[0] if dotted else ""
    if name == running or (owner and owner.islower()):
        return name, ""
    return identify(owner, name[len(owner) + 1 :]) if owner else identify(running, name)


def _begins_something(line: str) -> bool:
    headings = (_RUNNING, _TOTALS, _MAVEN_FAILURE, _GRADLE_RESULT)
    return any(heading.fullmatch(line) for heading in headings) or bool(_ENDS_A_FAILURE.match(line))


def _with_exception(failure: TestResult, body: Sequence[str]) -> TestResult:
    stack = _FRAME.sub("\tat ", textwrap.dedent("\n".join(body))).strip()
    said, has_frames, _ = stack.partition("\n\tat ")
    thrown = _THROWN.fullmatch(said.strip() if has_frames else said.partition("\n")[0])
    if not thrown:
        return failure.model_copy(update={"message": said.partition("\n")[0], "stack": stack})
    if thrown[3]:  # By default Gradle tells only the exception's type and the line of the test.
        stack = f"{thrown[1]}\n\tat {failure.id.replace('#', '.')}({thrown[3]})"
    return failure.model_copy(update={"exception": thrown[1], "message": thrown[2] or "", "stack": stack})


def _add_summary(log: Recording, lines: Sequence[str]) -> None:
    """Surefire's summary tells which tests passed on a retry or ended the JVM. A log's tail has nothing else."""
    is_only_source, section = not log.failures, ""
    for line in lines:
        if heading := _SUMMARY.match(line):
            section, line = heading[1], line[heading.end() :]
        if _TOTALS.fullmatch(line):
            section = ""
        if not (section and line.strip()):
            continue
        if section == "Crashed tests":
            if not re.fullmatch(r"[\w$.]+", line := line.strip()):
                section = ""
            elif (crash := TestResult(id=line, status="crashed")) not in log.failures:
                log.failures.append(crash)
        elif found := _SUMMARY_LINE.fullmatch(line):
            test = str(TestId(found[1], found[2]))
            if section.startswith("Flake"):
                log.retried += (failure for failure in log.failures if f".{failure.id}".endswith(f".{test}"))
                log.failures = [failure for failure in log.failures if failure not in log.retried]
            elif is_only_source and found[4]:
                log.failures.append(_summed_up(test, found[3], found[4] if section.startswith("Fail") else ""))


def _summed_up(test: str, line: str | None, message: str) -> TestResult:
    """The summary shortens an exception's name, and joins it to the message, so only an assertion's is kept."""
    file = TestId.parse(test).outer_class.rpartition(".")[2]
    stack = f"\tat {test.replace('#', '.')}({file}.java:{line})" if line else ""
    return TestResult(id=test, status="failed" if message else "error", message=message, stack=stack)


def _trouble(log: Recording, text: str) -> str:
    has_ended = _ENDING.search(text)
    if log.failures or log.retried:
        return "" if has_ended else f"{log.name} is cut short: it stops before the build's last lines."
    if _COMPILER.search(text):
        return f"In {log.name} the code does not compile. `pracrepair fix` with a model, and no --from, mends that."
    if has_ended:
        return "" if has_ended[0] == "BUILD SUCCESS" else f"In {log.name} the build fails, but not in a test."
    if log.order:
        return f"{log.name} is cut short while {log.order[-1]} runs. If that test hangs, name it with --test."
    if re.search(r"^\s*> Task :|Scanning for projects", text, re.MULTILINE):
        return f"{log.name} is cut short before any test has failed."
    return f"{log.name} is neither JUnit XML nor the log of a Maven or Gradle build."
