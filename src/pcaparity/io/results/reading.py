"""Any PCA result, as people have it, as a PCAResult."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.choice import Choice
from pcaparity.io.options import TableOptions
from pcaparity.io.results.loose.part import part_in_memory
from pcaparity.io.results.loose.readings import from_table, with_misreadings
from pcaparity.io.results.memory.annotated import from_anndata
from pcaparity.io.results.memory.fits import from_python_fit
from pcaparity.io.results.memory.mappings import from_mapping
from pcaparity.result import PCAResult
from pcaparity.stats.table import is_anndata


def is_paste(value: Any) -> bool:
    """Text of several lines, or one line of numbers that is no file's name."""
    if not isinstance(value, str):
        return False
    return "\n" in value or bool(re.search(r"\[.*\d\.|\d ?%|\d\.\d+,? +-?\d", value) and not os.path.lexists(value))


def as_result(value: Any, options: TableOptions | None = None, choice: Choice | None = None) -> PCAResult:
    """A PCAResult from one of our fits, another library's, a mapping, a table, a paste, a file or a folder.

    Of the `options`, only the encoding applies: the others describe the data's file. The readers of text and of
    files are imported only when they are needed. `choice` picks one of the PCAs of an object that holds several.
    """
    choice = choice or Choice()
    if is_anndata(value):
        return from_anndata(value, choice)
    if choice.name is not None and not isinstance(value, str | os.PathLike):
        raise choice.needless(f"This {type(value).__name__}")
    if isinstance(value, PCAResult):
        return value
    if is_paste(value):
        from pcaparity.io.results.printed.printout import read_printout

        return with_misreadings(read_printout(value, "The printout").result("a printout"))
    if isinstance(value, str | os.PathLike):
        from pcaparity.io.results.files.paths import from_path

        return from_path(Path(value).expanduser(), (options or TableOptions()).for_other_file(), choice)
    if result := from_python_fit(value):
        return result
    if isinstance(value, Mapping):
        return from_mapping(value)
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list) or hasattr(value, "to_pandas"):
        return from_table(part_in_memory(value, "this table"))
    if isinstance(result := getattr(value, "result", None), PCAResult):
        return result
    raise InputError(
        f"Cannot take a {type(value).__name__} as a PCA result. Give a fitted PCA, a file, a folder of tables, or "
        "PCAResult(variances=..., loadings=..., scores=...) with any of these."
    )
