"""Bringing a stored state up to today's format. Format 1 kept sentences where format 2 has values."""

import re
from typing import Any

from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.system.home import home
from pracrepair.values.doubts import DoubtKind

Stored = dict[str, Any]

_LIMITS = {
    "max_time": r"the time limit of|the time was up",
    "max_tokens": r"the next request would pass the limit of",
    "max_cost": r"the next request would pass the cost limit",
}
_FAILS_FURTHER_TEST = re.compile(r"The patch fails the model's further test (.*)\.")
_GROUNDS_WITHOUT_A_JUDGE = "and adds no crash"
_DEFAULT_SEARCH_SECONDS = 300


def from_format_1(state: Stored) -> Stored:
    migrated = _with_trials(state, "trials", "waiting", "groundwork") | {"format": 2, "limit": _limit_of_run(state)}
    for name in ("episodes", "reopened"):
        migrated[name] = [_episode(episode) for episode in state.get(name, ())]
    if tried := re.search(r"none of (\d+) edits", state.get("reason", "")):
        migrated["edits_tried"] = int(tried[1])
    # A checkpointer hands over only the fields that the state still has, so the question tells, and not a flag.
    if state.get("question"):
        migrated["conversation"] = _conversation(state)
    return migrated


def _episode(episode: Stored) -> Stored:
    patch = episode.get("patch") and _trial(episode["patch"])
    return _with_trials(episode, "trials") | {"patch": patch, "limit": _limit(episode.get("reason", ""))}


def _with_trials(holder: Stored, *names: str) -> Stored:
    return holder | {name: [_trial(trial) for trial in holder.get(name, ())] for name in names}


def _trial(trial: Stored) -> Stored:
    grounds = [line for line in trial.get("grounds", ()) if not line.endswith(_GROUNDS_WITHOUT_A_JUDGE)]
    return trial | {"doubts": [_doubt(sentence) for sentence in trial.get("doubts", ())], "grounds": grounds}


def _doubt(sentence: str) -> Stored:
    failed = _FAILS_FURTHER_TEST.fullmatch(sentence)
    kind = DoubtKind.FAILS_FURTHER_TEST if failed else DoubtKind.STORED
    return {"kind": kind, "subject": failed[1] if failed else sentence}


def _limit(reason: str) -> str | None:
    return next((name for name, pattern in _LIMITS.items() if re.match(pattern, reason)), None)


def _limit_of_run(state: Stored) -> str | None:
    reason = state.get("reason", "")
    # The first release told a search that ran out of time from one that ran out of edits only by its length.
    if not state.get("last_node") and re.match(r"none of \d+ edits from fix patterns", reason):
        allowed = state["settings"].get("max_time") or _DEFAULT_SEARCH_SECONDS
        return "max_time" if state["seconds"] >= allowed / 2 else None
    return _limit(reason)


def _conversation(state: Stored) -> Stored | None:
    """The last request that `ask` made, if its reply was tool calls. Format 1 kept it only among the exchanges."""
    exchanges = ExchangeLog(home() / "runs" / state["run"]).exchanges
    asked = next((exchange for exchange in reversed(exchanges) if exchange.node == "ask"), None)
    if not (asked and asked.request and asked.request.tools) or '"action"' in asked.reply.content:
        return None
    system, user = (message.content for message in asked.request.messages[:2])
    text = user.rpartition("\n\nWhen you have the evidence, reply")[0]
    return {"prompt": {"node": "ask", "step": state["step"] - 1, "system": system, "text": text}, "reply": asked.reply}
