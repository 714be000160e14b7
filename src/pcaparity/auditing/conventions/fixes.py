"""How to make one side take the other's choice, in the terms of the library that made it."""

from collections.abc import Callable
from dataclasses import dataclass

from pcaparity.auditing.recipe import Recipe
from pcaparity.steps.code import number
from pcaparity.steps.normalization.row_total import RowTotal, Target
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.regress import RegressOut
from pcaparity.tools import Tool

# What each library's tutorial calls the measures of a cell.
_SCANPY_MEASURES = {"total": "total_counts", "mitochondrial": "pct_counts_mt", "detected": "n_genes_by_counts"}
_SEURAT_MEASURES = {"total": "nCount_RNA", "mitochondrial": "percent.mt", "detected": "nFeature_RNA"}


@dataclass(frozen=True)
class Goal:
    """The other side: its recipe, the tool that made it, and how many variables it used."""

    recipe: Recipe
    tool: Tool | None
    variables: int

    @property
    def total(self) -> Target | None:
        return step.target if (step := self.recipe.step(RowTotal)) else None

    @property
    def top(self) -> int | None:
        return step.count if (step := self.recipe.step(TopVariance)) else None

    @property
    def clip(self) -> Clip | None:
        return self.recipe.step(Clip)

    def by_scale(self, scaled: str, unscaled: str) -> str | None:
        return {"sd": scaled, "none": unscaled}.get(self.recipe.scale)

    def by_center(self, centred: str, uncentred: str) -> str | None:
        return {"mean": centred, "none": uncentred}.get(self.recipe.center)

    def covariates(self, **measures: str) -> str | None:
        """Quoted, for the tools that keep them beside the counts."""
        held = step.covariates if (step := self.recipe.step(RegressOut)) else ()
        names = [measures.get(covariate.kind, str(covariate.key)) for covariate in held]
        is_plain = all(c.kind != "column" for c in held) and all(n.replace(".", "_").isidentifier() for n in names)
        return ", ".join(f'"{name}"' for name in names) if names and is_plain else None


def _scanpy_total(goal: Goal) -> str | None:
    if goal.total == "median":
        return "sc.pp.normalize_total(adata)"
    return f"sc.pp.normalize_total(adata, target_sum={number(goal.total)})" if isinstance(goal.total, float) else None


def _scanpy_genes(goal: Goal) -> str | None:
    call = f'sc.pp.highly_variable_genes(adata, flavor="seurat_v3", n_top_genes={goal.variables}), on the raw counts'
    return call if goal.tool == "Seurat::RunPCA" else "sc.pp.pca(adata, mask_var=adata.var_names.isin(chosen))"


def _scanpy_cap(goal: Goal) -> str:
    if goal.clip is None or goal.clip.both_tails:
        scale = f"sc.pp.scale(adata, max_value={goal.clip and number(goal.clip.cap)})"
    else:
        scale = f"sc.pp.scale(adata); adata.X = adata.X.clip(max={number(goal.clip.cap)})"
    return scale + '; sc.pp.pca(adata, zero_center=False, svd_solver="arpack")' * (goal.recipe.scaling.center == "none")


def _seurat_total(goal: Goal) -> str | None:
    if goal.total is None:
        return None
    target = f"{goal.total}(object$nCount_RNA)" if isinstance(goal.total, str) else number(goal.total)
    return f"NormalizeData(object, scale.factor = {target})"


def _seurat_cap(goal: Goal) -> str:
    again = goal.clip is not None and goal.recipe.scaling.center == "mean"
    return f"ScaleData(object, scale.max = {number(goal.clip.cap) if goal.clip else 'Inf'})" + (
        "; RunPCA(object, approx = FALSE)" * again
    )


_FIXES: dict[Tool, dict[str, Callable[[Goal], str | None]]] = {
    "scanpy.pca": {
        "normalization": _scanpy_total,
        "columns": _scanpy_genes,
        "clipping": _scanpy_cap,
        "scaling": lambda goal: goal.by_scale("sc.pp.scale(adata)", "leave out sc.pp.scale"),
        "regressed-out": lambda goal: (
            (keys := goal.covariates(**_SCANPY_MEASURES)) and f"sc.pp.regress_out(adata, [{keys}])"
        ),
    },
    "Seurat::RunPCA": {
        "normalization": _seurat_total,
        "columns": lambda goal: "ScaleData(object, features = chosen); RunPCA(object, features = chosen)",
        "clipping": _seurat_cap,
        "scaling": lambda goal: goal.by_scale("ScaleData(object)", "ScaleData(object, do.scale = FALSE)"),
        "regressed-out": lambda goal: (
            f"ScaleData(object, vars.to.regress = c({keys}))" if (keys := goal.covariates(**_SEURAT_MEASURES)) else None
        ),
    },
    "scater::runPCA": {
        "columns": lambda goal: f"runPCA(sce, ntop = {goal.top})" if goal.top else "runPCA(sce, subset_row = chosen)",
        "scaling": lambda goal: goal.by_scale("runPCA(sce, scale = TRUE)", "runPCA(sce, scale = FALSE)"),
    },
    "recipes::step_pca": {
        "centering": lambda goal: goal.by_center("step_center() before step_pca()", "leave out step_center()"),
        "scaling": lambda goal: goal.by_scale(
            "step_normalize() before step_pca()", "step_center() for step_normalize()"
        ),
    },
    "prcomp": {
        "centering": lambda goal: goal.by_center("prcomp(x, center = TRUE)", "prcomp(x, center = FALSE)"),
        "scaling": lambda goal: goal.by_scale("prcomp(x, scale. = TRUE)", "prcomp(x, scale. = FALSE)"),
    },
    "FactoMineR::PCA": {"scaling": lambda goal: goal.by_scale("PCA(x)", "PCA(x, scale.unit = FALSE)")},
    "vegan::rda": {"scaling": lambda goal: goal.by_scale("rda(x, scale = TRUE)", "rda(x, scale = FALSE)")},
    "sklearn.PCA": {
        "scaling": lambda goal: (
            goal.by_scale("PCA().fit((x - x.mean(axis=0)) / x.std(axis=0, ddof=1))", "PCA().fit(x)")
            if goal.recipe.ddof != 0
            else "make_pipeline(StandardScaler(), PCA())"
        ),
    },
}


def fix(cause: str, tool: Tool | None, goal: Goal) -> str | None:
    """The call with which `tool` takes the goal's choice. `chosen` stands for the goal's variables."""
    ways = _FIXES.get(tool, {}) if tool else {}
    return ways[cause](goal) if cause in ways else None
