"""Work that a run does beside its nodes, while the model thinks. A run that is resumed does it again."""

from collections.abc import Callable
from concurrent import futures
from enum import Enum, auto
from typing import Any, TypeVar, cast

from pracrepair.system.stopping import Stopped

_Result = TypeVar("_Result")


class Task(Enum):
    CALIBRATION = auto()
    HISTORY = auto()
    CONFIRMATION = auto()


class Background:
    def __init__(self) -> None:
        self._started: dict[Task, futures.Future[Any]] = {}

    def start(self, task: Task, work: Callable[[], object]) -> None:
        """Does nothing if the task is under way, or has a result that was not taken."""
        if task not in self._started:
            thread = futures.ThreadPoolExecutor(1)
            self._started[task] = thread.submit(work)
            thread.shutdown(wait=False)

    def has_ended(self, task: Task) -> bool:
        return task in self._started and self._started[task].done()

    def take(self, task: Task, work: Callable[[], _Result]) -> _Result:
        """The result of the task, or of `work` if the task was not started or was stopped."""
        if started := self._started.get(task):
            futures.wait([started])
            del self._started[task]
            if not isinstance(started.exception(), Stopped):
                return cast("_Result", started.result())
        return work()

    def wait(self) -> None:
        futures.wait(self._started.values())
