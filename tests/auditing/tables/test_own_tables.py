"""Each side audited against its own table."""

import json

import numpy as np
import pytest
from auditing.helpers import causes, counts, pca, table, text, to_total, z
from auditing.test_kinds import assert_reproduces, in_python
from sklearn.decomposition import PCA
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler

import pcaparity as pp
from pcaparity.auditing.dataset import unprepared
from pcaparity.auditing.tables.cells import SharedCells
from pcaparity.errors import InputError

X, COUNTS = table(40, 8), counts()
RNG = np.random.default_rng(0)


def edited(x):
    x = x.copy()
    x.iloc[[3, 12, 20], [1]] = [[0.0], [55.31], [1.0]]
    return x


def audited(a, b, first=pca, second=pca):
    return pp.audit(a, first(a), second(b), data_b=b)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (edited(X), "differ in 3 cells, most in (s12, g1): "),
        (X.mul(RNG.uniform(0.5, 2, 40), axis=0), "each row multiplied by a factor"),
        (X.add(RNG.uniform(0.5, 2, 40), axis=0), "a constant added to each row"),
        (X * RNG.uniform(0.5, 2, 8) + RNG.normal(size=8), "each column multiplied by a factor"),
        (np.arcsinh(X / 3), "one rising function"),
        (
            X.assign(g1=X["g1"] / 100, g2=X["g2"] * 1.8 + 32),
            "'g1' multiplied by 0.01; 'g2' multiplied by 1.8 and shifted by 32",
        ),
        (X.assign(g1=np.arcsinh(X["g1"])), "differ only in 'g1'"),
        (X.round(2), "only by rounding"),
        (X + RNG.normal(size=X.shape), "typically by"),
        (edited(X).mul(np.linspace(1, 2, 40), axis=0), "Beyond that they differ in 3 cells"),
    ],
)
def test_an_unknown_difference_is_described(other, words):
    audit = audited(X, other)
    assert (causes(audit), audit.verdict) == ({"input-matrix"}, "different")
    assert words in text(audit, "input-matrix")


@pytest.mark.parametrize(
    ("other", "wanted"),
    [
        (np.log2(to_total(COUNTS, 1e6) + 1), {"normalization", "log-transform"}),
        (np.log2(COUNTS + 1).round(6), {"log-transform"}),
        (COUNTS.iloc[:, 20:], {"columns"}),
        (COUNTS.iloc[2:], {"rows"}),
        (np.log1p(COUNTS).iloc[1:, :200], {"rows", "columns", "log-transform"}),
    ],
)
def test_a_known_step_is_named_in_either_direction(other, wanted):
    assert causes(audited(COUNTS, other)) == causes(audited(other, COUNTS)) == wanted


def test_tables_that_each_have_columns_of_their_own():
    audit = audited(X.iloc[:, :6], X.iloc[:, 1:])
    assert causes(audit) == {"columns"}
    assert "5 of 7 are shared. Only A has 'g0'. Only B has 'g6' and 'g7'." in text(audit, "columns")


def scaled_in_the_pca(x):
    return pca(z(x))


LOST = ["s5", "s17", "s30"]


@pytest.mark.parametrize(
    ("a", "b", "wanted", "words"),
    [
        (X, X.drop(LOST), {"rows"}, "Only A has 's5', 's17' and 's30'."),
        (X.reset_index(drop=True), X.drop(LOST), {"rows"}, "Only A has rows 6, 18 and 31."),
        (X.drop(LOST), X, {"rows"}, "Only B has rows 6, 18 and 31."),
        (X, X.iloc[10:25], {"rows"}, "15 of 40 are shared. Only A has 's0'"),
        (X, X.drop(LOST)[::-1], {"rows"}, "Only A has 's5', 's17' and 's30'."),
        (X, np.log(X.drop(LOST)), {"rows", "log-transform"}, "Only A has 's5', 's17' and 's30'."),
        (X, X.drop(columns="g2"), {"columns"}, "Only A has 'g2'."),
        (X.drop(columns="g2"), X, {"columns"}, "Only B has column 3."),
        (X, X.iloc[:30] * RNG.uniform(0.1, 9, (30, 8)), {"rows"}, "Neither labels nor numbers pair any of their rows"),
        (X, X.sort_values("g1").drop(columns="g2"), {"columns"}, "Only A has 'g2'."),
        (X, X.drop(LOST).drop(columns="g2"), {"rows", "columns"}, "Only A has 'g2'."),
        (X, X.sort_values("g1").iloc[:, ::-1], set(), "B has its columns in another order"),
        (X.iloc[:30], X.iloc[10:][::-1], {"rows"}, "20 of 30 are shared. Only A has 's0'"),
        (X.drop(LOST), X.drop(["s1", "s2"]), {"rows"}, "35 of 38 are shared. Only A has 's1' and 's2'."),
        (X.reset_index(drop=True).drop([2, 7]), X.drop(["s2", "s7"]).iloc[:35], {"rows"}, "35 of 38 are shared."),
        (X, X.drop(columns="g0").assign(id=np.arange(40) * 7 % 40), {"columns"}, "B used all 8 columns."),
        (X, X.sort_values("g1"), set(), "B has its rows in another order"),
        (X, X.iloc[:, ::-1], set(), "B has its columns in another order"),
        (X, edited(X).iloc[:, ::-1], {"input-matrix"}, "3 cells, most in (s12, g1)"),
    ],
)
def test_a_standardised_array_is_paired_by_its_numbers(a, b, wanted, words):
    audit = audited(a, z(b).to_numpy(), first=scaled_in_the_pca)
    assert causes(audit) == wanted
    assert words in " ".join([*(cause.text for cause in audit.causes), *audit.notes])


