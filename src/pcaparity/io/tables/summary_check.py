"""Refusing a table that holds summary rows, whether it is read whole or block by block."""

from itertools import pairwise

import numpy as np

from pcaparity.errors import InputError
from pcaparity.io.formats.cells import name_pattern
from pcaparity.io.formats.source import Block, Source, joined
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.contents import place
from pcaparity.io.tables.roles import Roles
from pcaparity.io.tables.summary_labels import GROUP, RowLabels
from pcaparity.io.tables.summary_rows import find_summaries, nearest_row
from pcaparity.numerics.moments import ColumnMoments
from pcaparity.text import listing

HELD_ROWS = 500  # at each end. Of the rows between, only the likeliest total and mean of each block are held
TOTAL_IN_RESULT = 0.01  # of a column's largest cell: what rounding to two or three digits leaves in its sum
# Sixteen matching cells rule out chance, and three find the likeliest row. More would only take time.
_JUDGED_COLUMNS, _PICKING_COLUMNS, _LABEL_COLUMNS = 16, 3, 4


class SummaryRowCheck:
    """Takes a table's blocks in order. Messages quote a row by the first of the columns of `labels`."""

    def __init__(self, source: Source, columns: list[int], labels: list[int], options: TableOptions) -> None:
        self._source, self._columns, self._labels, self._options = source, columns, labels[:_LABEL_COLUMNS], options
        self._held: list[Block] = []
        self._last: Block | None = None

    def add(self, block: Block) -> None:
        if self._options.keep_summary_rows:
            return
        if self._last is None:
            self._columns = _most_varied(block, self._columns)
            self._unheld = ColumnMoments.of(np.empty((0, len(self._columns))))
        values = block.values[:, self._columns]
        values[np.isinf(values)] = np.nan
        text = dict(enumerate(map(block.cells, self._labels)))
        block = Block(values, np.zeros(values.shape, bool), text, block.lines)
        if self._last is None:
            self._held.append(block.rows(slice(HELD_ROWS)))
            block = block.rows(slice(HELD_ROWS, None))
        else:
            block = joined([self._last, block])
        self._last = block.rows(slice(-HELD_ROWS, None))
        if len(block) > HELD_ROWS:
            self._add_middle(block.rows(slice(-HELD_ROWS)))

    def _add_middle(self, block: Block) -> None:
        few = block.values[:, :_PICKING_COLUMNS]
        moments = ColumnMoments.of(few)
        extremes = np.where(moments.mean < 0, moments.low, moments.high)
        with np.errstate(all="ignore"):
            picks = sorted({nearest_row(few, target, moments.sd) for target in (extremes, moments.mean)})
        self._held.append(block.rows(np.array(picks)))
        for before, after in pairwise([-1, *picks, len(block)]):
            self._unheld = self._unheld.merge(ColumnMoments.of(block.values[before + 1 : after]))

    def finish(self) -> None:
        """Raise if there are summary rows, with the options that skip or keep them."""
        if self._last is None:
            return
        held, source, options = joined([*self._held, self._last]), self._source, self._options
        labels = RowLabels([cells.to_pylist() for cells in held.text.values()])
        if not (found := find_summaries(held.values, self._unheld, labels)):
            return
        lines = held.lines[list(found)].tolist()
        names = [held.cell(row, 0) if held.text else "" for row in found]
        rows = [
            f"{source.unit} {line}{f' ({name!r})' * bool(name)} is "
            + (f"the {statistic}" if statistic else "left out of those summaries")
            for line, name, statistic in zip(lines, names, found.values(), strict=True)
        ]
        remove = options.skipping(lines)
        if source.unit == "column":  # the file was transposed
            names = [name or f"V{line}" for name, line in zip(names, lines, strict=True)]
            remove = options.or_give("exclude", names, to="leave them out")
        if self._unheld.rows and any(statistic and statistic.endswith(GROUP) for statistic in found.values()):
            remove = f", and any others: subtotals are looked for only in the first and last {HELD_ROWS} rows"
        raise InputError(
            f"{source.path} has {source.unit}s that summarise the others, and would distort the PCA: "
            f"{listing(rows, most=12, quote=False)}. Delete them{remove}. "
            f"If they are data, give {options.spell('keep_summary_rows')}."
        )


def require_no_summary_rows(
    source: Source, block: Block, columns: list[int], labels: list[int], options: TableOptions
) -> None:
    check = SummaryRowCheck(source, columns, labels, options)
    check.add(block)
    check.finish()


def require_no_total_in_result(source: Source, block: Block, roles: Roles) -> None:
    """A last row that is the sum of the others is a total if it is named as one, or unlike every other row.

    The loadings of a variable that adds up the others are their sum too. With it, the columns have length one.
    """
    if not roles.naming or len(block) < 2:
        return
    values = block.values[:, roles.variables]
    with np.errstate(all="ignore"):
        is_sum = (np.abs(values[:-1].sum(axis=0) - values[-1]) <= TOTAL_IN_RESULT * np.abs(values).max(axis=0)).all()
        are_loadings = np.allclose(np.linalg.norm(values, axis=0), 1, rtol=0, atol=TOTAL_IN_RESULT)
    if is_sum and not are_loadings:
        names = block.cells(roles.naming[0])[-HELD_ROWS:].to_pylist()
        *others, last = map(name_pattern, names)
        if last not in others or len(others) in RowLabels([names]).named:
            raise InputError(f"{place(source, block, len(block) - 1)} looks like a row of totals. Delete it.")


def _most_varied(block: Block, columns: list[int]) -> list[int]:
    """The columns with the most distinct values, where a match is least likely to be chance."""
    distinct = (np.diff(np.sort(block.values[:100, columns].clip(-1e300, 1e300), axis=0), axis=0) > 0).sum(axis=0)
    return [columns[i] for i in np.argsort(-distinct, kind="stable")[:_JUDGED_COLUMNS]]
