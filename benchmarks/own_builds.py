"""A bare keyless repair of real libraries under their own, unmodified POMs. The bugs are seeded, not real.

python -m benchmarks.own_builds [ARTIFACT ...]

These POMs need Maven 3.9 on PATH.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from pracrepair.toolchain.jars import fetch_jars

# Coordinates, a file, a piece of its code, and the wrong code that takes its place.
SEEDED = (
    (
        "commons-cli:commons-cli:1.9.0",
        "Util.java",
        "if (length > 1 && str.startsWith",
        "if (length > 1 || str.startsWith",
    ),
    (
        "commons-dbutils:commons-dbutils:1.8.1",
        "BasicRowProcessor.java",
        "resultSet.getObject(i + 1)",
        "resultSet.getObject(i)",
    ),
    (
        "org.apache.commons:commons-csv:1.11.0",
        "CSVRecord.java",
        "0 <= index && index < values.length",
        "0 <= index && index <= values.length",
    ),
)


def unpack(coordinates: str, folder: Path) -> None:
    """A release's published sources, tests and POM, laid out as its repository has them."""
    for classifier, part in (("sources", "main"), ("test-sources", "test")):
        [jar] = fetch_jars([f"{coordinates}:{classifier}"], ["*:*"])
        with zipfile.ZipFile(jar) as archive:
            for name in archive.namelist():
                packaging = name.startswith("META-INF/") and not name.startswith("META-INF/services/")
                if not packaging and not name.endswith("/"):
                    archive.extract(name, folder / "src" / part / ("java" if name.endswith(".java") else "resources"))
            for name in ("LICENSE.txt", "NOTICE.txt"):
                (folder / name).write_bytes(archive.read(f"META-INF/{name}"))
    (folder / "pom.xml").write_bytes(jar.with_name(jar.name.replace("-test-sources.jar", ".pom")).read_bytes())


def repaired(coordinates: str, name: str, right: str, wrong: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, coordinates.split(":")[1])
        project.mkdir()
        unpack(coordinates, project)
        [file] = (project / "src/main/java").rglob(name)
        released = file.read_bytes()
        assert released.count(right.encode()) == 1, f"{right} must stand once in {name}"
        file.write_bytes(released.replace(right.encode(), wrong.encode()))
        command = [
            sys.executable,
            "-m",
            "pracrepair",
            "fix",
            project,
            "--model",
            "none",
            "--guess",
            "--json",
            "--apply",
        ]
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        restored = "the release's own code" if file.read_bytes() == released else "other code than the release's"
    print(f"{coordinates}, seeded: {result['status']}; {restored}\n{result['diff']}", flush=True)
    return result["status"] == "plausible"


if __name__ == "__main__":
    chosen = [bug for bug in SEEDED if bug[0].split(":")[1] in sys.argv or not sys.argv[1:]]
    sys.exit(0 if all([repaired(*bug) for bug in chosen]) else 1)  # noqa: C419 - try them all
