"""Signs that a table is not read as its owner means it. They are shown under a command's headline."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.io.formats.source import Block, Source
from pcaparity.io.options import TableOptions
from pcaparity.numerics.blocks import Floats
from pcaparity.text import count, listing

# Whole numbers under these names are mostly codes, but a dose group or a class may be meant as a variable.
_CODE = re.compile(
    r"(?i)(batch|plate|lot|run|site|group|class|cluster|label|target|compound|molecule|animal|mouse|well)"
    r"([ _.]?(no\.?|number|code))?|.*[ _.](code|nr|no\.?)|批次|分组|分組"
)
_FEWEST_ROWS_FOR_ID = 8  # fewer distinct numbers of one length are common in measurements
_SMALLEST_ID = 1000

_FEATURE_HEADING = re.compile(
    r"(?i)#?(.*[ _.])?(gene|probe(set)?|transcript|otu|asv|tax(on|a)|protein|metabolite|peak|feature|snp|mirna)s?"
    r"([ _.]?(id|name|symbol|group)s?)?|(.*[ _.])?symbol|id_ref|ensembl.*|entrez.*|基因.*"
)
_FEATURE_NAME = re.compile(
    r"(?i)ENS[A-Z]*[GTP]\d{6}.*|[NX][MRP]_\d+.*|.*_at|ILMN_\d+|cg\d{8}|rs\d+|FBgn\d+|AT\dG\d{5}|[a-z]{3}-(mir|let)-.*"
    r"|(gene|z?otu|asv|probe|peak|protein|feature|transcript)[ _.-]?\d+|[kd]__.*"
)
_SAMPLE_HEADING = re.compile(r"(?i).*(sample|subject|patient|participant|cell|barcode|compound|molecule|样本).*")
_SAMPLE_NAME = re.compile(r"(?i)(s|p|id|sample|subject|patient|cell|GSM|[SE]RR)?[ _.-]?\d+")
# Genes differ in level and samples do not. The rows' levels must explain this share of the variance of the ranks:
# less in skewed numbers, such as counts, than in symmetric ones, which may be marks in several exams.
ROW_SHARE_IF_SKEWED, ROW_SHARE = 0.3, 0.8
ROW_DOMINANCE = 8.0  # and this many times what the columns' levels explain
SKEWED = 1.5  # mean over median
FEWEST_FEATURES = 100
_FEWEST_DISTINCT = 30  # answers on a rating scale differ by respondent too, but have few values
_NEGATIVE_IF_CENTRED = 0.4  # about half of the cells
_JUDGED_ROWS, _JUDGED_COLUMNS = 1000, 100


@contextmanager
def followed_by(cautions: Sequence[str]) -> Iterator[None]:
    """Add the cautions to an error, since they may name its real cause."""
    try:
        yield
    except InputError as error:
        raise type(error)(" ".join([str(error), *cautions])) from None


def identifier_cautions(
    source: Source, block: Block, variables: list[int], named_as_ids: list[int], options: TableOptions
) -> tuple[str, ...]:
    """A column like 1, 2, 3 or 84747, 50607, 42031 may be a real variable, so it stays, with a caution."""
    top = block.values[:64, variables]
    whole = [variables[i] for i in np.flatnonzero(~(np.floor(top) < top).any(axis=0))] if len(block) >= 5 else []
    few_whole = 2 * len(whole) <= len(variables)
    by_numbers = [j for j in whole if _numbers_rows(block.values[:_JUDGED_ROWS, j], leading=j == 0 and few_whole)]
    by_numbers = by_numbers if len(by_numbers) <= max(min(len(variables) // 2, 3), 1) else []  # else they are counts
    suspects = sorted({*named_as_ids[:3], *by_numbers, *(j for j in whole if _CODE.fullmatch(source.names[j]))})
    if not suspects:
        return ()
    names = [source.name(j) for j in suspects]
    return (
        f"Used as a variable, though it looks like an ID or a code: {listing(names)}. "
        f"To leave it out, give {options.spell('exclude', names)}.",
    )


def _numbers_rows(cells: Floats, *, leading: bool) -> bool:
    """Whole numbers that rise throughout, or that each occur equally often and are consecutive or of one length."""
    if (cells[1:] > cells[:-1]).all():
        return True
    numbers, times = np.unique(cells[np.isfinite(cells)], return_counts=True)
    if len(numbers) < _FEWEST_ROWS_FOR_ID // (1 + (times.max(initial=0) > 1)) or times.min() < times.max():
        return False
    one_length = numbers[0] >= _SMALLEST_ID and len(f"{numbers[0]:.0f}") == len(f"{numbers[-1]:.0f}")
    return bool(one_length or leading or numbers[-1] - numbers[0] == len(numbers) - 1)


def orientation_cautions(
    source: Source, block: Block, columns: list[int], naming: int | None, options: TableOptions
) -> tuple[str, ...]:
    """Say so if the rows seem to be genes, probes or taxa. `columns` are those that hold numbers."""
    if options.transpose or not options.for_data or naming is None or len(columns) < 2:
        return ()
    heading, names = source.names[naming], block.cells(naming)[:_JUDGED_ROWS].to_pylist()
    if _FEATURE_HEADING.fullmatch(heading):
        reason = f"they are named in a column {heading!r}"
    elif 2 * sum(bool(_FEATURE_NAME.fullmatch(name)) for name in names) > len(names):
        reason = f"they have names like {names[len(names) // 2]!r}"
    elif not _names_samples(heading, names) and _rows_set_the_level(block, columns):
        reason = f"they differ widely in level, while its {count(len(columns), 'column')} are alike"
    else:
        return ()
    return (
        f"The rows of {source.path.name} look like genes or other variables: {reason}. Rows are taken as the "
        f"observations. If the samples are the columns, give {options.spell('transpose')}.",
    )


def _names_samples(heading: str, names: list[str]) -> bool:
    """Names like S12, or row numbers. Numbers far above the count of rows may be Entrez IDs."""
    if all(name.isdecimal() for name in names) and not _SAMPLE_HEADING.fullmatch(heading):
        return max(map(int, names)) < 10 * len(names)
    return bool(_SAMPLE_HEADING.fullmatch(heading)) or all(map(_SAMPLE_NAME.fullmatch, names))


def _rows_set_the_level(block: Block, columns: list[int]) -> bool:
    if len(block) < max(FEWEST_FEATURES, len(columns)):
        return False
    values = block.values[:: -(-len(block) // _JUDGED_ROWS), columns[:: -(-len(columns) // _JUDGED_COLUMNS)]]
    cells = pd.Series(values.ravel()).clip(-1e300, 1e300)
    # Centred columns are alike whichever way the table lies.
    if cells.nunique() < _FEWEST_DISTINCT or (cells < 0).mean() > _NEGATIVE_IF_CENTRED:
        return False
    ranks = pd.DataFrame(cells.rank().to_numpy().reshape(values.shape))
    total, width = ranks.stack().var(), values.shape[1]
    by_rows = (ranks.mean(axis=1).var() / total - 1 / width) / (1 - 1 / width)  # less what chance gives
    least = ROW_SHARE_IF_SKEWED if cells.mean() > SKEWED * cells.median() else ROW_SHARE
    return bool(by_rows > max(least, ROW_DOMINANCE * ranks.mean().var() / total))
