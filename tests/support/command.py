"""Running `pracrepair` as a user does, in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

DIE_IN = (Path(__file__).with_name("die_in.py"),)
"""An `entry` for `pracrepair`."""


@dataclass
class Ran:
    code: int
    stdout: bytes
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)

    @property
    def text(self):
        return self.stdout.decode()


def pracrepair(*arguments, env=None, stdin=b"", cwd=None, entry=("-m", "pracrepair")):
    done = subprocess.run(
        [sys.executable, *entry, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        input=stdin,
        cwd=cwd,
        capture_output=True,
        timeout=900,
        check=False,
    )
    stderr = done.stderr.decode(errors="replace")
    assert "Traceback" not in stderr, stderr
    return Ran(done.returncode, done.stdout, stderr)


def snapshot(folder):
    """Every name under a folder, with each file's bytes."""
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
