"""The ways in which tools rewrite the names of rows and variables."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pcaparity.stats.names import make_names


@dataclass(frozen=True)
class Rewriting:
    """`on_both_sides` is for one that takes off what a tool added. The others repeat what a tool did to one side."""

    description: str
    apply: Callable[[list[str]], list[str]]
    on_both_sides: bool = False


@dataclass(frozen=True)
class Spelling:
    """One side's names after some rewritings."""

    names: list[str]
    rewritings: tuple[Rewriting, ...] = ()

    @property
    def is_neutral(self) -> bool:
        return all(rewriting.on_both_sides for rewriting in self.rewritings)


def _without_prefix(names: list[str]) -> list[str]:
    """A ColumnTransformer or a FeatureUnion puts a prefix on every name, or on none."""
    parts = [name.partition("__") for name in names]
    return [rest for _, _, rest in parts] if all(prefix and rest for prefix, _, rest in parts) else names


def _as_whole_numbers(names: list[str]) -> list[str]:
    return [name.removesuffix(".0") if re.fullmatch(r"-?\d+\.0", name) else name for name in names]


def _as_plain_words(names: list[str]) -> list[str]:
    """Between digits a separator stays, since 1.5 is not 15."""
    return [_SEPARATOR.sub("", name.casefold()) for name in names]


_SEPARATOR = re.compile(r"(?<!\d)[ _.](?=\w)|[ _.](?=[^\W\d])")
_PREFIX = Rewriting("scikit-learn's prefix (num__age is age)", _without_prefix, on_both_sides=True)
# In the order in which they are applied. The prefix stands twice, since transformers can be nested.
REWRITINGS = (
    _PREFIX,
    _PREFIX,
    Rewriting("whole numbers written with a decimal (400.0 is 400)", _as_whole_numbers, on_both_sides=True),
    Rewriting("Seurat's dashes (MT_CO1 is MT-CO1)", lambda names: [re.sub("[_|]", "-", name) for name in names]),
    Rewriting("R's make.names (HLA-A is HLA.A)", make_names),
    Rewriting("letter case and separators (Sepal.Length is sepal_length)", _as_plain_words, on_both_sides=True),
)


def spelling_pairs(a: list[str], b: list[str]) -> Iterator[tuple[Spelling, Spelling]]:
    """The spellings of A and of B that may name the same things, with the fewest rewritings first.

    A rewriting that loses information is applied to one side only: `CD8+` and `CD8-` are both `CD8.` to R, but they
    are not each other.
    """
    yield Spelling(a), Spelling(b)
    of_a, of_b = _spellings(a), _spellings(b)
    pairs = [(first, second) for first in of_a for second in of_b if first.is_neutral or second.is_neutral]
    yield from sorted(pairs[1:], key=lambda pair: len(pair[0].rewritings) + len(pair[1].rewritings))


def _spellings(names: list[str]) -> list[Spelling]:
    """The names under each selection of rewritings that changes some and keeps distinct names distinct."""
    spellings = [Spelling(names)]
    for rewriting in REWRITINGS:
        for spelling in list(spellings):
            rewritten = rewriting.apply(spelling.names)
            is_new = all(rewritten != other.names for other in spellings)
            if is_new and len(set(rewritten)) >= len(set(spelling.names)):
                spellings.append(Spelling(rewritten, (*spelling.rewritings, rewriting)))
    return spellings
