"""Attaching one of our Java agents to a test JVM."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pracrepair.project.java_tool import JavaTool

JAVA_SOURCES = Path(__file__).parent / "java"
ASM = ("org.ow2.asm:asm-commons:9.11.1", "org.ow2.asm:asm-analysis:9.11.1")
BOOT = JavaTool("boot", JAVA_SOURCES / "boot", manifest="Premain-Class: pracrepair.boot.Agent\n")


@dataclass(frozen=True)
class Agent:
    runtime: JavaTool
    """What the probes call. It goes on the boot class path, where every class loader finds it."""
    transformer: JavaTool
    """Hidden from the code under test, with its libraries."""
    main: str
    """The transformer's class with `public static void start(Properties, Instrumentation)`."""

    def jvm_args(self, settings: Mapping[str, str], folder: Path) -> list[str]:
        """The arguments that attach this agent. Its settings travel in a file in `folder`."""
        own = {"agent.main": self.main, "agent.path": os.pathsep.join(map(str, self.transformer.class_path()))}
        file = folder / "agent.properties"
        file.write_text("".join(f"{_escape(k)}={_escape(v)}\n" for k, v in {**settings, **own}.items()), "ascii")
        boot = BOOT.jar()
        return [f"-Xbootclasspath/a:{boot}{os.pathsep}{self.runtime.jar()}", f"-javaagent:{boot}={file}"]


def _escape(text: str) -> str:
    def code_units(found: re.Match[str]) -> str:
        return "\\u" + found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u")

    return re.sub(r"[^A-Za-z0-9./,;$_-]", code_units, text)
