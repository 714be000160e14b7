"""One or more examples of each kind of difference: the data, A, B, and the causes that must be named."""

from functools import cache

import numpy as np
import pandas as pd
from auditing.drawn import Plan, carried_out, varimax
from auditing.helpers import (
    by_eigh,
    by_size_factors,
    counts,
    gappy,
    of_sklearn,
    pca,
    residuals_on,
    table,
    tmm_sizes,
    to_total,
    z,
)
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

import pcaparity as pp
from pcaparity.result import Excerpt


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
    yield "half the minimum", x, a, pca(z(x.fillna(x.min() / 2))), "missing-values"
    yield "half the table's minimum", x, a, pca(z(x.fillna(x.min().min() / 2))), "missing-values"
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


def _pipelines(x):
    a, shares = pca(np.log2(to_total(x, 1e6) + 1), k=3), to_total(x)
    yield "size factors", x, a, pca(np.log2(by_size_factors(x) + 1), "scores", k=2), "normalization"
    yield "TMM", x, a, pca(np.log2(x.div(tmm_sizes(x), axis=0) * 1e6 + 1), "scores", k=2), "normalization"
    logs = np.log(x + 0.5)
    yield "CLR", x, pca(logs, k=3), pca(logs.sub(logs.mean(axis=1), axis=0), k=3), "normalization"
    halves = np.log(x.mask(x == 0, 0.5))
    yield "zeros replaced", x, pca(logs, k=3), pca(halves, k=3), "log-transform"
    quartiles = x.loc[:, x.any()].quantile(0.75, axis=1)
    sizes = quartiles / np.exp(np.log(quartiles / x.sum(axis=1)).mean())
    yield "upper quartile", x, a, pca(np.log2(x.div(sizes, axis=0) * 1e6 + 1), "scores", k=2), "normalization"
    q = by_size_factors(x)  # The closed form of the VST, for the dispersion 0.1 + 2 / mean.
    vst = np.log2((3 + 0.2 * q + 2 * np.sqrt(0.1 * q * (3 + 0.1 * q))) / 0.4)
    yield "VST", x, pca(np.log2(q + 1), k=3), pca(vst, k=3), "log-transform"
    yield "Hellinger", x, pca(shares, k=3), pca(np.sqrt(shares), k=3), "power-transform"
    yield "fourth root", x, pca(x, k=3), pca(x**0.25, "scores", k=2), "power-transform"
    yield "any total", x, a, pca(np.log2(to_total(x, 37_500) + 1), k=3), "normalization"
    yield "any pseudocount", x, pca(np.log2(x + 1), k=3), pca(np.log2(x + 7.5), k=3), "log-transform"
    scaled = z(np.log1p(to_total(x, 1e4)))
    residuals = z(residuals_on(scaled, x.sum(axis=1)))
    yield "regressed on the total", x, pca(scaled, k=3), pca(residuals, k=3), "regressed-out"
    yield "any cap", x, pca(scaled, k=3), pca(scaled.clip(-2.7, 2.7), k=3), "clipping"
    scattered = scaled.loc[:, np.random.default_rng(0).random(x.shape[1]) < 0.4]
    yield "chosen genes", x, pca(scaled, k=3), pca(scattered, k=3), "columns"
    dosages = pd.DataFrame(np.random.default_rng(0).binomial(2, np.linspace(0.2, 0.8, 90), (30, 90)), dtype=float)
    binomial = dosages / np.sqrt(dosages.mean() * (1 - dosages.mean() / 2))
    rare = dosages * (np.arange(len(dosages))[:, None] < np.arange(dosages.shape[1]) + 1)
    common = rare.loc[:, (rare.mean() / 2).between(0.05, 0.95)]
    yield "common variants", rare, pca(rare, k=3), pca(common, "scores", k=3), "columns"
    yield "genotypes", dosages, pca(dosages, k=3), pca(binomial, k=3), "scaling"


