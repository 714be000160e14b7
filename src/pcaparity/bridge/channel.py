"""Asking conda-forge, or the user's mirror of it, what it offers, and fetching from it. download.py does the work."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from pcaparity.bridge.process import Child, describe_end
from pcaparity.errors import RError
from pcaparity.progress import progress
from pcaparity.text import byte_size

# The oldest that r_reference/, the watchers and worker.py are written for.
OLDEST_R = "3.6"
RPY2 = "rpy2 >=3.4.5"

_ADDRESS = re.compile(r"(?!file:)\b([a-z][a-z0-9+]*://)(?:\S*@)?([\w.:\[\]-]*)(?:\S*[^\s)])?", re.IGNORECASE)


class Channel(ExitStack):
    """The channel's index is fetched when it is first needed, and kept until the `with` block ends."""

    name = "conda-forge"

    @cached_property
    def offer(self) -> dict[str, bool]:
        """Each version of R for this machine, oldest first, and whether an rpy2 was built for it."""
        with self._replies("list the versions of R", "the network and your conda settings") as replies:
            offer: dict[str, bool] = next(replies, {})
        if not offer:
            raise RError(f"There is no R for this machine on {self.name}. Use your own R with --r system.")
        return offer

    def fetch(self, what: str, specs: Sequence[str], folder: Path) -> None:
        """Install these conda packages, with what they need, into `folder`."""
        suspects = "the network, the package names and the free space"
        with self._replies(f"install {what}", suspects, str(folder), *specs) as amounts:
            if size := next(amounts, 0):
                print(f"Fetching {what} from {self.name}, once: {byte_size(size)}, into {folder}", file=sys.stderr)
                with progress(f"Installing {what}", size) as advance:
                    for amount in amounts:
                        advance(amount)

    @cached_property
    def _scratch(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="pcaparity-", ignore_cleanup_errors=True)))

    @contextmanager
    def _replies(self, task: str, suspects: str, *arguments: str) -> Iterator[Iterator[Any]]:
        command = [sys.executable, "-P", "-m", "pcaparity.bridge.download", str(self._scratch), *arguments]
        with tempfile.TemporaryFile() as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            with Child(command, os.environ, self._scratch, **pipes) as process:
                replies = map(json.loads, process.stdout or ())
                self.name = next(replies, self.name)
                yield replies
                status = process.wait()
            if status:
                log.seek(0)
                output = without_credentials(log.read().decode(errors="replace")).encode()
                raise RError(
                    f"Could not {task} from {self.name}. The installer {describe_end(status, output)}\n"
                    f"Check {suspects}, or use your own R with --r system."
                )


def without_credentials(text: str) -> str:
    """With each address cut down to its host: mirrors also take tokens in the path, each in a place of its own."""
    return _ADDRESS.sub(r"\1\2", text)
