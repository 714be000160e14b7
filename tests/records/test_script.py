import json

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp
from pcaparity.records.replay import RPca, StoredAnswers


class StoppedError(Exception):
    pass


@pytest.fixture
def ask(tmp_path, r_packages):
    """Call r_pca.script as one test would, with the record in test.json."""

    def fail(cause):
        raise StoppedError(cause)

    def call(mode, *arguments, **variables):
        answers = StoredAnswers(tmp_path / "test.json", "test", mode, "4.5", fail)
        answer = RPca(answers, tmp_path, tmp_path).script("a.R", *arguments, **variables)
        if mode == "record":
            answers.save(complete=True)
        return answer

    return call


def test_a_script_is_recorded_replayed_and_goes_stale(ask, saved, data, tmp_path, monkeypatch):
    frame = data.assign(note=['"); stop("é'] * 30, group=pd.Categorical(["b", "a"] * 15, ["b", "a"]))
    code = """
        source("helper.R"); write.csv(d, "out.csv")
        stopifnot(nchar(d$note) == 11, levels(d$group) == c("b", "a"), rownames(d)[2] == "s1")
        prcomp(d[1:2]); prcomp(~ logP + mass + area, d, scale. = scaled)
    """
    saved(code, "a.R"), saved("k <- 1\n", "helper.R")
    ask("record", d=frame, scaled=True)
    stored = (tmp_path / "test.json").read_text()
    content = json.loads(stored)
    assert (content["format"], list(content["scripts"][0]["files"])) == (2, ["helper.R"])
    ask("live", d=frame, scaled=True)
    assert (tmp_path / "test.json").read_text() == stored
    saved(code.replace("\n", "\r\n"), "a.R")
    monkeypatch.setattr("pcaparity.records.script.watched_run", None)  # Replaying needs no R.
    answer = ask("replay", d=frame.assign(mass=np.nextafter(frame.mass, 0)), scaled=True)
    own = pp.prcomp(data[["logP", "mass", "area"]], scale=True)
    assert pp.compare(answer, own).ok
    np.testing.assert_allclose(answer.predict(frame.iloc[:3, ::-1]), answer.scores[:3])

    def assert_stopped(message, d=frame):
        with pytest.raises(StoppedError, match=message):
            ask("replay", d=d, scaled=True)

    assert_stopped(r"stale: 30 of the 30 values of d\$mass", frame.assign(mass=frame.mass + 1e-9))
    assert_stopped(r"stale: the values of d\$note", frame.assign(note="other"))
    assert_stopped("stale: the names", frame.rename(index=str.upper))
    saved("k <- 2\n", "helper.R")
    assert_stopped("stale: helper.R, which the script reads")
    saved(code + "1", "a.R")
    assert_stopped("stale: the script a.R has changed")
    saved(stored.replace("logP", "logQ"), "test.json")
    assert_stopped("is damaged")


@pytest.mark.parametrize(
    ("fit", "predicted", "package"),
    [
        ("psych::principal(d, 2)", "predict(fit, new, d)", "psych"),
        ("FactoMineR::PCA(d, row.w = 1:20, col.w = 1:4, graph = FALSE)", "predict(fit, new)$coord", "FactoMineR"),
    ],
)
def test_a_named_answer_predicts_as_r_does(ask, saved, data, tmp_path, fit, predicted, package):
    saved(f"fit <- {fit}; prcomp(new); write.csv({predicted}, 'scores.csv'); quit()", "a.R")
    ask("record", "fit", d=data[:20], new=data[20:])
    answer = ask("replay", "fit", d=data[:20], new=data[20:])
    np.testing.assert_allclose(answer.predict(data[20:]), pd.read_csv(tmp_path / "scores.csv", index_col=0))
    assert package in json.loads((tmp_path / "test.json").read_text())["scripts"][0]["packages"]


def test_a_name_that_holds_no_pca_is_an_error(ask, saved):
    saved("prcomp(USArrests)", "a.R")
    with pytest.raises(pp.PcaparityError, match="'fit' does not hold one PCA"):
        ask("record", "fit")
