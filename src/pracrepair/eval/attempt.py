"""One bug under one plan: make its project, repair it in a process of its own, and score the patch."""

import json
import os
import shutil
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pracrepair.errors import PracRepairError, UsageError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.ground_truth import GroundTruth
from pracrepair.eval.judge.comparison import compare_with_fix
from pracrepair.eval.plans import Plan
from pracrepair.eval.results import Result, ResultsFolder, write_shared
from pracrepair.eval.triggering import with_triggering_tests
from pracrepair.llm import pricing
from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.llm.messages import Usage
from pracrepair.nodes.start import start
from pracrepair.runs import Run
from pracrepair.source.diffs import unified_diff
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.state import RepairInput
from pracrepair.system import process
from pracrepair.values.records import Changes
from pracrepair.workspace.workspace import Workspace


@dataclass(frozen=True)
class Attempt:
    benchmark: Benchmark
    bug: Bug
    plan: Plan
    results: ResultsFolder
    base_url: str | None = None
    timeout: float = 7200
    """Seconds after which the repair counts as hanging."""

    @property
    def folder(self) -> Path:
        return self.results.of(self.bug)

    @property
    def finished(self) -> bool:
        result = self.results.result(self.bug)
        return result is not None and result.finished

    @property
    def spent(self) -> float:
        """Dollars so far. A model of unknown price is counted as the cost limit of a run counts it."""
        result = self.results.result(self.bug)
        usage = result.usage if result and result.finished else self._usage()
        cautious = pricing.cost(pricing.CAUTIOUS_PRICES, usage.input_tokens, usage.output_tokens)
        return cautious if usage.cost is None else usage.cost

    def make(self, stop: threading.Event | None = None) -> Result:
        """Store and return the result. Safe to repeat: what an earlier call had done is used."""
        if (stored := self.results.result(self.bug)) and stored.finished:
            return stored
        if stored and stored.untried and not stored.usage.requests:
            (self.folder / "run.txt").unlink(missing_ok=True)  # Its time is spent and nothing else, so it begins anew.
        keys: dict[str, Any] = {}
        try:
            case = self._case()
            truth = GroundTruth(case)
            run = self._stored_run() or self._new_run(case, truth)
            keys = {"run": run.id, "scenario": truth.scenario}
            keys |= self._repair(run, stop or threading.Event())
            if keys["status"] == "unrepaired":
                ended = run.load()
                keys["untried"] = ended.limit is not None and not ended.has_tried_an_edit
            if self.plan.location == "none":
                keys["rank"] = truth.rank([(s["file"], s["line"]) for s in keys.get("suspects", [])])
            if keys["status"] == "plausible":
                keys |= self._score(run, case, truth)
        except (PracRepairError, OSError) as error:
            keys |= {"status": "refused" if isinstance(error, UsageError) else "stopped", "reason": str(error)}
        result = Result.model_validate({"usage": self._usage()} | keys | dict(self.bug))
        self.results.store(result)
        return result

    def _case(self) -> Case:
        stored, made = self.folder / "case.json", self.folder / "made"
        if stored.is_file() and self._stored_run():
            case = Case.model_validate_json(stored.read_bytes())
            if case.project.is_dir():
                return case
        shutil.rmtree(made, ignore_errors=True)
        made.mkdir(parents=True)
        case = self.benchmark.produce(self.bug, made)
        if self.benchmark.lacks_triggering_tests:
            case = with_triggering_tests(case)
        write_shared(stored, case.model_dump_json())
        return case

    def _stored_run(self) -> Run | None:
        file = self.folder / "run.txt"
        run = Run(file.read_text(encoding="utf-8")) if file.is_file() else None
        return run if run and run.folder.is_dir() else None

    def _usage(self) -> Usage:
        run = self._stored_run()
        return ExchangeLog(run.folder).usage if run else Usage()

    def _new_run(self, case: Case, truth: GroundTruth) -> Run:
        """Starts a run as `fix` does.

        Naming it here lets us find its checkpoints and its cost whenever its process dies.
        """
        places = {"statements": truth.statements(), "method": truth.methods(), "none": []}[self.plan.location]
        if not places and self.plan.location != "none":
            raise UsageError(f"The faulty {self.plan.location} of {self.bug.id} is not known. Use --location none.")
        options = self.plan.model_dump(exclude={"location"}) | {"base_url": self.base_url, "pause": False}
        # Unless PRACREPAIR_FOCUS is set, the whole suite informs the search as in the paper, whatever the speed.
        options["focus"] = bool(options.get("focus"))
        # A benchmark's history may hold the fix.
        options |= {"history": False, "since": None, "first_cause": True, "require_green": False}
        options["guess"] = True  # What patterns find is scored as a patch.
        options["build_args"] = list(case.build_args)
        run = Run.new()
        state = start(RepairInput(project=str(case.project), tests=list(case.tests), at=places, options=options), run)
        with run.locked():
            run.save(state)
        write_shared(self.folder / "run.txt", run.id)
        return run

    def _repair(self, run: Run, stop: threading.Event) -> dict[str, Any]:
        command = [sys.executable, "-m", "pracrepair", "resume", run.id, "--json"]
        command += ["--base-url", self.base_url] if self.base_url else []
        # This child needs the credentials that others are denied. A repository around the results is not the project's.
        environment = {**os.environ, "GIT_CEILING_DIRECTORIES": str(self.folder)}
        began = time.monotonic()
        while run.active and not stop.is_set() and time.monotonic() < began + 60:
            time.sleep(0.2)  # The child of a worker that died may take a moment to follow it.
        with process.Child(command, env=environment) as child:
            while (status := child.wait(0.2)) is None and not stop.is_set() and time.monotonic() < began + self.timeout:
                pass
        write_shared(self.folder / "log.txt", child.output)
        if printed := _printed_json(child.output):
            return printed
        if stop.is_set():
            return {"status": "stopped", "reason": "Interrupted."}
        last_lines = process.Finished(status, child.output).tail(3)
        ending = f"did not end within {self.timeout:g} s" if status is None else f"ended with status {status}"
        return {
            "status": "timeout" if status is None else "crashed",
            "reason": f"The repair {ending}. See {self.folder / 'log.txt'}, which ends:\n{last_lines}",
            "seconds": time.monotonic() - began,
        }

    def _score(self, run: Run, case: Case, truth: GroundTruth) -> dict[str, Any]:
        changes = run.changes()
        write_shared(self.folder / "patch.diff", _diff(case, changes))
        if case.fix:
            write_shared(self.folder / "developers.diff", _diff(case, case.fix))
        if objection := self.benchmark.objection(self.bug, changes):
            return {"status": "unrepaired", "overruled": True, "reason": f"The patch was overruled. {objection}"}
        is_identical = truth.is_identical(changes)
        return {
            "identical": is_identical,
            "comparison": "agrees" if is_identical else self._compared(case, changes),
            "passes_further_tests": self.benchmark.passes_further_tests(self.bug, changes),
        }

    def _compared(self, case: Case, changes: Changes) -> str | None:
        if not case.fix:
            return None
        try:
            with Workspace.open(case.project, build_args=case.build_args) as workspace:
                workspace.refresh()
                comparison = compare_with_fix(workspace, case.tests, case.fix, changes)
        except PracRepairError as error:
            write_shared(self.folder / "comparison.txt", f"{error}\n")
            return "unreached"
        write_shared(self.folder / "comparison.txt", f"{comparison}\n")
        return comparison.outcome


def _printed_json(output: str) -> dict[str, Any]:
    """The result is the last thing printed, and no line of progress begins with a brace."""
    text = "\n" + output.replace("\r\n", "\n")
    try:
        printed: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.rindex("\n{\n") + 1)[0]
    except ValueError:
        return {}
    return printed


def _diff(case: Case, changes: Changes) -> bytes:
    files = (SourceFile(path, data, "utf-8", "main") for path, data in case.originals(changes).items())
    return unified_diff(Sources(files), changes)
