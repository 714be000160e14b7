import csv

import pytest
from pandas.testing import assert_frame_equal

from pcaparity import read_table
from pcaparity.io.writer import write_table

LABELS = ["=1+1", "+x", "-y", "@z", "'=already", "'plain", "-5", 'a,"b"', "基因", "NA"]


def test_formulas_stay_text_and_come_back(data, tmp_path):
    frame = data[:10].set_axis(LABELS).set_axis(LABELS[:4], axis=1)
    write_table(tmp_path / "t.csv", frame)
    header, *rows = csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
    assert header == ["", "'=1+1", "'+x", "'-y", "'@z"]
    assert [row[0] for row in rows[:7]] == ["'=1+1", "'+x", "'-y", "'@z", "''=already", "'plain", "-5"]
    assert_frame_equal(read_table(tmp_path / "t.csv"), frame, check_exact=True)


def test_blocks_make_one_table(data, tmp_path):
    write_table(tmp_path / "t.csv", (data[start : start + 7] for start in range(0, 30, 7)))
    assert_frame_equal(read_table(tmp_path / "t.csv"), data, check_exact=True)


def test_only_labels_beyond_ascii_get_a_mark_and_it_overrules_an_encoding(data, tmp_path):
    write_table(tmp_path / "t.csv", data)
    assert (tmp_path / "t.csv").read_bytes().isascii()
    write_table(tmp_path / "t.csv", chinese := data.add_prefix("质量"))
    assert_frame_equal(read_table(tmp_path / "t.csv", encoding="gbk"), chinese, check_exact=True)


@pytest.mark.parametrize("prefix", ["", "质量"])
def test_r_reads_it(r, data, prefix, tmp_path):
    data = data.add_prefix(prefix, axis=0)
    write_table(tmp_path / "t.csv", data)
    assert_frame_equal(r.run("read.csv(f, row.names = 1)", f=tmp_path / "t.csv"), data, rtol=1e-15, atol=0)
