"""Real bugs in released libraries, rebuilt as ordinary Maven projects from their published jars."""

from pracrepair.eval.released.assembly import developers_fix, make_project
from pracrepair.eval.released.junit import passes_further_tests
from pracrepair.eval.released.manifest import ReleasedBug, released_bug, released_bugs

__all__ = ["ReleasedBug", "developers_fix", "make_project", "passes_further_tests", "released_bug", "released_bugs"]
