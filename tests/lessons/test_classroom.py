import io
from contextlib import redirect_stdout
from functools import cache

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.lessons import NAMES, r_side
from pcaparity.lessons.classroom import check, from_r
from pcaparity.lessons.lesson import load

each_exercise = pytest.mark.parametrize(
    ("name", "number"), [(name, number) for name in NAMES for number in range(1, len(load(name).exercises) + 1)]
)


@cache
def after_the_steps(name):
    lesson, scope = load(name), {}
    with np.printoptions(), redirect_stdout(io.StringIO()):
        exec("".join([lesson.setup, *(step.python for step in lesson.steps if not step.picture)]), scope)
    return scope


def answer(name, number, which):
    exercise, scope = load(name).exercises[number - 1], dict(after_the_steps(name))
    exec(getattr(exercise, which), scope)
    return scope[exercise.answer]


@each_exercise
def test_the_solution_passes_also_when_typed_with_four_digits(name, number):
    solution = answer(name, number, "python")
    assert repr(check(name, number, solution)) == f"Exercise {number} is right: R gets the same."
    assert check(name, number, np.vectorize(lambda value: float(f"{value:.4g}"))(solution).tolist())


@each_exercise
def test_the_starter_and_an_empty_answer_fail(name, number):
    assert not check(name, number, answer(name, number, "unsolved"))
    for empty in (None, ...):
        mark = check(name, number, empty)
        assert not mark
        assert f"no answer yet. Set `{load(name).exercises[number - 1].answer}`" in mark.message


@each_exercise
def test_a_wrong_answer_fails_with_the_hint(name, number):
    solution = np.asarray(answer(name, number, "python"), dtype=float)
    one_cell = solution.copy()
    one_cell.flat[-1] *= 1.7
    for wrong in (one_cell, 0 * solution, np.nan * solution, [], "", "six", [[1], [2, 3]], {}, len, np.ones(7), 1j):
        mark = check(name, number, wrong)
        assert not mark
        assert load(name).exercises[number - 1].hint in mark.message


@each_exercise
def test_each_foreseen_mistake_gets_its_own_message(name, number):
    lesson = load(name)
    _, *mistaken = r_side.recorded(lesson).answers[number - 1]
    marks = [check(name, number, wrong) for wrong in mistaken]
    assert marks
    assert not any(marks)
    assert [mark.message.split("yet. ")[1] for mark in marks] == list(lesson.exercises[number - 1].mistakes)


@pytest.mark.parametrize(
    ("name", "number", "code", "told"),
    [
        ("sklearn", 1, "PCA().fit(x).explained_variance_", "These are variances"),
        ("sklearn", 1, "PCA().fit(x)", "should be 4 numbers, and this PCA is not"),
        ("sklearn", 1, "PCA(2).fit(x).explained_variance_**0.5", "should be 4 numbers, but it is 2 numbers"),
        ("sklearn", 2, "pca.components_[2]", "a row is a component"),
        ("sklearn", 2, "pca.components_[:, 2]", "sign"),
        ("sklearn", 3, "pca.transform((np.array([[6.9, 3.4, 4.6, 1.2]]) - scaler.mean_) / scaler.scale_)", "step 6"),
        ("parity", 2, "W @ z[0]", "A component is a column"),
        ("geometry", 1, "[1, 6]", "their order is not"),
        ("geometry", 3, "(centre + np.outer(scores[:, 0], e1)).T", "the other way round"),
        ("batches", 2, "pp.batch_effect(fit, series).share", "Add `adjust=`"),
        ("pitfalls", 2, "eigh.eigenvectors[:, 0]", "the least variance"),
        ("pitfalls", 3, "pp.prcomp(slip.drop(index=2)).variances.pipe(lambda v: v.iloc[0] / v.sum())", "still in"),
    ],
)
def test_what_a_student_might_write_is_told_what_is_wrong(name, number, code, told):
    mark = check(name, number, eval(code, after_the_steps(name)))
    assert not mark
    assert told in mark.message


