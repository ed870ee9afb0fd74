"""Attaching one of our Java agents to a test JVM."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import javaproperties

from pracrepair.home import write_whole
from pracrepair.toolchain.java_tool import JavaTool

ASM = ("org.ow2.asm:asm-commons:9.11.1", "org.ow2.asm:asm-analysis:9.11.1")
BOOT = JavaTool(
    "boot",
    Path(__file__).parent / "java" / "boot",
    manifest="Premain-Class: pracrepair.boot.Agent\nCan-Retransform-Classes: true\n",
)
_SETTINGS = "agent.properties"


@dataclass(frozen=True)
class Agent:
    runtime: JavaTool
    """What the probes call. It goes on the boot class path, where every class loader finds it."""
    transformer: JavaTool
    """Hidden from the code under test, with its libraries."""
    main: str
    """The transformer's class with `public static void start(Properties, Instrumentation)`."""
    helpers: tuple[tuple[JavaTool, str], ...] = ()
    """Further transformers that use the same libraries, each with its main class."""

    def jvm_args(self, settings: Mapping[str, str], folder: Path) -> list[str]:
        """The arguments that attach this agent. Its settings travel in a file in `folder`."""
        path = [*self.transformer.class_path(), *(tool.jar() for tool, _ in self.helpers)]
        mains = [self.main, *(main for _, main in self.helpers)]
        own = {"agent.main": " ".join(mains), "agent.path": os.pathsep.join(map(str, path))}
        write_whole(folder / _SETTINGS, javaproperties.dumps({**settings, **own}, timestamp=False))
        return self.attaching(folder)

    def attaching(self, folder: Path) -> list[str]:
        """The arguments that `jvm_args` returns for this folder."""
        boot = BOOT.jar()
        return [f"-Xbootclasspath/a:{boot}{os.pathsep}{self.runtime.jar()}", f"-javaagent:{boot}={folder / _SETTINGS}"]
