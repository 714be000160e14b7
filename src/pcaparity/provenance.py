"""What a filed result must record: which input, and which software."""

import hashlib
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_info

from pcaparity.version import __version__


def python_versions(*other_packages: str) -> dict[str, str]:
    """The versions of everything that computes on Python's side."""
    blas = {f"{lib['internal_api']} {lib['version']}" for lib in threadpool_info() if lib["user_api"] == "blas"}
    return {
        "pcaparity": __version__,
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in ("numpy", "scipy", "pandas", *other_packages)},
        "blas": ", ".join(sorted(blas)) or "unknown",
        "platform": f"{platform.system()} {platform.machine()}",
    }


def file_sha256(path: Path) -> str:
    """As `sha256sum` gives it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def table_sha256(values: Any) -> str:
    """Of a dense table, or of the three arrays of a CSR matrix."""
    is_sparse = hasattr(values, "indptr")
    return values_sha256(np.concatenate([values.data, values.indices, values.indptr]) if is_sparse else values)


def values_sha256(values: ArrayLike) -> str:
    """Of the numbers as little-endian float64, row by row."""
    return hashlib.sha256(np.ascontiguousarray(values, dtype="<f8").data).hexdigest()
