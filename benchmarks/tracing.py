"""What tracing costs: a traced run of a bug's triggering test against an untraced one, each in a fresh JVM.

python -m benchmarks.tracing [BUG ...] [--repeats N]

The traced time is all that a tool waits for on an empty cache: compiling the file in the warm
service, the run with the faulty methods traced, and reading the trace.
"""

import argparse
import shutil
import statistics
import sys
import time

from pracrepair.eval.released import make_project, released_bug
from pracrepair.project.project import Project
from pracrepair.system.home import cached, home
from pracrepair.testing.tracer import Tracer
from tests.support.running import service_of

BUGS = ("Compress-21", "Cli-33", "Jsoup-72", "Lang-51", "Time-19")
LIMIT = 2.0


def ratio(name: str, repeats: int) -> float:
    bug = released_bug(name)
    test = bug.triggering_tests[0]
    origin = cached(home() / "released" / name, lambda folder: make_project(bug, folder))
    with Project.open(origin) as project, service_of(project) as service:
        tracer = Tracer(service)
        methods = [project.sources.method(method) for method in bug.faulty_methods]
        tracer.trace([test], methods)  # Builds the agent, runs the baseline and starts the compiler.
        untraced, traced = [], []
        for _ in range(repeats):
            shutil.rmtree(project.scratch / "traces")
            start = time.perf_counter()
            plain = service.run([test]).report.failures[0]
            middle = time.perf_counter()
            trace = tracer.trace([test], methods)[test]
            untraced.append(middle - start)
            traced.append(time.perf_counter() - middle)
    assert trace.steps
    assert (trace.result.status, trace.result.exception) == (plain.status, plain.exception)
    without, with_agent = statistics.median(untraced), statistics.median(traced)
    print(
        f"{name:<16}{len(trace.steps):>7}{without:>11.2f} s{with_agent:>9.2f} s{with_agent / without:>7.2f}", flush=True
    )
    return with_agent / without


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bugs", nargs="*", metavar="BUG", default=BUGS)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print(f"{'bug':<16}{'steps':>7}{'untraced':>13}{'traced':>11}{'ratio':>7}")
    ratios = [ratio(name, options.repeats) for name in options.bugs]
    print(f"Median ratio {statistics.median(ratios):.2f}, worst {max(ratios):.2f}; the aim is at most {LIMIT:.0f}.")
    return max(ratios) <= LIMIT


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
