"""Our parsers give a result or our own error, never another; and what is written comes back."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pcaparity as pp
from pcaparity.io.formats.cells import composed
from pcaparity.io.results.reading import as_result
from pcaparity.io.writer import write_table

WORDS = "1 0 2.5 -3,25 1,234 1e400 NA Inf <0.05 a b id Total PC1 PC2 sdev"
PIECES = st.sampled_from([*",,,;\t \n\n\n\r\"'#=|１−é\ufeff", *WORDS.split()])
SHAPES = st.tuples(st.integers(2, 4), st.integers(1, 4))
TABLES = arrays(float, SHAPES, elements=st.floats(allow_nan=False, allow_infinity=False))
NAMES = st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=6).map(str.strip).map(composed)


@st.composite
def edited(draw, texts, pieces):
    text = draw(texts)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.just("") | pieces) + text[at + draw(st.sampled_from([0, 1, 3, 12, 60])) :]
    return text


@settings(max_examples=300)
@given(
    st.lists(PIECES, max_size=30).map("".join) | edited(st.just(",a,b\nx,1.5,2\ny,3,4.5\nz,0,7\n"), PIECES),
    st.fixed_dictionaries({}, optional={"transpose": st.just(True), "header": st.booleans(), "top": st.just(1)}),
)
def test_any_text_as_a_table(tmp_path, text, options):
    (path := tmp_path / "scores.csv").write_text(text, "utf-8", newline="")
    with suppress(pp.InputError):
        frame = pp.read_table(path, na="omit", **options)
        assert frame.size
        assert np.isfinite(frame.to_numpy()).all()
        assert frame.columns.is_unique
    with suppress(pp.InputError):
        assert as_result(path).scores is not None


@settings(max_examples=120)
@given(
    TABLES,
    st.sampled_from([",.", ";.", "\t.", ";,", "\t,", ",,"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_round_trips(tmp_path, values, marks, end, quoting, encoding):
    text = io.StringIO()
    rows = [[f"r{i}", *(f"{x:.17e}".replace(".", marks[1]) for x in row)] for i, row in enumerate(values)]
    writer = csv.writer(text, delimiter=marks[0], lineterminator=end, quoting=quoting)
    writer.writerows([["", *"abcd"[: values.shape[1]]], *rows])
    (tmp_path / "t.csv").write_text(text.getvalue(), encoding, newline="")
    np.testing.assert_array_equal(pp.read_table(tmp_path / "t.csv"), values)


@settings(max_examples=120)
@given(TABLES, st.lists(NAMES.filter(bool), min_size=8, max_size=8, unique=True))
def test_what_we_write_comes_back(tmp_path, values, names):
    frame = pd.DataFrame(values, index=names[: len(values)], columns=names[4 : 4 + values.shape[1]])
    write_table(tmp_path / "t.csv", frame)
    # A column may be called "id", and a row "SD".
    read = pp.read_table(tmp_path / "t.csv", columns=frame.columns, keep_summary_rows=True)
    pd.testing.assert_frame_equal(read, frame, check_exact=True)


@st.composite
def fits(draw):
    p = draw(st.integers(1, 12))
    x = np.random.default_rng(draw(st.integers(0, 999))).normal(size=(30, p)) * 10.0 ** draw(st.integers(-9, 9))
    names = [f"{draw(st.sampled_from(['v', 'week ', '基因', '1.5 ']))}{j}" for j in range(p)]
    return draw(st.sampled_from([pp.prcomp, pp.princomp]))(pd.DataFrame(x * 0.3 ** np.arange(p), columns=names))


PRINTOUTS = fits().flatmap(lambda fit: st.sampled_from([(fit, f"{fit}\n"), (fit, f"{fit.summary()}\n")]))


@settings(max_examples=100)
@given(PRINTOUTS)
def test_a_printout_round_trips_within_its_rounding(printout):
    fit, text = printout
    result = as_result(text)
    assert "sdev" in result.rounding
    for name, bound in result.rounding.items():
        exact = getattr(fit.result, name).to_numpy()
        assert (np.abs(getattr(result, name).to_numpy() - exact) <= bound * (1 + 1e-6)).all()


@settings(max_examples=300)
@given(
    edited(PRINTOUTS.map(lambda pair: pair[1]), PIECES | st.sampled_from(["[1] ", "\nLoadings:\n", "\n$x\n", "\n> "]))
)
def test_any_damage_to_a_printout(text):
    with suppress(pp.InputError):
        assert isinstance(as_result(text + "\n"), pp.PCAResult)
