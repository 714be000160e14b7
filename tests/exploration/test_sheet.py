"""A sample sheet is joined on the samples' names, or the user is asked."""

import numpy as np
import pandas as pd
import pytest

from pcaparity import InputError
from pcaparity.exploration.study import open_study
from pcaparity.io.options import TableOptions
from pcaparity.io.tables import scan

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(12, 2)), range(1, 13), ["x", "y"]).assign(sample=[f"P{i}" for i in range(12)])
BATCH = list("AAAAAABBBBBB")
SHEET = TABLE[["sample"]].assign(batch=BATCH).sample(frac=1, random_state=1).assign(run_order=range(1, 13))


@pytest.fixture(params=["loaded", "streamed"])
def joined(request, saved, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(scan, "STREAM_ABOVE_BYTES", 0)

    def join(table, sheet, join_on=None):
        samples = saved(sheet, "sheet.csv")
        study = open_study(saved(table), TableOptions(), labels=["batch"], samples=samples, join_on=join_on)
        assert list(study.column("batch")) == BATCH
        return study.joined.table_column, study.joined.sheet_column

    return join


@pytest.mark.parametrize(
    "sheet", [SHEET.to_csv(index=False), SHEET.iloc[:, ::-1].to_csv(index=False), SHEET.set_axis(range(1, 13)).to_csv()]
)
def test_names_win_over_row_numbers(sheet, joined):
    assert joined(TABLE.to_csv(), sheet) == ("sample", "sample")


def test_numbers_are_names_where_the_headings_say_so(joined):
    table, sheet = TABLE.assign(sample=TABLE.index), SHEET.assign(sample=SHEET.index).iloc[:, ::-1]
    assert joined(table.to_csv(index=False), sheet.to_csv(index=False)) == ("sample", "sample")
    assert joined(TABLE[["x", "y"]].to_csv(), SHEET.to_csv()) == ("row.names", "row.names")


def test_row_numbers_alone_are_a_question(joined):
    table, sheet = TABLE[["x", "y"]].to_csv(), SHEET.assign(tube=SHEET.index).iloc[:, [2, 1, 3]].to_csv(index=False)
    with pytest.raises(InputError, match=r"may just count the rows.*--join-on row.names=tube"):
        joined(table, sheet)
    assert joined(table, sheet, "row.names=tube") == ("row.names", "tube")


def test_any_column_of_numbers_can_be_named_as_the_key(joined):
    table, sheet = TABLE[["x", "y"]].assign(tube=TABLE.index), SHEET.assign(tube=SHEET.index)
    assert joined(table.to_csv(index=False), sheet.to_csv(index=False), "tube") == ("tube", "tube")


def test_two_candidates_are_a_question(joined):
    table, sheet = TABLE.to_csv(index=False), SHEET.assign(partner=np.roll(SHEET["sample"], 1)).to_csv(index=False)
    with pytest.raises(InputError, match=r"--join-on sample=sample .* or --join-on sample=partner"):
        joined(table, sheet)
    assert joined(table, sheet, "sample") == ("sample", "sample")
    with pytest.raises(InputError, match="no column of names called 'tube'"):
        joined(table, sheet, "tube")


def test_columns_that_agree_or_match_few_names_are_no_rivals(joined):
    sheet = SHEET.assign(copy=SHEET["sample"], mother=["P3", "P4"] + [None] * 10)
    assert joined(TABLE.to_csv(index=False), sheet.to_csv(index=False)) == ("sample", "sample")


def test_a_sample_with_two_rows(joined):
    with pytest.raises(InputError, match=r"duplicate names.*'P0'"):
        joined(TABLE.to_csv(index=False), SHEET.to_csv(index=False) + "P0,B,13\n")
