"""What each library does when it is left to its defaults: a named point among the recipes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pcaparity.auditing.conventions.forms import form
from pcaparity.auditing.recipe import Recipe, Rotation
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.selection.transpose import Transpose
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.standardize import Standardize
from pcaparity.tools import Tool

Language = Literal["R", "Python"]


@dataclass(frozen=True)
class Library:
    """`tool` is the name by which a result's format shows this library. Tests run every library that `is_tested`."""

    name: str
    language: Language
    recipe: Recipe
    tool: Tool | None = None
    is_tested: bool = True


def _recipe(
    *,
    ddof: int | None = None,
    divisor: str = "n - 1",
    scores: tuple[str, ...] = ("plain",),
    loadings: tuple[str, ...] = ("unit",),
    **others: Any,
) -> Recipe:
    """Scaled by an sd if there is a `ddof`."""
    fields: dict[str, Any] = {
        "scaling": Scaling() if ddof is None else Scaling("mean", "sd", ddof),
        "variances": form("sdev", "variance", divisor),
        "proportions": form("proportions", "total"),
        "scores": form("scores", *scores),
        "loadings": form("loadings", *loadings),
    }
    return Recipe(**(fields | others))


_LIKE_FACTOMINER = _recipe(ddof=0, divisor="n", loadings=("stretched", "n"))

_LIKE_PSYCH: dict[str, Any] = {"ddof": 1, "scores": ("whitened", "n - 1"), "loadings": ("stretched", "n - 1")}
_ABOUT_THE_SCORES: dict[str, Any] = {
    "variances": form("sdev", "of-scores", "n"),
    "proportions": form("proportions", "of-scores"),
}

# The most widely used come first, since they are named first where a result does not show what made it.
LIBRARIES = (
    Library("prcomp", "R", _recipe(), "prcomp"),
    Library("prcomp(scale. = TRUE)", "R", _recipe(ddof=1), "prcomp"),
    Library("scikit-learn's PCA", "Python", _recipe(), "sklearn.PCA"),
    Library("scikit-learn's PCA after StandardScaler", "Python", _recipe(ddof=0), "sklearn.PCA"),
    Library("scikit-learn's PCA after MinMaxScaler", "Python", _recipe(scaling=Scaling(scale="range")), "sklearn.PCA"),
    Library("scikit-learn's PCA after RobustScaler", "Python", _recipe(scaling=Scaling(scale="iqr")), "sklearn.PCA"),
    Library("scikit-learn's PCA(whiten=True)", "Python", _recipe(scores=("whitened", "n - 1")), "sklearn.PCA"),
    Library(
        "scikit-learn's TruncatedSVD",
        "Python",
        _recipe(scaling=Scaling(center="none"), **_ABOUT_THE_SCORES),
        "sklearn.TruncatedSVD",
    ),
    Library("princomp", "R", _recipe(divisor="n"), "princomp"),
    Library("princomp(cor = TRUE)", "R", _recipe(ddof=0, divisor="n"), "princomp"),
    Library("prcomp(center = FALSE, scale. = TRUE)", "R", _recipe(scaling=Scaling("none", "rms")), "prcomp"),
    Library("biplot(prcomp)", "R", _recipe(scores=("biplot",), loadings=("biplot",))),
    Library("ggfortify::autoplot", "R", _recipe(scores=("biplot",), loadings=("arrows",))),
    Library("FactoMineR::PCA", "R", _LIKE_FACTOMINER, "FactoMineR::PCA"),
    Library("ade4::dudi.pca", "R", _LIKE_FACTOMINER, "ade4::dudi.pca"),
    Library("vegan::rda", "R", _recipe(scores=("vegan-2",), loadings=("vegan-2",)), "vegan::rda"),
    Library("psych::principal", "R", _recipe(**_LIKE_PSYCH, rotation=Rotation(())), "psych::principal"),
    Library('psych::principal(rotate = "none")', "R", _recipe(**_LIKE_PSYCH), "psych::principal"),
    Library("statsmodels' PCA", "Python", _recipe(ddof=0, divisor="1", scores=("unit",)), "statsmodels.PCA"),
    Library("prince.PCA", "Python", _LIKE_FACTOMINER, "prince.PCA"),
    Library("scanpy's pca after pp.scale", "Python", _recipe(ddof=1), "scanpy.pca", is_tested=False),
    Library(
        "Seurat's RunPCA",
        "R",
        _recipe(steps=(Standardize(), Clip(10, both_tails=False)), scaling=Scaling(center="none")),
        is_tested=False,
    ),
    Library("DESeq2::plotPCA", "R", _recipe(steps=(TopVariance(500),)), is_tested=False),
    Library("PCAtools::pca", "R", _recipe(steps=(Transpose(),)), is_tested=False),
)

_CHOICES: dict[str, Callable[[Recipe], object]] = {
    "centering": lambda recipe: recipe.center,
    "scaling": lambda recipe: recipe.scale,
    "scale-divisor": lambda recipe: recipe.ddof == 0,
    "variance-divisor": lambda recipe: recipe.variances,
    "score-scaling": lambda recipe: recipe.scores,
    "loading-scaling": lambda recipe: recipe.loadings,
    "varimax": lambda recipe: recipe.rotation is not None,
}


@dataclass(frozen=True)
class Origin:
    """What a result's format shows of what made it."""

    tool: Tool | None = None
    language: Language | None = None

    @classmethod
    def of(cls, tool: Tool | None, language: Language | None) -> "Origin":
        return cls(tool, next((library.language for library in LIBRARIES if tool and library.tool == tool), language))

    def likeliest(self, libraries: list[Library]) -> list[Library]:
        """Those of its own tool if there are any, else those of its language if there are any, else all."""
        of_tool = [library for library in libraries if self.tool and library.tool == self.tool]
        return of_tool or [library for library in libraries if library.language == self.language] or libraries

    def contradicts(self, recipe: Recipe) -> bool:
        """A tool's own output has that tool's divisor, whatever was done to the data before it."""
        divisors = [library.recipe.variances for library in LIBRARIES if self.tool and library.tool == self.tool]
        return recipe.variances is not None and bool(divisors) and recipe.variances not in divisors


def resembled(recipe: Recipe) -> list[Library]:
    """The libraries whose defaults agree with all that the recipe shows. The recipe may have other steps too."""
    return [library for library in LIBRARIES if _agrees(recipe, library.recipe)]


def sharing(recipe: Recipe, cause: str) -> list[Library]:
    """The libraries that make the recipe's choice where it differs from another by this cause."""
    choice = _CHOICES.get(cause, lambda recipe: recipe.choices(cause))
    return [library for library in LIBRARIES if choice(recipe) and choice(library.recipe) == choice(recipe)]


def _agrees(recipe: Recipe, usual: Recipe) -> bool:
    forms = ((getattr(recipe, q), getattr(usual, q)) for q in ("variances", "proportions", "scores", "loadings"))
    return (
        (recipe.center, recipe.scale, recipe.ddof) == (usual.center, usual.scale, usual.ddof)
        and all(shown in (None, default) for shown, default in forms)
        and (recipe.rotation is None) == (usual.rotation is None)
        and {step.choice for step in usual.steps} <= {step.choice for step in recipe.steps}
    )
