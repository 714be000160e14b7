"""What each library does when it is left to its defaults: a named point among the recipes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pcaparity.auditing.forms import form
from pcaparity.auditing.recipe import Clip, Preparation, Recipe, Scaling, Top, Varimax


@dataclass(frozen=True)
class Library:
    """`tool` is the name by which a result's format shows this library. Tests run every library that is `proved`."""

    name: str
    recipe: Recipe
    tool: str | None = None
    proved: bool = True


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
        "scaling": Scaling(scale="none" if ddof is None else "sd"),
        "ddof": ddof,
        "variances": form("sdev", "variance", divisor),
        "proportions": form("proportions", "total"),
        "scores": form("scores", *scores),
        "loadings": form("loadings", *loadings),
    }
    return Recipe(**(fields | others))


_LIKE_FACTOMINER = _recipe(ddof=0, divisor="n", loadings=("stretched", "n"))

LIBRARIES = (
    Library("prcomp", _recipe(), "prcomp"),
    Library("prcomp(scale. = TRUE)", _recipe(ddof=1)),
    Library("prcomp(center = FALSE, scale. = TRUE)", _recipe(ddof=1, scaling=Scaling("none", "rms"))),
    Library("princomp", _recipe(divisor="n"), "princomp"),
    Library("princomp(cor = TRUE)", _recipe(ddof=0, divisor="n")),
    Library("biplot(prcomp)", _recipe(scores=("biplot",), loadings=("biplot",))),
    Library("ggfortify::autoplot", _recipe(scores=("biplot",), loadings=("arrows",))),
    Library("FactoMineR::PCA", _LIKE_FACTOMINER, "FactoMineR::PCA"),
    Library("ade4::dudi.pca", _LIKE_FACTOMINER, "ade4::dudi.pca"),
    Library("vegan::rda", _recipe(scores=("vegan-2",), loadings=("vegan-2",)), "vegan::rda"),
    Library(
        "psych::principal",
        _recipe(ddof=1, scores=("whitened", "n - 1"), loadings=("stretched", "n - 1"), varimax=Varimax(())),
        "psych::principal",
    ),
    Library(
        'psych::principal(rotate = "none")',
        _recipe(ddof=1, scores=("whitened", "n - 1"), loadings=("stretched", "n - 1")),
    ),
    Library("scikit-learn's PCA", _recipe(), "sklearn.PCA"),
    Library("scikit-learn's PCA after StandardScaler", _recipe(ddof=0)),
    Library("scikit-learn's PCA after MinMaxScaler", _recipe(scaling=Scaling(scale="range"))),
    Library("scikit-learn's PCA after RobustScaler", _recipe(scaling=Scaling(scale="iqr"))),
    Library("scikit-learn's PCA(whiten=True)", _recipe(scores=("whitened", "n - 1"))),
    Library(
        "scikit-learn's TruncatedSVD",
        _recipe(
            scaling=Scaling(center="none"),
            variances=form("sdev", "of-scores", "n"),
            proportions=form("proportions", "of-scores"),
        ),
    ),
    Library("statsmodels' PCA", _recipe(ddof=0, divisor="1", scores=("unit",)), "statsmodels.PCA"),
    Library("prince.PCA", _LIKE_FACTOMINER, "prince.PCA"),
    Library("scanpy's pca after pp.scale", _recipe(ddof=1), proved=False),
    Library(
        "Seurat's RunPCA",
        _recipe(ddof=1, scaling=Scaling(center="none"), preparation=Preparation(early_ddof=1, clip=Clip(10, False))),
        proved=False,
    ),
    Library("DESeq2::plotPCA", _recipe(preparation=Preparation(top=Top(500))), proved=False),
    Library("PCAtools::pca", _recipe(preparation=Preparation(transposed=True)), proved=False),
)


_CHOICES: dict[str, Callable[[Recipe], object]] = {
    "columns": lambda recipe: recipe.preparation.top and recipe.preparation.top.count,
    "centering": lambda recipe: recipe.center,
    "scaling": lambda recipe: recipe.scale,
    "scale-divisor": lambda recipe: recipe.ddof == 0,
    "clipping": lambda recipe: recipe.preparation.clip,
    "variance-divisor": lambda recipe: recipe.variances,
    "score-scaling": lambda recipe: recipe.scores,
    "loading-scaling": lambda recipe: recipe.loadings,
    "varimax": lambda recipe: recipe.varimax is not None,
}


def resembled(recipe: Recipe) -> list[Library]:
    """The libraries whose defaults agree with all that the recipe shows. What was done to the data first is free."""
    return [library for library in LIBRARIES if _agrees(recipe, library.recipe)]


def sharing(recipe: Recipe, axis: str) -> list[Library]:
    """The libraries that make the recipe's choice on one axis."""
    choice = _CHOICES.get(axis, lambda _: None)
    return [library for library in LIBRARIES if choice(recipe) and choice(library.recipe) == choice(recipe)]


def contradicts_format(recipe: Recipe, tool: str | None) -> bool:
    """A tool's own output has that tool's divisor, whatever was done to the data before it."""
    divisors = [library.recipe.variances for library in LIBRARIES if tool and library.tool == tool]
    return recipe.variances is not None and bool(divisors) and recipe.variances not in divisors


def _agrees(recipe: Recipe, usual: Recipe) -> bool:
    own, theirs = recipe.preparation, usual.preparation
    forms = [
        (getattr(recipe, name), getattr(usual, name)) for name in ("variances", "proportions", "scores", "loadings")
    ]
    return (
        (recipe.center, recipe.scale, recipe.ddof) == (usual.center, usual.scale, usual.ddof)
        and all(shown in (None, default) for shown, default in forms)
        and (recipe.varimax is None) == (usual.varimax is None)
        and theirs.clip in (None, own.clip)
        and (theirs.top is None or (own.top is not None and own.top.count == theirs.top.count))
        and theirs.transposed <= own.transposed
    )
