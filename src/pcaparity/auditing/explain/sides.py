"""What the audit says of each side on its own."""

from collections.abc import Iterator

from pcaparity.auditing.conventions.libraries import resembled
from pcaparity.auditing.explain.evidence import Searched
from pcaparity.auditing.explain.headlines import INACCURACIES
from pcaparity.auditing.explain.inaccuracies import is_noticeable
from pcaparity.auditing.explain.snippets import snippets
from pcaparity.auditing.explain.wording import sentence, whole_recipe
from pcaparity.auditing.inputs import Given
from pcaparity.auditing.outcome import AuditedSide
from pcaparity.auditing.search.solution import Solution
from pcaparity.auditing.thresholds import LEAST_BITS
from pcaparity.steps.selection.columns import DropColumns
from pcaparity.text import count


def audited(given: Given, solution: Solution | None) -> AuditedSide:
    if solution is None:
        return AuditedSide(given.name, given.result.source, given.holds)
    solution = solution.own or solution
    code, alike, origin = snippets(solution), resembled(solution.recipe), given.origin
    plain = [library for library in alike if not library.is_pipeline]
    names = tuple(
        x.name for x in origin.pipelines(solution.recipe) or dict.fromkeys([*origin.likeliest(plain), *plain])
    )
    steps = zip(solution.recipe.steps, solution.preparation.tables, strict=False)
    chosen = next((step.chosen(x) for step, x in steps if isinstance(step, DropColumns)), ())
    found = (solution.recipe, whole_recipe(solution), names, solution.proof.verified, code.python, code.r, chosen)
    return AuditedSide(given.name, given.result.source, given.holds, *found)


def caveats(side: Searched, solution: Solution, *, has_own_table: bool) -> Iterator[str]:
    name = side.name
    if solution.placement.note:
        if side.given.result.assumed:
            yield f"{name} does not say what it holds. It fits the data if {solution.placement.note}."
        else:
            yield f"{name} fits the data only if {solution.placement.note}, so it was read that way."
    for quantity, lines in solution.placement.shown(solution.table).items():
        whole = count(
            *((len(solution.table.rows), "row") if quantity == "scores" else (len(solution.table.columns), "variable"))
        )
        yield f"{name} shows its {quantity} for {len(lines):,} of {whole}. The others could not be checked."
    if solution.inaccuracy and not solution.error.ok and not is_noticeable(solution):
        yield f"{name} lost digits to {INACCURACIES[solution.inaccuracy]}, but too few to matter."
    if side.search.bits < LEAST_BITS:
        yield f"{name} has so few digits that a recipe which was not tried could fit it too. Save it with more."
    kept = {other.exact for other in side.solutions()} - {solution.exact}
    own = " and ".join(whole_recipe(solution))  # A step can say in one phrase what the PCA's scaling says in two.
    for other in side.search.likeliest():
        is_rival = other.exact in kept and other.rarity < solution.rarity + 1 and other.proof.holds
        # Whether a table that was standardised beforehand is scaled again makes no difference.
        is_rival &= not (has_own_table and other.recipe.steps == (solution.own or solution).recipe.steps)
        if is_rival and (instead := [words for words in whole_recipe(other) if words not in own]):
            yield f"{name}'s numbers fit just as well if it {sentence(instead)}."
