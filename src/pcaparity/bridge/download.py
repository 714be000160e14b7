"""Fetching conda-forge's packages into a folder: `python -m pcaparity.bridge.download PREFIX SPEC...`.

It is a process of its own because rattler's threads cannot be stopped: after Ctrl-C they would go on writing
into a folder that is being cleared. Standard output carries the size in bytes, then each amount received.
"""

import asyncio
import os
import shutil
import sys
import threading
from collections import defaultdict
from fnmatch import fnmatch
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve
from rattler.install import InstallerReporter

# R depends on these only to build packages from source. They are three fifths of the download.
_COMPILERS = (
    *("gcc_impl*", "gxx_impl*", "gfortran_impl*", "binutils*"),
    *("sysroot*", "kernel-headers*", "lib*-devel*", "libsanitizer"),
)


class _Reporter(InstallerReporter):
    def __init__(self) -> None:
        self._received: dict[int, int] = defaultdict(int)

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        _say(progress - self._received[download_idx])
        self._received[download_idx] = progress


def _say(amount: int) -> None:
    os.write(1, b"%d\n" % amount)


async def _download(prefix: Path, specs: list[str]) -> None:
    scratch = prefix / ".download"
    gateway = Gateway(cache_dir=scratch / "index")
    solved = await solve(["conda-forge"], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    records = [r for r in solved if not any(fnmatch(r.name.normalized, pattern) for pattern in _COMPILERS)]
    _say(sum(record.size or 0 for record in records))
    reporter = _Reporter()  # type: ignore[abstract]  # the methods that it inherits do nothing, on purpose
    await install(records, prefix, cache_dir=scratch / "packages", show_progress=False, reporter=reporter)
    shutil.rmtree(scratch)


def _follow_parent() -> None:
    """The parent holds the lock on the folder, so stop when it goes."""
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    try:
        asyncio.run(_download(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors have no common base
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main()
