"""`eval`. Nothing heavy is imported at the top, so that `--help` is quick."""

import argparse
import logging
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from pracrepair.cli import flags

if TYPE_CHECKING:
    from pracrepair.eval.plans import Plan

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("benchmark", metavar="BENCHMARK", help="recent, released, defects4j, rwb, or a JSON Lines file")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for results; use it again to resume")
    flags.words(parser, "--bugs", "ID", "only these bugs; * stands for anything")
    parser.add_argument(
        "--data", type=Path, metavar="PATH", help="the folder of Defects4J or RWB, or a file of mined bugs"
    )
    parser.add_argument(
        "--split",
        metavar="NAME",
        help="of recent (locked, development, all), Defects4J (1.2, 2.0, 3.0) or RWB (1.0, 2.0)",
    )
    flags.words(parser, "--model", "NAME", "one run for each; `none` searches fix patterns")
    flags.words(parser, "--variant", "NAME", "one run for each")
    parser.add_argument("--location", choices=("statements", "method", "none"), help="what the repair is told (none)")
    flags.refinements(parser)
    parser.add_argument("--paper-tables", action="store_true", help="every run that the paper's tables need")
    flags.base_url(parser)
    parser.add_argument("--max-time", type=float, metavar="SECONDS", help="for each bug, from the start of its build")
    parser.add_argument("--max-cost", type=float, metavar="USD", help="for each bug")
    parser.add_argument("--total-cost", type=_positive(float), metavar="USD", help="for all bugs; needs --max-cost")
    parser.add_argument(
        "--timeout", type=_positive(float), metavar="SECONDS", help="kill a bug's repair (2 hours past --max-time)"
    )
    parser.add_argument("--workers", type=_positive(int), default=1, metavar="N", help="bugs at a time (1)")
    parser.add_argument("--ray", metavar="ADDRESS", help="run them on this Ray cluster; `auto` finds it")
    flags.words(parser, "--compare", "DIR", "put these earlier results in the tables too")


def run(args: argparse.Namespace) -> int:
    from pracrepair.errors import EnvironmentFault
    from pracrepair.eval.attempt import Attempt
    from pracrepair.eval.batch import run_batch
    from pracrepair.eval.cluster import ray_worker
    from pracrepair.eval.datasets import open_benchmark
    from pracrepair.eval.evaluation import choose_bugs, claimed_folders
    from pracrepair.eval.plans import paper_needs
    from pracrepair.eval.report import markdown, write_report
    from pracrepair.eval.results import ResultsFolder

    plans, out = _plans(args), args.out.expanduser().resolve()
    benchmark = open_benchmark(args.benchmark, args.data, args.split)
    bugs = choose_bugs(benchmark, args.bugs)
    work = [
        (p, b) for p in dict.fromkeys(plans) for b in bugs if not args.paper_tables or paper_needs(p, benchmark.name, b)
    ]
    earlier = [ResultsFolder(Path(folder).resolve()) for folder in args.compare]
    for folder in earlier:
        folder.require_benchmark(benchmark.name)
    timeout = args.timeout or 7200 + (plans[0].max_time or 0)
    with (
        ray_worker(args.ray) if args.ray else nullcontext(Attempt.make) as worker,
        claimed_folders(out, benchmark, [plan for plan, _ in work]) as folders,
    ):
        for plan, bug in work:
            folders[plan].require_same_split(bug)
        attempts = [Attempt(benchmark, bug, plan, folders[plan], args.base_url, timeout) for plan, bug in work]
        try:
            unfinished = run_batch(attempts, workers=args.workers, total_cost=args.total_cost, worker=worker)
        finally:
            for folder in folders.values():
                folder.write_summary()
        tables = write_report(list(dict.fromkeys([*folders.values(), *earlier])), out)
    print(*map(markdown, tables[:1]), end="")
    log.info("The tables are in %s", out / "tables.md")
    if unfinished:
        log.warning("%d of %d are unfinished. The same command goes on with them.", unfinished, len(attempts))
    return EnvironmentFault.exit_code if unfinished else 0


def _plans(args: argparse.Namespace) -> list["Plan"]:
    """Returns the batch's plans, checked as `fix` would check them, so that a mistake stops it before its first bug."""
    from pracrepair.errors import UsageError
    from pracrepair.eval.plans import Plan, paper_plans
    from pracrepair.llm.credentials import api_key
    from pracrepair.settings import NO_MODEL, load_settings

    given = {name: getattr(args, name) for name in ("base_url", "refinements", "max_time", "max_cost")}
    plans = []
    for model in args.model or [None]:
        for variant in args.variant or [None]:
            settings = load_settings(args.out, given | {"model": model, "variant": variant})
            chosen = settings.model_dump(include=set(Plan.model_fields), exclude_none=True)
            plans.append(Plan(**chosen, location=args.location or "none"))
            if settings.uses_model and args.total_cost and settings.max_cost is None:
                raise UsageError(
                    "--total-cost needs --max-cost too, so that no bug is cut short by another's spending."
                )
            if settings.uses_model and not settings.replay:
                api_key(settings)
            if not settings.uses_model:
                if len(args.variant) > 1:
                    log.warning("Variants differ in how they use a model, so fix patterns get one run.")
                break
    if not args.paper_tables:
        return plans
    models = [plan.model for plan in plans]
    if NO_MODEL in models or args.variant or args.location or args.refinements is not None:
        raise UsageError("--paper-tables needs --model, and chooses the variants, locations and refinements itself.")
    return paper_plans(plans[0], models)


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < (value := kind(text)) < float("inf"):
            raise ValueError
        return value

    return positive_number
