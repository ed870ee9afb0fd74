"""The miner: from two releases to the proven bugs that the newer one mends."""

import hashlib
import logging
from collections.abc import Collection, Mapping

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.recent.bench import Bench, Outcome, open_bench
from pracrepair.eval.recent.fixes import Fix, Fixes
from pracrepair.eval.recent.manifest import Build, Manifest, Reason, RecentBug, outer_classes
from pracrepair.eval.recent.pair import Pair
from pracrepair.eval.recent.proof import objections
from pracrepair.eval.recent.pruning import compilable
from pracrepair.eval.recent.published import fetch, read_build
from pracrepair.eval.recent.suite import Suite
from pracrepair.eval.recent.wording import fails_on_a_message, only_rewords
from pracrepair.eval.recent.worker import LAST_GUARDED_JDK
from pracrepair.eval.released.layout import MAIN, as_text
from pracrepair.system.home import digest
from pracrepair.toolchain.jdk import tool_jdk

log = logging.getLogger(__name__)

LARGEST_FIX = 8
"""Members. More than that is a rewrite or a feature."""


def mine(artifact: str, old: str, new: str, manifest: Manifest) -> Manifest:
    """`manifest` with the bugs of release `old` that release `new` mends."""
    if old == new:
        raise UsageError("Give two different versions, the older first.")
    if any((bug.artifact, bug.buggy) == (artifact, old) for bug in manifest.bugs):
        raise UsageError(f"The file already holds the bugs of {artifact}:{old}. Choose another --out.")
    if tool_jdk().version > LAST_GUARDED_JDK:
        raise EnvironmentFault(
            f"The miner needs JDK 17 to {LAST_GUARDED_JDK}, to keep unknown tests from contacting a host. "
            "Point PRACREPAIR_JAVA_HOME at one."
        )
    older, newer = fetch(f"{artifact}:{old}"), fetch(f"{artifact}:{new}")
    return mine_pair(Pair(older, newer, read_build(older)), manifest)


def mine_pair(pair: Pair, manifest: Manifest) -> Manifest:
    artifact = pair.old.coordinate.rpartition(":")[0]
    # What was slow or sought a host in another release of the library is not tried again.
    builds = (build for name, build in manifest.builds.items() if name.startswith(f"{artifact}:"))
    known = {test: why for build in builds for test, why in build.left_out.items() if why != "failed"}
    with open_bench(pair) as bench:
        found = _Miner(bench).bugs(known)
    if not found:
        return manifest
    build, bugs = found
    jars = pair.old.jars | pair.new.jars
    sha256 = {name: hashlib.sha256(jar.read_bytes()).hexdigest() for name, jar in jars.items()}
    manifest = manifest.joined(Manifest(builds={pair.old.coordinate: build}, sha256=sha256))
    for bug in sorted(bugs, key=lambda bug: digest(*bug.fix)):  # In this order, a number tells nothing of its class.
        numbered = bug.model_copy(update={"id": manifest.next_id(artifact)})
        manifest = manifest.model_copy(update={"bugs": (*manifest.bugs, numbered)})
    return manifest


