"""Child processes that leave nothing behind."""

import os
import signal
import subprocess
from contextlib import suppress
from typing import Any


def end_group(process: "subprocess.Popen[Any]") -> None:
    """End a child that was started with `start_new_session`, and everything that it started in turn."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


def describe_exit(status: int) -> str:
    """'exit status 1', 'signal 11, Segmentation fault'."""
    return f"exit status {status}" if status >= 0 else f"signal {-status}, {signal.strsignal(-status)}"


def last_lines(output: bytes, number: int = 5) -> str:
    """The end of what a process printed, where its complaint usually is."""
    lines = output[-4000:].decode(errors="replace").splitlines()
    return "\n".join([line for line in lines if line.strip()][-number:])
