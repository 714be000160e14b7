import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pcaparity import InputError, read_table
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.table import load_table

GAPS = "name,a,flat,late,gap,site\nw,1,5,0,1,n\nx,3,5,0,0,s\ny,7,5,9,NA,n\nz,15,5,0,3,s\n"
GENES = "gene,about,s1,s2,s3\ng1,kinase,1,2,4\ng2,unknown,0,8,3\ng3,channel,5,5,6\ng4,pump,2,1,9\n"


def test_a_column_may_turn_constant_once_rows_are_dropped(saved):
    table = load_table(path := saved(GAPS), TableOptions(na="omit", drop_constant=True, log2=True))
    assert_frame_equal(table.data, pd.DataFrame({"a": [1.0, 2, 4], "gap": [1.0, 0, 2]}, index=["w", "x", "z"]))
    assert table.labels["site"].to_dict() == {"w": "n", "x": "s", "z": "s"}
    assert table.statement == (
        "Read 3 rows and 2 variables from table.csv: 'a' and 'gap'.",
        "Row names come from 'name'.",
        "Text, kept as labels: 'site'.",
        "Constant, so left out: 'flat' and 'late'.",
        "Left out 1 row with missing cells.",
        "Took log2(x + 1) of every value.",
    )
    record = json.loads(json.dumps(table.to_dict()))
    assert record["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (record["options"]["na"], record["set_aside"]) == ("omit", {"text": ["site"], "constant": ["flat", "late"]})


def test_columns_are_chosen_before_rows_are_dropped(saved):
    assert len(read_table(saved(GAPS), exclude="gap", na="omit")) == 4
    assert list(read_table(saved(GAPS), columns=["late", "a"])) == ["late", "a"]


def test_top_ranks_after_the_logarithm_and_keeps_the_order(saved):
    path = saved("big,still,small\n1000,1,0\n1100,1,7\n1300,1,31\n")
    assert list(read_table(path, top=1)) == ["big"]
    assert list(read_table(path, top=1, log2=True)) == ["small"]
    assert list(read_table(path, top=2, log2=True)) == ["big", "small"]
    assert list(read_table(path, top=9)) == ["big", "still", "small"]


@pytest.mark.parametrize("unit", [1e-170, 1e160])
def test_top_at_extreme_units(unit, data, tmp_path):
    (data * unit).to_csv(tmp_path / "t.csv")
    assert list(read_table(tmp_path / "t.csv", top=2)) == ["mass", "area"]


def test_rows_without_names_keep_their_position(saved):
    assert list(read_table(saved("a,b\n1,2\n,3\n4,6\n"), na="omit").index) == [0, 2]


def test_transpose_comes_first(saved):
    frame = read_table(saved(GENES), transpose=True, exclude=["g1", "g3"])
    assert_frame_equal(frame, pd.DataFrame({"g2": [0.0, 8, 3], "g4": [2.0, 1, 9]}, index=["s1", "s2", "s3"]))
    assert "left out: 'about'" in frame.attrs["statement"]


def test_under_transpose_a_column_of_the_file_can_be_excluded(saved):
    assert read_table(saved(GENES), transpose=True, exclude=["s2", "g1"]).index.tolist() == ["s1", "s3"]


def test_transposed_rows_may_be_labels(saved):
    path = saved(GENES + "site,,north,south,north\nbatch,,01,02,01\n")
    table = load_table(path, TableOptions(transpose=True), labels=["batch"])
    assert list(table.data) == ["g1", "g2", "g3", "g4"]
    assert table.labels.to_dict("list") == {"site": ["north", "south", "north"], "batch": ["01", "02", "01"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GENES.replace("0,8", "0,<8"), r"column 4 \('s2'\), column 'g2'|'s2'.*'g2'"),
        (GENES.replace("g3", "g1"), "duplicate names: 'g1'"),
        (GENES + "Total,,8,16,22\n", "is the sum"),
    ],
)
def test_transposed_faults(text, message, saved):
    with pytest.raises(InputError, match=message):
        read_table(saved(text), transpose=True)


def test_number_labels_stay_out_of_the_data(saved):
    table = load_table(saved(GAPS), TableOptions(), labels=["gap", "late"])
    assert list(table.data) == ["a", "flat"]
    assert table.labels["late"].tolist() == [0, 0, 9, 0]
    np.testing.assert_array_equal(table.labels["gap"], [1, 0, np.nan, 3])


def test_commas_split_names_on_the_command_line_unless_they_are_in_one(saved):
    path = saved('a,b,"c,d"\n1,2,3\n4,6,9\n')
    assert list(load_table(path, TableOptions(columns=("b, a", "c,d"), command_line=True)).data) == ["b", "a", "c,d"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "Gap"}, "no column 'Gap'. Did you mean 'gap'"),
        ({"columns": "site"}, "column 'site': 'n' is not a number"),
        ({"columns": "flat", "drop_constant": True}, "Every variable .* is constant"),
        ({"na": "drop"}, "na='drop' is not known"),
        ({"top": 0}, "top must be a whole number"),
        ({"encoding": "chinese-simplified"}, "is not known"),
        ({"header": 0}, "header must be True or False"),
    ],
)
def test_bad_options(options, message, saved):
    with pytest.raises(InputError, match=message):
        read_table(saved(GAPS), **options)


def test_options_that_leave_nothing(saved):
    with pytest.raises(InputError, match=r"Every row .* has a missing cell"):
        read_table(saved("a,b\n1,NA\nNA,2\n"), na="omit")
    with pytest.raises(InputError, match=r"line 3.*-1 or less.*'b'"):
        read_table(saved("a,b\n1,2\n3,-1\n"), log2=True)


def test_the_command_line_passes_every_option(cli, saved):
    path = saved(GENES.replace("g4", "基因"), encoding="gbk")
    flags = "--transpose --exclude g1 --na omit --log2 --drop-constant --top 2 --encoding gbk --header --decimal ."
    run = cli("pca", path, *flags.split())
    assert (run.status, run.err) == (0, "")
    assert "Read 3 rows and 2 variables from table.csv: 'g2' and '基因'." in run.out
