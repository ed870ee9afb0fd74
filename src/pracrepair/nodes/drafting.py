"""Turning the edits that a model wrote into a patch, or into advice on what to mend."""

from pathlib import PurePosixPath

from pracrepair.errors import BadReference, EditRejected
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.session import Session
from pracrepair.source.diffs import readable_diff, shown_diff
from pracrepair.source.patching import (
    ONLY_PRODUCTION_CODE,
    changes_of,
    nearest_source,
    require_editable,
    require_no_new_controls,
)
from pracrepair.source.replacements import add_imports, replace
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.unmasking import require_no_masks
from pracrepair.state import State, Trial
from pracrepair.values.decisions import Patch, Replacement, WidePatch
from pracrepair.values.records import Changes, Edit
from pracrepair.verdict.masked_failures import masking_in
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.weakening import weakenings


def draft_trial(state: State, session: Session, written: Patch, *, of_tests: bool = False) -> Trial:
    """Turns the model's edits into a trial, or raises UnusableReply.

    With `of_tests` the edits update tests, and may change nothing else if the code compiles.
    """
    deleted = written.deleted if isinstance(written, WidePatch) else ()
    sources = session.open_workspace().project.sources
    if state.variant.additions:
        sources = session.open_workspace().files.sources_named([*(edit.path for edit in written.edits), *deleted])
    try:
        edits = _edits(written, sources, session, of_tests=of_tests)
        for name in deleted:
            edits.append(Edit(path=_editable(sources, name).path, start=0, end=0, text="", kind="delete"))
        changes = changes_of(sources, edits, of_tests_too=of_tests)
        if of_tests:
            _require_sound_update(state, sources, changes)
        diff, shown = readable_diff(sources, changes), shown_diff(sources, changes)
    except EditRejected as error:
        raise UnusableReply(str(error)) from None
    if not diff:
        raise UnusableReply("the patch changes nothing")
    for earlier in state.trials if state.variant.additions and state.settings.skip_tried else ():
        if earlier.diff == diff and earlier.attempt == state.attempt:
            raise UnusableReply(f"it is the same as patch {earlier.round + 1}")
    made = {"edits": tuple(edits), "diff": diff, "shown_diff": "" if shown == diff else shown}
    return blank_trial(state).model_copy(update={"explanation": written.explanation, **made})


def blank_trial(state: State) -> Trial:
    return Trial(attempt=state.attempt, round=state.round, origin="model", hypothesis=state.hypothesis)


def _edits(written: Patch, sources: Sources, session: Session, *, of_tests: bool) -> list[Edit]:
    edits: list[Edit] = []
    imports: dict[SourceFile, list[str]] = {}
    for one in written.edits:
        if isinstance(written, WidePatch) and _is_new_file(one, sources):
            edits.append(_addition(one, session))
            continue
        file = _editable(sources, one.path, of_tests=of_tests)
        if one.old.strip() or one.new.strip():
            edits += replace(file, one.old, one.new, one.line)
        if file.path.endswith(".java"):
            imports.setdefault(file, []).extend(one.imports)
    return [*edits, *(edit for file, names in imports.items() for edit in add_imports(file, names))]


def _editable(sources: Sources, name: str, *, of_tests: bool = False) -> SourceFile:
    try:
        file = sources.file(name)
    except BadReference as error:
        raise EditRejected(f"{error} {ONLY_PRODUCTION_CODE}.") from None
    if not (of_tests and file.role == "test"):
        require_editable(file)
    if file.hidden:
        raise EditRejected(f"The developer has excluded {file.path}. Make the change elsewhere.")
    return file


def _is_new_file(edit: Replacement, sources: Sources) -> bool:
    is_known = any(f"/{path}".endswith(f"/{edit.path.strip().removeprefix('./')}") for path in sources.files)
    return bool(edit.new.strip()) and not edit.old.strip() and not is_known


def _addition(edit: Replacement, session: Session) -> Edit:
    project = session.open_workspace().project
    named = PurePosixPath(edit.path.strip().replace("\\", "/"))
    path = str(named)
    is_inside = not named.is_absolute() and ".." not in named.parts
    is_allowed = project.layout.is_production_code if named.suffix == ".java" else project.layout.is_resource
    if not (is_inside and is_allowed(path)):
        raise EditRejected(f"{path} cannot be added. {ONLY_PRODUCTION_CODE}. Give a new file's whole path.")
    if (project.origin / path).exists() or (project.pristine_root / path).exists():
        raise EditRejected(f"{path} cannot be added, as it exists.")
    require_no_new_controls(path, "", edit.new)
    require_no_masks("", edit.new)
    newline = "\r\n" if "\r\n" in nearest_source(project.sources, path).text else "\n"
    text = "".join(line + newline for line in edit.new.replace("\r\n", "\n").rstrip("\n").split("\n"))
    return Edit(path=path, start=0, end=0, text=text, kind="add")


def _require_sound_update(state: State, sources: Sources, changes: Changes) -> None:
    """A test that fails only at times has rules of its own, which allow a wait and forbid a sleep."""
    if state.reproduction and (ways := masking_in(revisions(sources, changes), state.reproduction)):
        raise EditRejected(f"{ways[0]} That masks the failure. Remove its cause.")
    for path, data in changes.items():
        before = sources.files.get(path)
        if before and before.role == "test":
            for weakening in () if state.reproduction else weakenings(before, before.with_data(data)):
                raise EditRejected(f"The update of {path} {weakening}. It must check as strictly as before.")
        elif not state.compile_errors:
            raise EditRejected(f"{path} is no test. If the test is what is wrong, change tests alone.")
