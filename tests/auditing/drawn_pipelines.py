"""Random pipelines from raw data, with their steps in varied orders, carried out without any of the audit's code."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from auditing.drawn import EVERYTHING, reported, varimax
from auditing.helpers import by_size_factors, counts, gappy, residuals_on, table, to_total

import pcaparity as pp


def tmm_sizes(x):
    """Robinson and Oshlack's effective library sizes: a weighted mean of the log-ratios, trimmed twice."""
    shares, totals = to_total(x), x.sum(axis=1)
    quartiles = shares.quantile(0.75, axis=1)
    reference = (quartiles - quartiles.mean()).abs().idxmin()

    def middle(values, trim):
        cut = int(len(values) * trim)
        return values.rank().between(cut + 1, len(values) - cut)

    def log_factor(row):
        pair = shares.loc[[row, reference], (x.loc[[row, reference]] > 0).all()]
        ratios = np.log2(pair.iloc[0] / pair.iloc[1])
        kept = middle(ratios, 0.3) & middle(np.log2(pair).mean(), 0.05)
        variances = ((1 - pair) / pair).div(totals[[row, reference]].to_numpy(), axis=0).sum()
        return np.average(ratios[kept], weights=1 / variances[kept]) if kept.any() else 0

    logs = pd.Series([log_factor(row) for row in x.index], x.index)
    return totals * 2 ** (logs - logs.mean())


def _of_columns(function, *places):
    return lambda x, data: x.assign(**{name: function(x[name]) for name in x.columns[list(places)]})


# Each stage's choices, as functions of the table so far and of the data as given.
STAGES = {
    "fill": {"half-minimum": lambda x, data: x.fillna(x.min() / 2), "median": lambda x, data: x.fillna(x.median())},
    "filter": {
        "abundant": lambda x, data: x.loc[:, data[x.columns].mean() > 8],
        "top": lambda x, data: x[x.var().nlargest(50).index],
    },
    "normalize": {
        **{f"total {t:g}": lambda x, data, t=t: to_total(x, t) for t in (1, 1e4, 25000, 1e6)},
        "median total": lambda x, data: to_total(x, x.sum(axis=1).median()),
        "mean total": lambda x, data: to_total(x, x.sum(axis=1).mean()),
        "size factors": lambda x, data: by_size_factors(x),
        "tmm": lambda x, data: x.div(tmm_sizes(x), axis=0) * 1e6,
    },
    "units": {
        "one": _of_columns(lambda v: v * 2.54, 1),
        "two": _of_columns(lambda v: v / 1000, 0, 3),
        "all": lambda x, data: x * 100,
    },
    "log": {
        "log1p": lambda x, data: np.log1p(x),
        "log2": lambda x, data: np.log2(x + 1),
        "half": lambda x, data: np.log(x + 0.5),
    },
    "log some": {"one": _of_columns(np.log, 2), "two": _of_columns(np.log10, 0, 3)},
    "root": {"square": lambda x, data: np.sqrt(x)},
    "center rows": {"mean": lambda x, data: x.sub(x.mean(axis=1), axis=0)},
    "regress total": {"total": lambda x, data: residuals_on(x, data.filter(regex="^g").sum(axis=1))},
    "regress column": {"age": lambda x, data: residuals_on(x, data["age"])},
}
CHOICES = {stage: list(choices) for stage, choices in STAGES.items()} | {
    "scale": ["sd"],
    "scale genotypes": ["sd", "binomial"],
    "fit": ["train, score all", "train, score test", "refit on test"],
    "weights": ["rows", "columns"],
    "projection": ["uncentred"],
    "rotation": ["promax"],
}
# The names that are right for a difference in a stage.
CAUSES = {
    "fill": {"missing-values"},
    "filter": {"columns"},
    "normalize": {"normalization"},
    "units": {"units"},
    "log": {"log-transform"},
    "log some": {"log-transform"},
    "root": {"power-transform"},
    "center rows": {"normalization"},
    "regress total": {"regressed-out"},
    "regress column": {"regressed-out"},
    "scale": {"scaling"},
    "scale genotypes": {"scaling"},
    "fit": {"fitted-rows", "rows"},
    "weights": {"weights"},
    "projection": {"projection"},
    "rotation": {"promax"},
}


