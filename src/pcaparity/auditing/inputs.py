"""What an audit or a comparison was given: in words for the reader, and with its SHA-256 for the record."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pcaparity.auditing.conventions.libraries import Language, Origin
from pcaparity.io.choice import Choice
from pcaparity.io.options import TableOptions
from pcaparity.io.results.reading import as_result, is_paste
from pcaparity.provenance import file_sha256, values_sha256
from pcaparity.result import PCAResult
from pcaparity.text import listing

_QUANTITIES = ("sdev", "proportions", "loadings", "scores")
_LANGUAGES: dict[str, Language] = {".rds": "R", ".rdata": "R", ".rda": "R", ".npz": "Python", ".h5ad": "Python"}


@dataclass(frozen=True, eq=False)
class Given:
    """A result under the name that messages use for it. `path` is its file or folder, if it has one."""

    name: str
    result: PCAResult
    path: Path | None

    @classmethod
    def read(cls, name: str, value: Any, options: TableOptions | None = None, pick: str | None = None) -> Given:
        is_path = isinstance(value, os.PathLike) or (isinstance(value, str) and not is_paste(value))
        return cls(
            name,
            as_result(value, options, Choice.for_side(name, pick, options)),
            Path(value).expanduser() if is_path else None,
        )

    @property
    def origin(self) -> Origin:
        return Origin.of(self.result.tool, _LANGUAGES.get(self.path.suffix.lower()) if self.path else None)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.result.source})" if self.result.source else self.name

    @property
    def holds(self) -> str:
        """'sdev (4), loadings (4 × 2) and scores (50 × 2), rounded'."""
        tables = {quantity: getattr(self.result, quantity) for quantity in _QUANTITIES}
        parts = [f"{q} ({' × '.join(f'{n:,}' for n in t.shape)})" for q, t in tables.items() if t is not None]
        single = self.result.precision == "float32"
        return listing(parts, quote=False) + (", in float32" if single else ", rounded" if self._is_rounded else "")

    @property
    def statement(self) -> str:
        return f"{self.title} holds {self.holds}."

    @property
    def files(self) -> list[Path]:
        if self.path is None:
            return []
        return sorted(file for file in self.path.iterdir() if file.is_file()) if self.path.is_dir() else [self.path]

    def to_dict(self) -> dict[str, Any]:
        tables = [getattr(self.result, quantity) for quantity in _QUANTITIES]
        return {
            "source": self.result.source,
            "holds": self.holds,
            "files": {file.name: file_sha256(file) for file in self.files},
            "values_sha256": values_sha256(np.concatenate([np.ravel(t) for t in tables if t is not None])),
        }

    @property
    def _is_rounded(self) -> bool:
        """Beyond the 15 digits that R writes."""
        peaks = {q: np.nanmax(np.abs(getattr(self.result, q).to_numpy()), initial=0) for q in self.result.rounding}
        return any(bound.max() > 1e-13 * peaks[quantity] for quantity, bound in self.result.rounding.items())
