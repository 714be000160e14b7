"""Streams and Dask collections give the in-memory result."""

import os
import time

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import pcaparity as pp
from pcaparity.stats.stream import Stream

HEIGHTS = (0, 1, 700, 0, 3, 1296, *[100] * 10, 0)


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 6)) @ rng.normal(size=(6, 6)) + np.linspace(1e6, 1e6 + 5, 3000)[:, None]
    return pd.DataFrame(x, np.arange(3000) * 2, list("abcdef"))


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


def pieces(frame):
    ends = np.cumsum(HEIGHTS)
    return [frame.iloc[end - height : end] for height, end in zip(HEIGHTS, ends, strict=True)]


def assert_same(fit, scores, expected):
    comparison = pp.compare(fit.result.replace(scores=scores), expected)
    assert comparison.ok, comparison
    assert fit.n_obs == expected.n_obs
    assert fit.route == "eigen" or not comparison.flipped


@pytest.mark.parametrize("fit", [pp.prcomp, pp.princomp, pp.eigen_pca])
def test_a_stream_is_read_once_and_again_for_scores(frame, fit):
    reads = []
    streamed = fit(Stream(lambda: reads.append(1) or pieces(frame)))
    assert len(reads) == 1
    assert_same(streamed, pd.concat(streamed.score_blocks()), fit(frame))
    assert streamed.scores.index.equals(frame.index)


@pytest.mark.parametrize("rows", [4, 9, 13])
def test_a_short_stream(frame, rows):
    short = frame.iloc[:rows]
    streamed = pp.prcomp(Stream(lambda: [short.iloc[:1], short.iloc[1:]]))
    assert pp.compare(streamed.result.replace(scores=streamed.x), pp.prcomp(short)).ok


def test_blocks_with_other_columns_are_refused(frame):
    with pytest.raises(pp.InputError, match="differ in their columns"):
        pp.prcomp(Stream(lambda: [frame, frame.iloc[:, ::-1]]))


@pytest.mark.parametrize("scheduler", ["synchronous", "threads"])
def test_an_array_on_a_local_scheduler(frame, scheduler):
    with dask.config.set(scheduler=scheduler):
        fit = pp.prcomp(da.from_array(frame.to_numpy(), chunks=(HEIGHTS, (4, 2))), center=False, rank=2)
        assert_same(fit, fit.x.compute(), pp.prcomp(frame, center=False, rank=2))


def test_an_array_on_a_cluster(frame, client):
    fit = pp.prcomp(da.from_array(frame.to_numpy(), chunks=(HEIGHTS, 6)), scale=True)
    assert isinstance(fit.x, da.Array)
    assert_same(fit, fit.x.compute(), pp.prcomp(frame, scale=True))


@pytest.mark.parametrize("na_action", ["omit", "exclude"])
def test_a_frame_with_missing_cells_on_a_cluster(frame, client, na_action):
    holed = frame.mask((frame.index.to_numpy() % 14 == 0)[:, None] & (frame.columns == "c"))
    lazy = dd.from_map(lambda piece: piece, pieces(holed), meta=holed.iloc[:0])
    with pytest.raises(pp.InputError, match=r"missing.*'c'"):
        pp.prcomp(lazy)
    fit, expected = (pp.prcomp(x, scale=True, na_action=na_action) for x in (lazy, holed))
    assert isinstance(fit.x, dd.DataFrame)
    assert fit.x.compute().index.equals(expected.x.index)
    assert_allclose(fit.x.compute(), expected.x, atol=1e-9)


def test_a_worker_lost_mid_run(frame, client, tmp_path):
    def die_once(block, block_id=None):
        time.sleep(0.02)
        if block_id[0] == 9 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return block

    x = da.from_array(frame.to_numpy(), chunks=(HEIGHTS, 6)).map_blocks(die_once, meta=np.empty((0, 0)))
    fit = pp.prcomp(x)
    assert (tmp_path / "died").exists()
    assert_same(fit, fit.x.compute(), pp.prcomp(frame))
