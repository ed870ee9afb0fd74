"""What a test id is. Reports and checkpoints hold it as text, and only this module takes that text apart."""

from typing import NamedTuple


class TestId(NamedTuple):
    """`pkg.Class#method`, or `pkg.Class` alone for a whole class."""

    owner: str
    """The binary name of the class, with `$` before nested ones."""
    method: str = ""

    @classmethod
    def parse(cls, text: str) -> "TestId":
        owner, _, method = text.partition("#")
        return cls(owner, method)

    @property
    def outer_class(self) -> str:
        return self.owner.partition("$")[0]

    def __str__(self) -> str:
        return f"{self.owner}#{self.method}" if self.method else self.owner
