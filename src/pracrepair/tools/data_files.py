"""The data files that a failing test read, as the first request shows them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from urllib.parse import unquote

from pracrepair.project.text_files import TextFiles
from pracrepair.tools.paging import clip

_MOST_FILES = 3
_CHARACTERS_OF_A_FILE = 1500


def data_files(names: Sequence[str], files: TextFiles) -> Iterator[str]:
    """Yields the start of each of the last few text files that a run named. A hidden file is left out."""
    paths = dict.fromkeys(path for name in reversed(names) if (path := _path_of(name, files.paths)))
    texts = (file for path in paths if (file := files.get(path)) and file.role in ("resource", "other"))
    for file in [file for file in texts if not file.hidden][:_MOST_FILES][::-1]:
        rows, room = [], _CHARACTERS_OF_A_FILE
        last = len(file.lines) - (not file.lines[-1])
        for line in range(1, last + 1):
            if room <= 0:
                rows.append(f"[lines {line}-{last} not shown]")
                break
            rows.append(f"{line}| {clip(file.quote(line), 300)}")
            room -= len(rows[-1])
        yield "\n".join([f"## {file.path}, which the test opened", *rows])


def _path_of(name: str, paths: Collection[str]) -> str | None:
    """Finds the one file whose path ends most like the name, which may be that of the build's copy of a resource."""
    wanted = PurePosixPath(unquote(name).replace("\\", "/")).parts[::-1]

    def shared_end(path: str) -> int:
        pairs = zip(path.split("/")[::-1], wanted, strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    likeness = {path: shared_end(path) for path in paths if wanted and f"/{path}".endswith(f"/{wanted[0]}")}
    best = [path for path, shared in likeness.items() if shared == max(likeness.values())]
    return best[0] if len(best) == 1 else None
