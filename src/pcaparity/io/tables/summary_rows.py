"""Finding rows that summarise the others, such as totals and means.

A row is a summary if it equals a statistic of the other rows within rounding, and either chance cannot explain that
or its name says so.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pcaparity.io.formats.cells import last_digit
from pcaparity.io.tables.summary_labels import GROUP, RowLabels
from pcaparity.numerics.blocks import Floats
from pcaparity.numerics.moments import ColumnMoments

# A match counts if the chance of it, times the number of places where it was looked for, is below this.
# benchmarks/table_checks.py measures the rate of false alarms.
SIGNIFICANT = 5e-4
# Once one row is a summary, this is enough for a second.
PLAUSIBLE = 0.01
# A cell that is rounded to more than this share of its column's standard deviation, as ratings and small counts
# are, is no evidence for any statistic but the sum.
COARSE = 0.3
# This share of a row's cells must match. The rest may be years that nobody adds up, or rates in a row of totals.
MATCHING_SHARE = 0.6
# Of two rows, a third is often the sum or the mean by design, as in a mixture.
FEWEST_OTHER_ROWS = 3
_ROUND_OFF = 1e-6  # of a statistic that was computed in float32

_LONGEST_RUN = 10  # of summary rows together, at the top or the bottom; pandas' describe() has eight
# The standard deviation is there with n − 1 and with n.
STATISTICS = ("sum", "mean", "standard deviation", "standard deviation", "variance", "median", "minimum", "maximum")
_SUM, _MEAN, _SD, _MEDIAN, _MINIMUM, _MAXIMUM = 0, 1, 2, 5, 6, 7


def find_summaries(values: Floats, unheld: ColumnMoments, labels: RowLabels) -> dict[int, str | None]:
    """The summary rows among `values`, each with its statistic. `unheld` describes the table's further rows.

    None marks a row that the summaries were computed without, such as a standard error under a mean.
    """
    if len(values) <= FEWEST_OTHER_ROWS:
        return {}
    with np.errstate(all="ignore"):
        table = _HeldRows(values, unheld)
        labelled = table.as_named(labels) | table.of_labelled_groups(labels)
        subtotals = table.subtotals()
        trials = []
        for run, scattered, places in table.sets_to_try():
            rows = run | scattered | subtotals.keys()
            found = table.matches(rows)
            if scattered <= found.keys():
                trials.append((rows, places, found))
    certain = {row for _, places, found in trials for row, m in found.items() if m.chance * places < SIGNIFICANT}
    confirmed = [(rows, found) for rows, _, found in trials if certain & found.keys()]
    rows, found = max(confirmed, key=lambda trial: (len(trial[1]), -len(trial[0])), default=(set(), {}))
    unmatched: dict[int, str | None] = dict.fromkeys(rows)
    matched = {row: match.statistic for row, match in found.items()}
    return dict(sorted((unmatched | labelled | matched | subtotals).items()))


@dataclass(frozen=True)
class _Match:
    statistic: str
    chance: float


@dataclass(frozen=True)
class _HeldRows:
    values: Floats
    unheld: ColumnMoments

    @cached_property
    def cell_digit(self) -> Floats:
        """The zeros of 200 are taken as digits, and those of 12,300 as rounding."""
        third_digit: Floats = 10.0 ** (np.floor(np.log10(np.abs(self.values))) - 2)
        return np.minimum(last_digit(self.values), np.maximum(third_digit, 1))

    @cached_property
    def column_digit(self) -> Floats:
        """The place to which most of a column is rounded."""
        ordered = np.sort(self.cell_digit, axis=0)
        return np.nan_to_num(_quantile(ordered, 0.25))

    def sets_to_try(self) -> Iterator[tuple[set[int], set[int], int]]:
        """A run of rows at one end, rows elsewhere, and the number of places where such a set could stand.

        A run may hold statistics that are not in STATISTICS. Each of the other rows must match one that is.
        """
        n = len(self.values)
        lengths = range(1, min(_LONGEST_RUN, n - FEWEST_OTHER_ROWS) + 1)
        runs = [set(rows) for length in lengths for rows in (range(length), range(n - length, n))]
        yield from ((run, set(), 2 * len(run) ** 2) for run in runs)
        total = self._nearest(_SUM, ())
        if self._is_extreme(total, np.abs(self.values), np.fmax):
            yield from ((run, {total}, n * len(run)) for run in runs if total not in run)
        spread = self._nearest(_SD, [total])
        suspects = {total, spread, self._nearest(_MEDIAN, ())}
        suspects |= {self._nearest(_MEAN, without) for without in ((), [total], {total, spread})}
        rest = self.values.copy()
        rest[[total, spread]] = np.nan
        for kind, extreme in ((_MINIMUM, np.fmin), (_MAXIMUM, np.fmax)):
            row = self._nearest(kind, {total, spread})
            suspects |= {row} if self._is_extreme(row, rest, extreme) else set()
        for size in range(1, len(suspects) + 1):
            yield from ((set(), set(rows), n + self.unheld.rows) for rows in combinations(suspects, size))

    @staticmethod
    def _is_extreme(row: int, values: Floats, extreme: np.ufunc) -> bool:
        return bool(_mostly(values[row] == extreme.reduce(values), values[row]))

    def matches(self, rows: Collection[int]) -> dict[int, _Match]:
        """Those of the rows that equal a statistic of all the rows outside the set."""
        return self._matches(list(rows), np.delete(self.values, list(rows), axis=0), self.unheld, len(STATISTICS))

    def subtotals(self) -> dict[int, str]:
        """Sums or means of groups of adjacent rows, under each group or above it."""
        order = np.arange(len(self.values))
        edges = range(3)  # a grand total or mean may come before the first group
        chains = (self._chain(rows[edge:]) for rows in (order, order[::-1]) for edge in edges)
        return max(chains, key=len)

    def as_named(self, labels: RowLabels) -> dict[int, str]:
        """Rows that are the statistic that they are named as, however coarsely it is rounded.

        Several such names that close a table need no match: they are of groups that the table may not show.
        """
        others = np.delete(self.values, list(labels.named), axis=0)
        if not labels.named or len(others) < FEWEST_OTHER_ROWS:
            return {}
        moments, found = ColumnMoments.of(others).merge(self.unheld), labels.closing_names()
        targets, growth = _statistics(others, moments), _error_growth(moments)
        for row, statistic in labels.named.items():
            kind, cells = STATISTICS.index(statistic), self.values[row]
            is_far = np.abs(cells - targets[kind]) > self._tolerance([row], growth[kind])[0]
            if not is_far.any() and not np.isnan(cells).all():
                found[row] = statistic
        return found

    def of_labelled_groups(self, labels: RowLabels) -> dict[int, str]:
        """Sums or means of the groups that a column of labels makes, wherever they are listed."""
        found: dict[int, str] = {}
        for groups in labels.groupings():
            matched = dict(filter(None, map(self._summary_of, groups)))
            chance = math.prod(match.chance * len(self.values) for match in matched.values())
            if len(matched) > 1 and chance < SIGNIFICANT**2:
                found |= {row: match.statistic + GROUP for row, match in matched.items()}
        return found

    def _summary_of(self, members: NDArray[np.intp]) -> tuple[int, _Match] | None:
        """It may carry its group's label. That leaves the group's mean as it is, and doubles its sum."""
        moments, no_rows = ColumnMoments.of(self.values[members]), ColumnMoments.of(self.values[:0])
        for times in (1, moments.count, moments.count / 2):
            row = nearest_row(self.values, times * moments.mean, moments.sd)
            others = self.values[members[members != row]]
            if match := self._matches([row], others, no_rows, _MEAN + 1, fewest=2).get(row):
                return row, match
        return None

    def _chain(self, order: NDArray[np.intp]) -> dict[int, str]:
        """Rows that each summarise those since the last such row."""
        found: dict[int, str] = {}
        chance, no_rows = 1.0, ColumnMoments.of(self.values[:0])
        while len(order) > 2:
            cells = self.values[order]
            sums, counts = (np.cumsum(part, axis=0)[1:-1] for part in (np.nan_to_num(cells), ~np.isnan(cells)))
            agree = [
                np.abs(cells[2:] - sums / divisor) <= self._tolerance(order[2:], np.sqrt(counts) / divisor)
                for divisor in (1, counts)
            ]
            for size in 2 + np.flatnonzero(_mostly(np.array(agree), cells[2:]).any(axis=0))[:_LONGEST_RUN]:
                row = int(order[size])
                match = self._matches([row], cells[:size], no_rows, _MEAN + 1, fewest=2).get(row)
                if match and match.chance * size < PLAUSIBLE:
                    found[row], chance = match.statistic + GROUP, chance * match.chance * size
                    order = order[size + 1 :]
                    break
            else:
                break
        return found if len(found) > 1 and chance < SIGNIFICANT**2 else {}

    def _matches(
        self, rows: list[int], others: Floats, unheld: ColumnMoments, kinds: int, fewest: int = FEWEST_OTHER_ROWS
    ) -> dict[int, _Match]:
        """Try the first `kinds` of STATISTICS on each row."""
        if len(others) < fewest:
            return {}
        moments = ColumnMoments.of(others).merge(unheld)
        targets, cells = _statistics(others, moments)[:kinds], self.values[rows]
        errors = np.abs(cells - targets[:, None])
        tolerance = self._tolerance(rows, _error_growth(moments)[:kinds, None])
        close = errors <= tolerance
        if not (matching := _mostly(close, cells)).any():
            return {}
        finest = np.fmin(self.cell_digit[rows], self.column_digit)
        # The width within which a cell matched: its last digit, or else the whole tolerance.
        windows = np.where(errors <= 0.51 * finest, finest, 2 * tolerance)
        telling = close & (moments.sd > 0)
        telling[_MEAN:] &= windows[_MEAN:] <= COARSE * moments.sd
        found: dict[int, _Match] = {}
        for kind, i in np.argwhere(matching & telling.any(axis=-1)).tolist():
            row = rows[i]
            if np.fmin.reduce(cells[i]) == np.fmax.reduce(cells[i]) and kind != _SUM and len(cells[i]) > 1:
                continue  # a blank, or the centre of a coded design
            if (others == cells[i]).all(axis=1).any():
                continue  # a duplicate of an extreme or central row
            if kind >= _MEDIAN and (~close[kind, i] & ~np.isnan(cells[i])).any():
                continue  # an ordinary row may be extreme in most columns
            chances = _cell_chances(cells[i], telling[kind, i], windows[kind, i], others, moments)
            if kind == _SUM:
                chances = _for_counts(chances, cells[i], errors[kind, i], windows[kind, i], self.column_digit >= 1)
            used = chances < 1
            chance = float(chances[used].prod()) * math.comb(int((np.abs(cells[i]) > 0).sum()), int(used.sum()))
            if chance < (found[row].chance if row in found else PLAUSIBLE):
                found[row] = _Match(STATISTICS[kind], chance)
        return found

    def _tolerance(self, rows: Sequence[int] | NDArray[np.intp], growth: Floats) -> Floats:
        """The cell's own rounding, that of the other rows as it grows in the statistic, and float32's."""
        own = np.fmax(self.cell_digit[rows] / 2, _ROUND_OFF * np.abs(self.values[rows]))
        return own + growth * self.column_digit

    def _nearest(self, kind: int, without: Collection[int]) -> int:
        others = np.delete(self.values, list(without), axis=0)
        moments = ColumnMoments.of(others).merge(self.unheld)
        return nearest_row(self.values, _statistics(others, moments)[kind] / (2 if kind == _SUM else 1), moments.sd)


def nearest_row(values: Floats, target: Floats, scale: Floats) -> int:
    """Distances are capped, and a missing cell counts as far, so that no single column decides."""
    return int(np.fmin(np.abs(values - target) / scale, 1e3).sum(axis=1).argmin())


def _statistics(held: Floats, moments: ColumnMoments) -> Floats:
    """In the order of STATISTICS. The median is known only if all rows are held."""
    n, sd = moments.count, moments.sd
    median = _quantile(np.sort(held, axis=0), 0.5) if len(held) == moments.rows else np.nan * sd
    return np.array(
        [n * moments.mean, moments.mean, sd, moments.norm / np.sqrt(n), sd**2, median, moments.low, moments.high]
    )


def _error_growth(moments: ColumnMoments) -> Floats:
    """About three standard deviations of the error that rounding the rows to 1 leaves in each of STATISTICS."""
    root = np.sqrt(moments.count)
    return np.array([root, 1 / root, 1 / root, 1 / root, 2 * moments.sd / root, *[0 * root] * 3])


def _quantile(ordered: Floats, share: float) -> Floats:
    """Of sorted columns with NaN last. `np.nanquantile` is a hundred times slower on small tables."""
    at, columns = share * np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0), np.arange(ordered.shape[1])
    return (ordered[np.floor(at).astype(int), columns] + ordered[np.ceil(at).astype(int), columns]) / 2


def _mostly(close: NDArray[np.bool_], cells: Floats) -> NDArray[np.bool_]:
    """Whether enough of each row's cells match. Zeros and gaps count on neither side."""
    filled = np.abs(cells) > 0
    needed = np.maximum(MATCHING_SHARE * filled.sum(axis=-1), 1)
    return np.asarray((close & filled).sum(axis=-1) >= needed)


