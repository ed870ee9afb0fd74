"""The layout that marks a working copy as whole, and whether it still holds."""

from pathlib import Path

from pracrepair.project.copy.slot import Slot
from pracrepair.source.layout import Layout
from pracrepair.system.home import digest, write_whole
from pracrepair.toolchain.launchers import user_home
from pracrepair.values.records import Record


class StoredLayout(Record):
    layout: Layout
    libraries: str
    """A digest of the sizes and times of the user's build settings, and of the jars, which `mvn install` changes."""

    @classmethod
    def save(cls, slot: Slot, layout: Layout) -> "StoredLayout":
        stored = cls(layout=layout, libraries=_libraries(slot, layout))
        write_whole(slot.layout, stored.model_dump_json())
        return stored

    @classmethod
    def load(cls, slot: Slot) -> "StoredLayout | None":
        if not slot.layout.is_file():
            return None
        stored = cls.model_validate_json(slot.layout.read_bytes())
        moved = not stored.layout.root.is_relative_to(slot.folder)
        return None if moved or not slot.model.is_dir() else stored

    def has_same_libraries(self, slot: Slot) -> bool:
        return self.libraries == _libraries(slot, self.layout)


def _libraries(slot: Slot, layout: Layout) -> str:
    entries = {entry for module in layout.modules for entry in module.tests.class_path}
    # Those inside the copy are restored with it.
    jars = sorted(entry for entry in entries if entry.suffix == ".jar" and not entry.is_relative_to(slot.compiled))
    maven, gradle = Path.home() / ".m2", user_home("Gradle")
    settings = [maven / "settings.xml", gradle / "gradle.properties", *sorted(gradle.glob("init.*/*"))]
    return digest(*map(_stamp, [*jars, *settings, *sorted(gradle.glob("init.gradle*"))]))


def _stamp(file: Path) -> str:
    try:
        status = file.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
