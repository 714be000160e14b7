"""The causes in plain words, for a headline. Their ids are for programs, and for looking them up in the manual."""

from collections.abc import Iterable

from pcaparity.text import listing

# Each follows "A and B differ in".
SUBJECTS = {
    "transposed-input": "which way round the table went in",
    "rows": "which rows were used",
    "columns": "which variables were used",
    "missing-values": "how missing cells were handled",
    "normalization": "how the rows were normalised",
    "log-transform": "the use of logarithms",
    "power-transform": "the use of roots",
    "regressed-out": "what was regressed out",
    "units": "the variables' units",
    "clipping": "how extreme values were capped",
    "weights": "the use of weights",
    "fitted-rows": "which rows the PCA was fitted to",
    "projection": "whether the data was centred for the scores",
    "step-order": "the order of their steps",
    "input-matrix": "the numbers that they started from",
    "centering": "how the variables were centred",
    "scaling": "how the variables were scaled",
    "scale-divisor": "the divisor (n or n − 1) used for scaling",
    "variance-divisor": "the divisor of the variances",
    "proportion-formula": "how the shares of variance were computed",
    "score-scaling": "the scale of the scores",
    "loading-scaling": "the scale of the loadings",
    "component-order": "the order of the components",
    "varimax": "the use of a varimax rotation",
    "promax": "the use of a promax rotation",
    "mislabelled": "which label goes with which numbers",
}
# Each follows "digits were lost to".
INACCURACIES = {
    "approximate-solver": "a solver that stopped early",
    "float32": "single precision (float32)",
    "round-off": "round-off",
}


def subjects(causes: Iterable[str]) -> str:
    return listing((SUBJECTS[cause] for cause in causes if cause in SUBJECTS), quote=False, most=len(SUBJECTS))


def summary(causes: list[str], *, inaccuracies_first: bool = False) -> str:
    """What the sides differ in, and what cost digits. Signs and ties do not matter, and are left out."""
    differences = subjects(causes)
    losses = listing((words for cause, words in INACCURACIES.items() if cause in causes), quote=False)
    clauses = [differences and f"A and B differ in {differences}", losses and f"digits were lost to {losses}"]
    return "; ".join(filter(None, reversed(clauses) if inaccuracies_first else clauses))