@pytest.mark.parametrize(
    ("factor", "told"), [(1.0009, "is right"), (1.0011, "within 2%"), (1.019, "within 2%"), (1.021, "something else")]
)
def test_how_near_is_right(factor, told):
    assert told in check("geometry", 1, [6 * factor, 1]).message


@pytest.mark.parametrize("form", [tuple, pd.Series, pd.DataFrame, np.atleast_2d, lambda v: np.array(v, complex)])
def test_any_container_of_the_right_numbers_passes(form):
    assert check("geometry", 1, form([6, 1]))


@pytest.mark.parametrize("number", [0, 4, "1"])
def test_an_unknown_exercise_is_an_error(number):
    with pytest.raises(pp.InputError, match="exercises 1 to 3"):
        check("parity", number, 1)


def test_from_r_gives_a_fit_that_compare_takes_and_names_what_it_has():
    assert pp.compare(from_r("sklearn", "fit"), pp.prcomp(from_r("sklearn", "x"), scale=True)).ok
    with pytest.raises(pp.InputError, match="keeps 'fit'"):
        from_r("sklearn", "fitt")


@pytest.mark.parametrize(
    ("name", "solve"),
    [
        ("parity", lambda x: pp.prcomp(x, scale=True).rotation),
        ("sklearn", lambda x: pp.prcomp(x, scale=True).rotation),
        ("pitfalls", lambda x: pp.prcomp(x, scale=True).rotation),
        ("pitfalls", lambda x: np.linalg.eig(np.corrcoef(x.T)).eigenvectors.real),
        ("pitfalls", lambda x: np.linalg.eigh(np.corrcoef(x.T)).eigenvectors),
    ],
)
def test_the_signs_and_orders_in_the_prose_do_not_hang_on_round_off(name, solve):
    """Noise in the last digits stands for another processor. It does flip what `pp.eigen` gives in `parity`."""
    x = np.asarray(after_the_steps(name)["x"])
    for noise in np.random.default_rng(0).normal(scale=1e-15, size=(20, *x.shape)):
        np.testing.assert_allclose(solve(x * (1 + noise)), solve(x), atol=1e-10)


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("sklearn", "the same factor, {ratio[0]:.4f}. That is {n}/{n - 1}"),
        ("sklearn", "the variances were {ratio[0] - 1:.1%} off"),
        ("geometry", "{S[0, 0]:.0f} + {S[1, 1]:.0f} = {tr:.0f}"),
        ("geometry", "= {dt:.0f}. The solutions, {lam[0]:.0f} and {lam[1]:.0f},"),
        ("geometry", "`e1` = ({e1[0]:.1f}, {e1[1]:.1f})"),
        ("geometry", "√λ: {lam[0] ** 0.5:.0f} and {lam[1] ** 0.5:.0f}"),
        ("geometry", "Both happen at {kept.argmax()}°"),
        ("geometry", "which is {np.degrees(np.arccos(e1[0])):.2f}°"),
        ("batches", "hold {fit.variances[:2].sum() / 5:.0%} of"),
        ("batches", "a third, with {fit.variances.iloc[2] / 5:.0%},"),
        ("batches", "PC1's `p`, {tests.p.iloc[0]:.3g}, is {tests.p.iloc[0]:.8f}"),
        ("batches", "{effect.share:.1%} of all the variance, and with it for {adjusted.share:.1%}"),
        ("pitfalls", "add up to {other.variances.sum():.2f} where"),
        ("pitfalls", "is still {tied.variances.iloc[0]:.2f}"),
        ("pitfalls", "row {np.abs(np.asarray(fit.x)[:, 0]).argmax() + 1} is at one end"),
        ("pitfalls", "PC1 holds {spoilt.variances.iloc[0] / spoilt.variances.sum():.0%} of"),
    ],
)
def test_the_numbers_in_the_prose_are_those_of_the_code(name, sentence):
    assert eval(f'f"{sentence}"', after_the_steps(name)) in " ".join(step.text for step in load(name).steps)
