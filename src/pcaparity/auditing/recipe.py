"""A PCA result is a recipe applied to data: steps, a scaling, and the form in which the answer was reported."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from pcaparity.auditing.conventions.forms import Form
from pcaparity.numerics.blocks import Floats
from pcaparity.steps.scaling import Center, Scale, Scaling
from pcaparity.steps.step import Step, Steps
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.standardize import Standardize


@dataclass(frozen=True)
class FactorRotation:
    """A varimax, or with a `power` a promax. `order` has the rotated components as they were reported, and
    `matrix` gives them.

    `weighted` vectors were multiplied by their sdev first, and `kaiser` rows were brought to unit length. With
    `own_variances`, the variances reported are those of the rotated components.
    """

    order: tuple[int, ...]
    weighted: bool = True
    kaiser: bool = True
    own_variances: bool = False
    power: int | None = None
    matrix: Floats | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a result. The form of a quantity that the result lacks is None.

    `order` gives, for each component of the result, its place by falling variance.
    """

    steps: Steps = ()
    scaling: Scaling = field(default_factory=Scaling)
    variances: Form | None = None
    proportions: Form | None = None
    scores: Form | None = None
    loadings: Form | None = None
    order: tuple[int, ...] | None = None
    rotation: FactorRotation | None = None

    def step[S: Step](self, kind: type[S]) -> S | None:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    def choices(self, cause: str) -> frozenset[Hashable]:
        return frozenset(step.choice for step in self.steps if step.cause == cause)

    @cached_property
    def methods(self) -> frozenset[Hashable]:
        """The choices of all its steps, without the numbers that were estimated from the data."""
        return frozenset(type(step) if step.is_estimated else step.choice for step in self.steps)

    @property
    def is_rearranged(self) -> bool:
        """Whether its first column may be something other than PC1."""
        return bool(self.order or self.rotation)

    @property
    def rotation_cause(self) -> str | None:
        return None if self.rotation is None else "promax" if self.rotation.power else "varimax"

    @cached_property
    def is_capped(self) -> bool:
        return self.step(Clip) is not None

    @property
    def overall_scaling(self) -> Scaling:
        """How the columns were centred and scaled, by a step or by the PCA."""
        return Scaling(self.center, self.scale, 1 if self.ddof is None else self.ddof)

    @property
    def center(self) -> Center:
        """Capped values were centred, whether or not they were centred again."""
        return "mean" if self.is_capped else self.scaling.center

    @cached_property
    def scale(self) -> Scale:
        return "sd" if self.step(Standardize) else self.scaling.scale

    @cached_property
    def ddof(self) -> int | None:
        """1 for a scale with n - 1, 0 for one with n, and None for one with no divisor."""
        if early := self.step(Standardize):
            return early.ddof
        return self.scaling.ddof if self.scaling.has_divisor else None
