"""What the commands and headings above a printed table say about it."""

import re
from dataclasses import dataclass, replace

from pcaparity.io.results.loose.guesses import Clue
from pcaparity.io.results.loose.names import component_number, quantity_mentioned, quantity_named
from pcaparity.io.results.printed.lines import PROMPT
from pcaparity.tools import Tool

OTHER = "other"  # a table that is no part of what is compared

# The headings of R's print methods, or a script's title for its centre or scale, and what the table under each holds.
_HEADINGS = {
    r"Standard deviations(?: \(1, \.\., p=\d+\))?:": "sdev",
    r"Rotation(?: \(n x k\) = .*)?:|\w+ loadings \(pattern matrix\) based upon .*": "loadings",
    r"Importance of .*component.*:": None,
    r"Variables(?: \(the \d+ first\))?": "loadings",
    r"Individuals(?: \(the \d+ first\))?|Site scores \(.*\)": "scores",
    r"Species scores": "loadings",
    r"Eigenvalues for unconstrained axes:": "variances",
    r"Projected inertia \(%\):": "proportions",
    r"Cumulative projected inertia \(%\):|Supplementary .*|Standardized loadings \(pattern matrix\)|attr\(.*"
    r"|With component correlations of|\w+ structure:": OTHER,
    r"(?i)(?:\w+ )?(?:means?|cent(?:er|re)s?|scales?|mu|tsquared) ?[:=](?: \d+×\d+.*)?": OTHER,
}
_TOOLS: dict[str, Tool] = {
    r"Standard deviations \(1, |^Rotation \(n x k\)|^Rotation:|(?:PC\d+\s+)Standard deviation ": "prcomp",
    r"Comp\.\d+\s+Standard deviation |^Loadings:\s+Comp\.1|^princomp\(|variables and\s+\d+ observations": "princomp",
    r"^eigen\(\) decomposition": "eigen",
    r"^Call: (?:psych::)?principal\(": "psych::principal",
}
# The members and accessors whose names `quantity_named` does not know.
_MEMBERS = {
    "x|points|li|l1|cell.embeddings|Embeddings|reducedDim|transform|fit_transform|predict|row_coordinates": "scores",
    "c1|co|feature.loadings|species|column_correlations": "loadings",
    "d|singular_values_": "singular",
    "center|centre|cent|scale|norm|mean_|scale_|var_|noise_variance_|cos2|contrib|dist|communality|uniquenesses"
    "|complexity|weights|GOF|totalvar|n.obs": OTHER,
}
# The first that is found in a command or a title makes its meaning the likeliest.
_HINTS = {
    r"cum": "cumulative",
    r"ratio\b|ratio_|prop|percent|pct|pve|relative|\bR2|%|/.*sum\b|^explained'?(?: =)?$|explained var"
    r"|var\w* explained": "proportions",
    r"sqrt\(|\bstd": "sdev",
    r"(?:\^|\*\*) ?2|eig\w*val|\bvar\(|lambda|^latent\b": "variances",
    r"singular|\bs$": "singular",
    r"components_(?!\.T)|\bv[th]\b": "components",
    r"components_|\bvar\b|\$v\b|\$cor\b|eig\w*vec|^coeff\b": "loadings",
    r"transform|\bind\b|\$u\b|embed|project": "scores",
}
# A command whose last step sums up a table, whatever that held.
_SUMMING_UP = r"(?:cor|corr|corrcoef|range|ptp|min|max|mean|colMeans|rowMeans|median|quantile|percentile)"
_STATISTIC = re.compile(
    rf"^(?:(?:np\.)?(?:round|print|head|signif|zapsmall)\()*(?:np\.)?{_SUMMING_UP}\((?:[^()]|\([^()]*\))*\)[\w,=) ]*$"
    rf"|^[^-+*/]*(?:(?:\.|[%|]>%? ){_SUMMING_UP}\([^()]*|apply\(.*, ?{_SUMMING_UP})\)+$"
)
# Calls that show part of a table, or round it, and leave its meaning alone.
_SHOWING = (
    r"(?:\b(?:np|pd|pl|knitr|tibble)(?:\.|::)|\.|\b)(?:print|round|around|signif|head|tail|unclass|unname|dput|kable|repr"
    r"|str|display|tolist|list|as_tibble|as\.\w+(?:\.frame)?|DataFrame|Series|iloc|loc)\b"
)


