import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pcaparity as pp
from pcaparity.io.formats import delimited
from pcaparity.io.formats import opening as formats
from pcaparity.io.options import TableOptions
from pcaparity.io.tables import scan
from pcaparity.io.tables.table import LoadedTable, load_table


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 30_000)
    monkeypatch.setattr(formats, "BLOCK_CELLS", 1)
    monkeypatch.setattr(scan, "STREAM_ABOVE_BYTES", 0)


@pytest.fixture
def tall():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.lognormal(size=(3000, 4)) * [1, 9, 3, 0.1], columns=list("abcd"))
    frame = frame.assign(flat=2.0, late=np.arange(3000) // 2999, batch=rng.integers(1, 4, 3000), site="north")
    frame.loc[[5, 1500], "a"] = frame.loc[:1100, "c"] = np.nan
    return frame


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "parquet"])
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "more",
    [
        {},
        {"log2": True, "drop_constant": True},
        {"top": 2, "exclude": ("b",)},
        {"na": "omit-variables", "skip_rows": (7, 2900), "na_values": ("2",)},
    ],
)
def test_the_same_as_loading(kind, named, more, tall, tmp_path):
    tall = tall.rename(index="s{}".format) if named else tall
    getattr(tall, f"to_{kind.removesuffix('.gz')}")(path := tmp_path / f"t.{kind}", index=named)
    options = TableOptions(**{"na": "omit"} | more)
    loaded, scanned = (read(path, options, labels=["batch"]) for read in (load_table, scan.open_table))
    blocks = list(scanned.data)
    assert len(blocks) > 1
    assert_frame_equal(pd.concat(blocks), loaded.data, check_exact=True)
    assert_frame_equal(scanned.labels, loaded.labels[["batch"]])
    assert scanned.to_dict() == loaded.to_dict()


def test_prcomp_of_a_stream(tall, tmp_path):
    tall.to_csv(path := tmp_path / "t.csv")
    fit = pp.prcomp(pp.scan_table(path, columns=["a", "b", "d"], na="omit"), scale=True)
    wanted = pp.prcomp(tall[["a", "b", "d"]].dropna(), scale=True)
    pp.testing.assert_pca_equal(fit.result.replace(scores=fit.scores.to_numpy()), wanted, min_components=3)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("<0.05,1,x\n", "line 9002, column 'a': '<0.05'"),
        ("1,,x\n", "line 9002 is the first row with missing cells"),
        ("1,2\n", "line 9002 .* has 2 cells"),
        ("1,2,3\n" * 20_000, "column 'note': 'x' is not a number"),
    ],
    ids=["bad cell", "missing", "ragged", "numbers after words"],
)
def test_a_late_fault_is_found(last, message, saved):
    stream = pp.scan_table(saved("a,b,note\n" + "1.5,2.25,x\n" * 9000 + last))
    with pytest.raises(pp.InputError, match=message):
        list(stream)


def test_blocks_never_end_inside_quotes(saved):
    path = saved("a,note\n" + '1.5,"several\nlines\nof\ntext"\n' * 5000)
    assert sum(map(len, pp.scan_table(path))) == len(pp.read_table(path)) == 5000


def test_a_file_that_changes_between_passes(saved):
    stream = pp.scan_table(saved("a,b\n1,2\n3,5\n"))
    saved("a,b\n1,2\n3,5\n7,7\n")
    with pytest.raises(pp.InputError, match="has changed"):
        list(stream)


def test_what_is_not_streamed(tall, tmp_path, monkeypatch):
    tall[["b", "d"]].to_csv(path := tmp_path / "t.csv")
    assert isinstance(scan.open_table(path, TableOptions(transpose=True)), LoadedTable)
    monkeypatch.setattr(scan, "STREAM_ABOVE_BYTES", path.stat().st_size)
    assert isinstance(scan.open_table(path, TableOptions()), LoadedTable)
