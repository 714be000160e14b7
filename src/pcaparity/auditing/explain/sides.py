"""What the audit says of each side on its own."""

from collections.abc import Iterator

from pcaparity.auditing.conventions.libraries import resembled
from pcaparity.auditing.explain.evidence import Searched
from pcaparity.auditing.explain.inaccuracies import is_noticeable
from pcaparity.auditing.explain.snippets import snippets
from pcaparity.auditing.explain.wording import sentence, whole_recipe
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.outcome import AuditedSide
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.thresholds import LEAST_BITS


def audited(given: Given, solution: Solution | None) -> AuditedSide:
    if solution is None:
        return AuditedSide(given.name, given.result.source, given.holds)
    code, alike = snippets(solution), resembled(solution.recipe)
    ranked = dict.fromkeys([*given.origin.likeliest(alike), *alike])
    names = tuple(lib.name for lib in ranked if lib.is_tested or lib.recipe.steps or lib.tool == given.result.tool)
    found = (solution.recipe, whole_recipe(solution), names, solution.proof.verified, code.python, code.r)
    return AuditedSide(given.name, given.result.source, given.holds, *found)


def caveats(side: Searched, solution: Solution) -> Iterator[str]:
    name = side.name
    if solution.placement.note:
        yield f"{name} fits the data only if {solution.placement.note}, so it was read that way."
    if solution.inaccuracy and not solution.error.ok and not is_noticeable(solution):
        yield f"{name} has traces of its solver ({solution.inaccuracy}), but only where they are too small to matter."
    if side.search.bits < LEAST_BITS:
        yield f"{name} has so few digits that a recipe which was not tried could fit it too. Save it with more."
    kept = {other.exact for other in side.solutions()} - {solution.exact}
    for other in side.search.likeliest():
        is_rival = other.exact in kept and other.rarity < solution.rarity + 1 and other.proof.holds
        if is_rival and (instead := [words for words in whole_recipe(other) if words not in whole_recipe(solution)]):
            yield f"{name}'s numbers fit just as well if it {sentence(instead)}."