class _Miner:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._pair = bench, bench.pair
        self._suite, self._fixes = Suite(bench), Fixes(bench)
        changed = {
            reference: change.new.test_id
            for reference, change in self._pair.tests.changes().items()
            if change.new and change.new.is_test and change.path not in self._suite.uncompilable
        }
        kept = set(compilable(bench, self._pair.tests, changed))
        tests = set(changed.values()) - {test for reference, test in changed.items() if reference not in kept}
        log.info("%d tests are new or changed, and %d of them compile on the older release", len(changed), len(tests))
        self._classes = bench.compile_tests(tests).classes
        self._sources = self._pair.tests.files(self._pair.members_of_tests(tests))
        watched = [path.removeprefix(MAIN).removesuffix(".java").replace("/", ".") for path in self._pair.main.paths]
        newer = [self._classes, self._pair.new.binary, *self._pair.new.dependencies]
        on_new = bench.run(tests, newer, watched=watched)
        self._on_new = {test: on_new[test] for test in sorted(tests) if on_new[test].status == "passed"}
        self._on_old = bench.run(self._on_new, [self._classes], watched=watched)

    def bugs(self, known: Mapping[str, Reason]) -> tuple[Build, list[RecentBug]] | None:
        groups = self._tests_by_fix()
        log.info("%d fixes mend %d tests", len(groups), sum(map(len, groups.values())))
        if not groups:
            return None
        self._suite.run(outer_classes(member for fix in groups for member in fix), known)
        build = self._suite.build(known)
        bugs = [bug for fix, tests in groups.items() if (bug := self._bug(fix, tests, build.left_out))]
        return (build, bugs) if bugs else None

    def _tests_by_fix(self) -> dict[Fix, list[str]]:
        failing = [test for test in self._on_new if self._on_old[test].status == "failed"]
        log.info("%d of those pass on the newer release and fail on the older", len(failing))
        groups: dict[Fix, list[str]] = {}
        for test in failing:
            outcome = self._on_old[test]
            if reason := self._no_evidence(test, outcome):
                log.debug("%s: %s", test, reason)
                continue
            fix = self._fixes.find(test, self._classes, outcome.reached | self._on_new[test].reached)
            if not fix or len(fix) > LARGEST_FIX:
                log.debug("%s: no set of at most %d members mends it", test, LARGEST_FIX)
            elif only_rewords(filter(None, map(self._pair.main.change, fix))):
                log.debug("%s: its fix only rewords a message", test)
            else:
                log.debug("%s: mended by %s", test, ", ".join(fix))
                groups.setdefault(fix, []).append(test)
        return groups

    def _no_evidence(self, test: str, outcome: Outcome) -> str | None:
        if "OutOfMemoryError" in outcome.failure:
            return "its failure depends on the size of the heap"
        if outcome.failure.startswith(("java.lang.NoSuchMethod", "java.lang.NoSuchField", "java.lang.ClassNotFound")):
            return "it looks for new API"
        if fails_on_a_message(as_text(self._sources[self._pair.tests.path_of(test)]), outcome.line, outcome.failure):
            return "it fails on the words of a message"
        return None

    def _bug(self, fix: Fix, tests: list[str], left_out: Collection[str]) -> RecentBug | None:
        mended = self._fixes.classes(fix)
        assert mended
        runnable = [test for test in tests if self._suite.would_run(test, left_out)]
        if not runnable:
            log.debug("%s: the suite does not run it", tests[0])
            return None
        # An older test that asserted the faulty behaviour must give way to its newer version.
        broken = []
        for test in self._suite.broken_by(fix, mended, left_out):
            if test not in runnable:
                log.debug("%s: its fix breaks %s", tests[0], test)
                return None
            broken.append(test)
        triggering = sorted(broken) or runnable[:1]
        classes = outer_classes(fix)
        others = [
            test
            for test, outcome in self._on_new.items()
            if test not in triggering
            and self._on_old[test].status in ("passed", "failed")
            and classes & outer_classes(outcome.reached | self._on_old[test].reached)
        ]
        artifact, _, buggy = self._pair.old.coordinate.rpartition(":")
        bug = RecentBug(
            id="",
            artifact=artifact,
            buggy=buggy,
            fixed=self._pair.new.coordinate.rpartition(":")[2],
            triggering_tests=tuple(triggering),
            failure=self._on_old[triggering[0]].failure.partition(":")[0],
            fix=fix,
            further_tests=tuple(sorted(self._bench.passing(others, [mended, self._classes]))),
        )
        if objection := next(objections(bug, self._bench, self._fixes), None):
            log.debug("%s: %s", triggering[0], objection)
            return None
        return bug
