"""Private copies of R and rpy2 from conda-forge, in the user's cache.

A folder counts as installed only once it holds a manifest, which is written last, after R has answered.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from pcaparity.bridge.process import describe_end, end_group, require_posix
from pcaparity.bridge.session import Launcher, Session
from pcaparity.errors import InputError, RError
from pcaparity.files import written_whole
from pcaparity.progress import progress
from pcaparity.text import byte_size, listing

VERSIONS = ("3.6", "4.0", "4.1", "4.2", "4.3", "4.4", "4.5")
_MANIFEST = "pcaparity.json"
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class PrivateR:
    """A version of R with some further conda packages, installed or not."""

    version: str
    packages: tuple[str, ...] = ()

    @classmethod
    def named(cls, version: str, packages: Iterable[str] = ()) -> "PrivateR":
        """From what a user typed."""
        if version not in VERSIONS:
            raise InputError(f"R {version!r} is not on offer. The versions are {listing(VERSIONS, most=99)}.")
        names = sorted({package.lower() for package in packages})
        if bad := [name for name in names if not re.fullmatch(r"[a-z0-9_][a-z0-9._-]*", name)]:
            raise InputError(f"{listing(bad)} is not the name of a conda-forge package, such as r-factominer.")
        return cls(version, tuple(names))

    @property
    def folder(self) -> Path:
        # Conda patches the path into binaries, where it has room for 255 characters: hence a hash.
        digest = hashlib.sha256(" ".join(self.packages).encode()).hexdigest()[:8]
        return cache_folder() / (f"R-{self.version}-{digest}" if self.packages else f"R-{self.version}")

    @property
    def is_installed(self) -> bool:
        return (self.folder / _MANIFEST).is_file()

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return sum(Path(top, name).lstat().st_size for top, _, names in os.walk(self.folder) for name in names)

    @property
    def launcher(self) -> Launcher:
        """Nothing of the user's environment gets in but thread counts, so none of it can change a result."""
        environment = {
            **{name: os.environ[name] for name in _THREAD_SETTINGS if name in os.environ},
            "R_HOME": str(self.folder / "lib" / "R"),
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.defpath}",
            "LC_ALL": "C.UTF-8",
            "TZ": "UTC",
        }
        remedy = f"Run `pcaparity r remove {self.version}`, and it is installed afresh when it is next needed."
        return Launcher("private", (str(self.folder / "bin" / "python"), "-I"), environment, remedy)

    def __str__(self) -> str:
        return f"R {self.version}" + (f" with {listing(self.packages, quote=False)}" if self.packages else "")


def cache_folder() -> Path:
    return Path(os.environ.get("PCAPARITY_CACHE") or platformdirs.user_cache_dir("pcaparity")).expanduser().absolute()


def is_offline() -> bool:
    return os.environ.get("PCAPARITY_OFFLINE", "").lower() not in ("", "0", "false", "no")


def installed() -> list[PrivateR]:
    """Newest first; within a version, the one with the fewest packages first."""
    manifests = (json.loads(path.read_bytes()) for path in cache_folder().glob(f"R-*/{_MANIFEST}"))
    found = [PrivateR(manifest["version"], tuple(manifest["packages"])) for manifest in manifests]
    return sorted(found, key=lambda r: (r.version, -len(r.packages), r.packages), reverse=True)


def install(wanted: PrivateR) -> None:
    """Install it unless it is there. Whoever comes second waits for the first."""
    if wanted.is_installed:
        return
    require_posix("A private R")
    if is_offline():
        command = " --with ".join([f"pcaparity r install {wanted.version}", *wanted.packages])
        raise RError(
            f"{wanted} is not installed, and PCAPARITY_OFFLINE forbids the download. "
            f"Run `{command}` once with that variable unset."
        )
    if special := re.search(r"""[\s"'`$&;|<>()\\*?:]""", str(wanted.folder)):
        raise RError(
            f"R's start-up scripts cannot run from {cache_folder()}, because of the {special[0]!r} in it. "
            "Set PCAPARITY_CACHE to a folder with a plainer path."
        )
    with _locked(wanted.folder):
        if wanted.is_installed:
            return
        _delete(wanted.folder)
        try:
            _download(wanted)
            _prove(wanted)
        except BaseException:
            _delete(wanted.folder)
            raise


def remove(version: str | None) -> list[Path]:
    """Delete every copy of a version, or of all versions, with whatever a killed install left."""
    pattern = "R-*" if version is None else f"R-{PrivateR.named(version).version}*"
    names = (path for path in cache_folder().glob(pattern) if re.fullmatch(r"R-\d\.\d(-[0-9a-f]{8})?", path.name))
    folders = sorted(names)
    for folder in folders:
        with _locked(folder):
            _delete(folder)
    return folders


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another process that is working on {folder}.", file=sys.stderr)
        lock.acquire()
    except OSError as error:
        raise RError(
            f"Cannot write in {folder.parent}: {error.strerror}. Set PCAPARITY_CACHE to a writable folder."
        ) from error
    try:
        yield
    finally:
        lock.release()


def _delete(folder: Path) -> None:
    if folder.exists():
        (folder / _MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(folder)


def _download(wanted: PrivateR) -> None:
    specs = [f"r-base {wanted.version}.*", "rpy2", "numpy", *wanted.packages]  # old rpy2 needs NumPy
    command = [sys.executable, "-P", "-m", "pcaparity.bridge.download", str(wanted.folder), *specs]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True
        )
        try:
            amounts = map(int, process.stdout or ())
            if size := next(amounts, 0):
                print(
                    f"Fetching rpy2 and {wanted} from conda-forge, once: {byte_size(size)}, into {wanted.folder}",
                    file=sys.stderr,
                )
                with progress(f"Installing R {wanted.version}", size) as advance:
                    for amount in amounts:
                        advance(amount)
            status = process.wait()
        finally:
            end_group(process)
        if status:
            log.seek(0)
            raise RError(
                f"Could not install {wanted} from conda-forge. The installer {describe_end(status, log.read())}\n"
                "Check the network, the package names and the free space, or use your own R with --r system."
            )


def _prove(wanted: PrivateR) -> None:
    session = Session(wanted.launcher)
    try:
        session.run("prcomp(USArrests)")
    finally:
        session.close()
    with written_whole(wanted.folder / _MANIFEST) as draft:
        draft.write_text(json.dumps(asdict(wanted)), encoding="utf-8")
