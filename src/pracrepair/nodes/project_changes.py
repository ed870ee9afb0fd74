"""What has happened to a project's files since its run began, and whether the run can go on."""

import json
import logging
import re
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from pracrepair.errors import UsageError
from pracrepair.project.copy.working_copy import file_digests, fingerprint
from pracrepair.runs import Run
from pracrepair.state import State
from pracrepair.system.plain_text import some_of

log = logging.getLogger(__name__)

_BUILD_INPUTS = (
    *("*.java", "*.jar", "src/", "pom.xml", ".mvn/"),
    *("*.gradle", "*.gradle.kts", "gradle.properties", "gradle/", "buildSrc/"),
)
_MODULE_INPUTS = ("source_roots", "test_roots", "resource_roots", "class_path")
_NEWEST_TRIED = 8
_NAMED = 5


def record_files(state: State) -> str:
    """Keep a digest of each file with the run, and return the name under which it is kept."""
    digests = file_digests(Path(state.project), state.settings.ignore)
    return Run(state.run).keep(json.dumps(digests).encode())


def patterns_of_new_files(state: State) -> list[str]:
    """The `ignore` patterns that keep out of the run's copy what was added since it began.

    Raises UsageError if code, tests, resources or build files have changed or are gone.
    """
    origin = Path(state.project)
    if not origin.is_dir():
        raise _refusal(state, ["its folder is gone"])
    present = file_digests(origin, state.settings.ignore)
    if not state.files:
        return _by_fingerprint(state, present.keys())
    recorded: dict[str, str] = json.loads(Run(state.run).kept(state.files))
    changed = [path for path in recorded if present.get(path) != recorded[path]]
    if inputs := _build_inputs(state, changed):
        raise _refusal(state, [f"{path} was {'edited' if path in present else 'deleted'}" for path in inputs])
    if changed:
        log.info("Changed since the run began, but neither code nor a build file: %s", _few(changed))
    return _patterns(present.keys() - recorded.keys(), present.keys())


def _by_fingerprint(state: State, present: Collection[str]) -> list[str]:
    """Returns patterns for the new files of a run of an earlier release, which kept one digest of all files.

    The files' times suggest which are new.
    """
    origin = Path(state.project)
    began = datetime.strptime(state.run[:15], "%Y%m%d-%H%M%S").timestamp()
    times = {path: (origin / path).stat().st_mtime for path in present if (origin / path).is_file()}
    recent = sorted((path for path in times if times[path] >= began), key=times.__getitem__, reverse=True)
    for count in sorted({*range(min(len(recent), _NEWEST_TRIED) + 1), len(recent)}):
        patterns = _patterns(recent[:count], present)
        if fingerprint(origin, [*state.settings.ignore, *patterns]) == state.fingerprint:
            return patterns
    known = {suspect.path for suspect in state.suspects}
    known |= {edit.path for trial in (*state.trials, *state.waiting) for edit in trial.edits}
    changes = [f"{path} was edited or added" for path in _build_inputs(state, recent)]
    changes += [f"{path} was deleted" for path in sorted(known) if not (origin / path).exists()]
    if changes:
        raise _refusal(state, changes)
    return []


def _build_inputs(state: State, paths: Iterable[str]) -> list[str]:
    roots = (root for module in state.settings.module for key in _MODULE_INPUTS for root in module.get(key, ()))
    own = [f"/{PurePosixPath(root)}" for root in roots]
    inputs = GitIgnoreSpec.from_lines([*_BUILD_INPUTS, *own, "!*.log"])
    return [path for path in paths if inputs.match_file(path)]


def _patterns(new: Collection[str], present: Collection[str]) -> list[str]:
    """A pattern for each new file, or for its outermost folder that holds only new files."""
    old_folders = {folder for path in set(present) - set(new) for folder in PurePosixPath(path).parents}
    outermost = set()
    for path in map(PurePosixPath, new):
        new_folders = [folder for folder in path.parents[:-1] if folder not in old_folders]
        outermost.add(new_folders[-1] if new_folders else path)
    return sorted("/" + re.sub(r"[][\\*? ]", r"\\\g<0>", str(path)) for path in outermost)


def _few(items: list[str]) -> str:
    return some_of(items, _NAMED)


def _refusal(state: State, changes: list[str]) -> UsageError:
    return UsageError(
        f"{state.project} has changed since run {state.run} began: {_few(changes)}. Undo that and resume, or start "
        f"anew with `pracrepair fix`; `pracrepair show {state.run}` has what was found so far."
    )
