"""Making attempts on a Ray cluster, whose machines share the results folder and PRACREPAIR_HOME."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.attempt import Attempt
from pracrepair.eval.batch import Worker
from pracrepair.eval.results import Result
from pracrepair.system.home import home

_RETRIES = 3


@contextmanager
def ray_worker(address: str) -> Iterator[Worker]:
    """Ray repeats the task of a worker that dies. That is safe, because an attempt resumes and has one result file."""
    if address == "local":  # Ray would start a cluster of its own.
        raise UsageError("--ray joins a cluster that is running. On one machine, --workers is enough.")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise EnvironmentFault("Ray is not installed. In a clone of PracRepair: pip install '.[cluster]'") from None
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise EnvironmentFault(f"Cannot reach a Ray cluster at {address}. Start it with `ray start`. {error}") from None
    except RuntimeError as error:
        ray.shutdown()  # It is half connected.
        advice = "Check the cluster with `ray status`."
        if "version mismatch" in str(error).lower():
            advice = "Install the same versions of Ray and Python here as on the cluster."
        raise EnvironmentFault(f"Cannot join the Ray cluster at {address}. {advice}\n{error}") from None
    task = ray.remote(max_retries=_RETRIES)(_make_there)

    def make(attempt: Attempt, stop: threading.Event) -> Result:
        pending = task.remote(attempt, str(home()))
        while not ray.wait([pending], timeout=0.5)[0]:
            if stop.is_set():
                ray.cancel(pending, force=True)
        result: Result = ray.get(pending)
        return result

    try:
        yield make
    finally:
        ray.shutdown()


def _make_there(attempt: Attempt, shared_home: str) -> Result:
    if not attempt.results.path.is_dir():
        raise EnvironmentFault(f"This machine does not see {attempt.results.path}. Put --out on a shared file system.")
    os.environ["PRACREPAIR_HOME"] = shared_home
    return attempt.make()
