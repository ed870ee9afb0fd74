"""Attaching one of our Java agents to a test JVM."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import javaproperties

from pracrepair.system.home import write_whole
from pracrepair.toolchain.java_tool import JavaTool

ASM = ("org.ow2.asm:asm-commons:9.11.1", "org.ow2.asm:asm-analysis:9.11.1")
BOOT = JavaTool(
    "boot",
    Path(__file__).parent / "java" / "boot",
    manifest="Premain-Class: pracrepair.boot.Agent\nCan-Retransform-Classes: true\nCan-Redefine-Classes: true\n",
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
        """The arguments that attach this agent as a JVM starts."""
        self.write_settings(settings, folder)
        return self.attaching(folder)

    def write_settings(self, settings: Mapping[str, str], folder: Path) -> Path:
        """Returns the file in `folder` from which a JVM starts this agent."""
        jar, *libraries = self.transformer.class_path()
        paths = {
            "agent.path": [jar, *(tool.jar() for tool, _ in self.helpers)],
            "agent.libraries": libraries,
            "agent.runtime": [self.runtime.jar()],
        }
        own = {name: os.pathsep.join(map(str, path)) for name, path in paths.items()}
        own["agent.main"] = " ".join([self.main, *(main for _, main in self.helpers)])
        write_whole(folder / _SETTINGS, javaproperties.dumps({**settings, **own}, timestamp=False))
        return folder / _SETTINGS

    def attaching(self, folder: Path) -> list[str]:
        """The arguments that `jvm_args` returns for this folder."""
        boot = BOOT.jar()
        return [f"-Xbootclasspath/a:{boot}{os.pathsep}{self.runtime.jar()}", f"-javaagent:{boot}={folder / _SETTINGS}"]


def for_later_agents() -> list[str]:
    """The arguments that let a warm JVM attach an agent for a single run."""
    return [f"-Xbootclasspath/a:{BOOT.jar()}", f"-javaagent:{BOOT.jar()}"]
