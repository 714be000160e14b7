"""The folder that `pcaparity pca --out` writes, and how to recognise one before replacing it."""

import codecs
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from pcaparity.errors import OutputError
from pcaparity.files import written_together
from pcaparity.io.writer import write_table
from pcaparity.text import listing

FIT_FILES = SDEV, ROTATION, SCORES = ("sdev.csv", "rotation.csv", "scores.csv")

_HEADERS = {SDEV: rb'"component","sdev"\n'} | dict.fromkeys((ROTATION, SCORES), rb'""(,"PC\d+")+\n')
_AGREEMENT = 1e-9  # of a file with sdev.csv. Ours agree to round-off; rounded or edited ones do not
_DIGITS_OF_R = 15  # R's write.csv has our layout, but stops here. Nine in ten of our numbers go on


def write_fit(folder: Path, sdev: pd.Series, rotation: pd.DataFrame, scores: Iterable[pd.DataFrame]) -> None:
    """Write all three files or none. Call `require_replaceable` first."""
    with written_together(folder, FIT_FILES) as drafts:
        write_table(drafts / SDEV, sdev.rename_axis("component").to_frame("sdev"))
        write_table(drafts / ROTATION, rotation)
        write_table(drafts / SCORES, scores)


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
        sdev = pd.read_csv(folder / SDEV, dtype={"sdev": float}, float_precision="round_trip")
        if name == SDEV:
            return list(sdev["component"]) == [f"PC{k + 1}" for k in range(len(sdev))]
        rows, squares, unit = 0, 0.0, sdev["sdev"][0] if name == SCORES else 1.0
        with pd.read_csv(
            folder / name, usecols=["PC1"], dtype=float, chunksize=100_000, float_precision="round_trip"
        ) as blocks:
            for block in blocks:
                rows, squares = rows + len(block), squares + np.square(block.to_numpy() / unit).sum()
        return bool(abs(squares / (max(rows - 1, 1) if name == SCORES else 1) - 1) < _AGREEMENT)
    except (OSError, ValueError, KeyError):
        return False


def _has_our_layout(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline(10**7).removeprefix(codecs.BOM_UTF8)
    if not re.fullmatch(_HEADERS[path.name], header):
        return False
    digits = _digits(path)
    return digits.count(_DIGITS_OF_R) <= 5 or max(digits) > _DIGITS_OF_R


def _digits(path: Path) -> list[int]:
    """The significant digits of each number in the first rows."""
    with path.open("rb") as file:
        mantissas = re.findall(rb",-?([\d.]+)(?=[e,\n])", b"".join(islice(file, 20)))
    return [len(mantissa.replace(b".", b"").strip(b"0")) for mantissa in mantissas]
