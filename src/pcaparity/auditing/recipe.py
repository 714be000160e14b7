"""A PCA result is a recipe applied to data: one choice on each of a few independent axes."""

from dataclasses import dataclass
from typing import Literal

from pcaparity.auditing.forms import Form

Missing = Literal["omit-rows", "omit-columns", "mean", "median", "zero", "pairwise", "zero-after-scaling"]
Center = Literal["mean", "none", "min", "median"]
Scale = Literal["none", "sd", "rms", "pareto", "variance", "range", "iqr", "max"]
Accuracy = Literal["float32", "approximate-solver", "round-off"]

FILLS = ("mean", "median", "zero")
# The scales that are a mean square over n or n - 1, each with the power of its root that they divide by.
POWERS: dict[Scale, float] = {"sd": 1.0, "rms": 1.0, "pareto": 0.5, "variance": 2.0}


@dataclass(frozen=True)
class Extra:
    """A column that is no variable, but went in as one.

    It holds the rows' numbers in the data, a count of the rows analysed, the row names, or the codes or the
    identifiers of the label column `name`. Numbers, counts and codes begin at `start`.
    """

    kind: Literal["row-numbers", "count", "row-names", "codes", "identifiers"]
    start: int = 0
    name: str = ""
    last: bool = False
    logged: bool = False


@dataclass(frozen=True)
class Top:
    """The `count` columns of most variance, in the data's order or sorted by variance."""

    count: int
    before_log: bool = False
    order: Literal["data", "falling", "rising"] = "data"


@dataclass(frozen=True)
class Clip:
    cap: float
    both_sides: bool = True


@dataclass(frozen=True)
class Preparation:
    """How the data became the matrix that was handed to the PCA, in the order of the fields.

    There is a logarithm if there is a `pseudocount`. `missing_first` puts the missing cells before the choice of
    columns and the logarithm. With `blank_scores`, pairwise deletion left the incomplete rows without scores.

    Centring and scaling are usually the PCA's own business, and a `Scaling`. They come early, by an sd with
    `early_ddof`, where something follows them: a clip, the missing cells, or else the transposing.
    """

    single_precision: bool = False
    transposed: bool = False
    dropped_rows: tuple[int, ...] = ()
    dropped_columns: tuple[int, ...] = ()
    extra: Extra | None = None
    pseudocount: float | None = None
    missing: Missing | None = None
    missing_first: bool = False
    blank_scores: bool = False
    drop_constant: bool = False
    top: Top | None = None
    early_ddof: int | None = None
    clip: Clip | None = None

    @property
    def scaled_before_transposing(self) -> bool:
        return (
            self.early_ddof is not None and self.clip is None and self.missing not in ("zero-after-scaling", "pairwise")
        )


@dataclass(frozen=True)
class Scaling:
    """What is subtracted from each column, and what it is then divided by."""

    center: Center = "mean"
    scale: Scale = "none"


@dataclass(frozen=True)
class Varimax:
    """`order` has the rotated components as they were reported. `weighted` vectors were multiplied by their sdev first.

    `kaiser` rows were brought to unit length for the rotation. With `own_variances`, the variances are those of the
    rotated components.
    """

    order: tuple[int, ...]
    weighted: bool = True
    kaiser: bool = True
    own_variances: bool = False


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a result. An axis that does not apply, or that the result cannot show, is None.

    `ddof` is 1 for a scale with n - 1 and 0 for one with n. `order` gives, for each component of the result,
    its place by falling variance.
    """

    preparation: Preparation = Preparation()
    scaling: Scaling = Scaling()
    ddof: int | None = None
    log_base: float | None = None
    variances: Form | None = None
    proportions: Form | None = None
    scores: Form | None = None
    loadings: Form | None = None
    order: tuple[int, ...] | None = None
    varimax: Varimax | None = None

    @property
    def is_rearranged(self) -> bool:
        """Whether its first column may be something other than PC1."""
        return bool(self.order or self.varimax)

    @property
    def center(self) -> Center:
        """Clipped values were centred, whether or not they were centred again."""
        return "mean" if self.preparation.clip else self.scaling.center

    @property
    def scale(self) -> Scale:
        return "sd" if self.preparation.early_ddof is not None else self.scaling.scale