@dataclass(frozen=True)
class Caption:
    """`is_by_r` if R chose the digits, and they were not rounded by hand first."""

    clue: Clue
    title: str = ""
    is_by_r: bool = False


def read_caption(lines: tuple[str, ...]) -> Caption:
    """The nearest line that says anything decides."""
    for line in reversed(lines):
        for heading, meaning in _HEADINGS.items():
            if re.fullmatch(heading, line):
                return Caption(Clue(meaning), line.rstrip(":"), is_by_r="pattern" not in line)
        command = PROMPT.sub("", line, count=1) if PROMPT.match(line) else line
        command = re.sub(r"\s+#.*", "", command)
        if _STATISTIC.search(command):
            return Caption(Clue(is_statistic=True), command)
        stated = _stated_by(command)
        clue = Clue(stated, hints_in(command), _place_in(command), bool(re.search(r"tail\(|\[-\d+:", command)))
        if stated == "components" and re.search(r"\.T\b", command):
            clue = replace(clue, stated="loadings")
        if clue != Clue() or PROMPT.match(line) or line.startswith("$"):
            return Caption(
                clue, command.rstrip(":"), bool(stated) and "$" in line and not re.search("round|signif|kable", line)
            )
    return Caption(Clue())


def hints_in(words: str) -> tuple[str, ...]:
    found = [meaning for pattern, meaning in _HINTS.items() if re.search(pattern, words, re.IGNORECASE)]
    return tuple(dict.fromkeys([*found, *filter(None, [quantity_mentioned(words)])]))


def tool_of(text: str) -> Tool | None:
    """The function whose print method wrote the text, if just one did."""
    found = [tool for pattern, tool in _TOOLS.items() if re.search(pattern, text, re.MULTILINE)]
    return found[0] if len(found) == 1 else None


def _stated_by(command: str) -> str | None:
    """What a command shows if it only picks a member of a fit. Names that the user chose state nothing."""
    bare = re.sub(r"""\[\[?["'](\w+)["']\]\]?""", r"$\1", command)  # adata.obsm["X_pca"]
    if re.search(r"\$.*[,;].*\$|\.\w+_\b.*\.\w+_\b", bare):
        return None  # It prints several.
    bare = re.sub(r"\[[^\]]*\]|,.*", "", re.sub(_SHOWING, "", bare))
    if re.search(
        r"[-+*/^%=:]|\s@|\w\s+\w|\.dot\b|\b(?:sqrt|cumsum|sum|abs|sort|rev|var|sd|std|cov|cor|t|apply)\(", bare
    ):
        return None
    names = [*re.findall(r"[$@]([\w.]+)", bare)[::-1], *re.findall(r"\.(\w+_\b|\w+(?=\())", bare)[::-1]]
    names += re.findall(r"\b(Embeddings|Loadings|Stdev|reducedDim|predict|loadings)\(", bare)
    for name in [each for each in names if component_number(each) is None][:1]:
        known = next((meaning for pattern, meaning in _MEMBERS.items() if re.fullmatch(pattern, name)), None)
        if name == "coord" and re.search(r"(?:var|ind)\b", bare):
            return "loadings" if re.search(r"var\b", bare) else "scores"
        if name == "vectors" and not bare.startswith("$"):  # They are loadings in eigen(), and scores in pcoa().
            return None
        return known or quantity_named(name)
    return None


def _place_in(command: str) -> int | None:
    """The first component that a subscript picks: x[, 2:3] in R, x(:, 2) in MATLAB, x[:, 1] or components_[1]."""
    if found := re.search(r"""[$.'"](?:PC|Comp\.|Dim\.)(\d+)\b""", command):
        return int(found[1]) - 1
    if re.search(r"components_(?!\.T)", command):
        found = re.search(r"components_\[(\d+)(?::\d*)?[\],]", command)
        return int(found[1]) if found else None
    if found := re.search(r"\[(-?\d*:\d*)?, *(\d+)(?::\d*)?\]|\w\([\w-]*:\w*, *(\d+)(?::\w+)?\)", command):
        rows, first = found[1], int(found[2] or found[3])
        if rows is None or "$" in command:  # R or MATLAB, which count from 1
            return max(first - 1, 0)
        return None if re.fullmatch(r"[1-9]\d*:\d+", rows) else first  # x[1:5, 2:3] may be R or Python
    return None
