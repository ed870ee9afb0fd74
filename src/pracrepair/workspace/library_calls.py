"""The calls of a library that answer differently since its version changed."""

from collections.abc import Sequence

from pracrepair.testing.jvm.runner import tests_by_module
from pracrepair.values.records import BreakingChange, Witness
from pracrepair.verdict.review import review
from pracrepair.verdict.witnesses.areas import Area
from pracrepair.verdict.witnesses.probing import Prober
from pracrepair.verdict.witnesses.versions import built_version, changed_packages
from pracrepair.workspace.investigation import Investigation

_MOST = 3


def library_calls(
    investigation: Investigation, tests: Sequence[str], change: BreakingChange | None
) -> tuple[Witness, ...]:
    """Repeats the calls of libraries that failing tests lead to, with the libraries before and after a change."""
    workspace, service, layout = investigation.workspace, investigation.service, investigation.project.layout
    if not change or not change.undone_build or not workspace.settings.witness_time:
        return ()
    with service.building:
        tested = service.build(change.undone_build, (), targets=tests).tested
        if not tested:
            return ()
        for module, own in tests_by_module(layout, tests, {})[:1]:
            members = tuple(sorted(f"{package}.*" for package in changed_packages(layout, tested)))
            if members and (earlier := built_version(module, tested, change.undone_build)):
                area = Area(own[0], members, tuple(own[:_MOST]), earlier=earlier)
                prober = Prober(service, workspace.explorer, investigation.measure_coverage(), (), area)
                seen = review(prober, change.undone_build, workspace.settings.witness_time)
                return tuple(contrast.witness for contrast in seen.contrasts[:_MOST])
    return ()
