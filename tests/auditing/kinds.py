"""One or more examples of each kind of difference: the data, A, B, and the causes that must be named."""

from functools import cache

import numpy as np
import pandas as pd
from auditing.drawn import Plan, carried_out, varimax
from auditing.helpers import by_eigh, counts, gappy, of_sklearn, pca, table, to_total, z
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

import pcaparity as pp


def _planned(x, *parts, k=3, **plan):
    tables = carried_out(x, Plan(**plan), k)
    return pp.PCAResult(**{part: tables[part] for part in parts or tables})


def _subsets(x, wide):
    a, groups = pca(z(x)), np.array(["u", "v", "w"])[np.arange(len(x)) % 3]
    yield "header lost", x, a, pca(z(x[1:]), bare=True), "rows"
    yield "header lost, variances", x, a, pca(z(x[1:]), "variances"), "rows"
    yield "rows by name", x, a, pca(z(x.drop(["s7", "s30"]))), "rows"
    yield "rows read off scores", x, a, pca(z(x.drop(["s20", "s31", "s32"])), "scores", k=2, bare=True), "rows"
    yield "one group", x.assign(kind=groups), a, pca(z(x[groups == "v"]), "variances", "loadings"), "rows"
    numbered = x.reset_index(drop=True)
    yield "R's row numbers", numbered, pca(z(numbered)), pca(z(numbered.set_axis(range(1, 61)).drop([9, 60]))), "rows"
    yield "columns by name", x, a, pca(z(x[["g4", "g0", "g2"]])), "columns"
    yield "columns read off scores", x, a, pca(z(x[["g0", "g2", "g3"]]), "scores", k=2), "columns"
    yield "index", x, a, pca(z(x.reset_index(drop=True).reset_index()), bare=True), "columns"
    counted = np.log(x).assign(n=np.arange(60) + 1)
    yield "index last, after a log", x, pca(z(np.log(x))), pca(z(counted), bare=True), "columns"
    yield "codes", x.assign(kind=groups), a, pca(z(x.assign(kind=np.arange(60) % 3))), "columns"
    flat = x.assign(flat=0.1)
    yield "constant column", flat, a, of_sklearn(PCA(3), StandardScaler().fit_transform(flat)), "columns scale-divisor"
    logs, top = np.log2(wide + 1), wide.var().nlargest(37).index
    yield "top 37, scores", wide, pca(logs), pca(logs[logs.var().nlargest(37).index], "scores", k=2), "columns"
    yield "top by raw variance", wide, pca(logs), pca(logs[top], k=3, bare=True), "columns"
    masked = pca(wide[top], k=3)
    yield (
        "masked genes",
        wide,
        pca(wide),
        masked.replace(loadings=masked.loadings.reindex(wide.columns).fillna(0)),
        "columns",
    )
    yield "transposed", x, pca(x), pca(x.T, bare=True), "transposed-input"
    yield "transposed, variances", x, pca(x), pca(x.T, "variances", k=3), "transposed-input"
    yield "scaled, then transposed", x, a, pca(z(x).T), "transposed-input"
    yield "both transposed", wide.T, pca(logs), pca(z(logs), k=4), "scaling"


def _missing_cells(x):
    a = pca(z(x.dropna()))
    yield "mean", x, a, pca(z(x.fillna(x.mean()))), "missing-values"
    yield "median", x, a, pca(z(x.fillna(x.median())), "scores", k=2, bare=True), "missing-values"
    yield "zero", x, a, pca(z(x.fillna(0)), "variances"), "missing-values"
    yield "zero after scaling", x, a, pca(z(x).fillna(0)), "missing-values"
    yield "columns dropped", x, a, pca(z(x.dropna(axis=1))), "missing-values"
    yield "pairwise", x, a, by_eigh(x.corr()), "missing-values"
    yield "pairwise, blank scores", x, a, by_eigh(x.corr(), z(x)), "missing-values"
    yield "pairwise after scaling", x, by_eigh(x.corr()), by_eigh(z(x).cov()), "missing-values"
    logs = np.log(x)
    yield "filled before the log", x, pca(logs.fillna(logs.mean())), pca(np.log(x.fillna(x.mean()))), "missing-values"
    yield "na.exclude", x, a, pp.prcomp(x, scale=True, na_action="exclude"), ""
    yield "filled, and a row lost", x, pca(z(x.fillna(x.mean()))), pca(z(x[1:].dropna())), "missing-values rows"


