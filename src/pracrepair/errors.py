"""The failures that we expect. Each message names the cause and the next step; anything else is our own bug."""

import errno
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


class PracRepairError(Exception):
    """A failure that is shown to the user as one message."""

    exit_code = 3


class UsageError(PracRepairError):
    """Bad input, or nothing to repair."""

    exit_code = 2


class DoesNotCompile(UsageError):
    """The user's unpatched code does not compile. The compiler's errors follow the message's first line."""


class EnvironmentFault(PracRepairError):
    """The build, the endpoint or the machine stopped the run. It spends no round and the run can be resumed."""


class CannotProtect(PracRepairError):
    """Changed code could harm the user's data, so none runs until the user has decided."""

    def __init__(self, danger: str, advice: str) -> None:
        super().__init__(f"{danger} {advice}")
        self.danger = danger


class ServersNotAllowed(CannotProtect):
    """The project's tests use servers that they did not start, and the user has not let changed code reach them."""

    def __init__(self, project: Path, addresses: Sequence[str]) -> None:
        self.project, self.addresses = project, addresses
        super().__init__(
            f"The tests use a server that they did not start: {', '.join(addresses)}.",
            "Changed code could alter or delete its data, and is kept from it. To risk that, add --allow-services.",
        )


class BadReference(UsageError):
    """A name, line or page that does not exist. In a tool call it goes back to the model as advice."""


class EditRejected(UsageError):
    """A patch that cannot or may not be applied. For a model's patch it goes back to the model."""


def storage_fault(error: OSError | sqlite3.OperationalError) -> EnvironmentFault:
    """What the user is told when the system refuses to read or write."""
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    else:
        full = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    if full:
        advice = "Free some space, as with `pracrepair clean`, or set PRACREPAIR_HOME to a folder on a larger disk."
    else:
        advice = "Check the permissions, the free space and PRACREPAIR_HOME."
    return EnvironmentFault(f"Cannot read or write: {error}. {advice}")


@contextmanager
def storage_faults() -> Iterator[None]:
    """Raise a full disk, a missing right and the like as an EnvironmentFault."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise storage_fault(error) from error
