"""Whether a reading of a paste shows the true numbers, in their true places, within its rounding."""

import numpy as np
import pandas as pd

from pcaparity.io.results.reading import as_result


def lines_of(table, excerpt, whole):
    """The lines of the whole table that these are, as the record says to place them."""
    if table.index.dtype.kind == "O" and table.index.isin(whole.index).all():
        return whole.index.get_indexer(table.index)
    if excerpt is None:
        return np.arange(len(whole))
    if table.index.dtype.kind == "i" and table.index[0] > 1:  # tail(), counted from 0 or from 1
        return np.asarray(table.index) - (table.index[-1] == len(whole))
    assert excerpt.length in (None, len(whole))
    return np.r_[: len(table) - excerpt.tail, len(whole) - excerpt.tail : len(whole)]


def misfits(reading, truth):
    """Each cell's error in units of its rounding, or None if it holds what the truth does not."""
    found = []
    for name, width in reading.widths.items():
        if name not in truth:
            return None
        places = list(reading.places or range(width))[:width]
        shown, whole = getattr(reading, name), truth[name]
        if max(places) >= whole.shape[-1]:
            return None
        if shown.ndim == 1:
            wanted = np.asarray(whole)[places]
        else:
            lines = lines_of(shown, reading.excerpts.get(name), pd.DataFrame(whole))
            if len(lines) != len(shown) or len(lines) > len(whole):
                return None
            wanted = np.asarray(whole)[np.ix_(lines, places)]
        bound = reading.rounding.get(name, 0) + (1e-7 if reading.precision == "float32" else 1e-13) * np.abs(whole).max(
            axis=None
        )
        found.append((np.abs(np.abs(shown.to_numpy()) - np.abs(wanted)) / bound).ravel())
    return np.concatenate(found)


def right_reading(text, truth):
    """The rank of the first reading that is true, and that reading."""
    result = as_result(text)
    readings = [result, *(other for other, _ in result.other_readings)]
    for rank, reading in enumerate(readings):
        errors = misfits(reading, truth)
        if errors is not None and (errors <= 1 + 1e-6).all():
            return rank, reading
    raise AssertionError(f"No reading is true: {[(each, each.assumed) for each in readings]}\n{text}")
