"""PLINK's .eigenvec and .eigenval, which are known by their extensions."""

import re
from pathlib import Path

import pandas as pd

from pcaparity.io.formats import limits
from pcaparity.io.results.loose.part import Part
from pcaparity.io.results.printed.digits import with_rounding
from pcaparity.result import component_names, real_numbers

QUANTITY_BY_EXTENSION = {".eigenvec": "scores", ".eigenval": "variances"}


def read_eigenvec(path: Path) -> Part | None:
    """Each row starts with a family's ID and a person's. PLINK 2 has a header, and may leave the first out.

    None if the file is an ordinary table under this extension.
    """
    with limits.reading(path, "PLINK's .eigenvec"):
        first = pd.read_csv(path, sep=r"\s+", header=None, dtype=str, keep_default_na=False, nrows=1).iloc[0]
        names = [name.lstrip("#") for name in first]
        has_header = "IID" in names and "PC1" in names
        if not has_header and (len(names) < 3 or "PC1" in names or re.fullmatch(r"-?\d*\.\d+(e.\d+)?", names[1])):
            return None
        cells = pd.read_csv(path, sep=r"\s+", header=None, dtype=str, keep_default_na=False, skiprows=int(has_header))
    person, start = (names.index("IID"), names.index("PC1")) if has_header else (1, 2)
    numbers = real_numbers(f"The components in {path}", cells.iloc[:, start:])
    return with_rounding(pd.DataFrame(numbers, list(cells[person]), component_names(numbers.shape[1])), str(path))
