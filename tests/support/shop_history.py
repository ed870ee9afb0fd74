"""The shop project as a git repository whose last commit fixes its bug."""

import json
import subprocess

from tests.support.projects import write_files
from tests.support.shop import FILES, FIXED, PACKER, shop_project

TEST = "src/test/java/shop/PackerTest.java"
FIXERS_REMARK = "Only the developers know this."
DEVELOPERS_FIX = FIXED.replace("free < 3) {", f"free < 3) {{ // {FIXERS_REMARK}")


def commit(repository):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (("init",), ("add", "."), (*identity, "commit", "-m", "Change")):
        subprocess.run(["git", "-C", repository, *arguments], check=True, capture_output=True)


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
