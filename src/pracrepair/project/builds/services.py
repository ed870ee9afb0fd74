"""Our own test JVMs run named modules from the class path, where a `provides` clause has no effect."""

import re
from pathlib import Path

from pracrepair.source.layout import Layout, Module
from pracrepair.system import process
from pracrepair.toolchain.jdk import QUICK_START, Jdk


def with_service_files(layout: Layout, folder: Path) -> Layout:
    """Restate the modules' `provides` clauses as META-INF/services files under `folder`, on the tests' class paths."""
    files = {module.classes: folder / str(number) for number, module in enumerate(layout.modules)}
    providing = {module.classes for module in layout.modules if _write_services(module, files[module.classes])}

    def extended(module: Module) -> Module:
        added = [files[entry] for entry in module.tests.class_path if entry in providing]
        tests = module.tests.model_copy(update={"class_path": (*module.tests.class_path, *added)})
        return module.model_copy(update={"tests": tests})

    return layout.model_copy(update={"modules": tuple(map(extended, layout.modules))})


def _write_services(module: Module, folder: Path) -> bool:
    descriptor = module.classes / "module-info.class"
    if not descriptor.is_file():
        return False
    javap: process.Command = [Jdk(module.jdk).program("javap"), *(f"-J{flag}" for flag in QUICK_START), descriptor]
    clauses = re.findall(r"provides\s+(\S+)\s+with\s+([^;]+);", process.run(javap, timeout=120).output)
    for service, providers in clauses:
        file = folder / "META-INF" / "services" / service
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(providers.replace(",", " ").split()), encoding="utf-8")
    return bool(clauses)
