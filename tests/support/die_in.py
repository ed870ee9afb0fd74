"""`pracrepair` that is killed when the node named in DIE_IN has done its work, but before that is checkpointed."""

import functools
import os
import signal
import sys

from pracrepair.cli.main import main
from pracrepair.graph import workflow

node = getattr(workflow, os.environ["DIE_IN"])


@functools.wraps(node)
def dying(*arguments):
    node(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)


setattr(workflow, node.__name__, dying)
sys.exit(main())
