"""How long an audit takes, beside one prcomp of the same table.

    python benchmarks/audit.py [SHAPE ...]        such as 1000x50

The bounds are 1 s for 1,000 × 50, and 20 prcomps for 100,000 × 100 and 100 × 20,000. Results are in memory, so the
times are of computing alone. Each is the best of three; the exit status is 1 if a bound is missed.
"""

import sys
import time

import numpy as np

import pcaparity as pp

SHAPES = ("1000x50", "100000x100", "100x20000")
MOST_SECONDS, MOST_PRCOMPS = 1.0, 20


def best_time(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    return min(times), outcome


def positive_table(n, p, rng):
    """Positive, so that no logarithm is ruled out for free."""
    signal = rng.normal(size=(n, 5)) * np.linspace(1, 0.4, 5) @ rng.normal(size=(5, p))
    return np.exp(0.2 * (signal + rng.normal(size=(n, p))) + rng.uniform(1, 3, p))


def result(x, *parts, rank=None, scale=True):
    fit = pp.prcomp(x, scale=scale, rank=rank)
    return pp.PCAResult(**{part: np.asarray(getattr(fit, part)) for part in parts or ("sdev", "loadings", "scores")})


def cases(x, rng):
    """A name, the causes that must be found, and both sides."""
    a, other = result(x), x * rng.lognormal(0, 0.05, x.shape)
    yield "the same", set(), a, result(x)
    yield "StandardScaler", {"scale-divisor"}, a, result((x - x.mean(axis=0)) / x.std(axis=0), scale=False)
    yield "logged, unscaled", {"log-transform", "scaling"}, a, result(np.log2(x + 1), scale=False)
    yield "row lost, 2 scores", {"rows"}, a, result(x[1:], "scores", rank=2)
    yield "logged, variances", {"log-transform"}, a, result(np.log(x), "sdev")
    yield "float32", {"float32"}, a, a.replace(scores=a.scores.astype("float32"), precision="float32")
    yield "other data", {"unexplained"}, a, result(other)
    yield "other data, 2 scores", {"unexplained"}, a, result(other, "scores", rank=2)
    yield "other data, variances", {"unexplained"}, a, result(other, "sdev")
    spoilt = a.loadings.to_numpy(copy=True)
    spoilt[1, 1] *= -1
    yield "one cell negated", {"unexplained"}, a, a.replace(loadings=spoilt)
    yield "both from other data", {"unexplained"}, result(other), result(other, scale=False)


def main(shapes):
    missed = False
    for shape in shapes:
        n, p = map(int, shape.split("x"))
        rng = np.random.default_rng(0)
        x = positive_table(n, p, rng)
        unit, _ = best_time(lambda x=x: pp.prcomp(x, scale=True).x, repeats=5)
        print(f"\n{n:,} × {p:,}: one prcomp takes {unit:.3g} s")
        for name, wanted, a, b in cases(x, rng):
            seconds, audit = best_time(lambda x=x, a=a, b=b: pp.audit(x, a, b))
            right = {cause.id for cause in audit.causes} - {"sign"} == wanted
            quick = seconds <= (MOST_SECONDS if n * p < 1e6 else MOST_PRCOMPS * unit)
            missed |= not (right and quick)
            print(
                f"  {name:24}{seconds:7.3f} s{seconds / unit:7.1f} prcomps", "WRONG" * (not right), "SLOW" * (not quick)
            )
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or SHAPES))
