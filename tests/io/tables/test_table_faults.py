"""What cannot be read as it is gets a message with the place and the remedy. Nothing is dropped or let in unseen."""

import gc
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.csv
import pytest
import rdata

from pcaparity import InputError, read_table
from pcaparity.errors import TooLargeError
from pcaparity.io.formats import limits
from pcaparity.io.options import TableOptions
from pcaparity.io.results.reading import as_result
from pcaparity.io.tables.table import load_table

ROWS = "x,1.5,2\ny,2.5,7\nz,4.5,3\n"
MESSAGES = {
    "name,a,b\nx,1.5,2\ny,<0.05,7\nz,4.5,3\n": r"line 3 \('y'\), column 'a': '<0.05' is not a number.*exclude=\['a'\]",
    "a,b\n#DIV/0!,2\n2.5,7\n": "line 2, column 'a': '#DIV/0!'",
    "a,b\n1,ND\n2,ND\n3,ND\n4,0.5\n5,ND\n": "line 2, column 'b': 'ND'.*3 more cells",
    "a,b\n1,<5\n2,<10\n3,>10\n4,7\n": "column 'b': '<5'",
    "a,b\n1,n.d.\n2,BDL\n3,trace\n4,4.5\n": "column 'b': 'n.d.'",
    "a,b\n1,1.5±0.2\n2,2.5 ± 0.1\n": "column 'b': '1.5±0.2'",
    "a,b\n1,12%\n2,15%\n": "column 'b': '12%'",
    "a,b\n1,1.5 mg\n2,2.5 mg\n": "column 'b': '1.5 mg'",
    'a,b\n1.5,"1,234"\n2.5,"12,345"\n': "line 2, column 'b': '1,234'.*without thousands separators",
    'a,b\n1,"1,234"\n2,"12,345"\n': "line 2: '1,234' may have a decimal mark or a thousands separator.*decimal=','",
    "a;b\n1;1.234\n2;987\n": "line 2: '1.234' may have",
    "a;b\n1,5;1.234\n2,5;987\n": "line 2, column 'b': '1.234'.*thousands",
    "a;b\n1,5;1.25\n2,5;9,5\n": "column 'b': '1.25'.*decimal mark was taken to be ','",
    "name,mass\nx,2,613.5\ny,1,200.25\n": "line 2 has a cell more than the header, and 2,613.5 looks like one number",
    "a,b\n1,5,2,25\n3,5,4,75\n": "line 1 has 2 names, but the rows under it have 4 cells",
    "a,b\n1,10²\n2,3\n": "'10²' is not a number",
    "name,a,b\n,mg,kg\n" + ROWS: "line 2.*'mg'.*holds units",
    "name,a,b\n" + ROWS + "name,a,b\n" + ROWS: "line 5.*headings",
    "name,a,b\n" + ROWS + "Total,8.5,12\n": r"line 5 \('Total'\) is the sum",
    "name,a,b\n" + ROWS + "合计,8.5,12\n": "is the sum",
    "a,b\n1,2\n3,5\n4,1\n2,2\n10,10\n": "line 6 is the sum",
    "name,a,a\n" + ROWS: r"duplicate names: 'a' \(the first in columns 2 and 3\)",
    "name,a,b\n\n" + ROWS + "w,1\n": r"line 6 \(starting 'w'\) has 2 cells, but the table has 3 columns",
    "name,a,b\n" + ROWS + "w,1,2,3\n": "line 5.*has 4 cells",
    'a,b,name\n1,2,x\n3,4,"y\n5,6,z\n7,9,w\n': "line 3 opens a quote that is not closed",
    "name,a,b\nx,1,2\ny,NA,\n": r"line 3 \('y'\).*missing cells.*2 columns: 'a' and 'b'.*na='omit'",
    "name,a,b\nx,1,2\ny,3,-Inf\n": "line 3.*infinite values.*'b'",
    "a,b\n1,1e999\n2,3\n": "infinite values",
    "203,202,207\n1.5,0.5,2.5\n3.5,1.5,2.25\n": "may be column names or data. Give header=True or header=False",
    "1.5,ND,2,3\n1.5,2,3,4\n2.5,1,1,8\n": "may be column names or data",
    "a,b\n": "no rows of data",
    "\n  \n": "all its rows are blank",
    "a,b\nx,y\nz,w\n": "no column of numbers",
    "": "is empty",
    "\x89PNG\0\0": "is not text",
}


