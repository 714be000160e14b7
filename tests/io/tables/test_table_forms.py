"""A file as people really save it gives the numbers of the clean one."""

import bz2
import gzip
import lzma
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

from pcaparity import InputError, read_table
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.table import load_table, read_labels

CLEAN = ",a,b,c\nx,1.5,-2.25,30\ny,0.1,4.75,1e-3\nz z,7.125,0.5,1200\n"
WANTED = pd.DataFrame(
    [[1.5, -2.25, 30], [0.1, 4.75, 1e-3], [7.125, 0.5, 1200]], index=["x", "y", "z z"], columns=["a", "b", "c"]
)
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": ',a,b,c\nx,"1,5","-2,25",30\ny,"0,1","4,75",1e-3\nz z,"7,125","0,5",1200\n',
    "short header": CLEAN[1:],
    "spaces": '"a" "b" "c"\n"x" 1.5 -2.25 30\n"y" 0.1 4.75 1e-3\n"z z" 7.125 0.5 1200\n',
    "aligned": '          a     b    c\nx       1.5 -2.25   30\ny       0.1  4.75 1e-3\n"z z" 7.125   0.5 1200\n',
    "named index": "state" + CLEAN,
    "index saved twice": "Unnamed: 0" + CLEAN,
    "utf-8 mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("y,", "\n,,,\n  \ny,") + ",,,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": ",a,b,c\n" + CLEAN[7:].replace("\n", ",\n"),
    "one trailing separator": CLEAN.replace("1e-3", "1e-3,,"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "padded": CLEAN.replace(",", " ,  "),
    "quoted": "".join(",".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "padded and quoted": CLEAN.replace("x,1.5", ' "x" , "1.5" '),
    "plus signs": CLEAN.replace("1.5", "+1.5"),
    "typographic minus": CLEAN.replace("-2", "−2"),
    "full-width digits": CLEAN.replace("4.75", "４．７５"),
    "title": "Results, 2024\nSecond run\n\n" + CLEAN.replace("\n", ",,\n"),
    "padded title": "Results,,,\n" + CLEAN,
    "comments": "# made by hand\n# units: none\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
}


@pytest.mark.parametrize("form", FORMS)
def test_same_as_the_clean_file(form, saved):
    assert_frame_equal(read_table(saved(FORMS[form])), WANTED, check_exact=True)


@pytest.mark.parametrize(("name", "module"), [("T.CSV.GZ", gzip), ("t.txt.bz2", bz2), ("t.tsv.xz", lzma)])
def test_compressed(name, module, saved):
    assert_frame_equal(read_table(saved(module.compress(CLEAN.encode()), name)), WANTED)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "big5"])
def test_chinese_names(encoding, saved):
    path = saved("名字,身高,年\n甲,1.5,2\n乙,1.7,3\n", "身高.csv", encoding)
    frame = read_table(path, encoding=encoding)
    assert (list(frame.index), list(frame.columns)) == (["甲", "乙"], ["身高", "年"])
    if encoding != "utf-8":
        with pytest.raises(InputError, match=r"not UTF-8.*encoding='gbk'"):
            read_table(path)


@pytest.mark.parametrize("padding", ["", '" '], ids=["arrow", "csv module"])
def test_floats_are_read_to_the_last_bit(padding, saved):
    cells = ["0.1", "2.2250738585072011e-308", "9007199254740993", "1.7976931348623157e308", "5e-324"]
    cells += ["1.00000000000000011102230246251565404236316680908203126", "0.000000000000000000123456789012345678"]
    cells += [f"{x:.17g}" for x in np.random.default_rng(0).lognormal(0, 30, 2000)]
    path = saved("a,b\n" + "".join(f"1,{padding[::-1]}{cell}{padding}\n" for cell in cells))
    assert read_table(path)["b"].tolist() == [float(Fraction(cell)) for cell in cells]


