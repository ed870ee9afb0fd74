"""Where the sources of the instrumenting agents lie."""

from pathlib import Path

from pracrepair.toolchain.agent import ASM
from pracrepair.toolchain.java_tool import JavaTool

JAVA_SOURCES = Path(__file__).parent / "java"

VALUES = JAVA_SOURCES / "values"
"""The sources that write values as JSON and mask secrets, for every runtime that records values."""

DELEGATION = JavaTool("delegation", JAVA_SOURCES / "delegation", libraries=ASM)
HELPERS = ((DELEGATION, "pracrepair.delegation.Delegation"),)
"""The helpers that every agent needs which puts probes into the project's classes."""