@pytest.mark.parametrize(
    ("scaler", "words"), [(MinMaxScaler, "its range"), (RobustScaler, "interquartile"), (MaxAbsScaler, "largest")]
)
def test_another_scaler_before_the_pca_is_named(scaler, words):
    b = scaler().fit_transform(np.log(X))
    audit = audited(np.log(X), b, first=scaled_in_the_pca)
    assert (causes(audit), words in text(audit, "scaling")) == ({"scaling"}, True)
    assert causes(audited(X, b, first=scaled_in_the_pca)) == {"scaling", "log-transform"}


@pytest.mark.parametrize(
    ("b", "wanted"),
    [
        (z(X, 0), {"scale-divisor"}),
        (z(X.iloc[1:]), {"rows"}),
        (z(X).iloc[1:], {"rows"}),
        (z(X.iloc[[*range(40), 3, 8]].reset_index(drop=True)), {"rows"}),
        (z(edited(X)), {"input-matrix"}),
        (z(X.T), {"transposed-input"}),
        (edited(X), {"input-matrix", "scaling"}),
    ],
)
@pytest.mark.parametrize("is_a_scaled_first", [False, True])
def test_a_table_that_was_standardised_beforehand_counts_as_scaled(b, wanted, is_a_scaled_first):
    audit = audited(z(X), b) if is_a_scaled_first else audited(X, b, first=scaled_in_the_pca)
    assert causes(audit) == wanted


@pytest.mark.parametrize("prepare", [z, lambda x: x])
def test_a_table_in_float32_is_the_same_input_and_hides_no_other(prepare):
    def in_float32(x):
        single = prepare(x).astype("float32")
        return pp.audit(X, pca(prepare(X)), PCA(svd_solver="full").fit(single), data_b=single)

    assert in_float32(X).ok
    assert "input-matrix" in causes(in_float32(X + np.eye(40, 8) * 1e-3))


def test_digits_that_float32_costs_a_table_with_large_means_are_a_difference():
    single = (X + 1e6).astype("float32")
    assert not pp.audit(X + 1e6, pca(X + 1e6), PCA(svd_solver="full").fit(single), data_b=single).ok


@pytest.mark.parametrize(("scaler", "words"), [(MinMaxScaler, "its range"), (RobustScaler, "interquartile")])
def test_another_scaler_is_named_though_it_saw_more_rows(scaler, words):
    audit = audited(X.drop(LOST), scaler().fit_transform(X), first=scaled_in_the_pca)
    assert (causes(audit), words in text(audit, "scaling")) == ({"rows", "scaling"}, True)


def test_rows_of_length_one_are_pointed_out():
    unit = X.div(np.linalg.norm(X, axis=1), axis=0)
    assert "Each row of B has length 1" in SharedCells.of(unprepared(z(X)), unprepared(unit)).describe()


def test_the_divisor_n_before_the_pca_and_within_it_is_no_difference():
    a = pp.princomp(X, cor=True)
    assert causes(pp.audit(X, a, pca(z(X, 0)), data_b=z(X, 0))) == {"variance-divisor"}


