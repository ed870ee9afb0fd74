"""The code, state and files that a run of tests reached. Reach.java and Hashes.java are the other half."""

import zlib
from array import array
from dataclasses import dataclass, field

from pracrepair.source.layout import Module
from pracrepair.testing.jvm.channel import Message

_CONTAINERS = ("spring-test-", "quarkus-junit", "micronaut-test-", "arquillian-")


@dataclass(frozen=True)
class Reach:
    """The code that tests reached. Each value is a set of hashes, packed as 32-bit integers."""

    by_test: dict[str, bytes] = field(default_factory=dict)
    """What each test reached. Under a top-level class's name stands what its set-up and tear-down reached."""
    writes: dict[str, bytes] = field(default_factory=dict)
    """The static fields and files that each left changed."""
    by_state: dict[int, bytes] = field(default_factory=dict)
    """What ran while a class was initialized."""
    unprobed: tuple[str, ...] = ()
    """Classes that took no probes, and which any test may therefore reach."""

    @classmethod
    def read(cls, message: Message) -> "Reach":
        return cls(
            dict(zip(message.texts("reacher"), message.values["reached"], strict=True)),
            dict(zip(message.texts("reacher"), message.values["wrote"], strict=True)),
            dict(zip(map(int, message.texts("state")), message.values["filledBy"], strict=True)),
            tuple(message.texts("unprobed")),
        )


def sees_into_libraries(module: Module) -> bool:
    """Whether a reach includes the static fields of libraries. A container has too many classes to probe."""
    return not any(entry.name.startswith(_CONTAINERS) for entry in module.tests.class_path)


def hash_of(name: str) -> int:
    return int.from_bytes(zlib.crc32(name.encode(errors="replace")).to_bytes(4), signed=True)


OUTSIDE = hash_of("<outside>")
"""Reached by a test that uses a program, a connection or a file outside the project."""
ANY_CODE = hash_of("<any code>")
"""Reached by a test that may depend on code which it does not run, as by reading class files."""


def class_hash(name: str) -> int:
    """Returns a class's hash, which is the same for a top-level class and all that is nested in it."""
    return hash_of(name.partition("$")[0])


def unpacked(hashes: bytes) -> "array[int]":
    return array("i", hashes)


def joined(one: bytes, other: bytes) -> bytes:
    return array("i", {*unpacked(one), *unpacked(other)}).tobytes()
