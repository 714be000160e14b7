"""One printed table, as text."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pcaparity.io.results.printed.lines import is_gap


@dataclass(frozen=True, eq=False)
class PrintedBlock:
    """`cells` is text, with "" for a blank. An axis that the print does not label has a RangeIndex.

    `caption` has the lines between the table before and this one: commands, headings and prose.
    For the rows and then the columns, `tails` counts those after a `...`, and `lengths` are as the print states.
    """

    line: int
    cells: pd.DataFrame
    caption: tuple[str, ...] = ()
    tails: tuple[int, int] = (0, 0)
    lengths: tuple[int | None, int | None] = (None, None)
    drops_zeros: bool = False  # 0.5 may stand for 0.500
    dtype: str = ""  # what the print says of its type, such as "float32"
    factor: float = 1.0  # what MATLAB and Octave take out of every cell, and print above them
    is_aside: bool = False  # later columns whose last rows were not copied, or the data before hidden components

    def without_gaps(self) -> PrintedBlock:
        """With the rows and columns of `...` taken out, and counted in `tails`."""
        marks = self.cells.map(is_gap).to_numpy(dtype=bool)
        rows = marks.all(axis=1)
        columns = marks[~rows].all(axis=0)
        cells = self.cells.iloc[~rows, ~columns]
        for axis, labels in enumerate(self.cells.axes):
            if isinstance(labels, pd.RangeIndex):
                cells = cells.set_axis(pd.RangeIndex(cells.shape[axis]), axis=axis)
        return replace(self, cells=cells, tails=(_after_last(rows), _after_last(columns)))


def _after_last(gaps: np.ndarray) -> int:
    return int(gaps[::-1].argmax()) if gaps.any() else 0