@pytest.mark.parametrize("text", MESSAGES)
def test_message(text, saved):
    with pytest.raises(InputError, match=MESSAGES[text]) as caught:
        read_table(saved(text))
    assert "table.csv" in str(caught.value)


def test_the_remedies_work(saved):
    assert read_table(saved("a;b\n1;1.234\n2;987\n"), decimal=".")["b"].tolist() == [1.234, 987]
    numbered = saved("203,202,207\n1.5,0.5,2.5\n3.5,1.5,2.25\n")
    assert (len(read_table(numbered, header=True)), len(read_table(numbered, header=False))) == (2, 3)
    assert list(read_table(saved("a,b\n1,<0.05\n2,3\n"), exclude="b")) == ["a"]


def test_messages_speak_the_language_of_the_caller(saved):
    with pytest.raises(InputError, match=r"with --na omit or .* give --exclude 'b c'"):
        load_table(saved("a,b c\n1,\n2,3\n"), TableOptions(command_line=True))


def test_an_error_cell_in_a_workbook_is_not_taken_for_a_missing_one(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 2], [3, "#DIV/0!"], [4, 6]):
        book.active.append(row)
    assert book.active["B3"].data_type == "e"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="row 3, column 'b': '#DIV/0!'"):
        read_table(tmp_path / "t.xlsx", na="omit")


@pytest.mark.parametrize("name", ["id", "Sample_ID", "patientID", "index", "编号", "Unnamed: 0", "date"])
def test_a_numeric_id_is_set_aside_unless_asked_for(name, saved):
    path = saved(f"a,{name},b\n1.5,17,2\n2.5,4,1\n0.5,23,8\n")
    assert list(read_table(path)) == ["a", "b"]
    assert repr(name) in read_table(path).attrs["statement"].partition("'b'.")[2]
    assert list(read_table(path, columns=["a", name])) == ["a", name]


@pytest.mark.parametrize("name", ["acid", "NO", "Wiener index", "lipid"])
def test_a_count_with_a_name_like_an_id_stays(name, saved):
    assert name in read_table(saved(f"a,{name}\n1.5,17\n2.5,4\n"))


@pytest.mark.parametrize("numbers", [np.arange(1947, 1977), np.random.default_rng(0).choice(10**6, 30, replace=False)])
def test_a_column_that_may_be_an_id_is_pointed_out(numbers, data, tmp_path):
    data.set_axis(pd.Index(numbers, name="NSC")).to_csv(tmp_path / "t.csv")
    assert "looks like an ID or a code: 'NSC'" in read_table(tmp_path / "t.csv").attrs["statement"]


def test_names_may_include_a_number(saved):
    frame = read_table(saved("well,a\n1E5,1\n1F5,2\n1G5,3\n1H5,5\n"))
    assert list(frame.index) == ["1E5", "1F5", "1G5", "1H5"]


