"""--help, and the answer to a switch that is given a value."""

import re
from pathlib import Path

import pytest

COMMANDS = ["", "pca", "compare", "audit", "check", "trace", "demo", "r", "r install", "r list", "r remove"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_what_to_type_and_cuts_nothing_short(cli, command):
    run = cli(*command.split(), "--help")
    assert run.status == 0
    assert not re.search(r"<\w|\{[A-Z]|\[x>|\w\.\.\.$|…", run.out, re.M)


def test_a_switch_is_shown_without_a_value_and_an_option_with_one(cli):
    out = cli("check", "--help").out
    assert out == cli("check", "-h").out
    assert out.startswith("Usage: pcaparity check [DATA] [OPTIONS]")
    assert re.search(r"^  --scale  +Scale", out, re.M)
    assert re.search(r"^  --timeout SECONDS  .*Default: 60\.", out, re.M)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("pca x.csv --scale true", "For yes, write --scale alone"),
        ("pca --scale FALSE x.csv", "For no, leave it out"),
        ("pca x.csv --scale=T", "For yes, write --scale alone"),
        ("check --center false", "For no, write --no-center"),
    ],
)
def test_a_value_after_a_switch_is_an_error_with_the_remedy(cli, words, remedy):
    run = cli(*words.split())
    assert (run.status, remedy in run.err) == (2, True)


def test_a_file_with_the_name_of_a_truth_value_may_follow_a_switch(cli, assay):
    assay.to_csv("t")
    assert cli("pca", "--scale", "t").status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("pca x.csv --rank two", "--rank K must be a whole number, and not two."),
        ("pca x.csv --rank 0", "--rank K must be 1 or more, and not 0."),
        ("compare a b --rtol 1,5", "--rtol NUMBER must be a number, and not 1,5."),
        ("pca x.csv --na drop", "--na ACTION: 'drop' is not one of 'fail', 'omit'"),
        ("compare a", "B is missing. Give the other result."),
        ("compare a b c", "There is no place for 'c'. This command takes A and B."),
        ("pca my table.csv", "There is no place for 'table.csv'. This command takes DATA. Put quotes"),
        ("pca x.csv --exclude a b", "There is no place for 'b'. Join several values with commas"),
        ("r list all", "There is no place for 'all'."),
    ],
)
def test_a_wrong_argument_is_named_without_the_words_of_python(cli, words, message):
    run = cli(*words.split())
    assert run.status == 2
    assert f"Error: {message}" in run.err


def test_a_file_of_another_kind_is_sent_where_it_belongs(cli, assay):
    cli("pca", "assay.csv", "--out", "fit")
    Path("a.R").write_text("x <- read.csv('assay.csv', row.names = 1)\nprcomp(x)\n")
    assert "pcaparity trace" in cli("compare", "fit", "a.R").err
    assert "pcaparity trace" in cli("audit", "assay.csv", "a.R").err
    assert "the table comes first" in cli("audit", "fit", "fit").err
    assert "comes first" not in cli("audit", "assay.csv", "fit", "--exclude", "nothing").err
