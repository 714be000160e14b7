"""Any PCA result, as people have it, as a PCAResult."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError, TooLargeError
from pcaparity.io.formats import limits, rfiles
from pcaparity.io.formats.delimited import open_text
from pcaparity.io.formats.opening import LOADED_WHOLE, PARQUET, WORKBOOKS
from pcaparity.io.formats.workbook import sheet_names
from pcaparity.io.options import TableOptions
from pcaparity.io.results.console import Printout, is_printout, read_printout
from pcaparity.io.results.parts import (
    QUANTITIES,
    VECTORS,
    Part,
    assemble,
    heads_numbers,
    quantities_in,
    quantity_mentioned,
    quantity_named,
    recognised,
)
from pcaparity.io.results.python_fits import adapt_python_fit
from pcaparity.io.results.r_fits import adapt_r_fit
from pcaparity.io.results.tables import part_of_numbers, read_arrays, read_part
from pcaparity.result import PCAResult
from pcaparity.text import byte_size, listing

_SETTINGS = frozenset(inspect.signature(PCAResult).parameters).difference(QUANTITIES, ["rotation"])
_TABLES = (*LOADED_WHOLE, *PARQUET, ".csv", ".tsv", ".tab", ".txt", ".dat")


def as_result(value: Any, options: TableOptions | None = None) -> PCAResult:
    """A PCAResult from one of our fits, another library's, a mapping, a table, R's printout, a file or a folder.

    Of the `options`, only the encoding applies: the others describe the data's file.
    """
    if isinstance(value, PCAResult):
        return value
    if isinstance(value, str) and "\n" in value:
        return _from_printout(read_printout(value, "The printout"), "a printout")
    if isinstance(value, str | os.PathLike):
        return _from_path(Path(value).expanduser(), (options or TableOptions()).for_other_file())
    if adapted := adapt_python_fit(value):
        tool, keywords = adapted
        keywords["tool"] = tool
        return PCAResult(**keywords)
    if isinstance(value, Mapping):
        return _from_mapping(value, "The mapping")
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray):
        return assemble(_identified(_part(value, "this table", stored=False), None))
    if isinstance(result := getattr(value, "result", None), PCAResult):
        return result
    raise InputError(
        f"Cannot take a {type(value).__name__} as a PCA result. Give a fitted PCA, a file, a folder of tables, or "
        "PCAResult(variances=..., loadings=..., scores=...) with any of these."
    )


def _made_by(tool: str | None, place: object) -> dict[str, Any]:
    return {"tool": tool, "source": f"{tool} from {place}" if tool else str(place)}


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """PCAResult's own messages do not know which file they are about."""
    try:
        yield
    except InputError as error:
        if str(path) in str(error):
            raise
        raise type(error)(f"{path}: {error}") from None


def _from_path(path: Path, options: TableOptions) -> PCAResult:
    with _naming(path):
        if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it takes any text
            return _from_folder(path, options)
        limits.existing_file(path)
        kind = limits.extension(path)
        if kind == ".npz":
            return _from_mapping(read_arrays(path), str(path), path)
        if kind in rfiles.EXTENSIONS:
            return _from_r(rfiles.read_r(path), path)
        if kind in WORKBOOKS and (result := _from_sheets(path, options)):
            return result
        if printout := _printout(path, options):
            return _from_printout(printout, path)
        return assemble(_identified(read_part(path, options), _promised(path)), source=str(path))


def _from_printout(printout: Printout, place: object) -> PCAResult:
    route = {"prcomp": "svd", "princomp": "eigen", "eigen": "eigen"}.get(printout.tool or "")
    return assemble(printout.parts, n_obs=printout.n_obs, route=route, **_made_by(printout.tool, place))


def _printout(path: Path, options: TableOptions) -> Printout | None:
    if limits.extension(path) not in ("", ".txt", ".text", ".out", ".rout", ".log", ".md"):
        return None
    with open_text(path, options) as (file, _):
        text = file.read(1 << 16)
        if not is_printout(text):
            return None
        text += file.read(limits.CONSOLE_BYTES)
    if len(text) > limits.CONSOLE_BYTES:
        raise TooLargeError(
            f"{path} is past the limit of {byte_size(limits.CONSOLE_BYTES)} for a printout. Use saveRDS()."
        )
    return read_printout(text, str(path), _promised(path))


def _promised(path: Path) -> str | None:
    """The quantity that a file's name mentions."""
    return quantity_mentioned(_stem(path))


def _stem(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in limits.DECOMPRESSORS else path).stem


def _identified(part: Part, named: str | None) -> dict[str, Part]:
    if named is None:
        return recognised(part)
    # A table of variances may have their shares beside them, or instead of them.
    return (named in VECTORS and quantities_in(part)) or {named: part}


def _from_folder(folder: Path, options: TableOptions) -> PCAResult:
    with limits.reading(folder, "a folder"):
        files = [f for f in sorted(folder.iterdir()) if limits.extension(f) in _TABLES and f.name[0] not in ".~"]

    def read(name: str, quantity: str | None) -> dict[str, Part]:
        printout = _printout(folder / name, options)
        return printout.parts if printout else _identified(read_part(folder / name, options), quantity)

    if result := _from_members(folder, {file.name: _stem(file) for file in files}, read):
        return result
    raise InputError(
        f"{folder} has no table of a PCA. Name each for what it holds ({listing(QUANTITIES, quote=False)}), as in "
        "scores.csv; for a fit in one file, give that file."
    )


