import pytest
from sklearn.decomposition import PCA

import pcaparity as pp
from pcaparity.checking.cases import recorded_cases
from pcaparity.checking.completeness import shortfall, shortfall_against_r
from pcaparity.checking.parametrized import PcaCase

IRIS = recorded_cases()["iris"].records["prcomp"]
EXPECTED = PcaCase(recorded_cases()["iris"]).expected
FIRST_TWO = PCA(2).fit(IRIS.question.data)


@pytest.mark.parametrize("sides", [(EXPECTED, FIRST_TWO), (FIRST_TWO, EXPECTED)])
def test_a_seeded_case_asks_for_all_its_components(sides):
    assert "R has 4 components, but it returned sdev for 2" in shortfall_against_r(*sides, None)
    assert "must return 3 components" in shortfall_against_r(*sides, 3)
    assert shortfall_against_r(*sides, 2) == ""


def test_any_other_result_does_not():
    assert shortfall_against_r(pp.prcomp(IRIS.question.data), FIRST_TWO, None) == ""
    pp.testing.assert_pca_equal(IRIS.result, FIRST_TWO)  # as r_pca.prcomp(x) returns it


def test_a_rank_in_the_call_to_r_declares_the_components():
    records = (case.records.get("prcomp") for case in recorded_cases().values())
    record = next(record for record in records if record and "rank" in record.question.options)
    rank = record.question.options["rank"]
    assert shortfall(record.result, pp.PCAResult(sdev=record.result.sdev[:rank]), None) == ""
    assert shortfall(record.result, pp.PCAResult(sdev=record.result.sdev[: rank - 1]), None)
