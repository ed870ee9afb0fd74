"""Lists typed edits for given lines. The families themselves are in `java/`, where they can ask javac for types."""

import json
import logging
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.patterns.candidates import Candidate, Statement
from pracrepair.project.language_level import language_level
from pracrepair.project.project import Project
from pracrepair.source.layout import Module
from pracrepair.system import process
from pracrepair.system.home import digest
from pracrepair.toolchain.agent import ASM
from pracrepair.toolchain.java_tool import JSON_WRITER, JavaTool
from pracrepair.toolchain.jdk import EARLY_JIT, QUICK_START, Jdk, tool_jdk

log = logging.getLogger(__name__)

GENERATOR = JavaTool("patterns", Path(__file__).parent / "java", libraries=ASM, release=17, shared=(JSON_WRITER,))

_WORTH_TWO_JVMS = 40


def list_candidates(
    project: Project, lines: Mapping[str, Iterable[int]], demanded: Sequence[str] = ()
) -> list[Candidate]:
    """The edits for the statements on these lines: statement by statement, likeliest first within each.

    Only handwritten production code gets any. `demanded` are the exceptions that the failing tests wait for.
    """
    wanted = {path: sorted(numbers) for path, numbers in lines.items() if project.sources[path].role == "main"}
    jobs = []
    for module in project.layout.modules:
        ours = {path: wanted[path] for path in sorted(wanted) if project.layout.module_of(path) is module}
        jobs += [(module, part) for part in _halves(ours) if any(part.values())]
    with ThreadPoolExecutor(2) as threads, project.stop.cancelling_on_interrupt():
        answers = threads.map(lambda job: _generate(project, job[0], job[1], demanded), jobs)
        return [candidate for rows in answers for row in rows for candidate in _read(row)]


def _halves(lines: dict[str, list[int]]) -> list[dict[str, list[int]]]:
    """The files in their order, cut where each part has about as many lines. The generator uses one core."""
    files, totals = list(lines.items()), list(accumulate(map(len, lines.values()), initial=0))
    if totals[-1] < _WORTH_TWO_JVMS:
        return [lines]
    cut = min(range(len(totals)), key=lambda count: abs(2 * totals[count] - totals[-1]))
    return [dict(files[:cut]), dict(files[cut:])]


def _generate(project: Project, module: Module, lines: Mapping[str, list[int]], demanded: Sequence[str]) -> list[str]:
    jdk = Jdk(module.jdk) if Jdk(module.jdk).version >= GENERATOR.release else tool_jdk()
    fields = ["\n".join(_options(module, jdk)), "\n".join(demanded)]
    for path, numbers in lines.items():
        if numbers:
            text = project.sources[path].text.replace("\ufeff", " ").replace("\0", " ")
            fields += [path, " ".join(map(str, numbers)), text]
    question = "\0".join(fields).encode("utf-16-be", "surrogatepass")
    stored = project.scratch / "edits" / digest(GENERATOR.jar().parent.name, question)
    if stored.is_file():  # A search that is resumed asks the same again.
        return stored.read_text(encoding="ascii").splitlines()
    with tempfile.TemporaryDirectory(dir=project.scratch) as folder:
        request, answer = Path(folder, "request"), Path(folder, "answer")
        request.write_bytes(question)
        tool = os.pathsep.join(map(str, GENERATOR.class_path()))
        java: process.Command = [jdk.program("java"), *QUICK_START, *EARLY_JIT, "-Xss16m", "-cp", tool]
        finished = process.run(
            [*java, "pracrepair.patterns.Generator", request, answer], timeout=600, stop=project.stop
        )
        if finished.status != 0:
            raise EnvironmentFault(
                f"Cannot list the edits for {', '.join(lines)}. Check the JDK in {jdk.home}.\n{finished.output[:2000]}"
            )
        for line in finished.output.splitlines():
            if line.startswith("No edits for "):
                log.warning("%s", line)
        stored.parent.mkdir(exist_ok=True)
        answer.replace(stored)
    return stored.read_text(encoding="ascii").splitlines()


def _options(module: Module, jdk: Jdk) -> list[str]:
    """The project's own language level, so that no edit calls a method which its platform lacks."""
    level = max(8, language_level(module))
    return [
        *("-proc:none", "-implicit:none", "-XDshould-stop.ifError=FLOW"),
        *("-cp", os.pathsep.join(map(str, (module.classes, *module.compile_class_path)))),
        *(("--release", str(level)) if level < jdk.version else ()),
        *(("--enable-preview", "-source", str(level)) if "--enable-preview" in module.compiler_args else ()),
    ]


def _read(row: str) -> Iterator[Candidate]:
    path, lines, start, end, method, listed, watched, proposals = json.loads(row)
    statement = Statement(path, tuple(lines), start, end, method, listed, tuple(watched))
    for family, cost, summary, trigger, effect, spans in proposals:
        yield Candidate(statement, family, cost, summary, tuple(map(tuple, trigger)), effect, tuple(map(tuple, spans)))
