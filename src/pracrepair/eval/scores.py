"""Our tables. Each score has its own column, and none is called correct unless a person marked it so."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pracrepair.eval.plans import Plan
from pracrepair.eval.results import Result

Cell = str | int | float | None

SCORES = ("Plausible", "Identical", "Passes further tests", "Marked correct", "Marked incorrect")
_SCENARIOS = {"MF": ("MF",), "SF": ("SF", "SH", "SL"), "SH": ("SH", "SL"), "SL": ("SL",)}


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Scored:
    """The results of one plan, with a person's marks."""

    label: str
    plan: Plan
    results: list[Result]
    marks: dict[str, bool]

    def counts(self, results: Sequence[Result]) -> list[int | None]:
        """Returns the counts in the order of SCORES, with None for a score that no patch of this run was given."""
        scores: list[Callable[[Result], bool | None]] = [
            lambda result: result.identical,
            lambda result: result.passes_further_tests,
            lambda result: self.marks.get(result.id),
            lambda result: not self.marks[result.id] if result.id in self.marks else None,
        ]
        given = [any(score(result) is not None for result in self.results) for score in scores]
        counts = (sum(bool(score(r)) for r in results) if g else None for score, g in zip(scores, given, strict=True))
        return [sum(result.plausible for result in results), *counts]

    def splits(self) -> dict[str, list[Result]]:
        """Returns the results of each part of the benchmark, after the whole where there are several."""
        splits = _grouped(self.results, lambda result: result.split or "all")
        return splits if len(splits) == 1 else {"all": self.results} | splits


def tables(runs: Sequence[Scored], published: Callable[[Plan, str], str | None]) -> list[Table]:
    """`published` gives the paper's figure for a plan on a split, or on a part of one: `1.2 Lang` or `1.2 SL`."""
    parts = [(run, split, results) for run in runs for split, results in run.splits().items()]
    overall = [
        [
            run.label,
            split,
            len(found),
            sum(not r.finished for r in found),
            *run.counts(found),
            published(run.plan, split),
        ]
        for run, split, found in parts
    ]
    projects: list[list[Cell]] = [
        [run.label, split, group, len(members), *run.counts(members), published(run.plan, f"{split} {group}")]
        for run, split, found in parts
        for group, members in _grouped(found, lambda result: result.group).items()
    ]
    scenarios: list[list[Cell]] = [
        [run.label, split, name, len(members), *run.counts(members), published(run.plan, f"{split} {name}")]
        for run, split, found in parts
        for name, narrower in _SCENARIOS.items()
        if (members := [result for result in found if result.scenario in narrower])
    ]
    every = [
        Table(
            "Overall",
            "A plausible patch passes the project's tests, which does not make it correct. A blank was not measured. "
            "The published figure is the paper's correct / plausible, on all the bugs of that split.",
            ("Run", "Split", "Bugs", "Unfinished", *SCORES, "Published"),
            overall,
        ),
        Table("By project", "", ("Run", "Split", "Project", "Bugs", *SCORES, "Published"), projects),
        Table(
            "By scenario",
            "As in the paper, single-function (SF) includes single-hunk (SH), which includes single-line (SL). "
            "MF is every other bug. A published figure counts correct patches.",
            ("Run", "Split", "Scenario", "Bugs", *SCORES, "Published"),
            scenarios,
        ),
        _right_and_wrong(parts),
        _spending(runs),
        _localisation(parts),
        _unique(runs),
        _bugs(runs),
    ]
    return [table for table in every if table.rows]


