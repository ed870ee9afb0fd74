"""Download a real library release and repair its real bug.

With no key, fix patterns are searched, and `--guess` offers what they find; with OPENAI_API_KEY, a model is asked.
`--replay` feeds a model's recorded replies to the real tools, which shows the debugging without a key. Other arguments
go to `pracrepair fix`.
"""

import sys
from pathlib import Path

from pracrepair.cli.main import main
from pracrepair.errors import PracRepairError
from pracrepair.eval.released import make_project, released_bug
from pracrepair.system.home import cached, home

BUG = "Compress-21"
RECORDED_RUN = [
    *("--replay", str(Path(__file__).with_name("compress-21.replies.jsonl"))),
    *("--test", "SevenZOutputFileTest#testSevenEmptyFiles", "--at", "SevenZOutputFile#writeBits"),
]

if __name__ == "__main__":
    arguments = RECORDED_RUN if "--replay" in sys.argv else ["--guess", "--first-cause"]  # On a new JDK, more fail.
    print("Fetching commons-compress 1.6, which writes some 7z archives that cannot be read back", file=sys.stderr)
    print(f"Running pracrepair fix {' '.join(arguments)}", file=sys.stderr)
    try:
        project = cached(home() / "demo" / BUG, lambda folder: make_project(released_bug(BUG), folder))
    except PracRepairError as error:
        sys.exit(str(error))
    sys.exit(main(["fix", str(project), *arguments, *(word for word in sys.argv[1:] if word != "--replay")]))
