"""Rows that summarise the others are found wherever they stand, and ordinary rows stay whatever they are called."""

import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pcaparity as pp
from pcaparity.io.formats import delimited
from pcaparity.io.tables import summary_check


def measurements(n=12, seed=0):
    values = np.random.default_rng(seed).normal([10, 5, 50], [2, 1, 10], (n, 3)).round(2)
    return pd.DataFrame(values, columns=list("abc")).add_prefix("s", axis=0)


def inserted(table, rows, at):
    return pd.concat([table[:at], rows.set_axis([f"x{i}" for i in range(len(rows))]), table[at:]])


def lines_refused(path, read=pp.read_table, **options):
    with pytest.raises(pp.InputError, match="summarise the others") as caught:
        list(read(path, **options))
    return [int(line) for line in re.findall(r"\d+", re.search(r"skip_rows=\[.*?\]", str(caught.value))[0])]


@pytest.mark.parametrize("at", [0, 5, 12])
@pytest.mark.parametrize("statistics", ["sum", "mean", "median", "max", "std", "sum mean", "mean std min max"])
def test_anywhere_and_the_remedies_work(statistics, at, saved):
    table, statistics = measurements(), statistics.split()
    path = saved(inserted(table, table.agg(statistics).round(2), at).to_csv())
    lines = lines_refused(path)
    assert lines == list(range(at + 2, at + 2 + len(statistics)))
    assert_frame_equal(pp.read_table(path, skip_rows=lines), table)
    assert len(pp.read_table(path, keep_summary_rows=True)) == 12 + len(statistics)


def test_a_run_with_statistics_that_are_not_known(saved):
    table = measurements()
    assert lines_refused(saved(pd.concat([table, table.describe()]).to_csv())) == list(range(14, 22))


@pytest.mark.parametrize("order", [1, -1], ids=["under each group", "above each group"])
def test_subtotals_and_a_grand_total(order, saved):
    table = measurements()
    groups = [part for start in (0, 4, 8) for part in (table[start : start + 4], table[start : start + 4].agg(["sum"]))]
    path = saved(pd.concat([*groups, table.agg(["sum"])])[::order].round(2).to_csv())
    assert_frame_equal(pp.read_table(path, skip_rows=lines_refused(path)), table[::order])


def test_subtotals_in_a_long_table_get_no_partial_list_to_skip(saved, monkeypatch):
    monkeypatch.setattr(summary_check, "HELD_ROWS", 20)
    table = measurements(60)
    groups = [
        part for start in range(0, 60, 4) for part in (table[start : start + 4], table[start : start + 4].agg(["sum"]))
    ]
    with pytest.raises(pp.InputError, match="Delete them, and any others"):
        pp.read_table(saved(pd.concat(groups).round(2).to_csv()))


def test_a_total_over_gaps_with_a_column_that_is_not_added_up(saved):
    table = measurements().assign(rate=np.linspace(0.2, 0.9, 12) ** 2)
    table.iloc[3, 0] = np.nan
    assert lines_refused(saved(inserted(table, table.agg(["sum"]).assign(rate=0.37), 12).to_csv())) == [14]


def test_a_summary_column_of_a_transposed_file(saved):
    table = measurements()
    path = saved(inserted(table, table.agg(["mean"]), 12).T.to_csv())
    with pytest.raises(pp.InputError, match=r"column 14 \('x0'\) is the mean.*exclude=\['x0'\]"):
        pp.read_table(path, transpose=True)
    assert_frame_equal(pp.read_table(path, transpose=True, exclude="x0"), table)


@pytest.mark.parametrize("at", [0, 333, 600])
@pytest.mark.parametrize("read", [pp.read_table, pp.scan_table])
def test_in_a_table_of_many_blocks(read, at, saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2000)
    monkeypatch.setattr(summary_check, "HELD_ROWS", 20)
    table = measurements(600)
    assert lines_refused(saved(inserted(table, table.agg(["sum"]), at).to_csv()), read) == [at + 2]


_RATINGS = np.random.default_rng(0).integers(1, 6, (30, 4))
_RNG = np.random.default_rng(5)
ORDINARY = {
    "named like summaries": measurements().rename(index={"s3": "Average", "s11": "Total"}),
    "ratings": pd.DataFrame((_RNG.normal(3, 1, (30, 1)) + _RNG.normal(0, 0.8, (30, 10))).round().clip(1, 5)),
    "small counts that add up": pd.DataFrame([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0], [1, 1, 1]]),
    "one deep sample": pd.DataFrame(
        [[9, 20, 19, 14, 5, 22], *_RNG.multinomial(13, [0.1, 0.2, 0.2, 0.15, 0.1, 0.25], 7)]
    ),
    "a grade called average": pd.DataFrame(_RATINGS).assign(grade=["Good", "Average", "Poor"] * 10),
    "variables called means": measurements().rename(index={"s0": "mean x", "s10": "mean y", "s11": "mean z"}),
    "groups": measurements(30).assign(group=list("xyz") * 10),
    "a blank sample": pd.DataFrame(np.vstack([np.zeros(20), _RNG.poisson(2, (12, 20))])),
    "a design with a centre": pd.DataFrame([[a, b] for a in (1.537, 2.537, 3.537) for b in (10.11, 20.22, 30.33)]),
    "a steady series": pd.DataFrame(np.linspace([0.3, 7, -2], [9.1, 3.3, 5], 21)),
    "a repeated extreme": pd.DataFrame(np.sort(measurements(), axis=0)[[*range(12), 11]]),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_rows_stay(kind, saved):
    assert len(pp.read_table(saved(ORDINARY[kind].add_prefix("v").to_csv()))) == len(ORDINARY[kind])


def test_a_row_near_the_mean_counts_only_if_it_agrees_to_its_last_digit(saved):
    table = measurements()
    assert lines_refused(saved(inserted(table, table.agg(["mean"]).round(2), 12).to_csv())) == [14]
    assert len(pp.read_table(saved(inserted(table, table.agg(["mean"]).round(2) + 0.03, 12).to_csv()))) == 13


@pytest.mark.parametrize("name", ["Mean", "class average", "平均值"])
@pytest.mark.parametrize("decimals", [0, 1])
def test_a_coarse_mean_is_known_by_its_name(name, decimals, saved):
    table = pd.DataFrame(_RATINGS).add_prefix("q").add_prefix("s", axis=0)
    mean = table.mean().round(decimals).to_frame(name).T
    assert lines_refused(saved(pd.concat([table, mean]).to_csv())) == [32]
    assert len(pp.read_table(saved(pd.concat([table, mean + 1]).to_csv()))) == 31


@pytest.mark.parametrize("statistic", ["mean", "sum"])
@pytest.mark.parametrize("groups", ["a column", "a column that the summaries lack", "the names"])
def test_summaries_of_groups_that_are_listed_apart(statistic, groups, saved):
    table = measurements(15).assign(group=list("xyz") * 5)
    table.index = table["group"] + table.index.str[1:]
    apart = table.groupby("group", as_index=False).agg(statistic).round(2).set_axis(["one", "two", "three"])
    both = pd.concat([table, apart if groups == "a column" else apart.assign(group="all")])
    both = both.drop(columns="group") if groups == "the names" else both.reset_index(drop=True)
    assert lines_refused(saved(both.to_csv())) == [17, 18, 19]


def test_named_means_of_groups_that_the_table_does_not_show(saved):
    table = measurements()
    apart = table.groupby(np.arange(12) % 2).mean().round().set_axis(["Mean control", "Mean treated"])
    assert lines_refused(saved(pd.concat([table, apart]).to_csv())) == [14, 15]
