"""R's default random stream, so that a seeded R example runs in Python with no R."""

import statistics
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcaparity.errors import InputError
from pcaparity.numerics.blocks import Floats, slices
from pcaparity.stats.options import flag, whole_number
from pcaparity.text import count

_LARGEST_SEED = 2**31 - 1
_SMALLEST_UNIFORM = 0.5 / (2**32 - 1)  # R never returns 0
_DRAWS_AT_ONCE = 1 << 14

# The central rational function of Wichura's algorithm AS 241, highest power first.
_NUMERATOR = (
    *(2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457),
    *(13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608),
)
_DENOMINATOR = (
    *(5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867),
    *(5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0),
)


class RRandom:
    """The numbers that R 3.6 or later draws after `set.seed(seed)`. Calls continue one stream, as in R."""

    def __init__(self, seed: int) -> None:
        word = whole_number("seed", seed, least=-_LARGEST_SEED)
        if word > _LARGEST_SEED:
            raise InputError(f"R's seeds go up to {_LARGEST_SEED}, and this one is {seed}. Choose a smaller one.")
        words = []
        for _ in range(51 + 624):
            word = (69069 * word + 1) % 2**32
            words.append(word)
        self._twister = np.random.MT19937()
        self._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": np.array(words[51:], np.uint32), "pos": 624},
        }

    def runif(self, n: int, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Floats:
        """n uniform numbers. The limits are recycled, as in R."""
        low, high = _recycled(n, min=min, max=max)
        if (high < low).any():
            raise InputError("max is below min. Give the lower limit first.")
        return _drawn(low, high - low, self._uniforms)

    def rnorm(self, n: int, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Floats:
        """n normal numbers, by inversion. `mean` and `sd` are recycled, as in R."""
        means, sds = _recycled(n, mean=mean, sd=sd)
        if (sds < 0).any():
            raise InputError("sd is negative. Give a standard deviation of 0 or more.")
        return _drawn(means, sds, self._normals)

    def sample(self, x: Any, size: int | None = None, replace: bool = False) -> NDArray[Any]:
        """`size` items of x, or of 1, ..., x if x is a number. By default, all of them in random order."""
        items = None if np.ndim(x) == 0 else np.asarray(x)
        n = whole_number("x", x, least=1) if items is None else len(items)
        size = n if size is None else whole_number("size", size, least=0)
        replace = flag("replace", replace)
        if size > n and not (replace and n):
            raise InputError(f"Cannot take {size} of {count(n, 'item')} without replacement. Give replace=True.")
        positions = self._indices(n, size) if replace else self._distinct_indices(n, size)
        return positions + 1 if items is None else items[positions]

    def _uniforms(self, n: int) -> Floats:
        uniforms: Floats = np.maximum(self._twister.random_raw(n) * 2.0**-32, _SMALLEST_UNIFORM)
        return uniforms

    def _normals(self, n: int) -> Floats:
        # One uniform has too few bits for the tails, so R joins two.
        normals = np.empty(n)
        for block in slices(range(n), _DRAWS_AT_ONCE):
            first, second = self._uniforms(2 * (block.stop - block.start)).reshape(-1, 2).T
            normals[block] = _normal_quantiles((np.floor(first * 2**27) + second) / 2**27)
        return normals

    def _candidates(self, n: int, number: int) -> NDArray[np.int64]:
        """Integers below the power of two that covers n, built from 16 bits of each uniform."""
        bits = (n - 1).bit_length()
        pieces = (self._twister.random_raw(number * (bits // 16 + 1)) >> 16).astype(np.int64).reshape(number, -1)
        joined = pieces[:, 0]
        for piece in pieces.T[1:]:
            joined = joined << 16 | piece
        return joined & (1 << bits) - 1

    def _indices(self, n: int, size: int) -> NDArray[np.int64]:
        """By rejection. Drawing no more than are still needed leaves the stream where R leaves it."""
        found = [np.empty(0, np.int64)]
        while size:
            candidates = self._candidates(n, size)
            found.append(candidates[candidates < n])
            size -= len(found[-1])
        return np.concatenate(found)

    def _distinct_indices(self, n: int, size: int) -> NDArray[np.int64]:
        if n > 1e7 and size <= n / 2:  # Here R draws again after a repeat, rather than hold all n.
            seen: dict[int, None] = {}
            while len(seen) < size:
                seen.update(dict.fromkeys(self._indices(n, size - len(seen)).tolist()))
            return np.fromiter(seen, np.int64, size)
        moved: dict[int, int] = {}  # Each item drawn gives its place to the last one left.
        taken = []
        for last, place in zip(range(n - 1, -1, -1), self._shrinking_indices(n, size), strict=False):
            taken.append(moved.get(place, place))
            moved[place] = moved.pop(last, last)
        return np.array(taken, np.int64)

    def _shrinking_indices(self, n: int, size: int) -> Iterator[int]:
        """One index below n, one below n − 1, and so on."""
        end = n - size
        while n > end:
            same_width_down_to = max(end, (1 << (n - 1).bit_length()) // 2)
            for candidate in self._candidates(n, n - same_width_down_to).tolist():
                if candidate < n:
                    yield candidate
                    n -= 1


def _normal_quantiles(probabilities: Floats) -> Floats:
    """R's `qnorm` to the bit. The tails go through the standard library, whose logarithm is R's; NumPy's is not."""
    offsets = probabilities - 0.5
    rest = 0.180625 - offsets * offsets
    quantiles: Floats = offsets * np.polyval(_NUMERATOR, rest) / np.polyval(_DENOMINATOR, rest)
    tails = np.flatnonzero(np.abs(offsets) > 0.425)
    quantiles[tails] = list(map(statistics.NormalDist().inv_cdf, probabilities[tails].tolist()))
    return quantiles


def _recycled(n: int, **parameters: ArrayLike) -> list[Floats]:
    n = whole_number("n", n, least=0)
    vectors = []
    for name, value in parameters.items():
        vector = np.ravel(value)
        if vector.dtype.kind not in "iuf" or not vector.size or not np.isfinite(vector).all():
            raise InputError(f"{name} must be one or more finite numbers, not {value!r:.80}.")
        vectors.append(np.broadcast_to(vector, n) if vector.size == 1 else np.resize(vector, n))
    return vectors


def _drawn(location: Floats, width: Floats, draw: Callable[[int], Floats]) -> Floats:
    """location + width × a draw. Where the width is zero, R takes nothing from the stream."""
    varies = width != 0
    if varies.all():
        return location + width * draw(len(width))
    numbers = np.zeros(len(width))
    numbers[varies] = draw(int(varies.sum()))
    return location + width * numbers


def matrix(data: ArrayLike, nrow: int | None = None, ncol: int | None = None, *, byrow: bool = False) -> NDArray[Any]:
    """R's `matrix`: fill by column, repeating the data a whole number of times if the shape asks for more."""
    values = np.ravel(data, order="F")
    rows, columns = (v if v is None else whole_number(k, v, least=1) for k, v in (("nrow", nrow), ("ncol", ncol)))
    rows = rows or -(-values.size // (columns or 1))
    if not values.size:
        raise InputError("The data is empty. Give at least one value.")
    columns = columns or -(-values.size // rows)
    if rows * columns % values.size:
        raise InputError(f"{count(values.size, 'value')} do not fill {rows} × {columns} cells. Change nrow or ncol.")
    return np.resize(values, rows * columns).reshape((rows, columns), order="C" if byrow else "F")