def _counts(rng):
    return counts(rng.integers(12, 30), rng.integers(70, 140), rng.integers(2**32))


def _measurements(rng):
    return table(rng.integers(40, 90), rng.integers(6, 11), rng.integers(2**32))


def _with(name, column):
    return lambda rng: (x := _measurements(rng)).assign(**{name: column(rng, len(x))})


def _genotypes(rng):
    frequencies = rng.uniform(0.25, 0.75, (3, 90))[np.arange(rng.integers(30, 50)) % 3]
    return pd.DataFrame(rng.binomial(2, frequencies), dtype=float).rename(index="s{}".format, columns="g{}".format)


# Each kind of data, with the stages that people put it through, in their usual order.
FIELDS = [
    *[(_counts, ("normalize", "log", "filter", "regress total", "scale"))] * 3,
    (_counts, ("filter", "normalize", "root", "scale")),
    (_counts, ("filter", "log", "center rows", "projection")),
    (lambda rng: gappy(_measurements(rng)), ("fill", "log", "scale")),
    (_measurements, ("log some", "scale", "rotation")),
    (_measurements, ("units", "projection")),
    (_with("age", lambda rng, n: rng.integers(20, 80, n)), ("log", "regress column", "scale")),
    (_with("w", lambda rng, n: rng.uniform(0.5, 3, n).round(2)), ("log", "scale", "weights")),
    (_with("set", lambda rng, n: rng.choice(["train", "test"], n, p=[0.65, 0.35])), ("log", "scale", "fit")),
    (_genotypes, ("scale genotypes",)),
]
PARTS = [EVERYTHING, EVERYTHING, ("variances", "loadings", "scores"), ("loadings", "scores"), ("scores",)]


def promax(loadings):
    """Hendrickson and White's: the least-squares fit of the varimax loadings to their signed fourth powers."""
    turned = loadings @ varimax(loadings)
    fit = np.linalg.lstsq(turned, turned * np.abs(turned) ** 3)[0]
    return turned @ fit * np.sqrt(np.diag(np.linalg.inv(fit.T @ fit)))


def carried_out(data, plan, k):
    """A plan maps each stage that it takes, in order, to its choice."""
    x = data.filter(regex="^g")
    for stage in (stage for stage in plan if stage in STAGES):
        x = STAGES[stage][plan[stage]](x, data)
    x = x.dropna()
    fitted = scored = x.index
    if fit := plan.get("fit"):
        train, test = (x.index[data["set"] == name] for name in ("train", "test"))
        fitted, scored = test if fit == "refit on test" else train, x.index if fit == "train, score all" else test
    weights = data["w"] / data["w"].sum() if plan.get("weights") == "rows" else None
    mean = np.average(x.loc[fitted], axis=0, weights=weights)
    shares = np.full(len(fitted), 1 / (len(fitted) - 1)) if weights is None else weights.to_numpy()
    scale = 1
    if spread := plan.get("scale") or plan.get("scale genotypes"):
        scale = np.sqrt(shares @ (x.loc[fitted] - mean) ** 2 if spread == "sd" else mean * (1 - mean / 2))
    if plan.get("weights") == "columns":
        scale = scale / np.sqrt(1 + np.arange(x.shape[1]) % 3)
    z = (x - mean) / scale
    _, sdev, vt = np.linalg.svd(z.loc[fitted].mul(np.sqrt(shares), axis=0), full_matrices=False)
    loadings = promax(vt[:k].T * sdev[:k]) if "rotation" in plan else vt[:k].T
    return {
        "variances": sdev[:k] ** 2,
        "proportions": sdev[:k] ** 2 / (sdev**2).sum(),
        "loadings": pd.DataFrame(loadings, x.columns),
        "scores": (x / scale if "projection" in plan else z).loc[scored] @ vt[:k].T,
    }


