"""The benchmarks: one adapter a file."""

from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Benchmark
from pracrepair.eval.datasets.defects4j import Defects4J
from pracrepair.eval.datasets.listed import Listed
from pracrepair.eval.datasets.recent import Recent
from pracrepair.eval.datasets.releases import Releases
from pracrepair.eval.datasets.rwb import Rwb


def open_benchmark(name: str, data: Path | None = None, split: str | None = None) -> Benchmark:
    if name == "recent":
        return Recent(data, split)
    if name == "rwb":
        return Rwb(data, split)
    if name == "defects4j":
        return Defects4J(data, split)
    if name != "released" and not Path(name).is_file():
        raise UsageError(f"{name} is no benchmark. Give recent, released, defects4j, rwb or a JSON Lines file.")
    if data or split:
        raise UsageError("--data and --split are for recent, defects4j and rwb. Choose other bugs with --bugs.")
    return Releases() if name == "released" else Listed(Path(name))