@pytest.mark.parametrize("kind", ["csv", "XLSX", "parquet"])
def test_pandas_files(kind, data, tmp_path):
    data = data.round(10) if kind == "XLSX" else data  # the writer keeps only 16 digits
    path = tmp_path / f"data.{kind.lower()}"
    getattr(data.assign(site="north"), f"to_{kind.replace('XLSX', 'excel')}")(path)
    table = load_table(path.rename(tmp_path / f"data.{kind}"), TableOptions())
    assert_frame_equal(table.data, data, check_exact=True)
    assert table.labels["site"].tolist() == ["north"] * 30


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize(
    "index", [pd.RangeIndex(30), pd.RangeIndex(5, 35), pd.Index(np.arange(30) * 3), [[1] * 30, list(range(30))]]
)
def test_a_numeric_index_is_never_a_variable(kind, index, data, tmp_path):
    getattr(data.set_axis(index), f"to_{kind}")(tmp_path / f"data.{kind}")
    np.testing.assert_array_equal(read_table(tmp_path / f"data.{kind}"), data)


def test_parquet_types(tmp_path):
    columns = {
        "whole": pl.Series([1, 2, None], dtype=pl.Int8),
        "single": pl.Series([0.1, 0.5, 2], dtype=pl.Float32),
        "money": pl.Series(["1.10", "2.25", "3"]).cast(pl.Decimal(10, 2)),
        "flag": [True, False, True],
        "kind": pl.Series(["u", "v", "u"], dtype=pl.Categorical),
        "nested": [[1], [2, 3], []],
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "t.parquet")
    table = load_table(tmp_path / "t.parquet", TableOptions(na="keep"))
    np.testing.assert_array_equal(table.data, [[1, float(np.float32(0.1)), 1.1], [2, 0.5, 2.25], [np.nan, 2, 3]])
    assert list(table.labels) == ["flag", "kind", "nested"]


@pytest.mark.parametrize(
    ("times", "second"),
    [
        (pd.period_range("2020-01", periods=30, freq="M"), "2020-02"),
        (pd.period_range("1990", periods=30, freq="Y"), "1991"),
        (pd.to_timedelta(range(30), unit="D"), "1 days"),
    ],
)
def test_periods_and_durations_are_labels(times, second, data, tmp_path):
    data.assign(when=times.where(times != times[4])).to_parquet(tmp_path / "t.parquet")
    table = load_table(tmp_path / "t.parquet", TableOptions())
    assert_frame_equal(table.data, data)
    assert str(table.labels["when"].iloc[1]).removesuffix(".0") == second
    assert table.labels["when"].isna().sum() == 1
    data.set_axis(times).to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").index[1] == second


def test_a_categorical_of_numbers_is_a_label(data, tmp_path):
    data.assign(batch=pd.Categorical([1, 2, 3] * 10)).to_parquet(tmp_path / "t.parquet")
    assert list(read_table(tmp_path / "t.parquet")) == list(data)


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "u1"])
def test_npy(dtype, tmp_path):
    np.save(tmp_path / "t.npy", values := np.asfortranarray(np.arange(6).reshape(3, 2).astype(dtype)))
    np.testing.assert_array_equal(read_table(tmp_path / "t.npy"), values)


def test_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["Made by hand"]}).to_excel(book, sheet_name="notes", index=False)
        WANTED.to_excel(book, sheet_name="数据", startrow=2, startcol=1)
        (2 * WANTED).to_excel(book, sheet_name="doubled")
    assert_frame_equal(read_table(path), WANTED)
    assert "Read the sheet '数据', and not 'notes' and 'doubled'" in read_table(path).attrs["statement"]
    assert_frame_equal(read_table(path, sheet="doubled"), 2 * WANTED)
    assert_frame_equal(read_table(path, sheet=3), 2 * WANTED)
    with pytest.raises(InputError, match=r"no sheet 'data'.*'doubled'"):
        read_table(path, sheet="data")


@pytest.mark.parametrize(
    ("text", "columns", "first"),
    [
        ("1.5,2\n3,4.5\n", ["V1", "V2"], [1.5, 2]),
        ("1,2,3\n4,5,6\n7,8,10\n", ["V1", "V2", "V3"], [1, 2, 3]),
        ("5.1,3.5,setosa\n4.9,3,setosa\n", ["V1", "V2"], [5.1, 3.5]),
        ("s1,5,3\ns2,4,1\n", ["V2", "V3"], [5, 3]),
        ("1.5e+00 2.5e+00\n3.5e+00 4.5e+00\n", ["V1", "V2"], [1.5, 2.5]),
        ("# a,b\n1.5,2\n3,4\n", ["a", "b"], [1.5, 2]),
        ("0,1\n1.5,2.5\n3.5,4.5\n", ["0", "1"], [1.5, 2.5]),
        (",0,1\n0,5,6\n1,7,9\n", ["0", "1"], [5, 6]),
        ("row,0,1\n0,5.5,6.5\n1,7.5,9.5\n", ["0", "1"], [5.5, 6.5]),
        ('"400","410"\n1,2\n3,5\n', ["400", "410"], [1, 2]),
        ("sample,400,410\ns1,1,2\ns2,3,5\n", ["400", "410"], [1, 2]),
        ("x\n2,48\n0,99\n", ["x"], [2.48]),
        ("1.5\n2.5\n", ["V1"], [1.5]),
    ],
)
def test_header_or_none(text, columns, first, saved):
    frame = read_table(saved(text))
    assert (list(frame.columns), frame.iloc[0].tolist()) == (columns, first)