def _from_sheets(path: Path, options: TableOptions) -> PCAResult | None:
    def read(sheet: str, quantity: str | None) -> dict[str, Part]:
        return _identified(read_part(path, replace(options, sheet=sheet)), quantity)

    return _from_members(path, {sheet: sheet for sheet in sheet_names(path)}, read)


def _from_members(
    place: Path, titles: Mapping[str, str], read: Callable[[str, str | None], dict[str, Part]]
) -> PCAResult | None:
    """From those files of a folder, or sheets of a workbook, whose title says what they hold."""
    aliases = {"importance": "summary", "summary": "summary"}
    if "rotation" in titles.values():  # x is R's name for scores, and everyone's for the data
        aliases["x"] = "scores"
    members: dict[str, str] = {}
    for member, title in titles.items():
        name = aliases.get(title) or quantity_mentioned(title)
        if name and members.setdefault(name, member) != member:
            raise InputError(f"In {place}, {listing([members[name], member])} both seem to hold {name}. Keep one.")
    parts: dict[str, Part] = {}
    for name, member in members.items():
        found = read(member, name if name in QUANTITIES else None)
        # A quantity's own table wins over a copy of it in another.
        parts |= {quantity: part for quantity, part in found.items() if quantity == name or quantity not in parts}
    unread = [member for member in titles if member not in members.values()]
    return assemble(parts, source=_noting(str(place), unread)) if parts else None


def _noting(source: str, unread: list[str]) -> str:
    """Scores under a name that we do not know must not seem to have been compared."""
    return f"{source}, ignoring {listing(unread, most=3)}" if unread else source


def _from_r(value: Any, path: Path) -> PCAResult:
    if isinstance(value, pd.DataFrame | pd.Series):
        return assemble(_identified(_part(value, str(path), stored=True), _promised(path)), source=str(path))
    if not isinstance(value, rfiles.RList):
        raise InputError(f"{path} holds no PCA. Save a fit with saveRDS(fit, file).")
    try:
        itself = adapt_r_fit(value)
        members = {name: item for name, item in value.items() if isinstance(item, rfiles.RList)}
        fits = {"": itself} if itself else {name: fit for name, item in members.items() if (fit := adapt_r_fit(item))}
    except (KeyError, AttributeError, TypeError, ValueError) as error:
        reason = f"it lacks ${error.args[0]}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} does not hold a whole PCA: {reason}. Save the fit as R returned it.") from None
    if len(fits) > 1:
        raise InputError(f"{path} holds several fits: {listing(fits)}. Save the one that you mean with saveRDS().")
    if fits:
        tool, keywords = fits.popitem()[1]
        return PCAResult(**keywords, **_made_by(tool or None, path))
    only_list = members.popitem()[1] if len(value) == len(members) == 1 else value
    return _from_mapping(only_list, str(path), path)


def _from_mapping(mapping: Mapping[Any, Any], origin: str, file: Path | None = None) -> PCAResult:
    """In a file, other members are ignored. In Python a key that we do not know is a slip, and would go unchecked."""
    names = {key: quantity_named(key) for key in mapping}
    if "x" in names and "scores" not in names.values() and "rotation" in names:
        names["x"] = "scores"
    unknown = [key for key, name in names.items() if not name and key not in _SETTINGS]
    if not any(names.values()) or (unknown and not file):
        raise InputError(
            f"{origin} holds {listing(unknown or mapping) or 'nothing'}, which we do not know. The parts of a PCA "
            f"are called {listing(QUANTITIES, quote=False)}."
        )
    if not file and {"decimals", "rounding"} & mapping.keys():
        return PCAResult(**{(key if key == "rotation" else names[key]) or key: item for key, item in mapping.items()})
    parts: dict[str, Part] = {}
    for key, name in names.items():
        if name and (file or mapping[key] is not None):
            part = _part(mapping[key], f"{key!r} in {origin}" if file else repr(key), stored=file is not None)
            if parts.setdefault(name, part) is not part:
                raise InputError(f"{parts[name].origin} and {part.origin} both hold {name}. Keep one of them.")
    if file:
        return assemble(parts, source=_noting(str(file), [key for key, name in names.items() if not name]))
    return assemble(parts, **{key: mapping[key] for key in _SETTINGS & mapping.keys()})


def _without_labels(table: pd.DataFrame) -> pd.DataFrame:
    """A component is no label, though its numbers be held as objects or text."""
    table = table.infer_objects()
    kept = [dtype.kind in "fiuc" or heads_numbers(name) for name, dtype in table.dtypes.items()]
    return table.loc[:, kept] if any(kept) else table


def _part(value: Any, origin: str, *, stored: bool) -> Part:
    """Numbers that were `stored` in a file may have been rounded first. Those in memory are taken as they are."""
    if value is None:
        raise InputError(f"{origin} is not an array of numbers, and pickles are never loaded. Save plain numbers.")
    if isinstance(value, pd.DataFrame):
        value = _without_labels(value)
    try:
        converted = PCAResult(scores=value)
    except InputError as error:
        raise InputError(str(error).replace("scores", origin, 1)) from None
    table: pd.DataFrame = converted.scores
    values = table.to_numpy()
    part = part_of_numbers(values, origin) if stored else Part(table, np.broadcast_to(0.0, values.shape), origin)
    columns = value.columns if isinstance(value, pd.DataFrame) else [getattr(value, "name", None) or 0]
    labelled = part.table.set_axis(table.index).set_axis(
        columns if len(columns) == table.shape[1] else range(table.shape[1]), axis=1
    )
    return Part(labelled, part.rounding, origin, part.single or converted.precision == "float32")
