"""What a table's labels say about summary rows: which rows are named as one, and which rows form groups."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

GROUP = " of a group"
MOST_GROUPS = 30  # a column with more values is not one by which people list means
_NAMES = {
    "sum": "sums?|(?:sub)?totals?|gesamt|summe|合计|总计",
    "mean": "means?|averages?|avg|mittelwert|moyenne|promedio|平均值?|均值",
    "standard deviation": "sd|std|st ?dev|deviation|标准差",
    "variance": "variance",
    "median": "median|中位数",
    "minimum": "min(?:imum)?",
    "maximum": "max(?:imum)?",
}
_NAME = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(f'({words})' for words in _NAMES.values())})(?![a-z])")


@dataclass(frozen=True)
class RowLabels:
    """Each of `columns` has a label for every row."""

    columns: Sequence[Sequence[str]]

    @cached_property
    def named(self) -> dict[int, str]:
        """The statistic that each such row mentions. A label that repeats is a category, like the grade 'Average'."""
        found = {}
        for column in self.columns:
            times = Counter(column)
            for row, label in enumerate(column):
                if times[label] == 1 and (word := _NAME.search(label)) and word.lastindex:
                    found[row] = list(_NAMES)[word.lastindex - 1]
        return found

    def closing_names(self) -> dict[int, str]:
        """The named rows that end the table, if several are means or medians, as in 'Mean A' and 'Mean B'."""
        rows = len(self.columns[0])
        closing = {row: self.named[row] for row in takewhile(self.named.__contains__, reversed(range(rows)))}
        averages = sum(statistic in ("mean", "median") for statistic in closing.values())
        is_listing = averages > 1 and len(closing) == len(self.named) and 2 * len(closing) < rows
        return {row: statistic + GROUP for row, statistic in closing.items() if is_listing}

    def groupings(self) -> Iterator[list[NDArray[np.intp]]]:
        """The rows of each group: those with one label, or with one name but for its number, as A1, A2 and A3."""
        for column in self.columns:
            for labels in {tuple(column), tuple(label.rstrip("0123456789") for label in column)}:
                groups = [label for label, times in Counter(labels).items() if times > 1]
                if 1 < len(groups) <= MOST_GROUPS:
                    yield [np.flatnonzero(np.array(labels) == group) for group in groups]
