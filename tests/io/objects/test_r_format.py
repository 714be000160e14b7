"""Valid R files are read whatever else they hold, and only damage is called damage."""

import gzip
import lzma
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.errors import TooLargeError
from pcaparity.io.formats import limits, rparser
from pcaparity.io.formats.rfiles import read_r
from pcaparity.io.results.reading import as_result

SAVED = Path(__file__).parent / "saved"
X = pd.read_csv(SAVED / "X.csv.gz", index_col=0)


@pytest.mark.parametrize("file", ["workspace.RData", "zstd.rds", "ascii.rds", "version2.rds", "little-endian.rds"])
@pytest.mark.parametrize("on_request", [False, True], ids=["kept", "read on request"])
def test_every_encoding_and_type(file, on_request, monkeypatch):
    if on_request:
        monkeypatch.setattr(rparser, "ALWAYS_KEPT_BYTES", 0)
        monkeypatch.setattr(rparser, "LONGEST_KEPT_BYTES", 0)
    assert pp.compare(SAVED / file, pp.prcomp(X), min_components=5).ok


@pytest.mark.parametrize("file", ["zstd.rds", "version2.rds"])
def test_a_file_that_was_compressed_once_more(file, tmp_path):
    (tmp_path / "fit.rds.gz").write_bytes(gzip.compress((SAVED / file).read_bytes()))
    assert pp.compare(tmp_path / "fit.rds.gz", pp.prcomp(X)).ok


def test_columns_in_short_forms_and_far_dates():
    frame = read_r(SAVED / "columns.rds")
    assert frame.drop(columns=["day", "time"]).fillna("missing").to_dict("list") == {
        "down": [3, 2, 1],
        "sorted": [1, 2.5, 7],
        "text": ["1e+05", "0.1", "123456.7"],
        "whole": ["8", "9", "10"],
        "flag": ["TRUE", "missing", "FALSE"],
        "name": ["café", "基因", "missing"],
    }
    assert list(frame["day"].astype(str).fillna("NaT")) == ["9999-12-31", "NaT", "2020-02-29"]
    assert str(frame["time"].iloc[0]) == "9999-12-31 12:00:00"


@pytest.mark.parametrize("ascii_", ["FALSE", "TRUE"])
def test_deep_calls_and_compiled_code(r, tmp_path, ascii_):
    code = """long <- reformulate(paste0("x", 1:1500))
    code <- list(lm, stats:::prcomp.default, as.raw(255), "a ?\\n\\\\b")
    fit <- do.call(stats:::prcomp.default, list(USArrests))"""
    r.run(f"{code}; save(long, code, fit, file = f, ascii = {ascii_})", f=tmp_path / "w.RData")
    assert as_result(tmp_path / "w.RData").scores.index[-2] == "Wisconsin"
    assert read_r(tmp_path / "w.RData")["code"].first("4") == "a ?\n\\b"


def test_a_long_vector_that_is_not_needed_is_not_held(r, tmp_path):
    r.run("fit <- prcomp(USArrests); e <- new.env(); e$x <- numeric(1e7); save(e, fit, file = f)", f=tmp_path / "w.rda")
    as_result(SAVED / "svd.rds")  # so that imports are not counted
    tracemalloc.start()
    result, (_, peak) = as_result(tmp_path / "w.rda"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.n_obs == 50
    assert peak < 2e7


@pytest.mark.parametrize(("kind", "length", "excess"), [(14, 10**10, "50 GB"), (19, 2 * 10**8, "100,000,000 strings")])
def test_a_declared_length_past_the_limit_is_refused_unread(tmp_path, kind, length, excess):
    (tmp_path / "big.rds").write_bytes(gzip.compress(b"X\n" + struct.pack(">5iq", 2, 0, 0, kind, -1, length)))
    with pytest.raises(TooLargeError, match=excess):
        read_r(tmp_path / "big.rds")


def test_the_limit_on_one_array(monkeypatch):
    monkeypatch.setattr(limits, "ARRAY_NUMBERS", 3)
    assert len(read_r(SAVED / "columns.rds")) == 3
    monkeypatch.setattr(limits, "ARRAY_NUMBERS", 2)
    with pytest.raises(TooLargeError, match="more than 2 numbers"):
        read_r(SAVED / "columns.rds")


def test_a_wrong_checksum_is_damage(tmp_path):
    packed = bytearray(gzip.compress((SAVED / "little-endian.rds").read_bytes()))
    packed[-6] ^= 1
    (tmp_path / "fit.rds").write_bytes(packed)
    with pytest.raises(pp.InputError, match="damaged"):
        as_result(tmp_path / "fit.rds")


@pytest.mark.parametrize("file", ["seurat5-split.rds", "sce.rds", "recipe.rds", "dgc.rds"])
@pytest.mark.parametrize("read", [as_result, pp.read_table])
def test_damage_gives_our_error_or_a_result(file, read, tmp_path):
    intact, rng, refused = lzma.decompress((SAVED / file).read_bytes()), np.random.default_rng(1), 0
    for _ in range(25):
        damaged = np.frombuffer(intact, np.uint8).copy()
        damaged[rng.integers(0, len(intact), 3)] = rng.integers(0, 256, 3)
        (tmp_path / file).write_bytes(damaged.tobytes())
        try:
            read(tmp_path / file)
        except pp.InputError:
            refused += 1
    assert refused
