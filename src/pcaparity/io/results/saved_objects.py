"""A result from a file that holds whole objects, and so may hold several PCAs."""

from pathlib import Path

from pcaparity.io.choice import Choice
from pcaparity.io.formats import h5ad, limits, rfiles
from pcaparity.io.results.memory.annotated import from_anndata
from pcaparity.io.results.r_objects.saved import from_r_file
from pcaparity.result import PCAResult


def holds_objects(path: Path) -> bool:
    return limits.extension(path) in (*rfiles.EXTENSIONS, h5ad.EXTENSION)


def from_saved(path: Path, choice: Choice, named: str | None) -> PCAResult:
    """`named` is the quantity that the file's name mentions."""
    if limits.extension(path) != h5ad.EXTENSION:
        return from_r_file(path, choice, named)
    with h5ad.open_h5ad(path) as data:
        return from_anndata(data, choice, str(path)).replace(source=f"scanpy.pca from {path}")
