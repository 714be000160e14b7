"""Random data and random recipes, carried out in pandas and scikit-learn without any of the audit's code."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, RobustScaler

import pcaparity as pp


@dataclass(frozen=True)
class Plan:
    transposed: bool = False
    rows: str = "all"
    columns: str = "all"
    missing: str = "omit"
    log: str = "none"
    center: bool = True
    scale: str = "none"
    ddof: int = 1
    clip: float | None = None
    divisor: str = "n-1"
    shares: str = "total"
    scores: str = "plain"
    loadings: str = "unit"
    order: str = "falling"
    varimax: bool = False


CHOICES = {
    "transposed-input": ("transposed", [False, True]),
    "rows": ("rows", ["all", "first", "last", "some"]),
    "columns": ("columns", ["all", "index", "top", "first", "one"]),
    "missing-values": ("missing", ["omit", "mean", "median", "zero"]),
    "log-transform": ("log", ["none", "log", "log2+1", "log10+1"]),
    "centering": ("center", [True, False]),
    "scaling": ("scale", ["none", "sd", "range", "iqr", "pareto"]),
    "scale-divisor": ("ddof", [1, 0]),
    "clipping": ("clip", [None, 3, 2.5]),
    "variance-divisor": ("divisor", ["n-1", "n", "1"]),
    "proportion-formula": ("shares", ["total", "kept", "sdev"]),
    "score-scaling": ("scores", ["plain", "whitened", "unit", "biplot", "vegan"]),
    "loading-scaling": ("loadings", ["unit", "sdev", "biplot", "vegan"]),
    "component-order": ("order", ["falling", "rising"]),
    "varimax": ("varimax", [False, True]),
}
NEEDS = {
    "variance-divisor": {"variances"},
    "proportion-formula": {"proportions"},
    "score-scaling": {"scores"},
    "loading-scaling": {"loadings"},
    "varimax": {"loadings"},
}
EVERYTHING = ("variances", "proportions", "loadings", "scores")
PARTS = [EVERYTHING] * 3 + [
    ("variances", "loadings", "scores"),
    ("variances", "loadings"),
    ("loadings", "scores"),
    ("scores",),
    ("variances",),
    ("variances", "proportions"),
]


def draw_data(rng):
    """Positive, correlated, in mixed units, with heavy tails; tall or wide; sometimes with missing cells."""
    n, p = (rng.integers(25, 160), rng.integers(4, 12)) if rng.random() < 0.7 else rng.integers((12, 40), (30, 120))
    signal = rng.normal(size=(n, 3)) * [1.0, 0.7, 0.4] @ rng.normal(size=(3, p))
    values = np.exp(0.35 * (signal + 0.6 * rng.standard_t(5, size=(n, p))) + rng.uniform(0, 3, p))
    if rng.random() < 0.25:
        values[rng.choice(np.arange(2, n - 1), 4, replace=False), rng.integers(1, p, 4)] = np.nan
    return pd.DataFrame(values, index=[f"s{i}" for i in range(n)], columns=[f"g{j}" for j in range(p)])


def prepared(x, plan):
    x = x.T if plan.transposed else x
    x = x.iloc[{"all": slice(None), "first": slice(1, None), "last": slice(-1)}.get(plan.rows, slice(None))]
    x = x.drop(x.index[[-1, -3]]) if plan.rows == "some" else x
    x = x.drop(columns=x.columns[{"first": [0], "one": [2]}.get(plan.columns, [])])
    fills = {"mean": x.mean(), "median": x.median(), "zero": 0}
    x = x.dropna() if plan.missing == "omit" else x.fillna(fills[plan.missing])
    x = {"none": x, "log": np.log(x), "log2+1": np.log2(x + 1), "log10+1": np.log10(x + 1)}[plan.log]
    if plan.columns == "top":
        x = x[x.var().nlargest(3 if x.shape[1] < 30 else 20).index]
    if plan.columns == "index":
        x = pd.concat([pd.Series(np.arange(len(x)), x.index, name="index"), x], axis=1)
    if plan.scale in ("range", "iqr"):
        scaler = MinMaxScaler() if plan.scale == "range" else RobustScaler()
        x = pd.DataFrame(scaler.fit_transform(x.to_numpy()), x.index, x.columns)
    elif plan.scale != "none":
        x = x / x.std(ddof=plan.ddof) ** (0.5 if plan.scale == "pareto" else 1)
    x = x - x.mean() if plan.center else x
    if plan.clip:
        x = x.clip(-plan.clip, plan.clip)
        x = x - x.mean()
    return x


def varimax(loadings):
    """By Kaiser's turns of two components at a time, to convergence: not the audit's iteration."""
    x, k = loadings / np.linalg.norm(loadings, axis=1, keepdims=True), loadings.shape[1]
    rotation = np.eye(k)
    for _ in range(40):
        for i, j in zip(*np.triu_indices(k, 1), strict=True):
            w = (x @ (rotation[:, i] + 1j * rotation[:, j])) ** 2
            angle = np.angle((w**2).sum() - w.sum() ** 2 / len(w)) / 4
            rotation[:, [i, j]] @= np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return rotation


def carried_out(x, plan, k):
    """The first k components, each quantity as a labelled table."""
    z = prepared(x, plan)
    n = len(z)
    u, d, vt = np.linalg.svd(z.to_numpy(), full_matrices=False)
    keep = np.arange(k)[:: -1 if plan.order == "rising" else 1]
    variances = d**2 / {"n-1": n - 1, "n": n, "1": 1}[plan.divisor]
    s = np.sqrt(variances if plan.divisor == "n" else d**2 / (n - 1))
    vegan = (d**2).sum() ** 0.25
    biplot = d * np.sqrt(n / (n - 1))
    shares = {"total": d**2 / (d**2).sum(), "kept": d**2 / (d[:k] ** 2).sum(), "sdev": d / d.sum()}[plan.shares]
    scores = u * {"plain": d, "whitened": d / s, "unit": 1, "biplot": d / biplot, "vegan": vegan}[plan.scores]
    loadings = vt.T * {"unit": 1, "sdev": s, "biplot": biplot, "vegan": d / vegan}[plan.loadings]
    turn = varimax((vt.T * d)[:, keep]) if plan.varimax else np.eye(k)
    return {
        "variances": variances[keep],
        "proportions": shares[keep],
        "loadings": pd.DataFrame(loadings[:, keep] @ turn, index=z.columns),
        "scores": pd.DataFrame(scores[:, keep] @ turn, index=z.index),
    }


def reported(tables, parts, rng, *, bare):
    """Labelled or bare, with any signs, and sometimes to a few significant digits."""
    signs = rng.choice([-1, 1], tables["scores"].shape[1])
    held = {part: tables[part] * signs if part in ("loadings", "scores") else tables[part] for part in parts}
    if bare:
        held = {part: np.asarray(table) for part, table in held.items()}
    rounding = {}
    if rng.random() < 0.3:
        decimals = {part: 5 - int(np.log10(np.abs(np.asarray(table)).max())) for part, table in held.items()}
        held = {part: table.round(decimals[part]) for part, table in held.items()}
        rounding = {part: 0.5 * 10.0**-places for part, places in decimals.items()}
    return pp.PCAResult(**held, rounding=rounding)


def is_possible(x, plan):
    if (plan.clip or plan.ddof == 0) and plan.scale != "sd":
        return False
    if (plan.clip and not plan.center) or (plan.varimax and plan.order == "rising"):
        return False
    z = prepared(x, replace(plan, clip=None))
    return (
        np.isfinite(z).all().all() and min(z.shape) >= 3 and (not plan.clip or z.abs().max().max() > plan.clip + 0.05)
    )


@dataclass(frozen=True)
class Drawn:
    data: pd.DataFrame
    plans: tuple[Plan, Plan]
    sides: tuple[pp.PCAResult, pp.PCAResult]
    causes: set[str]
    k: int


def _changed(plan, axes, rng):
    changes = {}
    for field, choices in (CHOICES[axis] for axis in axes):
        others = [choice for choice in choices if choice != getattr(plan, field)]
        changes[field] = others[rng.integers(len(others))]
    return replace(plan, **changes)


@np.errstate(divide="ignore", invalid="ignore")
def draw(seed):
    """Two sides that differ on up to three axes, each of which their quantities can show.

    An arbitrary subset of the rows is drawn only with scores that name their rows.
    """
    rng = np.random.default_rng(seed)
    x, parts = draw_data(rng), PARTS[rng.integers(len(PARTS))]
    axes = [axis for axis in CHOICES if NEEDS.get(axis, set()) <= set(parts)]
    axes = axes if x.isna().any().any() else [axis for axis in axes if axis != "missing-values"]
    bare = rng.random() < 0.4
    number = rng.choice(4, p=[0.05, 0.3, 0.35, 0.3])
    while True:
        first = _changed(Plan(scale=rng.choice(["none", "sd", "sd"])), rng.choice(axes, rng.integers(2)), rng)
        causes = set(rng.choice(axes, number, replace=False).tolist())
        plans = first, _changed(first, sorted(causes), rng)
        both_sd = all(plan.scale == "sd" for plan in plans)
        traceable = all(plan.rows != "some" for plan in plans) or ("scores" in parts and not bare)
        # One rule takes other cells from the transposed table, so whether that is a difference has no one answer.
        traceable &= "transposed-input" not in causes or (first.rows, first.columns) == ("all", "all")
        if traceable and all(is_possible(x, plan) for plan in plans) and (both_sd or "scale-divisor" not in causes):
            break
    k = min(rng.integers(2, 5), *(min(prepared(x, plan).shape) - 1 for plan in plans))
    return Drawn(x, plans, tuple(reported(carried_out(x, plan, k), parts, rng, bare=bare) for plan in plans), causes, k)


def is_explained_by(drawn, axes):
    """Whether the other differences leave no trace: they cancel, or a form divides them out."""
    fields = [CHOICES[axis][0] for axis in drawn.causes - axes]
    for plan, other, side in zip(drawn.plans, drawn.plans[::-1], drawn.sides, strict=True):
        tables = carried_out(drawn.data, replace(plan, **{field: getattr(other, field) for field in fields}), drawn.k)
        held = {part: np.asarray(tables[part]) for part in EVERYTHING if getattr(side, part) is not None}
        if pp.compare(pp.PCAResult(**held), side, rtol=1e-5):
            return True
    return False
