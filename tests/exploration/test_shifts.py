import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcaparity as pp


def study(width=6, groups=3):
    rng = np.random.default_rng(2)
    batch = pd.Series(rng.choice(list("ABC")[:groups], 60), name="batch")
    adjust = pd.DataFrame({"age": rng.normal(50, 9, 60) + 5 * (batch == "A"), "sex": rng.choice(["f", "m"], 60)})
    x = pd.DataFrame(rng.normal(size=(60, width)) + adjust[["age"]].to_numpy() / 5).add_prefix("v")
    x["v4"] += 3 * (batch == "B")
    return x * 10.0 ** (np.arange(width) % 3) + 100, batch, adjust


@pytest.mark.parametrize(("width", "groups", "scale"), [(6, 3, True), (6, 2, False), (90, 3, False)])
def test_each_variable_is_tested_as_by_rs_lm(r, width, groups, scale):
    x, batch, adjust = study(width, groups)
    found = pp.batch_effect(pp.prcomp(x, scale=scale), batch, adjust=adjust).variables
    assert (found.index[0], found["batch"].iloc[0]) == ("v4", "B")
    assert found["f"].is_monotonic_decreasing
    found = found.loc[x.columns]
    code = """
    batch <- factor(unlist(batch)); sex <- unlist(sex); age <- c(age); named <- unlist(named)
    rows <- t(sapply(seq_len(ncol(x)), function(j) {
      test <- anova(lm(x[, j] ~ age + sex + batch))
      alone <- sapply(levels(batch), function(g) coef(summary(lm(x[, j] ~ age + sex + I(batch == g))))[4, c(1, 3)])
      c(test["batch", 4], test["batch", 5], alone[1, named[j]], abs(alone[2, named[j]]) / max(abs(alone[2, ])))
    }))
    unname(cbind(rows, p.adjust(rows[, 2], "BH")))
    """
    labels = {"batch": list(batch), "sex": list(adjust["sex"]), "named": list(found["batch"])}
    expected = r.run(code, x=x.to_numpy(), age=adjust["age"].to_numpy(), **labels)
    assert_allclose(found.assign(best=1.0)[["f", "p", "shift", "best", "p_adjusted"]], expected, rtol=1e-8)


def test_a_fit_of_some_components_needs_the_table():
    x, batch, adjust = study()
    batch[3] = None
    whole = pp.batch_effect(pp.prcomp(x), batch, adjust=adjust)
    pd.testing.assert_frame_equal(whole.unadjusted.variables, pp.batch_effect(pp.prcomp(x), batch).variables)
    for fit in (pp.prcomp(x, rank=2), pp.prcomp_irlba(x, 2), pp.prcomp(x).x):
        with pytest.raises(pp.InputError, match="data="):
            _ = pp.batch_effect(fit, batch).variables
        pd.testing.assert_frame_equal(
            pp.batch_effect(fit, batch, adjust=adjust, data=x[::-1]).variables, whole.variables
        )
    with pytest.raises(pp.InputError, match="data has 59 rows"):
        _ = pp.batch_effect(pp.prcomp(x), batch, data=x.to_numpy()[1:]).variables


@pytest.mark.parametrize("with_data", [False, True])
def test_round_off_is_not_tested(with_data):
    x, batch, adjust = study()
    x = x.assign(constant=0.1, age=adjust["age"])
    found = pp.batch_effect(pp.prcomp(x), batch, adjust=adjust, data=x if with_data else None).variables
    assert set(found.index[found["p"].isna()]) == {"constant", "age"} == set(found.index[-2:])


PLATES = np.arange(60) % 12
LABELS = {
    "logS": (np.random.default_rng(0).normal(size=60).round(1), False),
    "decimals that all repeat": (PLATES / 10, True),
    "numbered plates": (PLATES, True),
    "a quarter of the codes alone": (np.r_[PLATES[:56], 20:24], True),
    "more of the codes alone": (np.r_[PLATES[:55], 20:25], False),
    "half of the rows alone": (np.r_[PLATES[:30], 20:50].astype(str), True),
    "more of the rows alone": (np.r_[PLATES[:29], 20:51].astype(str), False),
    "declared categories": (pd.Categorical(np.r_[PLATES[:29], 20:51]), True),
}


@pytest.mark.parametrize("kind", LABELS)
def test_a_measurement_is_no_batch(kind):
    fit, (labels, is_batch) = pp.prcomp(study()[0]), LABELS[kind]
    if is_batch:
        assert len(pp.batch_effect(fit, labels).sizes) == len(set(labels))
    else:
        with pytest.raises(pp.InputError, match=r"looks like a measurement.*--color"):
            pp.batch_effect(fit, labels)
