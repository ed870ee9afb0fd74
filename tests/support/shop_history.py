"""The shop project as a git repository whose last commit fixes its bug."""

import json
import subprocess

from tests.support.projects import write_files
from tests.support.shop import FILES, FIXED, PACKER, shop_project

TEST = "src/test/java/shop/PackerTest.java"
FIXERS_REMARK = "Only the developers know this."
DEVELOPERS_FIX = FIXED.replace("free < 3) {", f"free < 3) {{ // {FIXERS_REMARK}")


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(repository, message="Change", files=None):
    write_files(repository, files or {})
    for arguments in (("init",), ("add", "."), ("commit", "-m", message)):
        git(repository, *arguments)
    return git(repository, "rev-parse", "HEAD")


def shop_repository(repository, inside="."):
    project = repository / inside
    shop_project(project, {TEST: "package shop;\n\npublic class PackerTest {}\n"})
    commit(repository)
    write_files(project, {PACKER: DEVELOPERS_FIX, TEST: FILES[TEST]})
    commit(repository)
    return project


def listing(file, *rows):
    file.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    return file
