"""Seeded recipes with up to three differences, on varied data. For the rates on more seeds:

PYTHONPATH=tests python tests/auditing/test_random_recipes.py 2000
"""

import sys
from collections import Counter

from auditing.drawn import draw, is_explained_by
from auditing.helpers import causes

import pcaparity as pp


def judgement(seed):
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


def test_recipes_are_recovered_and_no_cause_is_wrong():
    judgements = {seed: judgement(seed) for seed in range(300)}
    assert [seed for seed, found in judgements.items() if found == "wrong"] == []
    assert Counter(judgements.values())["recovered"] >= 0.98 * len(judgements)


if __name__ == "__main__":
    print(Counter(map(judgement, range(int(sys.argv[1])))))
