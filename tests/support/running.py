"""Running the tests of a project that a test has opened."""

from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Conditions, Route, Version
from pracrepair.testing.service import TestService


def service_of(project):
    """Its one service, which is closed with it."""
    if not hasattr(project, "service"):
        project.service, close = TestService(project), project.close
        project.close = lambda: (project.service.close(), close())
    return project.service


def baseline_of(project):
    return service_of(project).results.build_all()


def run_in_new_jvm(project, tests, compilation=None, timeout=600, test_timeout=600):
    version, conditions = Version(compilation, protected=bool(compilation)), Conditions(Limits(timeout, test_timeout))
    return service_of(project).run(tests, version, conditions, route=Route.NEW_JVM).report
