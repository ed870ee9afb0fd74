"""Results as several commands print them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.llm.messages import JsonObject
from pracrepair.runs import Run
from pracrepair.state import RepairOutput, State
from pracrepair.values.records import Cause, Suspect, blame_of

if TYPE_CHECKING:
    from pracrepair.workspace.investigation import Investigation

METHODS_SHOWN = 10


def result_of(run: Run, state: State) -> JsonObject:
    return state.model_dump(mode="json", include=set(RepairOutput.model_fields)) | {
        "suspects": ranking(state.suspects),
        "usage": ExchangeLog(run.folder).usage.model_dump(),  # A node that was stopped has spent tokens too.
        "source": _source(state),
    }


def _source(state: State) -> str:
    if state.settings.uses_model:
        return "replay" if state.settings.replay else "model"
    origins = {trial.origin for trial in state.trials if trial.plausible}
    return "history" if origins == {"history"} else "patterns"


def diagnosis_of(causes: Sequence[Cause]) -> JsonObject:
    return {"causes": [cause.model_dump(mode="json") for cause in causes], **blame_of(causes)}


def ranking(suspects: Iterable[Suspect]) -> list[JsonObject]:
    return [
        {
            "class": suspect.owner,
            "method": suspect.name,
            "file": suspect.path,
            "line": suspect.line,
            "score": round(suspect.score, 4),
            "statements": [statement.line for statement in suspect.lines],
            "reasons": suspect.reasons,
        }
        for suspect in suspects
    ]


def ranking_text(investigation: "Investigation") -> str:
    target = investigation.choose_targets()[0]
    failure = next(failure for failure in investigation.service.results.known().failures if failure.id == target)
    rows = [
        f"For {', '.join(investigation.choose_targets())}",
        f"{failure.exception or failure.status}: {failure.message[:300]}",
    ]
    for place, suspect in enumerate(investigation.rank_suspects()[:METHODS_SHOWN], 1):
        lines = ", ".join(str(statement.line) for statement in suspect.lines[:3])
        rows.append(f"{place:2}. {suspect.score:.2f}  {suspect.owner}#{suspect.name}  {suspect.path}:{suspect.line}")
        rows.append(f"          lines {lines}; {'; '.join(suspect.reasons)}".rstrip("; "))
    if further := investigation.rank_suspects()[METHODS_SHOWN:]:
        rows.append(f"The targets run {len(further)} more methods, which rank lower.")
    rows += (f"Failing with another cause: {', '.join(group)}" for group in investigation.find_causes()[1:])
    return "\n".join(rows)
