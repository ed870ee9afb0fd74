import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pracrepair.project.builds.job import Job
from pracrepair.system.stopping import Stop, TimeBoxEnded


def test_a_budget_ends_a_build_of_its_own_thread_only(tmp_path):
    stop = Stop()
    job = Job(tmp_path, tmp_path, float("inf"), threading.Event(), stop=stop)
    with stop.within(0), ThreadPoolExecutor() as others:
        assert others.submit(job.execute, [sys.executable, "-c", "pass"]).result().status == 0
        with pytest.raises(TimeBoxEnded):
            job.execute([sys.executable, "-c", "import time; time.sleep(600)"])
    stop.check()
