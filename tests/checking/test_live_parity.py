"""The fixtures, and pcaparity on generated tables, against live R."""

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from signs import assert_same_signs, in_r

import pcaparity as pp
from pcaparity.bridge.connect import connect
from pcaparity.bridge.session import RCodeError
from pcaparity.checking.cases import Case, recorded_cases
from pcaparity.checking.judging import judge_ours, our_answer
from pcaparity.checking.recorder import record_suite
from pcaparity.records.record import Question
from pcaparity.records.record_file import read_records

pytestmark = pytest.mark.live
many = settings(max_examples=120)


@pytest.mark.parametrize("version", ["3.6", "4.5"])
def test_the_fixtures_still_agree_with_live_r(version):
    for case in recorded_cases().values():
        for function, live in case.asked_again(connect(version)).records.items():
            assert live.answer.keys() == case.records[function].answer.keys()
            assert pp.compare(case.records[function].result, live.result), (case.name, function)


def test_the_fixtures_are_what_the_r_scripts_make(r, tmp_path):
    (tmp_path / "retired.json").touch()
    record_suite(r, tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == set(recorded_cases())
    for name, case in recorded_cases().items():
        fresh = read_records(tmp_path / f"{name}.json")
        assert fresh.about == case.about
        for old, new in zip(case.records.values(), fresh.records, strict=True):
            assert old.question.call == new.question.call
            if (x := old.question.values) is not None:
                # Some tables come from a QR decomposition, whose last digits depend on the processor.
                np.testing.assert_allclose(new.question.values, x, rtol=0, atol=1e-13 * np.nanmax(np.abs(x)))


@st.composite
def tables(draw, shapes=("tall", "wide", "any")):
    """A spectrum that is flat, steep, tied or short of full rank, in any units, about any mean."""
    shape = draw(st.sampled_from(shapes))
    small, large = sorted([draw(st.integers(2, 12)), draw(st.integers(3, 80))])
    n, p = {"tall": (large + 1, small), "wide": (small + 1, large), "any": (small + 1, draw(st.integers(1, 12)))}[shape]
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    k = min(n - 1, p)
    spectra = {
        "flat": rng.uniform(1, 3, k),
        "steep": np.logspace(0, -draw(st.integers(1, 10)), k),
        "tied": rng.integers(1, 4, k),
        "deficient": rng.uniform(1, 3, k) * (np.arange(k) <= k // 2),
    }
    left = rng.normal(size=(n, k))
    left, right = np.linalg.qr(left - left.mean(axis=0))[0], np.linalg.qr(rng.normal(size=(p, k)))[0]
    x = left * spectra[draw(st.sampled_from(list(spectra)))] @ right.T
    x += draw(st.sampled_from([0, 1, 1e3, 1e6])) * rng.normal(size=p)
    return x * 10.0 ** (draw(st.integers(-12, 12)) + draw(st.sampled_from([0, 3])) * rng.uniform(-1, 1, p))


def with_gaps(draw, x, spare_rows):
    """The table with a missing cell perhaps, and the option that deals with it."""
    if spare_rows < 1 or draw(st.booleans()):
        return x, {}
    x = x.copy()
    x[draw(st.integers(0, len(x) - 1)), draw(st.integers(0, x.shape[1] - 1))] = np.nan
    return x, {"na_action": draw(st.sampled_from(["omit", "exclude"]))}


def outcome_of(r, *questions):
    case = Case("generated", "", {question.function: question.ask(r) for question in questions})
    return judge_ours(case, {question.function: our_answer(question) for question in questions})


def assert_as_r(r, *questions):
    """The same as R, unless an option cut through a tie, which leaves no vector to verify."""
    outcome = outcome_of(r, *questions)
    cut = questions[0].options.keys() & {"rank", "tol"}
    assert outcome.status == "pass" or (cut and outcome.status == "inconclusive" and outcome.main.ties), outcome.main
    for question in questions:
        ours, theirs = our_answer(question), outcome.case.records[question.function].result
        if theirs.center is not None:
            room = 1e-13 * np.nanmax(np.abs(question.values), axis=0)
            assert (np.abs(ours.center.to_numpy() - theirs.center.to_numpy()) <= room).all()
        if theirs.scale is not None:
            np.testing.assert_allclose(ours.scale, theirs.scale, rtol=1e-9)


@many
@given(tables(), st.data())
def test_prcomp(r, x, data):
    x, options = with_gaps(data.draw, x, spare_rows=len(x) - 3)
    choices = {
        "center": st.sampled_from([False, np.nanmedian(x, axis=0)]),
        "scale": st.sampled_from([True, np.nanmax(np.abs(x), axis=0)]),
        "rank": st.integers(1, 15),
        "tol": st.sampled_from([0.0371, 0.713]),
        "retx": st.just(False),
    }
    assert_as_r(r, Question("prcomp", x, **options, **data.draw(st.fixed_dictionaries({}, optional=choices))))


@many
@given(tables(), st.booleans(), st.none() | st.integers(1, 15), st.data())
def test_eigen_pca_and_its_identity_with_prcomp(r, x, scale, rank, data):
    x, options = with_gaps(data.draw, x, spare_rows=len(x) - 3)
    assert_as_r(r, *(Question(function, x, scale=scale, rank=rank, **options) for function in ("eigen_pca", "prcomp")))


@many
@given(tables(["tall"]), st.sampled_from(["data", "covmat", "both"]), st.data())
def test_princomp(r, x, given_as, data):
    options = {name: data.draw(st.booleans()) for name in ("cor", "fix_sign", "scores")}
    covariance = np.cov(x.T)
    if given_as == "data":
        x, gaps = with_gaps(data.draw, x, spare_rows=len(x) - x.shape[1] - 1)
        question = Question("princomp", x, **options, **gaps)
    elif given_as == "covmat":
        question = Question("princomp", None, covmat=covariance, **options)
    else:
        covmat = {"cov": covariance, "center": x.mean(axis=0), "n_obs": len(x)}
        question = Question("princomp", x, covmat=covmat, **options)
    try:
        assert_as_r(r, question)
    except (RCodeError, pp.InputError) as error:
        # Whether round-off takes a null eigenvalue below R's threshold is chance, on either side.
        assume("non-negative definite" not in str(error))
        raise


@many
@given(st.integers(1, 25), st.integers(1, 3000), st.integers(0, 2**32), st.booleans(), st.booleans())
@example(p=22, extra_rows=1237, seed=22, center=False, scale=False)
def test_rs_own_signs_on_tall_data_of_full_rank(r, p, extra_rows, seed, center, scale):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(p + extra_rows, p)) @ rng.normal(size=(p, p)) + rng.normal(size=p)
    comparison = assert_same_signs(pp.prcomp(x, center=center, scale=scale), in_r(r, center=center, scale=scale), x)
    assert len(comparison.verified) == p


def large_table(n, p):
    rng = np.random.default_rng(1)
    return rng.normal(size=(n, p)) @ rng.normal(size=(p, p))


def test_rs_own_signs_on_many_rows(r):
    comparison = outcome_of(r, Question("prcomp", large_table(60_000, 25), scale=True)).main
    assert comparison.ok
    assert comparison.flipped == ()


def test_rs_own_signs_on_many_columns_wherever_lapack_builds_agree(r):
    """On a wider table, builds of LAPACK (so R's own builds too) differ on a few signs in a thousand."""
    x = large_table(4_000, 150)
    outcome = outcome_of(r, Question("prcomp", x))
    numpys = pp.PCAResult(components=np.linalg.svd(x - x.mean(axis=0), full_matrices=False).Vh)
    assert outcome.status == "pass"
    assert outcome.main.flipped == pp.compare(outcome.case.records["prcomp"].result, numpys).flipped
    assert len(outcome.main.flipped) <= 6


@many
@given(arrays(float, st.tuples(st.integers(2, 7), st.integers(1, 5)), elements=st.integers(-3, 3)), st.booleans())
def test_small_whole_numbers_with_their_exact_ties_and_constant_columns(r, x, scale):
    questions = [Question(function, x, scale=scale) for function in ("prcomp", "eigen_pca")]
    constant = np.ptp(x, axis=0) == 0
    if scale and constant.any():
        with pytest.raises(RCodeError, match="constant"):
            questions[0].ask(r)
        with pytest.raises(pp.InputError, match="constant"):
            our_answer(questions[0])
    else:
        assert outcome_of(r, *questions).status == ("inconclusive" if constant.all() else "pass")
