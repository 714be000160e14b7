"""Seeded draws of three kinds: pairs of recipes, pairs of pipelines, and results of perturbed data. For more seeds:

PYTHONPATH=tests python tests/auditing/test_random_recipes.py recipes|pipelines|perturbed 2000
"""

import sys
from collections import defaultdict

from auditing.drawn import draw, is_explained_by
from auditing.drawn_pipelines import draw_pipelines
from auditing.helpers import causes
from auditing.perturbed import draw_perturbed

import pcaparity as pp


def judge_recipes(seed):
    drawn = draw(seed)
    audit = pp.audit(drawn.data, *drawn.sides)
    named = causes(audit)
    if audit.ok and not pp.compare(*drawn.sides).ok:
        return "wrong"
    if named == drawn.causes or drawn.causes in [set(rival.ids) for rival in audit.alternatives]:
        return "recovered"
    if named == {"unexplained"}:
        return "unexplained"
    return "recovered" if named < drawn.causes and is_explained_by(drawn, named) else "wrong"


def judge_pipelines(seed):
    drawn = draw_pipelines(seed)
    audit = pp.audit(drawn.data, *drawn.sides)
    if causes(audit) == {"unexplained"}:
        return "unexplained"
    for named in (causes(audit), *(set(rival.ids) for rival in audit.alternatives)):
        if all(named & names for names in drawn.causes) and named <= drawn.may_also.union(*drawn.causes):
            return "recovered"
    return "wrong"


def judge_perturbed(seed):
    audit = pp.audit(*draw_perturbed(seed))
    return "unexplained" if audit.verdict == "unexplained" and audit.b.recipe is None else "wrong"


JUDGES = {"recipes": judge_recipes, "pipelines": judge_pipelines, "perturbed": judge_perturbed}


def seeds_by_outcome(judge, draws):
    seeds = defaultdict(list)
    for seed in range(draws):
        seeds[judge(seed)].append(seed)
    return seeds


def test_recipes_are_recovered_and_no_cause_is_wrong():
    seeds = seeds_by_outcome(judge_recipes, 120)
    assert seeds["wrong"] == []
    assert len(seeds["recovered"]) >= 0.98 * 120


def test_pipelines_are_recovered_and_no_cause_is_wrong():
    seeds = seeds_by_outcome(judge_pipelines, 12)
    assert seeds["wrong"] == []
    assert len(seeds["recovered"]) >= 0.9 * 12


def test_a_side_gains_from_one_that_is_found_late():
    assert judge_pipelines(24) == "recovered"


def test_units_are_read_off_uncentred_scores():
    assert judge_pipelines(38) == "recovered"


def test_results_of_perturbed_data_stay_unexplained():
    assert seeds_by_outcome(judge_perturbed, 4)["wrong"] == []


if __name__ == "__main__":
    for outcome, seeds in seeds_by_outcome(JUDGES[sys.argv[1]], int(sys.argv[2])).items():
        print(f"{outcome}: {len(seeds)}", *([seeds] if len(seeds) <= 30 else []))
