"""Turn a stack trace or a bug report into a test that fails as reported. It joins the base, and is the target."""

import logging
from os.path import commonpath

from pracrepair.errors import DoesNotCompile, EditRejected, UsageError
from pracrepair.llm.announcing import announce
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.base import laid_on
from pracrepair.nodes.conversation import TOOL_TURNS
from pracrepair.nodes.project_changes import record_files
from pracrepair.nodes.session import Session
from pracrepair.project.project import Project
from pracrepair.prompts.briefing import Excerpt
from pracrepair.source.bug_report import Crash, crash_in
from pracrepair.source.layout import Module
from pracrepair.source.patching import encode, require_no_new_controls
from pracrepair.source.sources import SourceFile, qualified_name
from pracrepair.source.syntax import Outline, text_of
from pracrepair.state import State, Update
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.values.decisions import Reproduction
from pracrepair.verdict.validation.further_tests import FurtherTestClass

log = logging.getLogger(__name__)

_FRAMES_SHOWN = 4
_LINES_OF_A_FRAME = 50


def reproduce(state: State, session: Session) -> Update:
    assert state.request
    session.require_model()
    announce(state.settings)
    log.info("Building a copy of %s", state.project)
    files = record_files(state)
    try:
        project = session.open_workspace().project
    except DoesNotCompile as error:
        errors = str(error).partition("\n")[2]
        raise UsageError(
            f"The project does not compile. Run `pracrepair fix` without --report first.\n{errors}"
        ) from None
    if not any(module.test_roots for module in project.layout.modules):
        raise UsageError("The build has no folder for tests. Add one test of any kind, to show where and how they run.")
    crash = crash_in(state.reported, project.sources)

    def fails_as_reported(written: Reproduction) -> None:
        try:
            if written.source.strip():
                _require_failure(session, _test_class(project, written.source, crash), crash)
        except EditRejected as error:
            raise UnusableReply(str(error)) from None

    facts = {"report": state.reported, "code": _code(session, crash), **_conventions(project, crash)}
    prompt, tools = session.prompt("reproduce", state, **facts), session.toolbox([])
    try:
        written = session.model.decide(
            prompt, Reproduction, check=fails_as_reported, tools=tools, tool_turns=TOOL_TURNS
        )
    except UnusableReply as fault:
        return {"reason": f"no test that fails as reported could be written: {str(fault).splitlines()[0]}"}
    if not written.source.strip():
        return {"reason": f"the report gives too little to write a test from: {written.explanation}"}
    tests = _test_class(project, written.source, crash)
    log.info("%s fails as reported. %s", tests.name, written.explanation)
    return {
        "files": files,
        "base": laid_on(state.base, session.run, project.sources, tests.as_changes, new="new test"),
        "request": state.request.model_copy(update={"tests": [qualified_name(tests.neighbour)]}),
    }


def _code(session: Session, crash: Crash | None) -> list[Excerpt]:
    sources = session.open_workspace().project.sources.visible
    frames = [(path, frame.line) for path, frame in (crash.frames if crash else ()) if path in sources.files]
    methods = {found: line for path, line in frames if line and (found := sources[path].outline.method_at(line))}
    return [session.briefing().excerpt(m, (line,), _LINES_OF_A_FRAME) for m, line in methods.items()][:_FRAMES_SHOWN]


def _conventions(project: Project, crash: Crash | None) -> dict[str, list[str]]:
    near = crash.frames[0][0].replace("/main/", "/test/") if crash else ""
    tests = [file for file in project.sources.visible if file.role == "test" and "@Test" in file.text]
    example = max(tests, key=lambda file: len(commonpath([file.path, near])), default=None)
    jars = (entry.stem for module in project.layout.modules for entry in module.tests.class_path if entry.suffix)
    return {
        "beginning": list(map(text_of, example.outline.imports)) if example else [],
        "libraries": sorted(set(jars))[:40],
    }


def _test_class(project: Project, source: str, crash: Crash | None) -> FurtherTestClass:
    outline = Outline("Test.java", source)
    name = outline.types[0].name if outline.types else ""
    if not name.endswith("Test") or project.sources.types(name):
        raise EditRejected("the class needs a name that ends in Test, and that no class of the project has")
    require_no_new_controls(name, "", source)
    module = _module_for(project, outline.package, crash)
    folder = module.test_roots[0].joinpath(*outline.package.split(".")).relative_to(project.root)
    path = f"{folder.as_posix()}/{name}.java"
    file = SourceFile(path, encode(source, path, module.encoding), module.encoding, "test")
    return FurtherTestClass(file, name, source)


def _module_for(project: Project, package: str, crash: Crash | None) -> Module:
    """Chooses a module that has tests and code of the package; of several, the one where the crash began."""
    paths = [path for path, _ in reversed(crash.frames)] if crash else []
    paths += project.sources.files
    own = (path for path in paths if qualified_name(project.sources[path]).rpartition(".")[0] == package)
    modules = (*map(project.layout.module_of, own), *project.layout.modules)
    return next(module for module in modules if module and module.test_roots)


def _require_failure(session: Session, tests: FurtherTestClass, crash: Crash | None) -> None:
    failures = tests.run(session.open_workspace().service, {}).failures
    if not failures:
        raise EditRejected("the test passes on today's code")
    if crash and all(crash.differs_from(f"{failure.exception}\n{failure.stack}") for failure in failures):
        described = Diagnostics(session.open_workspace().project.sources).describe(failures)
        raise EditRejected(f"the test fails, but not with {crash}:\n{described}")