def _transforms(x):
    a = pca(z(x))
    yield "log", x, a, pca(z(np.log(x))), "log-transform"
    yield "pseudocount", x, pca(np.log2(x + 1)), pca(np.log2(x + 0.5)), "log-transform"
    yield "base", x, pca(np.log2(x)), pca(np.log10(x)), "log-transform"
    yield "base under scaling", x, pca(z(np.log2(x))), pca(z(np.log10(x))), ""
    yield "uncentred", x, pca(x), pca(x, center=False), "centering"
    yield "TruncatedSVD", x, pca(x), of_sklearn(TruncatedSVD(3, algorithm="arpack"), x), "centering"
    yield "rms", x, pp.prcomp(x, center=False, scale=True), pca(x / x.std(), center=False), "scaling"
    for scaler in (MinMaxScaler(), RobustScaler(), MaxAbsScaler()):
        yield type(scaler).__name__, x, a, pca(scaler.fit_transform(x)), "scaling"
    yield "min-max, uncentred", x, a, pca(MinMaxScaler().fit_transform(x), center=False), "centering scaling"
    yield "pareto", x, a, pca(x / x.std() ** 0.5), "scaling"
    yield "over the variance", x, a, pca(x / x.var()), "scaling"
    yield "sd with n", x, a, pca(z(x, 0)), "scale-divisor"
    yield "clipped", x, a, pca(z(x).clip(-2, 2)), "clipping"
    yield "capped above", x, a, pca(z(x).clip(upper=2), center=False), "clipping"


def _normalizations(x):
    cpm, kept = np.log2(to_total(x, 1e6) + 1), x.mean() > 20
    a = pca(cpm, k=3)
    yield "counts per million", x, a, pca(np.log2(x + 1), k=3), "normalization"
    yield "another total", x, a, pca(np.log2(to_total(x, 1e4) + 1), k=3), "normalization"
    yield (
        "the median total",
        x,
        a,
        pca(np.log2(to_total(x, x.sum(axis=1).median()) + 1), "scores", k=2),
        "normalization",
    )
    yield "normalise, log, filter", x, a, pca(cpm.loc[:, kept], k=3), "columns"
    filtered = np.log2(to_total(x.loc[:, kept], 1e6) + 1)
    yield "filter, normalise, log", x, pca(cpm.loc[:, kept], k=3), pca(filtered, k=3), "step-order"
    top = pca(cpm[cpm.var().nlargest(137).index], "scores", k=2, bare=True)
    yield "normalise, log, top 137", x, pca(x, k=2), top, "columns log-transform normalization"
    yield "log, normalise", x, pca(np.log1p(to_total(x, 1e4))), pca(to_total(np.log1p(x), 1e4)), "step-order"


def _other_orders(x):
    filled = x.fillna(x.mean())
    yield "filled, then a row lost", x, pca(x[1:].fillna(x[1:].mean())), pca(filled[1:]), "missing-values"
    yield "filled, then transposed", x, pca(filled), pca(filled.T), "transposed-input"
    yield "scaled, then rows chosen", filled, pca(z(filled[:40])), pca(z(filled)[:40]), "scaling"


def _conventions(x):
    a = _planned(x, scale="sd")
    for axis, field, choices in (
        ("variance-divisor", "divisor", ["n", "1"]),
        ("proportion-formula", "shares", ["kept", "sdev"]),
        ("score-scaling", "scores", ["whitened", "unit", "biplot", "vegan"]),
        ("loading-scaling", "loadings", ["sdev", "biplot", "vegan"]),
        ("component-order", "order", ["rising"]),
        ("varimax", "varimax", [True]),
    ):
        for choice in choices:
            yield f"{field} {choice}", x, a, _planned(x, scale="sd", **{field: choice}), axis
    yield "eig's order", x, a, by_eigh(x.corr(), z(x), order=[4, 2, 3, 0, 1]), "component-order"
    yield "eigh's first two", x, a, by_eigh(x.corr(), z(x), order=[0, 1]), "component-order"
    stretched = a.loadings * a.sdev
    rotated = stretched @ varimax(stretched.to_numpy())
    own = pp.PCAResult(loadings=rotated, variances=(rotated**2).sum())
    yield "varimax with its variances", x, a, own, "loading-scaling varimax"


@cache
def kinds():
    x = table()
    found = [*_subsets(x, table(14, 90)), *_missing_cells(gappy(x)), *_transforms(x), *_conventions(x)]
    found += [*_normalizations(counts()), *_other_orders(gappy(x))]
    return {name: (pd.DataFrame(data), a, b, set(wanted.split())) for name, data, a, b, wanted in found}
