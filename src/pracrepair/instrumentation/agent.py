"""Where the sources of the instrumenting agents lie."""

from pathlib import Path

from pracrepair.toolchain.agent import ASM, BOOT, Agent

__all__ = ["ASM", "BOOT", "JAVA_SOURCES", "Agent"]

JAVA_SOURCES = Path(__file__).parent / "java"
