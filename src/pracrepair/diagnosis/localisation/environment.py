"""Telling the failures that the machine causes, and that no patch should mend."""

import re

from pracrepair.diagnosis.localisation.stacks import thrown_chain
from pracrepair.source.sources import Sources
from pracrepair.values.records import TestResult

_NEEDS = {
    r"\.(UnknownHost|Connect|NoRouteToHost|SSLHandshake|HttpConnectTimeout)Exception\b": "a reachable server",
    r"\.BindException\b": "a port that is not free",
    r"\.HeadlessException\b": "a display",
    r"\.UnsatisfiedLinkError\b": "a native library",
    r"\.(UnsupportedClassVersionError|InaccessibleObjectException)\b": "another JDK, or other arguments for it",
    r"\.(ClassNotFoundException|NoSuchMethodError|NoSuchFieldError)\b": "a class that this JDK or its libraries lack",
    r"valid Docker environment|attempts to find a Docker environment": "Docker",
}
_MAY_BE_THE_CODES = "a class that this JDK or its libraries lack"
"""A class can also be misnamed in a string or a resource."""


def lacking_on_this_machine(sources: Sources, failure: TestResult, *, surely: bool) -> str | None:
    """Names what the test needs and this machine lacks, if that is why it fails."""
    for thrown in thrown_chain(sources, failure):
        # An assertion's message may name any exception.
        said = thrown.exception if "Assertion" in thrown.exception else f"{thrown.exception} {thrown.message[:200]}"
        for sign, need in _NEEDS.items():
            if re.search(sign, said) and not (surely and need == _MAY_BE_THE_CODES):
                return need
    return None