GAPS = X.mask(np.eye(40, 8, dtype=bool) | np.eye(40, 8, -9, dtype=bool))


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        (
            GAPS.fillna(GAPS.median()),
            GAPS.fillna(GAPS.mean()),
            "A has the column's median and B has the column's mean.",
        ),
        (GAPS.fillna(GAPS.mean()), GAPS.fillna(-999), "A has the column's mean and B has -999."),
        (GAPS, GAPS.fillna(0), "A has no value and B has 0."),
        (X, X.assign(g2=np.sort(X["g2"])), "B has A's values in other rows"),
        (X, GAPS.fillna(0), "In those cells B has 0."),
        (np.log2(COUNTS + 1), np.log(COUNTS + 0.5), "is smaller in B, by 0.5."),
        (np.log10(COUNTS + 1e-6), np.log1p(COUNTS), "is larger in B, by 0.999999."),
    ],
)
@pytest.mark.parametrize("prepare", [z, lambda x: x])
def test_a_usual_slip_is_named(a, b, words, prepare):
    assert words in SharedCells.of(unprepared(a), unprepared(prepare(b))).describe()


def test_other_wrong_cells_are_put_down_to_no_slip():
    for other in (edited(X), np.arcsinh(X), X + RNG.normal(size=X.shape)):
        words = SharedCells.of(unprepared(X), unprepared(other)).describe()
        assert "missing" not in words
        assert "logarithms of the same" not in words


def test_a_dropped_row_hides_no_wrong_cell():
    audit = audited(edited(X).drop(LOST), z(X).to_numpy(), first=scaled_in_the_pca)
    assert causes(audit) == {"rows", "input-matrix"}
    assert "3 cells, most in (s12, g1): 55.3 against" in text(audit, "input-matrix")


def test_a_difference_behind_a_standardisation_is_located_and_given_in_the_datas_units():
    curved = audited(X, z(X.assign(g2=np.arcsinh(X["g2"]))), first=scaled_in_the_pca)
    assert "differ only in 'g2'" in text(curved, "input-matrix")
    assert "rise with A's" in text(curved, "input-matrix")
    assert "against 55.3, in A's units" in text(audited(X, z(edited(X)), first=scaled_in_the_pca), "input-matrix")


def test_labels_line_the_tables_up_in_any_order_and_either_way_round():
    shuffled = X.sample(frac=1, random_state=0).iloc[:, ::-1]
    audit = pp.audit(X, pca(X), pca(shuffled), data_b=shuffled.T)
    assert audit.ok
    assert_reproduces(in_python(audit.b, shuffled.T), pca(shuffled))


@pytest.mark.parametrize("prepare", [z, np.log, lambda x: z(np.log2(x + 1))])
def test_a_step_inside_one_recipe_and_before_the_other_is_no_difference(prepare):
    assert audited(X, prepare(X), first=lambda x: pca(prepare(x))).ok


@pytest.mark.parametrize("prepare", [z, np.log1p])
def test_and_hides_none(prepare):
    assert causes(audited(X, prepare(edited(X)), first=lambda x: pca(prepare(x)))) == {"input-matrix"}


def test_scaling_before_the_pca_keeps_its_divisor():
    assert causes(audited(X, z(X, 0), first=lambda x: pca(z(x)))) == {"scale-divisor"}


def test_a_shift_that_centring_removes_is_only_a_note():
    audit = audited(X, X + np.arange(8))
    assert audit.ok
    assert "no effect on this PCA" in audit.notes[0]


def test_a_result_that_is_not_of_its_own_table_is_unexplained():
    assert "unexplained" in causes(pp.audit(X, pca(X), pca(X), data_b=edited(X)))


def test_an_unexplained_verdict_points_to_the_tables():
    assert "--data-b" in text(pp.audit(X, pca(X), pca(np.arctan(X))), "unexplained")


def test_a_second_table_needs_a_second_result():
    with pytest.raises(InputError, match="no result for B"):
        pp.audit(X, pca(X), data_b=X)


def test_on_the_command_line(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, x in (("a", X), ("b", edited(X))):
        x.to_csv(f"{name}.csv")
        pca(x).scores.to_csv(f"{name}-scores.csv")
    run = cli("audit", "a.csv", "a-scores.csv", "b-scores.csv", "--data-b", "b.csv", "--json")
    evidence = json.loads(run.out)
    assert (run.status, evidence["causes"][0]["id"]) == (1, "input-matrix")
    assert evidence["input"]["sha256"] != evidence["input_b"]["sha256"]
    assert cli("audit", "a.csv", "a-scores.csv", "b-scores.csv", "--data-b", "b.csv", "--report", "b.csv").status == 2
