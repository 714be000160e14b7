"""Everything that reaches the channel, as the program `python -m pcaparity.bridge.download SCRATCH [PREFIX SPEC...]`.

It is a process of its own because rattler's threads cannot be stopped: after Ctrl-C they would go on writing into a
folder that is being cleared. It writes one JSON value a line. The first is the name of the source. With no PREFIX, the
second is what is on offer; else it is the size of the download in bytes, and then comes each amount received.
"""

import asyncio
import json
import os
import shutil
import sys
import threading
from collections import defaultdict
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from rattler import Config, Gateway, MatchSpec, Subdir, VirtualPackage, install, solve
from rattler.exceptions import GatewayError
from rattler.install import InstallerReporter

from pcaparity.bridge.channel import OLDEST_R, RPY2
from pcaparity.bridge.conda_settings import conda_forge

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


def _say(value: object) -> None:
    os.write(1, f"{json.dumps(value)}\n".encode())


async def _offer(channel: str, gateway: Gateway) -> dict[str, bool]:
    """Each version of R, oldest first, and whether an rpy2 was built for it."""
    found = await gateway.query([channel], [Subdir.current()], [f"r-base >={OLDEST_R}", RPY2], recursive=False)
    records = [record for of_source in found for record in of_source]
    needs = {need for record in records if record.name.normalized == "rpy2" for need in record.depends}
    built_for = [MatchSpec(need) for need in needs if need.split()[0] == "r-base"]
    offer: dict[str, bool] = defaultdict(bool)
    for r in sorted((r for r in records if r.name.normalized == "r-base"), key=lambda r: r.version):
        offer[".".join(str(r.version).split(".")[:2])] |= any(spec.matches(r) for spec in built_for)
    return offer


async def _download(channel: str, gateway: Gateway, config: Config, prefix: Path, specs: list[str]) -> None:
    solved = await solve([channel], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    records = [r for r in solved if not any(fnmatch(r.name.normalized, pattern) for pattern in _COMPILERS)]
    _say(sum(record.size or 0 for record in records))
    packages = prefix / ".download"  # on the same disk, so that its files are linked and not copied
    (receipts := prefix / "conda-meta").mkdir(0o700, parents=True)  # They have the address, with any token in it.
    reporter = _Reporter()  # type: ignore[abstract]  # the methods that it inherits do nothing, on purpose
    await install(records, prefix, cache_dir=packages, execute_link_scripts=False, reporter=reporter, config=config)
    shutil.rmtree(packages)
    shutil.rmtree(receipts)


async def _first_that_answers(addresses: list[str], gateway: Gateway) -> str:
    """Or else the last, whose error is then the one to report."""
    for address in addresses[:-1]:
        with suppress(GatewayError):
            if await _offer(address, gateway):
                return address
    return addresses[-1]


async def _serve(scratch: str, prefix: str = "", *specs: str) -> None:
    source = conda_forge(Path(scratch))
    _say(source.name)
    os.environ.update(source.environment)
    gateway = Gateway.from_config(source.config, cache_dir=Path(scratch, "index"))
    channel = await _first_that_answers(source.addresses, gateway)
    if prefix:
        await _download(channel, gateway, source.config, Path(prefix), list(specs))
    else:
        _say(await _offer(channel, gateway))


def _follow_parent() -> None:
    """The parent holds the lock on the folder, so stop the moment that it goes."""
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    try:
        asyncio.run(_serve(*sys.argv[1:]))
    except Exception as error:  # rattler's errors have no common base
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main()
