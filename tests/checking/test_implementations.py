"""`check` on other people's implementations."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from checking.implementations import WRONG, divisor_n, right, right_by_eigh, scaled_with_n
from processes import wait_until_gone

import pcaparity as pp
from pcaparity.checking.cases import recorded_cases
from pcaparity.checking.peers import PEERS

HERE = Path(__file__).parent
PLAIN = {name: case for name, case in recorded_cases().items() if case.is_plain}
IRIS = PLAIN["iris"].records["prcomp"].question.data


@pytest.fixture
def only(monkeypatch):
    """Cut the suite to a few cases, where each costs a process or an audit."""
    return lambda *names: monkeypatch.setattr(
        "pcaparity.checking.check.recorded_cases", lambda: {name: PLAIN[name] for name in names}
    )


def statuses(result):
    return {outcome.case.name: outcome.status for outcome in result.outcomes}


def python_command(code):
    return f"{shlex.join([sys.executable, '-c', code])} {{data}} {{out}}"


def test_a_right_implementation_passes_every_plain_case():
    result = pp.check(impl=right)
    assert result.ok
    assert statuses(result) == dict.fromkeys(PLAIN, "pass")


def test_an_eigensolver_is_in_doubt_until_it_states_its_route():
    assert pp.check(impl=right_by_eigh).verdict == "inconclusive"
    assert pp.check(impl=right_by_eigh, route="eigen").ok
    assert pp.check(impl=right_by_eigh, route="svd").verdict == "different"


@pytest.mark.parametrize("fault", WRONG)
def test_each_wrong_implementation_is_caught(fault, only):
    implementation, case, cause = WRONG[fault]
    only(case)
    result = pp.check(impl=implementation)
    assert (result.verdict, statuses(result)) == ("different", {case: "fail"})
    assert cause is None or cause in result.outcomes[0].causes


def test_the_scorecard_of_a_module_in_the_current_folder(cli, monkeypatch):
    monkeypatch.chdir(HERE)
    run = cli("check", "--impl", "implementations:scaled_with_n")
    assert run.status == 1
    assert re.search(r"^iris +pass +1\d\.\d +4 of 4 *$", run.out, re.MULTILINE)
    assert re.search(r"^textbook +fail +2\.3 +0 of 3 +scale-divisor", run.out, re.MULTILINE)


def test_printing_and_spoiling_the_input_do_no_harm(cli):
    run = cli("check", "--impl", "checking.implementations:right_but_rude", "--json")
    assert json.loads(run.out)["ok"]


def test_a_crash_or_a_hang_costs_one_case(only):
    only("iris", "one-column", "tall", "two-rows", "usarrests")
    result = pp.check(impl="checking.implementations:accident_prone", timeout=1.5)
    errors = {outcome.case.name: outcome.error for outcome in result.outcomes}
    assert "Segmentation fault" in errors["iris"]
    assert errors["one-column"].startswith("SystemExit")
    assert "No answer in 1.5 s" in errors["tall"]
    assert re.match(r"ZeroDivisionError: too few rows \(implementations.py, line \d+\)", errors["two-rows"])
    assert (statuses(result)["usarrests"], result.verdict) == ("pass", "different")


@pytest.mark.parametrize("function", [lambda x, **_: None, lambda x: x, lambda x, **_: {"nothing": 1}])
def test_no_result_at_all_is_no_verdict(function):
    result = pp.check(impl=function)
    assert (result.ok, result.verdict) == (False, "error")


def test_a_part_of_a_result_passes_and_the_rest_is_called_unchecked(cli):
    run = cli("check", "--impl", "checking.implementations:first_sdev_only", "--components", "1")
    assert run.status == 0
    assert "(standard deviations only; declared to return the first 1)" in " ".join(run.out.split())
    assert re.search(r"^iris +pass .* 1 of 4", run.out, re.MULTILINE)
    assert "not checked: loadings and scores" in run.out


def cut(**widths):
    def implementation(x, **options):
        whole = right(x, **options)
        return whole.replace(**{name: getattr(whole, name).T.iloc[:k].T for name, k in widths.items()})

    return implementation


@pytest.mark.parametrize(
    "widths", [{"sdev": 3, "loadings": 3, "scores": 3}, {"loadings": 3}, {"scores": 3}, {"sdev": 3}]
)
def test_fewer_components_than_r_fail_unless_declared(widths, only):
    only("iris", "one-column")
    result = pp.check(impl=cut(**widths))
    assert statuses(result) == {"iris": "fail", "one-column": "pass"}
    assert "4 of 5 components verified" in result.headline
    assert "R has 4 components" in repr(result)
    assert "--components K" in result.to_dict()["runs"][0]["cases"][0]["shortfall"]
    assert pp.check(impl=cut(**widths), components=3).ok
    assert not pp.check(impl=cut(**widths), components=4).ok


def test_a_null_component_need_not_be_returned(only):
    only("two-rows")
    assert pp.check(impl=cut(sdev=1, loadings=1, scores=1)).ok


@pytest.mark.parametrize("options", [{"components": 2}, {"impl": right, "components": 0}])
def test_components_must_describe_an_implementation(options):
    with pytest.raises(pp.InputError, match="components"):
        pp.check(**options)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("absent_module:f", "No module named 'absent_module'"),
        ("math:absent", "no attribute 'absent'"),
        ("math:pi", "not a function"),
        ("mymodule.py", "neither module:function nor one of 'sklearn'"),
    ],
)
def test_what_cannot_be_loaded_is_trouble(cli, name, words):
    run = cli("check", "--impl", name)
    assert run.status == 2
    assert words in run.err


def test_a_function_on_the_users_table(r):
    assert pp.check(IRIS, scale=True, impl=right).ok
    result = pp.check(IRIS, impl=divisor_n)
    assert not result.ok
    assert "variance-divisor" in repr(result)


@pytest.mark.parametrize("peer", PEERS)
def test_the_manual_has_each_peers_scorecard_as_it_is(peer):
    result = pp.check(impl=peer)
    passed = sum(outcome.status == "pass" for outcome in result.outcomes)
    manual = (HERE.parents[1] / "docs" / "testing.md").read_text()
    assert re.search(rf"^\| `{peer}` .*\| {passed} of {len(result.outcomes)} \|", manual, re.MULTILINE)


def test_known_deviations_pass_and_warn_once_cured(tmp_path, only):
    only("iris", "textbook", "square")
    known = tmp_path / "known.txt"
    known.write_text("# ours divides by n\r\ntextbook  # on purpose\r\n\r\niris\r\n", encoding="utf-8-sig")
    assert pp.check(impl=scaled_with_n, known=known).verdict == "different"
    known.write_text("textbook  # on purpose\nsquare\niris\n")
    result = pp.check(impl=scaled_with_n, known=known)
    assert result.ok
    assert "1 of 3 cases pass" in result.headline
    assert "2 known deviations" in result.headline
    assert result.warnings == ("iris is listed as a known deviation, but now passes. Take it off the list.",)
    assert pp.check(impl=divisor_n, known=known).verdict == "inconclusive"
    known.write_text("irsi\n")
    with pytest.raises(pp.InputError, match="'irsi', but the suite has no such case"):
        pp.check(impl=right, known=known)


def test_rscript_as_a_command(r, cli):
    run = cli(
        "check", "--command", shlex.join(map(str, [r.rscript, HERE / "prcomp.R"])) + " {data} {out} {center} {scale}"
    )
    assert run.status == 0, run.out
    assert f"{len(PLAIN)} of {len(PLAIN)} cases pass" in run.out


def test_a_command_without_options_gets_only_the_cases_without(r, only):
    only("usarrests", "textbook", "uncentred")
    code = "a <- commandArgs(TRUE); saveRDS(prcomp(read.csv(a[1])), file.path(a[2], 'fit.rds'))"
    result = pp.check(command=shlex.join([str(r.rscript), "-e", code]) + " {data} {out}")
    assert statuses(result) == {"usarrests": "pass"}
    assert "Left out: 2 cases, since the implementation has no option center or scale" in repr(result)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import sys; sys.exit('no luck')", "stopped (exit status 1):\nno luck"),
        ("pass", "wrote nothing"),
        ("import sys; open(sys.argv[2] + '/sdev.csv', 'w').write('rubbish')", "sdev.csv"),
    ],
)
def test_a_command_that_gives_no_result_is_trouble(cli, only, code, words):
    only("iris")
    run = cli("check", "--command", python_command(code))
    assert run.status == 2
    assert words in run.out


def test_a_slow_command_is_ended_with_its_children(only, tmp_path):
    only("iris")
    note = tmp_path / "pid"
    command = shlex.join(["sh", "-c", 'sleep 60 & echo $! > "$0"; wait', str(note)]) + " {data} {out}"
    assert "No answer in 0.5 s" in pp.check(command=command, timeout=0.5).outcomes[0].error
    wait_until_gone(int(note.read_text()))


def test_a_command_meets_no_shell(only, tmp_path):
    only("iris")
    pp.check(command=f"echo {{data}} {{out}} > {tmp_path}/a; touch {tmp_path}/b $(touch {tmp_path}/c)")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "words"),
    [("echo {data}", "lacks {out}"), ("no-such-program {data} {out}", "no program"), ("echo '{data} {out}", "quotes")],
)
def test_a_malformed_command_is_refused(command, words):
    with pytest.raises(pp.InputError, match=words):
        pp.check(command=command)
