"""The failures that we expect. Each message names the cause and the next step; anything else is our own bug."""


class PracRepairError(Exception):
    """A failure that is shown to the user as one message."""

    exit_code = 3


class UsageError(PracRepairError):
    """Bad input, or nothing to repair."""

    exit_code = 2


class EnvironmentFault(PracRepairError):
    """The build, the endpoint or the machine stopped the run. It spends no round and the run can be resumed."""


class BadReference(UsageError):
    """A name, line or page that does not exist. In a tool call it goes back to the model as advice."""


class EditRejected(UsageError):
    """A patch that cannot or may not be applied. For a model's patch it goes back to the model."""