def differ(first, second, parts):
    """By more than the rounding of any drawn result could hide."""
    pairs = ((np.abs(np.asarray(first[part])), np.abs(np.asarray(second[part]))) for part in parts)
    return any(a.shape != b.shape or np.abs(a - b).max() > 1e-4 * a.max() for a, b in pairs)


@dataclass(frozen=True)
class DrawnPipelines:
    """One name from each of `causes` must be given, and none outside them and `may_also`."""

    data: pd.DataFrame
    plans: tuple[dict, dict]
    sides: tuple[pp.PCAResult, pp.PCAResult]
    causes: list[set[str]]
    may_also: set[str]
    k: int


def _changed(plan, stage, order, rng):
    others = [choice for choice in [None, *CHOICES[stage]] if choice != plan.get(stage)]
    plan = plan | {stage: others[rng.integers(len(others))]}
    return {stage: plan[stage] for stage in order if plan.get(stage)}


def _draw_plans(order, rng):
    """Two plans, the names for each difference, and the second plan with each difference undone in turn."""
    first = {}
    for stage in order:
        first = _changed(first, stage, order, rng) if rng.random() < 0.55 else first
    movable = [stage for stage in first if stage in STAGES]
    if len(movable) > 1 and rng.random() < 0.3:
        place = rng.integers(len(movable) - 1)
        moved = movable[place : place + 2]
        movable[place : place + 2] = moved[::-1]
        second = {stage: first[stage] for stage in movable} | first
        return first, second, [{"step-order"}.union(*(CAUSES[stage] for stage in moved))], [first]
    stages, second = rng.choice(order, min(len(order), rng.integers(1, 3)), replace=False).tolist(), first
    for stage in stages:
        second = _changed(second, stage, order, rng)
    undone = [{s: choice for s in order if (choice := (first if s == stage else second).get(s))} for stage in stages]
    return first, second, [CAUSES[stage] for stage in stages], undone


def _is_usual(plan):
    """Logarithms, roots and totals come before residuals, and size factors and TMM are taken of counts."""
    stages = [stage for stage in plan if stage in STAGES]
    signed = [place for place, stage in enumerate(stages) if stage.startswith(("regress", "center"))]
    if signed and set(stages[signed[0] :]) & {"log", "root", "normalize"}:
        return False
    before = stages[: stages.index("normalize")] if plan.get("normalize") in ("tmm", "size factors") else []
    return not set(before) & {"log", "root"}


def draw_pipelines(seed):
    """Two sides that differ in one or two stages, or in the order of two, and in which each difference shows."""
    rng = np.random.default_rng([seed, 1])
    make, order = FIELDS[rng.integers(len(FIELDS))]
    data, k = make(rng), rng.integers(2, 4)
    while True:
        *plans, causes, undone = _draw_plans(order, rng)
        is_rotated = any("rotation" in plan for plan in plans)
        parts = ("loadings",) if is_rotated else PARTS[rng.integers(len(PARTS))]
        is_filtered = any(plan.get("filter") == "abundant" for plan in plans)
        if not all(map(_is_usual, plans)) or (is_filtered and "loadings" not in parts):  # only labels show that rule
            continue
        if {plan.get("fit") for plan in plans} == {"train, score all", "train, score test"}:  # one and the same fit
            continue
        tables = [carried_out(data, plan, k) for plan in plans]
        if all(differ(tables[1], carried_out(data, plan, k), parts) for plan in (plans[0], *undone)):
            break
    sides = tuple(reported(held, parts, rng, bare=False) for held in tables)
    return DrawnPipelines(data, tuple(plans), sides, causes, _side_effects(*plans), k)


def _side_effects(first, second):
    """Differences that a drawn one brings with it."""
    effects = set()
    if first.get("filter") == second.get("filter") == "top":  # the same rule picks other columns
        effects |= {"columns"}
    if "rotation" in first | second:  # promax turns the vectors times sdev
        effects |= {"loading-scaling"}
    if [first.get("weights"), second.get("weights")].count("rows") == 1:  # weights that sum to 1 divide by n
        effects |= {"variance-divisor", "scale-divisor"}
    return effects
