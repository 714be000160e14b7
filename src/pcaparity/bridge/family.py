"""Ending a process with everything that it started. They are known by a variable that they inherit, their mark.

As a program, `family.py MARK FOLDER` is their guardian: once its input closes, because the process that started them
has died, it ends them and deletes their scratch folder. It imports nothing of pcaparity, so that it starts at once.
"""

import os
import sys
import time

_CLOCK_SLACK = 60  # seconds: the system works out when a process began from a clock that may have been set since


def end_family(mark: str, began: float, *known: int) -> None:
    """Kill the `known` processes, those with the mark, which no older process can have, and all their descendants."""
    import psutil

    def members() -> set[psutil.Process]:
        found = set()
        for pid in psutil.pids():
            try:
                process = psutil.Process(pid)
                is_young = process.create_time() > began - _CLOCK_SLACK
                if pid in known or (is_young and mark in process.environ()):
                    found |= {process, *process.children(recursive=True)}
            except psutil.Error, OSError:  # It has ended, or is another user's.
                continue
        return found

    killed: set[psutil.Process] = set()
    while living := members() - killed:  # again, since one may have started another in the meantime
        for process in living:
            try:
                process.kill()
            except psutil.Error:
                continue
        killed |= living


if __name__ == "__main__":
    start = time.time()
    os.read(0, 1)
    end_family(sys.argv[1], start)

    import shutil

    shutil.rmtree(sys.argv[2], ignore_errors=True)