def test_repeated_row_names_are_reported_and_not_used(saved):
    frame = read_table(saved(",a\nx,1\ny,2\nx,4\n"))
    assert list(frame.index) == [0, 1, 2]
    assert "duplicate names: 'x'" in frame.attrs["statement"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("none.csv", "does not exist"), (".", "is a folder"), ("t.pkl", "is a pickle"), ("t.xls", "Save it as .xlsx")],
)
def test_not_a_table(name, message, saved, tmp_path):
    saved(b"x", "t.pkl"), saved(b"x", "t.xls")
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def _write(frame, path):
    writers = {
        ".xlsx": frame.to_excel,
        ".parquet": frame.to_parquet,
        ".gz": frame.to_csv,
        ".npy": lambda path: np.save(path, frame),
        ".npz": lambda path: np.savez_compressed(path, scores=frame),
        ".rds": lambda path: rdata.write_rds(path, frame.to_numpy(), compression=None),
    }
    writers[path.suffix](path)


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "csv.gz", "npy", "npz", "rds"])
def test_damaged_files_give_our_error_or_a_result(kind, data, tmp_path):
    _write(data, path := tmp_path / f"scores.{kind}")
    read, intact = as_result if kind == "npz" else read_table, path.read_bytes()
    read(path)
    for size in (1, 20, len(intact) // 2, len(intact) - 9):
        path.write_bytes(intact[:size])
        with pytest.raises(InputError, match=f"scores.{kind}"):
            read(path)
    rng, refused = np.random.default_rng(1), 0
    for _ in range(40):
        damaged = np.frombuffer(intact, np.uint8).copy()
        damaged[rng.integers(0, rng.choice([200, len(intact)]), 3)] = rng.integers(0, 256, 3)
        path.write_bytes(damaged.tobytes())
        try:
            read(path)
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("kind", ["xlsx", "npz", "rds"])
def test_limit_on_the_unpacked_size(kind, tmp_path, monkeypatch):
    _write(pd.DataFrame(np.zeros((2000, 10))), path := tmp_path / f"scores.{kind}")
    if kind == "rds":
        path.write_bytes(gzip.compress(path.read_bytes()))
    monkeypatch.setattr(limits, "OBJECT_BYTES" if kind == "rds" else "UNPACKED_BYTES", 100_000)
    assert path.stat().st_size < 100_000
    with pytest.raises(TooLargeError, match="more than 100 kB"):
        as_result(path)


def test_an_array_that_claims_terabytes(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive:
        archive.writestr("scores.npy", header.getvalue())
    with pytest.raises(TooLargeError):
        as_result(tmp_path / "t.npz")


@pytest.mark.parametrize("write_only", [False, True], ids=["extent stated", "extent not stated"])
def test_a_stray_cell_far_away(write_only, tmp_path):
    book = openpyxl.Workbook(write_only=write_only)
    sheet = book.create_sheet()
    for row in ([1, 2], *[[]] * 2000, [None] * 16_000 + [1]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(TooLargeError, match="reaches to cell WQK2002"):
        read_table(tmp_path / "t.xlsx")


def test_a_long_sequence_that_r_stores_in_a_few_bytes(r, tmp_path):
    r.run("saveRDS(1:2e9, f)", f=tmp_path / "t.rds")
    with pytest.raises(TooLargeError):
        read_table(tmp_path / "t.rds")


def test_arrow_parses_text_in_its_own_memory(saved, monkeypatch):
    """Its threads may let go of their input while Python exits. If Python owned it, the process would abort."""
    path, parse, shortfalls = saved("name,a,b\n" + ROWS), pyarrow.csv.read_csv, []

    def measured(text, *options):
        shortfalls.append(text.size - (pyarrow.total_allocated_bytes() - before))
        return parse(text, *options)

    monkeypatch.setattr(pyarrow.csv, "read_csv", measured)
    gc.collect()
    before = pyarrow.total_allocated_bytes()
    read_table(path)
    assert max(shortfalls) <= 0


def test_limit_on_a_line(saved, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 100)
    with pytest.raises(TooLargeError, match="line of more than 100"):
        read_table(saved("1," * 100))


def test_a_table_larger_than_memory(tmp_path):
    np.lib.format.open_memmap(tmp_path / "t.npy", "w+", np.uint8, (10**6, 10**5))  # a sparse file
    with pytest.raises(TooLargeError, match="takes 800 GB"):
        read_table(tmp_path / "t.npy")
    (tmp_path / "t.npy").unlink()


def test_pickles_are_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.savez(tmp_path / "t.npz", variances=[2.0, 1.0], scores=np.array([Trap()]))
    np.save(tmp_path / "t.npy", np.array([Trap()]))
    for name in ("t.npz", "t.npy"):
        with pytest.raises(InputError, match=r"pickles are never loaded|Python objects"):
            as_result(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(("name", "summary"), [("Total (all sites)", "sum"), ("", "sum"), ("", "mean")])
def test_a_rounded_or_nameless_summary_row(name, summary, data, saved):
    last = ",".join(f"{value:.3g}" for value in data.agg(summary))
    with pytest.raises(InputError, match=f"line 32.* is the {summary}"):
        read_table(saved(f"{data.to_csv()}{name},{last}\n"))


def test_a_last_row_that_only_sounds_like_a_total_is_data(data, saved):
    assert len(read_table(saved(data.rename(index={"s29": "Sumatra"}).to_csv()))) == 30


def test_batch_codes_do_not_slip_in_unseen(data, saved):
    table = read_table(saved(data.assign(Batch=[1, 2, 3] * 10).to_csv()))
    assert "looks like an ID or a code: 'Batch'" in table.attrs["statement"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"sheet": 2}, "no sheets"), ({"log2": "False"}, "True or False"), ({"transposed": True}, "Write transpose=")],
)
def test_an_option_that_cannot_be_meant(options, message, data, saved):
    with pytest.raises(InputError, match=message):
        read_table(saved(data.to_csv()), **options)
