"""The folder that `pcaparity pca --out` writes: how to project from one, and recognise one before replacing it."""

import codecs
import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError, OutputError
from pcaparity.files import written_together
from pcaparity.io.options import TableOptions
from pcaparity.io.results.files.tables import read_part
from pcaparity.io.results.reading import as_result
from pcaparity.io.writer import write_table
from pcaparity.result import PCAResult
from pcaparity.stats.fit import Fit
from pcaparity.text import listing

FIT_FILES = SDEV, ROTATION, SCORES, CENTER, SCALE = (
    "sdev.csv",
    "rotation.csv",
    "scores.csv",
    "center.csv",
    "scale.csv",
)

_HEADERS = {
    SDEV: rb'"component","sdev"(,"proportion")?\n',
    **dict.fromkeys((ROTATION, SCORES), rb'""(,"PC\d+")+\n'),
    CENTER: rb'"","center"\n',
    SCALE: rb'"","scale"\n',
}
_AGREEMENT = 1e-9  # of a file with sdev.csv. Ours agree to round-off; rounded or edited ones do not
_DIGITS_OF_R = 15  # R's write.csv has our layout, but stops here. Nine in ten of our numbers go on


def write_fit(folder: Path, fit: Fit, rank: int | None) -> None:
    """Write all the files or none, with `rank` components. Call `require_replaceable` first."""
    spectrum, rotation = fit.sdev.rename_axis("component").to_frame("sdev"), fit.loadings.iloc[:, :rank]
    if len(spectrum) < min(fit.n_obs or 0, len(rotation)):  # The sdevs alone do not tell the whole variance.
        spectrum["proportion"] = fit.proportions
    variables = rotation.index.rename(None)
    with written_together(folder, FIT_FILES) as drafts:
        write_table(drafts / SDEV, spectrum)
        write_table(drafts / ROTATION, rotation)
        write_table(drafts / SCORES, (block.iloc[:, :rank] for block in fit.score_blocks()))
        write_table(drafts / CENTER, pd.DataFrame({"center": 0.0 if fit.center is None else fit.center}, variables))
        write_table(drafts / SCALE, pd.DataFrame({"scale": 1.0 if fit.scale is None else fit.scale}, variables))


def is_center_or_scale(path: Path) -> bool:
    """Whether this is one of the two files that serve only to project new rows."""
    return path.name in (CENTER, SCALE) and _has_our_header(path)


def projecting_result(source: Any) -> PCAResult:
    """A result whose centre and scale are certain: R's `prcomp` or `princomp`, or a folder that `--out` wrote."""
    result = as_result(source)
    name = result.source or "This result"
    if isinstance(source, str | Path) and (folder := Path(source).expanduser()).is_dir():
        return _with_center_and_scale(result, folder)
    if result.tool not in ("prcomp", "princomp") or result.rounding or result.loadings is None:
        raise InputError(
            f"{name} does not hold a whole prcomp or princomp, with its centre and scale. "
            'In R, save one with saveRDS(fit, "fit.rds"); in Python, fit with pcaparity.prcomp.'
        )
    if result.tool == "princomp" and result.center is None:
        raise InputError(f"{name} was fitted to a covariance matrix alone, so it has no centre for new rows.")
    return result


def _with_center_and_scale(result: PCAResult, folder: Path) -> PCAResult:
    if result.loadings is None or not all(is_center_or_scale(folder / name) for name in (CENTER, SCALE)):
        raise InputError(
            f"{folder} lacks the {CENTER} and {SCALE} that new rows need; pcaparity 0.1.0 did not write them. "
            f'Run `pcaparity pca` with --out again or, in R, save the fit with saveRDS(fit, "fit.rds").'
        )
    center, scale = (
        read_part(folder / name, TableOptions().for_other_file()).table.iloc[:, 0] for name in (CENTER, SCALE)
    )
    if not (center.index.equals(result.loadings.index) and scale.index.equals(center.index)):
        raise InputError(f"The files of {folder} differ in their variables. Run `pcaparity pca` with --out again.")
    return result.replace(center=center, scale=None if (scale == 1).all() else scale, tool="prcomp", whitened=False)


def require_replaceable(folder: Path) -> None:
    """Raise unless each file that would be replaced is one that pcaparity wrote."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. Follow --out with the name of a folder.")
    present = [name for name in FIT_FILES if (folder / name).exists() or (folder / name).is_symlink()]
    foreign = [name for name in present if not _is_ours(folder, name)]
    # With no other file to agree with, only its digits show that sdev.csv is ours.
    if present == [SDEV] and not foreign and max(_digits(folder / SDEV), default=0) <= _DIGITS_OF_R:
        foreign = present
    if foreign:
        raise OutputError(
            f"{folder} holds {listing(foreign, quote=False)}, which pcaparity did not write or which changed since. "
            "Nothing was replaced. Move what is there, or give --out another folder."
        )


def _is_ours(folder: Path, name: str) -> bool:
    """Whether the file has our layout and digits, and belongs to the same fit as the sdev.csv beside it.

    The files carry no signature, so that they stay plain CSV, and so that those of earlier releases are recognised.
    """
    try:
        if not (_has_our_layout(folder / name) and _has_our_layout(folder / SDEV)):
            return False
        sdev = pd.read_csv(folder / SDEV, dtype={"sdev": float})
        if name == SDEV:
            return list(sdev["component"]) == [f"PC{k + 1}" for k in range(len(sdev))]
        if name in (CENTER, SCALE):
            ours, theirs = (pd.read_csv(folder / each, usecols=[0], dtype=str) for each in (name, ROTATION))
            return bool(ours.equals(theirs))
        rows, squares, unit = 0, 0.0, sdev["sdev"][0] if name == SCORES else 1.0
        with pd.read_csv(folder / name, usecols=["PC1"], dtype=float, chunksize=100_000) as blocks:
            for block in blocks:
                rows, squares = rows + len(block), squares + np.square(block.to_numpy() / unit).sum()
        return bool(abs(squares / (max(rows - 1, 1) if name == SCORES else 1) - 1) < _AGREEMENT)
    except OSError, ValueError, KeyError:
        return False


def _has_our_header(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.fullmatch(_HEADERS[path.name], file.readline(10**7).removeprefix(codecs.BOM_UTF8)))


def _has_our_layout(path: Path) -> bool:
    if path.is_symlink() or not _has_our_header(path):
        return False
    digits = _digits(path)
    return digits.count(_DIGITS_OF_R) <= 5 or max(digits) > _DIGITS_OF_R


def _digits(path: Path) -> list[int]:
    """The significant digits of each number in the first rows."""
    with path.open("rb") as file:
        mantissas = re.findall(rb",-?([\d.]+)(?=[e,\n])", b"".join(islice(file, 20)))
    return [len(mantissa.replace(b".", b"").strip(b"0")) for mantissa in mantissas]