def test_a_missing_first_cell_does_not_make_a_header(saved):
    np.testing.assert_array_equal(read_table(saved(",2.5\n3.5,4\n1.25,1\n"), na="keep")[:1], [[np.nan, 2.5]])


def test_labels_may_hold_separators_quotes_and_line_ends(saved):
    frame = read_table(saved('name,a,b\n"x, ""y""\nz",1.5,2\n5" disk,3,4\np;q;r,5,7\n'))
    assert list(frame.index) == ['x, "y"\nz', '5" disk', "p;q;r"]


def test_accents_have_one_form(saved):
    table = load_table(saved("a,site\n1,Orle\u0301ans\n2,Orléans\n"), TableOptions())
    assert table.labels["site"].tolist() == ["Orléans"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "sample,batch,age\n007,1,31.5\n008,2,NA\n",
        "Details,Values,\nsample,batch,age\n007,1,31.5\n008,2,\n",
        "My samples\nsample;batch;age\n007;1;31,5\n008;2;\n",
        '"batch" "age"\n"007" 1 31.5\n"008" 2 NA\n',
    ],
)
def test_sample_sheet(text, saved):
    assert read_labels(saved(text)).fillna(0).to_numpy().tolist() == [["007", 1, 31.5], ["008", 2, 0]]


def test_sample_sheet_keeps_codes_apart(saved):
    sheet = read_labels(saved(",sample,lot,plate\n0,s1,1.1,01\n1,s2,1.10,02\n"))
    assert list(sheet) == ["row.names", "sample", "lot", "plate"]
    assert sheet[["lot", "plate"]].to_dict("list") == {"lot": ["1.1", "1.10"], "plate": ["01", "02"]}


@pytest.mark.parametrize(
    "call",
    [
        "write.csv(x, f)",
        "write.csv2(x, f)",
        "write.table(x, f)",
        "write.table(x, f, dec = ',')",
        "write.table(x, f, sep = '\\t', quote = FALSE)",
        "write.table(x, f, sep = ',', quote = FALSE)",
        "saveRDS(x, f)",
        "saveRDS(as.matrix(x), f, compress = 'xz')",
        "saveRDS(x, f, ascii = TRUE, compress = FALSE)",
        "save(x, file = f)",
    ],
)
def test_files_from_r(call, r, tmp_path):
    path = tmp_path / {"saveRDS": "x.RDS", "save": "x.RData"}.get(call.partition("(")[0], "x.txt")
    assert_frame_equal(r.run(f"x <- USArrests; {call}; x", f=path).astype(float), read_table(path), check_exact=True)


def test_column_types_from_r(r, tmp_path):
    r.run(
        """d <- data.frame(n = c(1L, NA, 3L), site = factor(c("b", NA, "a")), dose = factor(c(10, 20, 10)),
        day = as.Date("2024-01-01") + 0:2, ok = c(TRUE, NA, FALSE)); d$z <- scale(c(1, 2, 3))
        names(d)[1] <- "\\u6570"; saveRDS(d, f)""",
        f=tmp_path / "d.rds",
    )
    table = load_table(tmp_path / "d.rds", TableOptions(na="keep"))
    assert_frame_equal(table.data, pd.DataFrame({"数": [1, np.nan, 3], "z": [-1.0, 0, 1]}))
    assert table.labels.iloc[0].astype(str).str[:10].tolist() == ["b", "10", "2024-01-01", "TRUE"]
    assert table.labels.iloc[1].isna().tolist() == [True, False, False, True]
