"""A result from a path: one file, or a folder of them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pcaparity.errors import InputError, TooLargeError
from pcaparity.files import require_complete
from pcaparity.io.choice import Choice
from pcaparity.io.fit_folder import is_center_or_scale
from pcaparity.io.formats import hdf5, limits, rfiles
from pcaparity.io.formats.delimited import open_text
from pcaparity.io.formats.opening import LOADED_WHOLE, PARQUET, WORKBOOKS
from pcaparity.io.formats.workbook import sheet_names
from pcaparity.io.options import TableOptions
from pcaparity.io.results.files.arrays import read_arrays, stored_members
from pcaparity.io.results.files.plink import QUANTITY_BY_EXTENSION
from pcaparity.io.results.files.tables import is_text_of_signed_numbers, read_part, read_unnamed_part
from pcaparity.io.results.loose.members import Member, from_members, holds_r_scores
from pcaparity.io.results.loose.names import QUANTITIES, quantity_mentioned
from pcaparity.io.results.loose.readings import from_table, with_misreadings
from pcaparity.io.results.memory.annotated import from_anndata
from pcaparity.io.results.memory.mappings import unknown_names
from pcaparity.io.results.printed.printout import Printout, is_printout, read_printout
from pcaparity.io.results.r_objects.saved import from_r_file, members_of_list
from pcaparity.result import PCAResult
from pcaparity.text import byte_size, listing

_TABLES = (*LOADED_WHOLE, *PARQUET, ".npz", ".csv", ".tsv", ".tab", ".txt", ".dat", *QUANTITY_BY_EXTENSION)
_PRINTOUTS = ("", ".txt", ".text", ".out", ".rout", ".log", ".md")


def from_path(path: Path, options: TableOptions, choice: Choice) -> PCAResult:
    if choice.name is not None and limits.extension(path) not in (*rfiles.EXTENSIONS, hdf5.H5AD):
        raise choice.needless(path)
    try:
        if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it takes any text
            return with_misreadings(_from_folder(path, options))
        return with_misreadings(_from_file(limits.existing_file(path), options, choice))
    except InputError as error:
        if str(path) in str(error):
            raise
        raise type(error)(f"{path}: {error}") from None  # PCAResult's messages do not know which file they are about


def _from_file(path: Path, options: TableOptions, choice: Choice) -> PCAResult:
    kind = limits.extension(path)
    named = QUANTITY_BY_EXTENSION.get(kind) or quantity_mentioned(_title(path))
    if kind == ".npz":
        arrays = read_arrays(path)
        if result := from_members(list(stored_members(arrays, path)), source=str(path)):
            return result
        raise unknown_names(path, list(arrays))
    if kind in rfiles.EXTENSIONS:
        return from_r_file(path, choice, named)
    if kind == hdf5.H5AD:
        with hdf5.open_h5ad(path) as data:
            return from_anndata(data, choice, str(path)).replace(source=f"scanpy.pca from {path}")
    if kind in WORKBOOKS and (result := from_members(list(_sheets(path, options, named)), source=str(path))):
        return result
    if printout := _printout(path, options, named):
        return printout.result(path)
    return from_table(read_part(path, options), named, source=str(path))


def _from_folder(folder: Path, options: TableOptions) -> PCAResult:
    require_complete(folder)
    with limits.reading(folder, "a folder"):
        entries = [entry for entry in sorted(folder.iterdir()) if entry.name[0] not in ".~"]
        entries = [entry for entry in entries if not is_center_or_scale(entry)]
    tables = [file for file in entries if limits.extension(file) in _TABLES and not file.is_dir()]
    members = [Member(f"{entry.name}/", None) for entry in entries if entry.is_dir()]
    titles = [_title(file) for file in tables]
    for file, title in zip(tables, titles, strict=True):
        named = QUANTITY_BY_EXTENSION.get(limits.extension(file)) or _quantity_titled(title, titles)
        members += _members_of_file(file, options, named)
    for file in entries:  # Any other extension may hide a table.
        if file not in tables and file.is_file() and is_text_of_signed_numbers(file):
            members.append(Member(file.name, None))
            with suppress(InputError):
                members[-1] = Member(file.name, read_unnamed_part(file, options))
    if result := from_members(members, source=str(folder)):
        return result
    raise InputError(
        f"{folder} has no table of a PCA. Name each for what it holds ({listing(QUANTITIES, quote=False)}), as in "
        "scores.csv; for a fit in one file, give that file."
    )


def _members_of_file(file: Path, options: TableOptions, named: str | None) -> list[Member]:
    """One member for a table, and one for each table within an archive, a list, a workbook or a printout."""
    kind, within = limits.extension(file), f"{file.name}: "
    try:
        if kind == ".npz":
            return list(stored_members(read_arrays(file), file, within, depth=1))
        if kind in rfiles.EXTENSIONS and not named and isinstance(value := rfiles.read_r(file), rfiles.RList):
            return list(members_of_list(value, file, within, depth=1))
        if kind in WORKBOOKS and len(sheet_names(file)) > 1:
            return [replace(each, name=within + each.name, depth=1) for each in _sheets(file, options, named)]
        if printout := _printout(file, options, named):
            return [replace(each, name=within + each.name, depth=0 if named else 1) for each in printout.members]
    except InputError:
        if named:
            raise
        return [Member(file.name, None)]
    return [_table(file.name, file, options, named)]


def _sheets(path: Path, options: TableOptions, named: str | None) -> Iterator[Member]:
    """`named` is what the file's name says. It goes to the first table, unless a sheet has a name of its own."""
    sheets = sheet_names(path)
    quantities = {sheet: _quantity_titled(sheet, sheets) for sheet in sheets}
    members = [_table(sheet, path, replace(options, sheet=sheet), quantities[sheet]) for sheet in sheets]
    if named and not any(quantities.values()):
        first = _table(path.name, path, options, named)
        yield first
        members = [
            each for each in members if not (each.part and first.part and each.part.table.equals(first.part.table))
        ]
    yield from members


def _table(name: str, path: Path, options: TableOptions, named: str | None) -> Member:
    return Member(name, read_part(path, options) if named else read_unnamed_part(path, options), named)


def _printout(path: Path, options: TableOptions, named: str | None) -> Printout | None:
    if limits.extension(path) not in _PRINTOUTS:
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
    return read_printout(text, str(path), named)


def _title(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in limits.DECOMPRESSORS else path).stem


def _quantity_titled(title: str, titles: list[str]) -> str | None:
    return "scores" if holds_r_scores(title, titles) else quantity_mentioned(title)
