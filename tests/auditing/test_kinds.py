"""Each kind of difference is named, and the snippets for it close the gap."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from auditing.helpers import causes, pca, table, z
from auditing.kinds import kinds

import pcaparity as pp
from pcaparity.io.results.reading import as_result
from pcaparity.steps.registry import STEPS

QUANTITIES = ("variances", "proportions", "loadings", "scores")


@cache
def audited(name):
    return pp.audit(*kinds()[name][:3])


def in_python(side, data):
    scope = {"data": data, "chosen": side.chosen}
    exec(side.python, scope)
    return scope


def in_r(r, side, data):
    code = f"{side.r}\nmget(intersect(wanted, ls()))"
    return r.run(code, data=data, chosen=list(side.chosen) or None, wanted=list(QUANTITIES))


def assert_reproduces(made, side, *, rotated=False):
    """Cell by cell and up to sign, without the audit's help. Where varimax stops is not part of a recipe."""
    side = as_result(side)
    held = {quantity: getattr(side, quantity) for quantity in QUANTITIES if getattr(side, quantity) is not None}
    for quantity, wanted in held.items():
        found = pd.DataFrame(made[quantity]).dropna()
        wanted = pd.DataFrame(wanted).dropna()
        if quantity in ("loadings", "scores"):
            wanted = wanted[wanted.any(axis=1)]
            is_named = isinstance(wanted.index[0], str) and set(wanted.index) == set(found.index)
            found = found.loc[wanted.index] if is_named else found
            if len(found) == len(wanted) and wanted.index[-1] == "kind":  # the extra column has no name of its own
                found = found.iloc[np.roll(np.arange(len(found)), -1)]
            real = min(wanted.shape[1], len(side.scores) - 1 if side.scores is not None else 99)
            found, wanted = found.to_numpy()[:, :real], wanted.to_numpy()[:, :real]
            found = found * np.sign((found * wanted).sum(axis=0))
        np.testing.assert_allclose(found, wanted, rtol=0, atol=(1e-2 if rotated else 1e-9) * np.abs(wanted).max().max())


@pytest.mark.parametrize("name", kinds())
def test_names_the_cause(name):
    audit = audited(name)
    assert causes(audit) == kinds()[name][3]
    assert audit.ok == (not kinds()[name][3])


@pytest.mark.parametrize("name", kinds())
def test_the_sides_can_change_places(name):
    data, a, b, wanted = kinds()[name]
    assert causes(pp.audit(data, b, a)) == wanted


@pytest.mark.parametrize("name", kinds())
def test_python_snippets_reproduce_both_sides(name):
    data, a, b, _ = kinds()[name]
    for account, side in ((audited(name).a, a), (audited(name).b, b)):
        assert_reproduces(in_python(account, data), side, rotated=account.recipe.rotation)


@pytest.mark.parametrize("name", kinds())
def test_r_snippets_reproduce_both_sides(name, r):
    data, a, b, _ = kinds()[name]
    for account, side in ((audited(name).a, a), (audited(name).b, b)):
        assert_reproduces(in_r(r, account, data), side, rotated=account.recipe.rotation)


def test_labels_stay_text_in_both_languages(r):
    labels = ['"); stop("x', "back\\slash", "it's\nhere", "基因 😀", "`a` {b} #c"]
    x = table(p=8)
    x.columns, x.index = [*labels, "a", "b", "c"], [*labels, *x.index[5:]]
    b = pca(z(x.drop(index=labels, columns=labels)))
    account = pp.audit(x, pca(z(x)), b).b
    assert "back" in account.python
    assert "back" in account.r
    assert_reproduces(in_python(account, x), b)
    assert_reproduces(in_r(r, account, x), b)


def test_names_that_clash_in_r_do_not_drop_the_wrong_column(r):
    x = table().set_axis(["CD4", "CD8+", "CD8-", "CD3", "CD19"], axis=1)
    b = pca(z(x.drop(columns="CD8+")))
    assert_reproduces(in_r(r, pp.audit(x, pca(z(x)), b).b, x), b)


@pytest.mark.parametrize("call", ["promax(base)", "promax(base, m = 2)", "promax(v, m = 4)"])
def test_rs_promax(call, r):
    x = table(p=8)
    fitted = "f <- prcomp(x, scale. = TRUE); v <- f$rotation[, 1:3]; base <- v %*% diag(f$sdev[1:3])"
    b = pp.PCAResult(loadings=r.run(f"{fitted}; unclass({call}$loadings)", x=x))
    audit = pp.audit(x, pca(z(x)), b)
    assert causes(audit) - {"loading-scaling"} == {"promax"}
    assert_reproduces(in_python(audit.b, x), b)
    assert_reproduces(in_r(r, audit.b, x), b)


@pytest.mark.parametrize("method", ["varimax", "promax"])
def test_a_printed_rotation_with_its_small_loadings_blank(method, r):
    x = table(p=8)
    printed = r.printed(f"with(prcomp(x, scale. = TRUE), {method}(rotation[, 1:2] %*% diag(sdev[1:2]))$loadings)", x=x)
    assert causes(pp.audit(x, pca(z(x)), printed)) == {"loading-scaling", method}


def test_every_step_has_an_example():
    found = {
        type(step) for name in kinds() for side in (audited(name).a, audited(name).b) for step in side.recipe.steps
    }
    assert set(STEPS) - found == set()
