"""The sentences that sum up a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pcaparity.comparison.cells import Component
from pcaparity.text import count, listing

_WORDS = {"sdev": "standard deviations"}


@dataclass(frozen=True)
class Coverage:
    """What a verdict covers, and what it does not."""

    compared: Mapping[str, int]  # for each quantity, the number of leading components that were compared
    total: int  # the number of components that the PCA has, as far as the two sides show
    unchecked: tuple[str, ...]  # what a side held that was not compared, such as "A's scores"
    differing_preparation: tuple[str, ...]  # "centres", "scales", both or neither
    shown: Mapping[str, str] = field(default_factory=dict)  # for each excerpt, how much was compared: "6 of 50 rows"
    assumed: tuple[str, ...] = ()  # what was guessed of a side, such as "B's table holds variances"


def in_words(quantities: Iterable[str]) -> str:
    return listing((_WORDS.get(quantity, quantity) for quantity in quantities), quote=False)


def same_headline(components: Sequence[Component], coverage: Coverage) -> str:
    verified = sum(component.status == "verified" for component in components)
    extent = _extent(components, coverage.total)
    all_of_a_cut = verified == len(components) < coverage.total
    by_width: dict[int, list[str]] = {}
    for quantity, width in sorted(coverage.compared.items(), key=lambda item: -item[1]):
        by_width.setdefault(width, []).append(quantity)
    quantities = ", and ".join(
        f"{'' if width == len(components) else f'the first {width} '}in {in_words(names)}"
        for width, names in by_width.items()
    )
    clauses = [f"The same PCA: {'' if all_of_a_cut else f'{verified} of '}{extent} verified, {quantities}"]
    if coverage.shown:
        clauses.append(
            "compared on only "
            + listing([f"{lines} of the {name}" for name, lines in coverage.shown.items()], quote=False)
        )
    if coverage.unchecked:
        clauses.append(f"not checked: {listing(coverage.unchecked, quote=False, most=4)}")
    if coverage.differing_preparation:
        differing = listing(coverage.differing_preparation, quote=False)
        clauses.append(f"the two would project new rows differently, since their {differing} differ")
    return "; ".join(clauses)


def different_headline(components: Sequence[Component], coverage: Coverage) -> str:
    differing = [component for component in components if component.status == "different"]
    wrong = {cell.quantity for component in differing for cell in component.cells if not cell.ok}
    quantities = [quantity for quantity in ("sdev", "proportions", "loadings", "scores") if quantity in wrong]
    compared = count(len(components), "component")
    extent = compared if len(components) >= coverage.total else f"the {compared} compared"
    return (
        f"Different: {len(differing)} of {extent} "
        f"{'differs' if len(differing) == 1 else 'differ'}, in {in_words(quantities)}"
    )


def problem_headline(verdict: str, problem: str) -> str:
    """The verdict with the first sentence of a problem, which by convention can stand alone."""
    sentence = problem.split(". ")[0].removesuffix(".")
    starts_with_a_name = not sentence[1:2].islower()  # A, B or R
    return f"{verdict.capitalize()}: {sentence if starts_with_a_name else sentence[0].lower() + sentence[1:]}"


def with_assumptions(headline: str, coverage: Coverage) -> str:
    return f"{headline}; assuming that {listing(coverage.assumed, quote=False)}" if coverage.assumed else headline


def _extent(components: Sequence[Component], total: int) -> str:
    compared, names = len(components), [component.name for component in components]
    if names[-1] != f"PC{compared}":
        return f"the {count(compared, 'component')} shown ({listing(names, quote=False)})"
    return count(compared, "component") if compared >= total else f"the first {compared} of {total:,} components"
