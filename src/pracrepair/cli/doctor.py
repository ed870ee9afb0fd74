"""`doctor`: check each thing that a repair needs, and say how to mend what is wrong."""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.output import harmless
from pracrepair.cpg_loader.server import PrivateNeo4j, users_neo4j
from pracrepair.cpg_loader.store import check_server
from pracrepair.errors import EnvironmentFault, PracRepairError
from pracrepair.llm.credentials import advice_on_unused_keys
from pracrepair.project.copy.build_top import build_top
from pracrepair.project.copy.confinement import check_sandbox
from pracrepair.project.tool_choice import choose_launcher, tools_of
from pracrepair.settings import Settings, existing_folder, load_settings, settings_folder
from pracrepair.system import process
from pracrepair.system.home import home
from pracrepair.toolchain.agent import ASM, BOOT
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.jdk import default_jdk, tool_jdk
from pracrepair.toolchain.launchers import Launcher

_ROOM_NEEDED = 1 << 30


def doctor(args: argparse.Namespace) -> int:
    named = existing_folder(args.project)
    project = build_top(named)
    settings = load_settings(settings_folder(named, project), given_settings(args))
    checks: dict[str, Callable[[], str]] = {
        "JDK": _jdk,
        "Build tool": lambda: _build_tool(project, settings),
        "Caches": _caches,
        "Endpoint": lambda: _endpoint(settings),
        "Neo4j": _neo4j,
    }
    if settings.confine:
        checks["Confinement"] = _confinement
    healthy = True
    for name, check in checks.items():
        try:
            mark, said = "ok", check()
        except PracRepairError as error:
            mark, said, healthy = "FAIL", str(error), False
        except OSError as error:
            mark, said, healthy = "FAIL", f"{error}. Point PRACREPAIR_HOME at a folder that you may write.", False
        print(harmless(f"{mark:<4}  {name}: {said}"), flush=True)
    return 0 if healthy else EnvironmentFault.exit_code


def _jdk() -> str:
    own, tools = default_jdk(), tool_jdk()
    return f"{own.version} in {own.home}" + ("" if own == tools else f"; our tools use {tools.version} in {tools.home}")


def _build_tool(project: Path, settings: Settings) -> str:
    if settings.module:
        return "none needed, as pracrepair.toml gives the layout"
    launcher = choose_launcher(project, settings.build) if tools_of(project) else Launcher("Maven")
    tool = launcher.tool
    with tempfile.TemporaryDirectory() as elsewhere:  # Gradle writes where it runs.
        finished = process.run([*launcher.command(project), "--version"], cwd=Path(elsewhere), timeout=600)
    version = next((line for line in finished.output.splitlines() if f"{tool} " in line and "Welcome" not in line), "")
    if finished.status != 0 or not version:
        raise EnvironmentFault(f"{tool} does not start. Check JAVA_HOME, or install it again.\n{finished.tail(5)}")
    return version[version.index(tool) :].partition("\x1b")[0].strip()


def _caches() -> str:
    home().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=home()):
        free = shutil.disk_usage(home()).free
    if free < _ROOM_NEEDED:
        raise EnvironmentFault(f"{home()} has {free >> 20} MB free. Run `pracrepair clean`, or move PRACREPAIR_HOME.")
    fetch_jars(ASM)
    BOOT.jar()
    return f"{home()} has {free >> 30} GB free, and jars can be fetched and built"


def _endpoint(settings: Settings) -> str:
    if not settings.uses_model:
        advice = "For a model, set OPENAI_API_KEY or --base-url."
        return f"none, so fix patterns are searched. {advice}{advice_on_unused_keys()}"
    from pracrepair.llm.checkup import check_model

    return check_model(settings)


def _neo4j() -> str:
    if server := users_neo4j():
        return check_server(server)
    with PrivateNeo4j() as private:
        return f"a private {check_server(private.wait())} starts and answers"


def _confinement() -> str:
    check_sandbox(())
    return "bubblewrap works"
