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
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from pcaparity.bridge.channel import RPY2, Channel
from pcaparity.bridge.process import describe_end
from pcaparity.bridge.session import Launcher, Session
from pcaparity.errors import InputError, RError
from pcaparity.files import written_whole
from pcaparity.text import listing

_VERSION = r"[0-9]+\.[0-9]+"
_MANIFEST = "pcaparity.json"
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class PrivateR:
    """A version of R with some further conda packages, installed or not. Without rpy2 it only runs scripts."""

    version: str
    packages: tuple[str, ...] = ()
    rpy2: bool = True

    @property
    def release(self) -> tuple[int, ...]:
        """The version in a form that sorts, so that 4.10 follows 4.9."""
        return tuple(map(int, self.version.split(".")))

    @property
    def folder(self) -> Path:
        # Conda patches the path into binaries, where it has room for 255 characters: hence a hash.
        digest = hashlib.sha256(" ".join(self.packages).encode()).hexdigest()[:8]
        name = f"R-{self.version}-{digest}" if self.packages else f"R-{self.version}"
        return cache_folder() / (name if self.rpy2 else f"{name}-scripts")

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

    def prove(self) -> None:
        """Raise an RError unless it can make a PCA."""
        launcher, code = self.launcher, "prcomp(USArrests)"
        if self.rpy2:
            with closing(Session(launcher)) as session:
                session.run(code)
            return
        command = [str(self.folder / "bin" / "Rscript"), "--vanilla", "-e", code]
        try:
            run = subprocess.run(command, env=launcher.environment, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise RError(f"The private R could not start ({error.strerror})\n{launcher.remedy}") from None
        if run.returncode:
            raise RError(f"The private R {describe_end(run.returncode, run.stderr)}\n{launcher.remedy}")

    def __str__(self) -> str:
        return _title(self.version, self.packages)


def cache_folder() -> Path:
    return Path(os.environ.get("PCAPARITY_CACHE") or platformdirs.user_cache_dir("pcaparity")).expanduser().absolute()


def is_offline() -> bool:
    return os.environ.get("PCAPARITY_OFFLINE", "").lower() not in ("", "0", "false", "no")


def installed() -> list[PrivateR]:
    """Newest first; within a version, the one with the fewest packages first."""
    manifests = (json.loads(path.read_bytes()) for path in cache_folder().glob(f"R-*/{_MANIFEST}"))
    found = [PrivateR(each["version"], tuple(each["packages"]), each.get("rpy2", True)) for each in manifests]
    return sorted(found, key=lambda r: (r.release, -len(r.packages), r.packages, r.rpy2), reverse=True)


def obtain(versions: Sequence[str | None], packages: Iterable[str] = (), *, rpy2: bool) -> list[PrivateR]:
    """An installed R of each version, with at least these packages, and with rpy2 if that is asked for.

    The channel is asked only about those that are not installed, and about all of them before any is fetched.
    None is the newest that is installed, or else the newest for which the channel has rpy2.
    """
    names = _package_names(packages)
    suitable = [r for r in installed() if {*names} <= {*r.packages} and (r.rpy2 or not rpy2)]
    with Channel() as channel:
        chosen = [
            next((r for r in suitable if version in (None, r.version)), None) or _offered(channel, version, names, rpy2)
            for version in map(_checked, versions)
        ]
        for r in chosen:
            _install(r, channel)
    return chosen


def install(version: str | None, packages: Iterable[str] = ()) -> PrivateR:
    """Exactly these packages, with rpy2 if the channel has it. None is the newest version for which it has.

    Where the channel cannot be asked, a copy that is installed already will do.
    """
    version, names = _checked(version), _package_names(packages)
    present = next((r for r in installed() if version in (None, r.version) and r.packages == names), None)
    if present and (is_offline() or (version and present.rpy2)):
        return present
    with Channel() as channel:
        try:
            wanted = _offered(channel, version, names, rpy2=False)
        except (RError, InputError) as error:
            if present is None:
                raise
            print(error, file=sys.stderr)
            return present
        _install(wanted, channel)
    return wanted


def on_offer() -> list[PrivateR]:
    """What the channel has for this machine, newest first."""
    if is_offline():
        raise RError("PCAPARITY_OFFLINE forbids asking conda-forge what it offers. Unset that variable.")
    with Channel() as channel:
        return [PrivateR(version, rpy2=rpy2) for version, rpy2 in reversed(channel.offer.items())]


def remove(version: str | None) -> list[Path]:
    """Delete every copy of a version, or of all versions, with whatever a killed install left."""
    number = _VERSION if (version := _checked(version)) is None else re.escape(version)
    name = re.compile(rf"R-{number}(-[0-9a-f]{{8}})?(-scripts)?")
    folders = sorted(path for path in cache_folder().glob("R-*") if name.fullmatch(path.name))
    for folder in folders:
        with _locked(folder):
            _delete(folder)
    return folders


def _title(version: str | None, packages: Sequence[str]) -> str:
    return (f"R {version}" if version else "R") + (f" with {listing(packages, quote=False)}" if packages else "")


def _checked(version: str | None) -> str | None:
    if version is not None and not re.fullmatch(_VERSION, str(version)):
        raise InputError(
            f"{version!r} does not name a version of R. Give two numbers, such as '4.5'. "
            "`pcaparity r list --available` shows the versions."
        )
    return None if version is None else str(version)


def _package_names(packages: Iterable[str]) -> tuple[str, ...]:
    names = sorted({package.lower() for package in packages})
    if bad := [name for name in names if not re.fullmatch(r"[a-z0-9_][a-z0-9._-]*", name)]:
        raise InputError(f"{listing(bad)} is not the name of a conda-forge package, such as r-factominer.")
    return tuple(names)


def _offered(channel: Channel, version: str | None, packages: tuple[str, ...], rpy2: bool) -> PrivateR:
    _require_download(version, packages)
    offer = channel.offer
    with_rpy2 = [each for each in offer if offer[each]]
    version = version or (with_rpy2 or list(offer))[-1]
    if version not in offer:
        raise InputError(f"R {version} is not on offer. On {channel.name} the versions are {listing(offer, most=99)}.")
    if rpy2 and not offer[version]:
        raise RError(
            f"R {version} can run `trace` and `r_pca.script`, but nothing else: the rest calls R through rpy2, and "
            f"there is no rpy2 for R {version} on {channel.name} yet. "
            + (f"Use R {with_rpy2[-1]}, or your" if with_rpy2 else "Use your")
            + " own R and rpy2 with --r system."
        )
    return PrivateR(version, packages, offer[version])


def _require_download(version: str | None, packages: tuple[str, ...]) -> None:
    """Everything that can be refused without the network."""
    if os.name == "nt":
        raise RError("A private R is not available on Windows. Install R and put it on the PATH, or use WSL.")
    if is_offline():
        command = " --with ".join([f"pcaparity r install {version or ''}".strip(), *packages])
        has_r = any(version in (None, r.version) and {*packages} <= {*r.packages} for r in installed())
        state = "is installed without rpy2, so it runs only `trace` and `r_pca.script`" if has_r else "is not installed"
        raise RError(
            f"A private {_title(version, packages)} {state}, and PCAPARITY_OFFLINE forbids the download. "
            f"Run `{command}` once with that variable unset."
        )
    if special := re.search(r"""[\s"'`$&;|<>()\\*?:]""", str(cache_folder())):
        raise RError(
            f"R's start-up scripts cannot run from {cache_folder()}, because of the {special[0]!r} in it. "
            "Set PCAPARITY_CACHE to a folder with a plainer path."
        )


def _install(wanted: PrivateR, channel: Channel) -> None:
    """Install it unless it is there. Whoever comes second waits for the first."""
    if wanted.is_installed:
        return
    specs = [f"r-base {wanted.version}.*", *wanted.packages, *[RPY2, "numpy"] * wanted.rpy2]  # old rpy2 needs NumPy
    with _locked(wanted.folder):
        if wanted.is_installed:
            return
        _delete(wanted.folder)
        try:
            channel.fetch(str(wanted), specs, wanted.folder)
            wanted.prove()
            with written_whole(wanted.folder / _MANIFEST) as draft:
                draft.write_text(json.dumps(asdict(wanted)), encoding="utf-8")
        except BaseException:
            _delete(wanted.folder)
            raise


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
