"""Which methods and classes a run of tests reached. Reach.java and Hashes.java are the other half."""

import zlib
from array import array
from dataclasses import dataclass, field

from pracrepair.testing.jvm.channel import Message


@dataclass(frozen=True)
class Reach:
    """The code that tests reached. Each value is a set of hashes, packed as 32-bit integers."""

    by_test: dict[str, bytes] = field(default_factory=dict)
    """What each test reached. Under a top-level class's name stands what its set-up and tear-down reached."""
    by_state: dict[int, bytes] = field(default_factory=dict)
    """What ran while a class filled its static state."""
    unprobed: tuple[str, ...] = ()
    """Classes that took no probes, and which any test may therefore reach."""

    @classmethod
    def read(cls, message: Message) -> "Reach":
        return cls(
            dict(zip(message.texts("reacher"), message.values["reached"], strict=True)),
            dict(zip(map(int, message.texts("state")), message.values["filledBy"], strict=True)),
            tuple(message.texts("unprobed")),
        )


def class_hash(name: str) -> int:
    """Returns a class's hash, which is the same for a top-level class and all that is nested in it."""
    unsigned = zlib.crc32(name.partition("$")[0].encode())
    return int.from_bytes(unsigned.to_bytes(4), signed=True)


def unpacked(hashes: bytes) -> "array[int]":
    return array("i", hashes)


def joined(one: bytes, other: bytes) -> bytes:
    return array("i", {*unpacked(one), *unpacked(other)}).tobytes()
