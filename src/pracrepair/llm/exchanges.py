"""The record of a run's exchanges with its model, and replaying such a record."""

from pathlib import Path

from pydantic import ValidationError

from pracrepair.errors import UsageError
from pracrepair.llm.messages import Reply, Request, Usage
from pracrepair.system.home import write_whole
from pracrepair.system.saved_text import saved_lines
from pracrepair.values.records import Record

FOLDER = "exchanges"


class Exchange(Record):
    node: str
    reply: Reply
    key: str = ""
    """Names the request's place in the run, so that a node which runs again finds its reply."""
    request: Request | None = None


class ExchangeLog:
    """A run's exchanges with its model. Each is one file, written as the reply arrives."""

    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / FOLDER
        self.exchanges = [
            Exchange.model_validate_json(f.read_bytes()) for f in sorted(self._folder.glob("[0-9]*.json"))
        ]

    def find(self, key: str) -> Reply | None:
        return next((exchange.reply for exchange in self.exchanges if exchange.key == key), None)

    def add(self, exchange: Exchange) -> None:
        write_whole(self._folder / f"{len(self.exchanges) + 1:05}.json", exchange.model_dump_json(indent=1))
        self.exchanges.append(exchange)

    @property
    def usage(self) -> Usage:
        total = Usage()
        for exchange in self.exchanges:
            total = total.plus(exchange.reply)
        return total

    def replies(self) -> str:
        """The replies alone as JSON Lines, which `--replay` reads. The requests hold the project's source."""
        kept = {"node": True, "reply": {"content", "calls", "defect"}}
        return "".join(e.model_dump_json(include=kept, exclude_defaults=True) + "\n" for e in self.exchanges)  # type: ignore[arg-type]


class Replay:
    """Gives recorded replies in their order. The tools and the validation are the real ones."""

    def __init__(self, recording: Path, log: ExchangeLog) -> None:
        self._recording = recording
        self._log = log
        self._recorded = ExchangeLog(recording).exchanges if recording.is_dir() else _read_recording(recording)
        if not self._recorded:
            raise UsageError(f"{recording} holds no model replies. Replay a run that used a model.")

    def respond(self, request: Request, node: str, deadline: float | None) -> Reply:
        number = len(self._log.exchanges)
        recorded = self._recorded[number] if number < len(self._recorded) else None
        if not recorded or recorded.node != node:
            has = f"one for `{recorded.node}`" if recorded else "no more"
            raise UsageError(
                f"The replay has left its recording: request {number + 1} comes from `{node}`, and {self._recording} "
                f"has {has}. Replay it with the project, targets and variant that it was recorded with."
            )
        return recorded.reply.model_copy(update={"input_tokens": 0, "output_tokens": 0, "cost": 0.0})


def _read_recording(file: Path) -> list[Exchange]:
    if not file.is_file():
        raise UsageError(f"There is no recording {file}. Give a run's name, or a file made by `show --replies`.")
    exchanges = []
    for number, line in enumerate(saved_lines(file.read_bytes()), 1):
        try:
            exchanges += [Exchange.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise UsageError(f"{file}, line {number}: {reason}. Make the file with `show --replies`.") from None
    return exchanges
