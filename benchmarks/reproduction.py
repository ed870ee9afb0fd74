"""How many of our own flaky tests are made to fail and explained, from their names alone, and how soon.

python -m benchmarks.reproduction [METHOD or KIND ...] [--again N] [--show]
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from pracrepair.diagnosis.reproduction.search import search
from pracrepair.testing.observations import Conditions
from pracrepair.testing.service import TestService
from pracrepair.values.conditions import Under
from tests.support.flaky_samples import LIMITS, samples, service_of_samples


def failures_in(service: TestService, test: str, under: str, runs: int) -> int:
    conditions = Conditions(LIMITS, under=Under.parse(under))
    return sum(bool(service.run([test], conditions=conditions).report.failures) for _ in range(runs))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*")
    parser.add_argument("--again", type=int, default=0, help="how often to repeat each reproduction")
    parser.add_argument("--show", action="store_true", help="print each explanation")
    args = parser.parse_args()
    chosen = [s for name, s in samples().items() if not args.chosen or {name, s.kind} & set(args.chosen)]
    right, seconds = 0, []
    with tempfile.TemporaryDirectory() as folder, service_of_samples(Path(folder)) as service:
        for sample in chosen:
            start = time.perf_counter()
            searched = search(service, sample.test)
            seconds.append(time.perf_counter() - start)
            found = searched.reproduction
            right += (is_right := sample.is_explained_by(found))
            told = f"{found.kind} {found.failed}/{found.runs} {found.under}" if found else ", ".join(searched.tried)
            if found and found.under and args.again:
                told += f"; again {failures_in(service, sample.test, found.under, args.again)}/{args.again}"
            print(f"{'right' if is_right else 'WRONG'} {seconds[-1]:5.1f} s  {sample.test}: {told}", flush=True)
            if found and (args.show or not is_right):
                print(f"{found.culprit} (at fault: {found.at_fault})\n{found.explanation}\n")
    print(f"{right} of {len(chosen)} right; median {statistics.median(seconds):.1f} s")
    return right == len(chosen)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
