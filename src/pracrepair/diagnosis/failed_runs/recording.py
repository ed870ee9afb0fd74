"""What one report or one log records, in the names that it gives the tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pracrepair.values.records import TestResult


@dataclass
class Recording:
    name: str
    """The file, as the user knows it."""
    is_log: bool = False
    order: list[str] = field(default_factory=list)
    """The classes and tests that ran."""
    failures: list[TestResult] = field(default_factory=list)
    retried: list[TestResult] = field(default_factory=list)
    """The failures of tests that passed when the build ran them again."""
    properties: Mapping[str, str] = field(default_factory=dict)
    """What is known of the JVM, by the names of its system properties."""
    moment: str = ""
    """When the first failure happened, or else when the tests began."""
    trouble: str = ""
    """A sentence on why failures may be missing."""
