"""What the name of a table, or one of its labels, says that it holds."""

import re

import pandas as pd

_SPELLINGS = {
    "sdev": "sdevs?|sds?|std? ?devs?|standard deviations?",
    "variances": "(explained )?variances?|eig|eigen ?val(ue)?s?|values|ss loadings",
    "proportions": "proportions?( of variance)?|(explained )?variance ratios?|percent(age)?s?( of variance)?"
    "|(variance|proportion) explained|prop(ortion)? var|pve|variance percent|percent variance|%( (of )?var(iance)?)?",
    "loadings": "loadings?|rotation|(eigen ?)?vec(tor)?s",
    "components": "components",
    "scores": "scores?|x pca",
}
QUANTITIES = tuple(_SPELLINGS)
SPECTRUM = ("sdev", "variances", "proportions")  # the quantities that have one number a component

COMPONENT_WORD = r"pca?|pcoa|\.fittedpc|prin|comp|component|principal[ _.]?component|dim|dimension|axis|ax|rc|tc|cs"
COMPONENT = re.compile(rf"(?i)({COMPONENT_WORD})[ _.-]{{0,2}}(\d+)(?: ?\(.*\))?")
_POSITION = re.compile(r"(?:V|X|column_|\[,?)?\d+(?:,?\])?")


def quantity_named(name: object) -> str | None:
    """'variances' for 'explained_variance_'."""
    words = " ".join(_words(name))
    return next((quantity for quantity, spelling in _SPELLINGS.items() if re.fullmatch(spelling, words)), None)


def quantity_mentioned(name: str) -> str | None:
    """'scores' for 'r_pca_scores_v2'. The longest mention wins. Cumulative shares and singular values give None."""
    words = _words(name)
    if any(word.startswith(("cum", "singular")) for word in words):
        return None
    runs = [" ".join(words[i : i + size]) for size in (3, 2, 1) for i in range(len(words) - size + 1)]
    found = [quantity for run in runs if run not in ("values", "x pca") and (quantity := quantity_named(run))]
    # People say "principal components" of scores as well as of loadings, so those words decide nothing.
    found = [quantity for quantity in found if quantity != "components" or "principal" not in words]
    return found[0] if found else quantity_named(name)


def component_number(label: object) -> int | None:
    """3 for PC3, Comp.3 or Dim 3."""
    found = COMPONENT.fullmatch(str(label))
    return int(found[2]) if found else None


def is_result_heading(label: object) -> bool:
    """Whether a heading such as PC4 or sdev makes its column part of a result, whatever it holds."""
    return bool(COMPONENT.fullmatch(str(label))) or quantity_named(label) in SPECTRUM


def is_position(label: object) -> bool:
    """3, V3 or [,3]: what tools put in place of a name."""
    return bool(_POSITION.fullmatch(str(label)))


def names_components(labels: pd.Index) -> bool:
    return any(COMPONENT.fullmatch(str(label)) for label in (*labels[:3], *labels[-3:]))


def _words(name: object) -> list[str]:
    return re.findall(r"[a-z]+|%", re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", str(name)).lower())
