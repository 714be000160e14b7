"""What each library does when it is left to its defaults: a named point among the recipes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from pcaparity.auditing.conventions.forms import form
from pcaparity.auditing.recipe import FactorRotation, Recipe
from pcaparity.steps.normalization.library_sizes import LibrarySizes
from pcaparity.steps.normalization.row_total import RowTotal
from pcaparity.steps.normalization.size_factors import SizeFactors
from pcaparity.steps.scaling import Scaling
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.step import Steps
from pcaparity.steps.transforms.arcsinh import StabilizeVariance
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.log import Log
from pcaparity.steps.transforms.root import Root
from pcaparity.steps.transforms.standardize import Standardize
from pcaparity.tools import Tool

Language = Literal["R", "Python"]


@dataclass(frozen=True)
class Library:
    """`tool` is the name by which a result's format shows this library. One that `is_pipeline` starts from counts."""

    name: str
    language: Language | None
    recipe: Recipe
    tool: Tool | None = None
    is_pipeline: bool = False
    needs_tool: bool = False  # whether it is named only for a result whose format shows its tool

    @property
    def searched_steps(self) -> Steps:
        """Each as the multiple of it that the search tries."""
        return tuple(next(iter(step.multiples()))[1] for step in self.recipe.steps)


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


def _pipeline(
    name: str, language: Language, tool: Tool | None, steps: Steps, scaling: Scaling | None = None, **forms: Any
) -> Library:
    """The genes that a tool chooses by its own method are no step here: the result's labels give them."""
    return Library(name, language, _recipe(steps=steps, scaling=scaling or Scaling(), **forms), tool, is_pipeline=True)


_SCALED = Scaling(scale="sd")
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
    Library("psych::principal", "R", _recipe(**_LIKE_PSYCH, rotation=FactorRotation(())), "psych::principal"),
    Library('psych::principal(rotate = "none")', "R", _recipe(**_LIKE_PSYCH), "psych::principal"),
    Library("statsmodels' PCA", "Python", _recipe(ddof=0, divisor="1", scores=("unit",)), "statsmodels.PCA"),
    Library("prince.PCA", "Python", _LIKE_FACTOMINER, "prince.PCA"),
    Library("recipes::step_pca", "R", _recipe(scaling=Scaling(center="none")), "recipes::step_pca"),
    Library("caret::preProcess", "R", _recipe(ddof=1), "caret::preProcess"),
    Library("cmdscale", "R", _recipe(divisor="1"), "cmdscale"),
    Library("ape::pcoa", "R", _recipe(divisor="1"), "ape::pcoa"),
    Library("PLINK", None, _recipe(divisor="p", scores=("unit",), scaling=Scaling("mean", "binomial"))),
    _pipeline(
        "Seurat's default",
        "R",
        "Seurat::RunPCA",
        (RowTotal(1e4), Log(1.0), Standardize(), Clip(10, both_tails=False)),
        Scaling(center="none"),
    ),
    # Where nothing reaches the cap, only the format shows that there was one.
    replace(_pipeline("Seurat's default", "R", "Seurat::RunPCA", (RowTotal(1e4), Log(1.0)), _SCALED), needs_tool=True),
    _pipeline("scanpy's default", "Python", "scanpy.pca", (RowTotal("median"), Log(1.0))),
    _pipeline("scanpy's default with pp.scale", "Python", "scanpy.pca", (RowTotal("median"), Log(1.0)), _SCALED),
    _pipeline("scanpy's tutorial without pp.scale", "Python", "scanpy.pca", (RowTotal(1e4), Log(1.0))),
    _pipeline("scanpy's tutorial without a cap", "Python", "scanpy.pca", (RowTotal(1e4), Log(1.0)), _SCALED),
    _pipeline("scanpy's tutorial", "Python", "scanpy.pca", (RowTotal(1e4), Log(1.0), Standardize(), Clip(10))),
    _pipeline("DESeq2's plotPCA", "R", None, (SizeFactors(), Log(1.0, 2.0), TopVariance(500))),
    _pipeline("DESeq2's plotPCA of vst", "R", None, (SizeFactors(), StabilizeVariance(), TopVariance(500))),
    _pipeline("edgeR's log-CPM", "R", None, (LibrarySizes("mean"), Log(2.0, 2.0))),
    _pipeline("limma's voom", "R", None, (LibrarySizes(1e6, voom=True), Log(0.0, 2.0))),
    _pipeline("scater's runPCA", "R", "scater::runPCA", (RowTotal("mean"), Log(1.0, 2.0), TopVariance(500))),
    _pipeline(
        "vegan's Hellinger PCA", "R", "vegan::rda", (RowTotal(1.0), Root()), scores=("vegan-2",), loadings=("vegan-2",)
    ),
)

_CHOICES: dict[str, Callable[[Recipe], object]] = {
    "centering": lambda recipe: recipe.center,
    "scaling": lambda recipe: recipe.scale,
    "scale-divisor": lambda recipe: recipe.ddof == 0,
    "variance-divisor": lambda recipe: recipe.variances,
    "score-scaling": lambda recipe: recipe.scores,
    "loading-scaling": lambda recipe: recipe.loadings,
    "varimax": lambda recipe: recipe.rotation_cause == "varimax",
}


@dataclass(frozen=True)
class Origin:
    """What a result's format shows of what made it."""

    tool: Tool | None = None
    language: Language | None = None

    @classmethod
    def of(cls, tool: Tool | None, language: Language | None) -> Origin:
        return cls(tool, next((library.language for library in LIBRARIES if tool and library.tool == tool), language))

    def likeliest(self, libraries: list[Library]) -> list[Library]:
        """Those of its own tool if there are any, else those of its language if there are any, else all."""
        of_tool = [library for library in libraries if self.tool and library.tool == self.tool]
        return of_tool or [library for library in libraries if library.language == self.language] or libraries

    def pipelines(self, recipe: Recipe) -> list[Library]:
        """The longest pipelines that the recipe follows, less those of tools that the format rules out."""
        is_own = self.tool and any(library.is_pipeline and library.tool == self.tool for library in LIBRARIES)
        possible = [
            library
            for library in resembled(recipe)
            if library.is_pipeline
            and (library.tool == self.tool or not (is_own or library.needs_tool))
            and self.language in (None, library.language)
        ]
        longest = max((len(library.recipe.steps) for library in possible), default=0)
        return [library for library in possible if len(library.recipe.steps) == longest]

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
    usual = (
        library
        for library in LIBRARIES
        if not library.is_pipeline or (cause in ("normalization", "clipping") and not library.needs_tool)
    )
    return [library for library in usual if choice(recipe) and choice(library.recipe) == choice(recipe)]


def _agrees(recipe: Recipe, usual: Recipe) -> bool:
    return (
        usual.methods <= recipe.methods
        and (recipe.center, recipe.scale, recipe.ddof) == (usual.center, usual.scale, usual.ddof)
        and all(
            getattr(recipe, q) in (None, getattr(usual, q)) for q in ("variances", "proportions", "scores", "loadings")
        )
        and recipe.rotation_cause == usual.rotation_cause
        and (recipe.is_capped, recipe.scaling.center) == (usual.is_capped, usual.scaling.center)
    )