def _peak_tables(x):
    """Habits of metabolomics, proteomics and cytometry."""
    logs = np.log2(x)
    a, by_quotient = pca(logs, k=3), x.div((x / x.median()).median(axis=1), axis=0)
    yield "PQN", x, a, pca(np.log2(by_quotient), k=3), "normalization"
    yield "divided by the median", x, pca(x, k=3), pca(x.div(x.median(axis=1), axis=0), k=3), "normalization"
    yield "median removed", x, a, pca(logs.sub(logs.median(axis=1), axis=0), k=3), "normalization"
    yield "chord", x, pca(x, k=3), pca(x.div(np.linalg.norm(x, axis=1), axis=0), k=3), "normalization"
    means = np.sort(logs).mean(axis=0)
    yield "quantiles", x, a, pca(logs.rank(axis=1).map(lambda rank: means[int(rank) - 1]), k=3), "normalization"
    yield "arcsinh", x, a, pca(np.arcsinh(x / 5), k=3), "log-transform"


def _single_cells(x):
    """Seurat's and scanpy's habits, on shallow counts with five mitochondrial genes."""
    x = (x // 40).rename(columns={f"g{j}": f"MT-{j}" for j in range(5)})
    genes = x.var().nlargest(30).index
    logs = np.log1p(to_total(x, 1e4))[genes]
    a, expressed = pca(logs, k=3), x.loc[:, (x > 0).sum() >= 3]
    yield "genes in three cells", x, a, pca(np.log1p(to_total(expressed, 1e4))[genes], k=3), "columns"
    residuals = residuals_on(logs, x.filter(like="MT-").sum(axis=1) / x.sum(axis=1))
    yield "regressed on the mitochondrial share", x, a, pca(residuals, k=3), "regressed-out"
    by_clr = np.log1p(x.div(np.exp(np.log1p(x).mean(axis=1)), axis=0))
    yield "Seurat's CLR", x, a, pca(by_clr[genes], k=3), "normalization"


def _of_some_columns(x):
    a, inches = pca(x), x * [1, 2.54, 1, 1, 1]
    yield "units", x, a, pca(inches), "units"
    yield "units, from scores", x, a, pca(x * [1, 1 / 2.20462, 1000, 1, 1], "scores", k=2), "units"
    yield "units, from a model", x, a, PCA(2).fit(inches), "units"
    yield "units, from all loadings", x, a, pca(inches, "variances", "loadings"), "units"
    yield "units of all", x, a, pca(x / 1000, "variances"), "units"
    logged = x.assign(g1=np.log(x.g1), g3=np.log(x.g3))
    yield "two columns logged", x, pca(z(x)), pca(z(logged)), "log-transform"
    yield "one column logged, a model", x, a, PCA().fit(x.assign(g2=np.log10(x.g2))), "log-transform"
    yield "one column logged, variances", x, pca(z(x)), pca(z(x.assign(g2=np.log(x.g2))), "variances"), "log-transform"
    yield "root of one column", x, pca(z(x)), pca(z(x.assign(g2=np.sqrt(x.g2)))), "power-transform"
    rest, batch = x.drop(columns="g4"), pd.Series(list("uvw") * 20, x.index)
    yield "regressed on a column", x, pca(rest), pca(residuals_on(rest, x.g4)), "regressed-out"
    adjusted = pca(residuals_on(x, pd.get_dummies(batch)), "scores", k=2)
    yield "regressed on a batch", x.assign(batch=batch), a, adjusted, "regressed-out"
    yield "data in float32", x, a, pca(x.astype("float32").astype(float)), "float32"
    yield "MAD", x, a, pca(x / (1.4826 * (x - x.median()).abs().median())), "scaling"


def _of_the_fit(x):
    train = np.arange(len(x)) % 4 > 0
    split = x.assign(split=np.where(train, "train", "test"))
    fit, leaky = pp.prcomp(x[train], scale=True), pp.prcomp(z(x)[train])
    projected, held_out = fit.result.replace(scores=fit.predict(x)), pp.PCAResult(scores=fit.predict(x[~train]))
    yield "learnt from a group", split, pca(z(x)), projected, "fitted-rows"
    yield "refitted on the test rows", x, held_out, pca(z(x[~train]), "scores"), "fitted-rows"
    yield "test rows scaled on their own", x, held_out, pp.PCAResult(scores=z(x[~train]) @ fit.rotation), "fitted-rows"
    uncentred = pp.PCAResult(scores=x[~train] / fit.scale @ fit.rotation)
    yield "test rows projected uncentred", x, held_out, uncentred, "projection"
    yield "scaled before the split", split, projected, pp.PCAResult(scores=leaky.predict(z(x))), "fitted-rows"
    yield "learnt from the first rows", x, pca(x), pp.PCAResult(scores=pp.prcomp(x[:41]).predict(x)), "fitted-rows"
    seeded = pp.prcomp(train_test_split(x, random_state=7)[0])
    yield "learnt from a seeded split", x, pca(x), pp.PCAResult(scores=seeded.predict(x)), "fitted-rows"
    yield "only the training rows shown", x, pca(x[train], "variances", "loadings"), pp.prcomp(x[train]), ""
    rest, w = x.drop(columns="g4"), x.g4.to_numpy()
    for name, bias in (("over their sum", True), ("as in cov.wt", False)):
        weighted = by_eigh(np.cov(rest.T, aweights=w, bias=bias), rest - np.average(rest, axis=0, weights=w))
        wanted = "weights variance-divisor"
        yield (
            f"row weights, {name}",
            x,
            pca(rest),
            weighted.replace(loadings=weighted.loadings.set_axis(rest.columns)),
            wanted,
        )
    yield "column weights", x, pca(z(x)), pca(z(x) * np.sqrt([1, 1, 4, 1, 0.5])), "weights"
    a = pca(x)
    yield "projected uncentred", x, a, a.replace(scores=x @ a.loadings), "projection"
    scaled = pca(z(x))
    yield "projected uncentred, scores", x, scaled, pp.PCAResult(scores=x / x.std() @ scaled.loadings), "projection"
    yield "projected raw, scores", x, scaled, pp.PCAResult(scores=x @ scaled.loadings), "projection"
    yield "projected raw", x, scaled, scaled.replace(scores=x @ scaled.loadings), "projection"


def _excerpts(x):
    a, b = pca(z(x)), pca(z(x, 0))
    yield "head of the scores", x, a, pp.PCAResult(scores=b.scores.head()), "scale-divisor"
    yield "tail of the scores", x, a, pp.PCAResult(scores=pca(np.log(x)).scores.tail()), "log-transform scaling"
    yield "head without labels", x, a, pp.PCAResult(scores=a.scores.to_numpy()[:6, :2]), ""
    abridged = pp.PCAResult(scores=b.scores.to_numpy()[np.r_[:3, -3:0]], excerpts={"scores": Excerpt(tail=3)})
    yield "abridged", x, a, abridged, "scale-divisor"
    first = pp.PCAResult(loadings=pca(x).loadings[:3], excerpts={"loadings": Excerpt()})
    yield "first loadings", x, a, first, "scaling"
    later = pp.PCAResult(scores=b.scores[["PC2", "PC4"]], variances=b.variances[["PC2", "PC4"]], places=(1, 3))
    yield "later components", x, a, later, "scale-divisor"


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
    found += [
        *_pipelines(counts()),
        *_single_cells(counts(60, 120)),
        *_peak_tables(table(30, 24)),
        *_of_some_columns(x),
        *_of_the_fit(x),
        *_excerpts(x),
    ]
    return {name: (pd.DataFrame(data), a, b, set(wanted.split())) for name, data, a, b, wanted in found}
