"""Running many attempts: a few at a time, within a total cost, and past any that fails."""

import logging
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from pracrepair.eval.attempt import Attempt
from pracrepair.eval.results import Result

log = logging.getLogger(__name__)

Worker = Callable[[Attempt, threading.Event], Result]
"""Makes an attempt somewhere, and gives it up when the event is set."""


def run_batch(
    attempts: Sequence[Attempt], *, workers: int = 1, total_cost: float | None = None, worker: Worker = Attempt.make
) -> int:
    """Make the attempts that are not finished. Returns how many still are not."""
    pending = [attempt for attempt in attempts if not attempt.finished]
    if len(pending) < len(attempts):
        log.info("Skipping %d of %d, which are finished", len(attempts) - len(pending), len(attempts))
    progress = _Progress(attempts, len(attempts) - len(pending))
    running: dict[Future[Result], Attempt] = {}
    stop = threading.Event()
    with ThreadPoolExecutor(workers) as pool:
        try:
            while pending or running:
                if pending and len(running) < workers and progress.reserve(pending[0], total_cost):
                    attempt = pending.pop(0)
                    log.info("Starting %s (%s)", attempt.bug.id, attempt.plan.label)
                    running[pool.submit(worker, attempt, stop)] = attempt
                elif running:
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        attempt = running.pop(future)
                        progress.settle(attempt, _outcome(attempt, future))
                else:
                    log.warning("%d not started: one more could pass the total cost of $%g", len(pending), total_cost)
                    break
        finally:
            stop.set()
    return sum(not attempt.finished for attempt in attempts)


def _outcome(attempt: Attempt, future: Future[Result]) -> Result:
    """Returns an attempt's result.

    Even a fault of ours costs only the bug that met it. The traceback is kept with that bug.
    """
    if error := future.exception():
        reason = "".join(traceback.format_exception(error))
        attempt.results.store(Result(**dict(attempt.bug), status="crashed", reason=reason))
    result = attempt.results.result(attempt.bug)
    assert result
    return result


class _Progress:
    """A running attempt is counted at its limit, so the total holds however many run at once."""

    def __init__(self, attempts: Sequence[Attempt], done: int) -> None:
        self._spent = {attempt: attempt.spent for attempt in attempts}
        self._reserved: dict[Attempt, float] = {}
        self._done = done

    def reserve(self, attempt: Attempt, total_cost: float | None) -> bool:
        wanted = self._reserved | {attempt: max(attempt.plan.max_cost or 0, self._spent[attempt])}
        if total_cost is not None and round(sum((self._spent | wanted).values()), 9) > total_cost:
            return False
        self._reserved = wanted
        return True

    def settle(self, attempt: Attempt, result: Result) -> None:
        del self._reserved[attempt]
        self._spent[attempt] = attempt.spent
        self._done += 1
        attempt.results.write_summary()
        spent = sum(self._spent.values())
        cost = f"; ${spent:.2f} so far" if spent else ""
        log.info(
            "[%d/%d] %s: %s (%.0f s%s)", self._done, len(self._spent), result.id, _told(result), result.seconds, cost
        )


def _told(result: Result) -> str:
    if not result.finished:
        return f"{result.status}. {result.reason.strip()}"
    further = {True: ", passes the further tests", False: ", fails the further tests", None: ""}
    same = ", identical to the developers' fix" if result.identical else ""
    return result.status + same + further[result.passes_further_tests]
