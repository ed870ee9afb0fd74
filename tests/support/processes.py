"""Whether processes that are not our own children have ended. One that nobody has collected yet counts as ended."""

import time

import psutil


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def ends(*processes, seconds=30):
    for _ in range(seconds * 10):
        if not any(map(is_running, processes)):
            return True
        time.sleep(0.1)
    return False


def running_jvms():
    """Among this process's descendants."""
    return {one for one in psutil.Process().children(recursive=True) if is_running(one) and one.name() == "java"}