def _right_and_wrong(parts: Iterable[tuple[Scored, str, list[Result]]]) -> Table:
    rows: list[list[Cell]] = []
    for run, split, results in parts:
        for name, is_right in (("right", True), ("wrong", False), ("undecided", None)):
            if own := [result for result in results if result.plausible and result.is_right is is_right]:
                compared = (sum(r.comparison == outcome for r in own) for outcome in ("agrees", "differs", "unreached"))
                doubted, high = sum(bool(r.doubts) for r in own), sum(r.confidence == "high" for r in own)
                rows.append([run.label, split, name, len(own), *compared, doubted, high])
    note = (
        "A right patch is identical to the developers' fix, or agrees with it on generated programs and fails no "
        "further test. A wrong one differs from it or fails such a test."
    )
    columns = ("Run", "Split", "Kind", "Patches", "Agrees", "Differs", "Unreached", "With a doubt", "High confidence")
    return Table("Right and wrong", note, columns, rows)


def _spending(runs: Sequence[Scored]) -> Table:
    rows: list[list[Cell]] = []
    for run in runs:
        if finished := [result for result in run.results if result.finished]:
            costs = [result.usage.cost for result in run.results]
            total = None if None in costs else sum(cost or 0.0 for cost in costs)
            shares = (1, len(run.results), sum(result.plausible for result in finished))
            tokens = statistics.median(result.usage.tokens for result in finished)
            seconds = statistics.median(result.seconds for result in finished)
            dollars = (round(total / share, 4) if total is not None and share else None for share in shares)
            rows.append([run.label, round(tokens), round(seconds, 1), *dollars])
    columns = ("Run", "Median tokens", "Median seconds", "USD", "USD a bug", "USD a plausible patch")
    return Table("Cost and time", "Dollars are blank when the model's price is unknown.", columns, rows)


def _localisation(parts: Iterable[tuple[Scored, str, list[Result]]]) -> Table:
    rows: list[list[Cell]] = []
    for run, split, results in parts:
        ranks = [result.rank for result in results if result.scenario and result.finished]
        if ranks and run.plan.location == "none":
            tops = (sum(rank <= top for rank in ranks if rank) for top in (1, 3, 5, 10))
            rows.append([run.label, split, len(ranks), *tops])
    columns = ("Run", "Split", "Bugs", "First", "Top 3", "Top 5", "Top 10")
    return Table("Localisation", "The best rank of a faulty method, in each finished bug.", columns, rows)


def _unique(runs: Sequence[Scored]) -> Table:
    kinds: dict[str, Callable[[Scored, Result], bool | None]] = {
        "plausible": lambda _, result: result.plausible,
        "passes further tests": lambda _, result: result.passes_further_tests,
        "identical or marked correct": lambda run, result: result.identical or run.marks.get(result.id),
    }
    shared = set.intersection(*({result.id for result in run.results if result.finished} for run in runs))
    rows: list[list[Cell]] = []
    for kind, holds in kinds.items():
        fixed = {run.label: [r.id for r in run.results if r.id in shared and holds(run, r)] for run in runs}
        for label, bugs in fixed.items() if runs[1:] and any(fixed.values()) else ():
            alone = [bug for bug in bugs if sum(bug in others for others in fixed.values()) == 1]
            rows.append([label, kind, len(alone), " ".join(alone)])
    note = f"Bugs that one run alone repairs, of the {len(shared)} that every run finished."
    return Table("Unique fixes", note, ("Run", "Score", "Bugs", "Which"), rows)


def _bugs(runs: Sequence[Scored]) -> Table:
    word = {True: "yes", False: "no", None: None}
    rows: list[list[Cell]] = [
        [
            *(run.label, r.id, r.scenario, r.status),
            *(word[r.identical], word[r.passes_further_tests], word[run.marks.get(r.id)]),
            *(r.rank, r.usage.tokens, r.usage.cost and round(r.usage.cost, 4), round(r.seconds, 1)),
        ]
        for run in runs
        for r in run.results
    ]
    return Table(
        "Bugs", "", ("Run", "Bug", "Scenario", "Status", *SCORES[1:4], "Rank", "Tokens", "USD", "Seconds"), rows
    )


def _grouped(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return dict(sorted(groups.items()))
