"""The lines of a paste without what consoles and reports put around them, and the tokens of a line."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from rich.cells import cell_len

from pcaparity.io.formats.cells import UNSIGNED, plain
from pcaparity.io.results.loose.names import component_number

NUMBER = rf"[+-]?(?:{UNSIGNED}|[Ii]nf|nan)|NaN|NA|<NA>|null"
GAP = r"\.{2,}|[…⋮⋯⋱]"
PROMPT = re.compile(r"[ \t]*(?:>>>?|R?>|octave:\d+>|In ?\[[\d *]*\]:|\.\.\.:|\(Pdb\)|ipdb>)(?:\s|$|(?=[A-Za-z]))")

_NUMBER, _GAP = re.compile(rf"(?:{NUMBER})%?"), re.compile(GAP)
_TOKEN = re.compile(
    r"(?i)(?:(?:principal )?comp(?:onent)?|pc_?|dim|axis) \d+(?=[\s:]|$):?(?: ?\([^)]*\))?"  # comp 1
    r"|(?:cumulative )?(?:percentage|proportion|%) of var\S*"
    r"|\S+(?: \([^)]*%[^)]*\))?"  # PC1 (36.2%)
)
_REWRITINGS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\x1b\[[\d;]*m|^[ \t]*(?:```|~~~).*|</?(?:pre|code)>|`", ""),  # colours and fences
        (r"^Diagonal Matrix$", ""),  # Octave's note, which is no heading
        (r"^[ \t]*(?:##|#>|#(?= |$)) ?", ""),  # knitr, reprex, and output that was commented out
        (r"^Out ?\[\d*\]:", lambda found: " " * len(found[0])),
        (r"[ \t]\\[ \t]*$", ""),  # pandas ends the heading of a wrapped table so
        (r"^[ \t]*\\(?:hline|\w+rule|addlinespace)[ \t]*\n", ""),  # LaTeX's rules, and then its rows
        (r"^(.*&.*)\\\\[ \t]*$", lambda found: found[1].replace("&", "\t")),
        (r"(?<=[\d.]) *[+-]0\.0*(?:e\+00)? *j", ""),  # `eig` returns real numbers as complex ones
        # A data frame that is shown a column at a time: by glimpse() or str(), by dput(), and as a dict of lists.
        (r"(?:^ ?\$ \S+ *(?:<\w+>|: \w+)(?! \[).*\n)+", lambda found: _as_table(found[0])),
        (r"structure\(list\([^$]*?class = (?:c\([^)]*)?\"data.frame\"\s*\)+", lambda found: _as_table(found[0])),
        (r"\{(?:'[^'\n]+': \[[^\]]*\],?\s*)+\}", lambda found: _as_table(found[0])),
        (r"(?:\bc|^)\(([-+\d\s.,eE]*\.\d[-+\d\s.,eE]*)\)", r"[\1]"),
        # R's str() shows the first cells of the first column.
        (
            r"^[ .]*([$@]) ([\w.]+) *: (?:Named )?num \[1:(\d+).*?\] ([-+\d .e]*\d).*",
            lambda found: f"{found[1]}{found[2]}[, 1] [{' '.join(found[4].split()[: int(found[3])])}]",
        ),
        (r"\{(?:'[^'\n]+': (?:np\.float\d+\()?[-+\d.e]+\)?,?\s*)+\}", lambda found: _as_named_vector(found[0])),
    ]
]
_DECIMAL_COMMA = re.compile(r"(?<![^\s;])([+-]?\d*),(?=\d+(?:[eE][+-]?\d+)?%?(?![^\s;]))")
_LISTED_COLUMN = re.compile(r"([\w.]+)(?: *<\w+>| *: num| = c\(|': \[)([-+\d\s.,eENA…~]*)")
_BOX = re.compile(r"(?m)^[ \t]*┌.*\n((?:[ \t]*[│╞├].*\n)+)")


@dataclass(frozen=True, slots=True)
class Token:
    """`start` and `end` are columns of the screen."""

    text: str
    start: int
    end: int

    @property
    def is_number(self) -> bool:
        return is_number(self.text)

    @property
    def is_gap(self) -> bool:
        return is_gap(self.text)


@dataclass(frozen=True)
class Line:
    number: int
    text: str

    @cached_property
    def tokens(self) -> list[Token]:
        text = self.spaced
        column = int if text.isascii() else lambda at: cell_len(text[:at])
        return [Token(found[0], column(found.start()), column(found.end())) for found in _TOKEN.finditer(text)]

    @property
    def spaced(self) -> str:
        """With blanks for whatever parts its cells."""
        separators = r'(?<=")[,;]|[,;](?=")' if re.search(r"[(\[]", self.text) else r"(?<=[\d%])[,;]|[,;](?=\S)"
        return re.sub(rf"{separators}|\t", "  ", self.text).replace("|", " ").replace('"', " ")

    @cached_property
    def figures(self) -> int:
        return sum(is_figure(token.text) for token in self.tokens)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_figure(text: str) -> bool:
    """A number that is not written as a whole one. Whole ones may as well be labels."""
    return is_number(text) and not text.lstrip("+-").isdecimal()


def is_gap(text: str) -> bool:
    return bool(_GAP.fullmatch(text))


def without_margins(text: str) -> str:
    """With the notations that differ only in their punctuation made one."""
    text = "\n".join(re.sub(r"[−–](?=\.?\d)", "-", text).replace("\xa0", " ").splitlines()) + "\n"
    if not text.isascii():
        text = re.sub(r"[－＋]?[０-９][０-９．]*", lambda found: plain(found[0]), text)
    if all(line.startswith(">") for line in text.split("\n") if line.strip()):  # a quotation
        text = re.sub(r"(?m)^> ?", "", text)
    for pattern, replacement in _REWRITINGS:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    if not re.search(r"\d\.\d", text):
        text = _DECIMAL_COMMA.sub(r"\1.", text)
    return _BOX.sub(_unboxed, text)


def _as_named_vector(mapping: str) -> str:
    names, numbers = zip(*re.findall(r"'([^']+)': (?:np\.float\d+\()?([-+\d.e]+)", mapping), strict=True)
    return "\t".join(names) + "\n" + "\t".join(numbers)


def _as_table(columns: str) -> str:
    """The components among listed columns, side by side, as far as all of them are shown."""
    listed = {
        name: re.findall(rf"(?:{NUMBER})(?=[\s,]|$)", cells)  # without a last number that … cuts short
        for name, cells in _LISTED_COLUMN.findall(columns)
        if component_number(name) is not None
    }
    rows = ["\t".join(row) for row in zip(*listed.values(), strict=False)]
    return "\n".join(["\t".join(listed), *rows, ""]) if rows else columns


def _unboxed(box: re.Match[str]) -> str:
    """A table drawn with lines, as by Polars, with each cell on one line again. Its top rule and its types stay."""
    rows: list[list[str]] = []
    lines = [line.strip() for line in box[1].splitlines()]
    heading = len(list(takewhile(lambda line: line[0] == "│", lines)))
    for i, line in enumerate(lines):
        cells = [cell.strip() for cell in re.split("[│┆]", line)[1:-1]]
        is_rest = i < heading or not all(cells) or not re.search(r"\d\.\d|…|null|NaN", line)
        if rows and is_rest and len(cells) == len(rows[-1]):
            rows[-1] = [start + rest for start, rest in zip(rows[-1], cells, strict=True)]
        elif cells:
            rows.append(cells)
    names, _, types = zip(*(cell.partition("---") for cell in rows[0]), strict=True) if rows else ((), (), ())
    kept = [f"┌ {' '.join(types)}", *("\t".join(cells) for cells in [names, *rows[1:]])]
    return "\n".join(kept) + "\n" * (len(lines) + 2 - len(kept))
