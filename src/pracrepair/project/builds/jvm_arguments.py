"""Where the arguments that we add to a test JVM stand among the project's own."""

from collections.abc import Sequence


def leading_and_trailing(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Our arguments in two parts: those that go before the project's own, and those that go after.

    A JVM takes the last value of a property, so ours lead and are only defaults. Our agents trail, so that an agent
    such as JaCoCo, which knows a class by its checksum, sees the class unchanged.
    """
    leading = [argument for argument in arguments if argument.startswith("-D")]
    trailing = [argument for argument in arguments if not argument.startswith("-D")]
    return leading, trailing