def _cell_chances(
    cells: Floats, close: NDArray[np.bool_], windows: Floats, others: Floats, moments: ColumnMoments
) -> Floats:
    """The chance that an ordinary row would fall within each window, given the cells before it. 1 where not `close`.

    Each column is modelled as a Cauchy distribution, whose heavy tails allow for outliers.
    """
    sd, distance = moments.sd, np.abs(cells - moments.mean)
    modelled = windows / (np.pi * sd * (1 + (distance / sd) ** 2))
    distances = np.sort(np.abs(others - cells), axis=0)
    # Where values crowd or repeat, their own density is the better guide. A minimum always equals one other cell.
    neighbours = min(2 + len(others) // 10, len(others) - 1)
    crowded = neighbours / len(others) * windows / (2 * distances[neighbours] + windows)
    tied = (np.diff(np.sort(others, axis=0), axis=0) == 0).sum(axis=0)
    repeated = (distances[0] == 0) * tied / moments.count / (moments.count - tied)
    nearby = crowded * (distances[0] < sd)
    observed = np.fmax(nearby, repeated)
    chances = np.fmax(modelled, observed)
    # In a designed experiment or an evenly spaced series, the middle row is the mean by construction.
    midpoint = (moments.low + moments.high) / 2
    symmetric = (distance <= windows) & (np.abs(moments.mean - midpoint) <= 1e-9 * sd) & (len(others) > 2)
    used = close & (cells != 0) & ~symmetric
    chances[used] /= _unexplained_share(others[:, used])
    return np.where(used, np.fmin(chances, 1), 1)  # type: ignore[no-any-return]


def _for_counts(chances: Floats, cells: Floats, errors: Floats, windows: Floats, whole: NDArray[np.bool_]) -> Floats:
    """One deep sample may hold about as many counts as all others, but Poisson noise keeps it from their exact sum."""
    poisson = np.fmin(windows / np.sqrt(4 * np.pi * np.abs(cells)), 1)
    return np.where(whole, np.where(errors == 0, np.minimum(chances, poisson), np.maximum(chances, poisson)), chances)


def _unexplained_share(values: Floats) -> Floats:
    """The share of each column's standard deviation that the columns before it leave unexplained.

    A match in a column that follows from the others is no further evidence.
    """
    moments = ColumnMoments.of(values)
    judged = min(values.shape[1], max(len(values) - 1, 2))  # n rows leave nothing unexplained past n − 1 columns
    standardised = np.nan_to_num((values - moments.mean) / moments.norm)[:, :judged]
    unexplained = np.zeros(values.shape[1])
    # Each column takes up a degree of freedom, related or not.
    freedom = np.maximum(len(values) - 1 - np.arange(judged), 1) / (len(values) - 1)
    unexplained[:judged] = np.abs(np.diag(np.linalg.qr(standardised, mode="r"))) / np.sqrt(freedom)
    return np.minimum(unexplained, 1)
