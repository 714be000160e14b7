"""--help, and the answer to a switch that is given a value."""

import re

import pytest

COMMANDS = ["", "pca", "compare", "audit", "check", "trace", "demo", "r", "r install", "r list", "r remove"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_what_to_type_and_cuts_nothing_short(cli, command):
    run = cli(*command.split(), "--help")
    assert run.status == 0
    assert not re.search(r"<\w|\{[A-Z]|\[x>|\w\.\.\.$|…", run.out, re.M)


def test_a_switch_is_shown_without_a_value_and_an_option_with_one(cli):
    out = cli("check", "--help").out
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
