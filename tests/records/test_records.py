import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import pcaparity as pp
from pcaparity.bridge.shipped import shipped
from pcaparity.checking.cases import recorded_cases
from pcaparity.records.record import Question, Record
from pcaparity.records.record_file import RecordError, RecordFile, read_records, write_records
from pcaparity.records.staleness import difference

# Written by release 0.1.0. Never record it again: users hold files like it.
FORMAT_1 = Path(__file__).with_name("format-1.json")
CASES = recorded_cases()


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "record.json"


def test_the_first_format_still_opens():
    records = read_records(FORMAT_1).records
    assert [record.question.function for record in records] == ["prcomp", "princomp", "eigen_pca"]
    for record in records:
        question = record.question
        assert pp.compare(getattr(pp, question.function)(question.data, **question.options), record.result).ok


def test_the_fixtures_are_many_small_and_say_who_made_them():
    assert len(CASES) >= 30
    assert sum(path.stat().st_size for path in shipped("fixtures").iterdir()) < 2e6
    for case in CASES.values():
        assert all(case.versions[name] not in ("", "none", "unknown") for name in ("r", "rpy2", "blas", "lapack"))


def test_the_textbook_case_is_the_textbooks():
    for record in CASES["textbook"].records.values():
        np.testing.assert_allclose(record.result.variances, [1.1505778, 0.9801158, 0.8693063], atol=5e-8)


@pytest.mark.parametrize("function", ["prcomp", "princomp"])
def test_excluded_rows_come_back_as_missing_scores_as_in_r(function):
    record = CASES["missing-exclude"].records[function]
    fit = getattr(pp, function)(record.question.data, na_action="exclude")
    np.testing.assert_array_equal(np.isnan(fit.scores), np.isnan(record.answer["scores"]))


@pytest.mark.parametrize("name", ["usarrests", "missing-exclude", "princomp-covmat", "princomp-covmat-scores"])
def test_reading_and_writing_changes_no_byte(name, scratch):
    path = shipped("fixtures") / f"{name}.json"
    write_records(scratch, read_records(path))
    assert scratch.read_text() == path.read_text()


@settings(max_examples=40)
@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(allow_infinity=False)),
    st.text(st.characters()),
)
def test_every_number_and_label_survives(scratch, x, label):
    frame = pd.DataFrame(x, columns=pd.Index([f"{label}{j}" for j in range(x.shape[1])], dtype=object))
    record = Record(Question("prcomp", frame), {"sdev": x[0], "loadings": x.T}, CASES["iris"].versions)
    write_records(scratch, RecordFile(label, [record]))
    file = read_records(scratch)
    assert file.about == label
    assert list(file.records[0].question.data.columns) == list(frame.columns)
    np.testing.assert_array_equal(file.records[0].question.values, x)
    np.testing.assert_array_equal(file.records[0].answer["loadings"], x.T)


def assert_the_same_or_our_error(path):
    try:
        records = read_records(path).records
    except RecordError:
        return
    originals = {record.question.function: record for record in read_records(FORMAT_1).records}
    for record in records:
        original = originals[record.question.function]
        assert not difference(original.question, record.question)
        np.testing.assert_array_equal(record.result.loadings, original.result.loadings)
        np.testing.assert_array_equal(record.result.sdev, original.result.sdev)


@settings(max_examples=200)
@given(st.integers(0, FORMAT_1.stat().st_size), st.integers(0, 40), st.binary(max_size=3))
def test_damaged_bytes_give_the_same_numbers_or_our_error(scratch, start, length, patch):
    content = FORMAT_1.read_bytes()
    scratch.write_bytes(content[:start] + patch + content[start + length :])
    assert_the_same_or_our_error(scratch)


@settings(max_examples=200)
@given(st.data(), st.sampled_from([None, True, -1, 7, 1e400, "x", [], {}, [[1], [1, 2]], [[[1]]], {"a": 1}]))
def test_a_damaged_structure_gives_the_same_numbers_or_our_error(scratch, data, replacement):
    content = node = json.loads(FORMAT_1.read_bytes())
    for _ in range(data.draw(st.integers(1, 5))):
        if isinstance(node, dict | list) and node:
            parent, key = node, data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            node = parent[key]
    parent[key] = replacement
    scratch.write_text(json.dumps(content))
    assert_the_same_or_our_error(scratch)


def test_a_formatter_or_an_editor_does_no_harm(scratch):
    text = json.dumps(json.loads(FORMAT_1.read_bytes()), indent=4, sort_keys=True).replace(".0,", ",")
    scratch.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert len(read_records(scratch).records) == 3


def test_an_edited_number_is_damage(scratch):
    content = json.loads(FORMAT_1.read_bytes())
    content["records"][0]["answer"]["sdev"][0] *= 1 + 1e-15
    scratch.write_text(json.dumps(content))
    with pytest.raises(RecordError, match="damaged: its numbers are not the ones"):
        read_records(scratch)


def test_a_newer_format_asks_for_a_newer_release(scratch):
    scratch.write_text('{"format": 3}')
    with pytest.raises(RecordError, match="needs a newer pcaparity"):
        read_records(scratch)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.is_plain])
def test_a_last_bit_is_neither_stale_nor_a_difference(name):
    record = CASES[name].records["prcomp"]
    x = record.question.values
    nudged = np.nextafter(x, np.random.default_rng(0).choice([-np.inf, np.inf], x.shape))
    assert not difference(record.question, Question("prcomp", nudged, **record.question.options))
    assert pp.compare(pp.prcomp(nudged, **record.question.options), record.result).ok


def test_what_makes_a_record_stale():
    x = CASES["mixed-units"].records["prcomp"].question.values
    recorded = Question("prcomp", x, center=np.ones(5))

    def why(table=x, **options):
        return difference(recorded, Question("prcomp", table, **{"center": [1] * 5} | options))

    small_column = x * [1, 1, 1, 1, 1 + 1e-13]
    assert not why(scale=False, rank=None)
    assert "values of x changed; x[0, 4] was" in why(small_column)
    assert "seed it" in why(x + 1)
    assert "shape (40, 5), and now has (39, 5)" in why(x[1:])
    assert "x[3, 0]" in why(np.where(x == x[3, 0], np.nan, x))
    assert "center[4] was 1.0, and is now 2.0" in why(center=[1, 1, 1, 1, 2])
    assert "now asks reference_prcomp(x, center = center, scale = TRUE)" in why(scale=True)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("units", "is_stale"), [(4, False), (5, True)])
def test_how_far_a_cell_may_move(units, is_stale, dtype):
    x = np.array([[1.0], [0.5]], dtype)
    moved = x + np.array([[0], [units * np.finfo(dtype).eps]], dtype)
    assert bool(difference(Question("prcomp", x), Question("prcomp", moved))) == is_stale
